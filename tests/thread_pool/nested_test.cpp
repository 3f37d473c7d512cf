// Tasks that spawn tasks and wait for them, and task groups.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "thread_pool/fixtures.hpp"

namespace bobbin::test {
namespace {

using namespace std::chrono_literals;

/// How many tasks may overtake a waiting one before it counts as starved.
constexpr int patience = 20'000;

/// A task that posts itself again until `done`, or until `rounds` reaches `patience`.
void repost(thread_pool& pool, std::atomic<int>& rounds, const std::atomic<int>& done,
            priority level = priority::normal) {
  if (done != 0 || ++rounds == patience) return;
  pool.post(level, job([&, level] { repost(pool, rounds, done, level); }));
}

TEST(Spawning, AWorkerIsNeverRefusedAndNeverRunsItsTaskInline) {
  std::atomic<int> runs{0};
  thread_pool pool({.threads = 1, .capacity = 1});
  on_a_worker(pool, [&] {
    pool.close();
    pool.post(counting(runs));
    pool.submit(counting(runs)).then(pool, counting(runs));
    EXPECT_TRUE(pool.try_submit(counting(runs)));
    EXPECT_EQ(pool.try_post(counting(runs)), queue_status::success);
    EXPECT_EQ(pool.post_for(0s, counting(runs)), queue_status::success);
    hop(pool, [&](std::string_view thrown) { runs += thrown == "nothing" ? 1 : 0; });
    EXPECT_EQ(runs, 0);
  });
  pool.wait_idle();
  EXPECT_EQ(runs, 7);
}

TEST(Spawning, AnotherPoolsWorkerCountsAsOutside) {
  thread_pool pool(1);
  thread_pool other(1);
  pool.close();
  on_a_worker(other, [&] {
    EXPECT_EQ(pool.try_post(nothing()), queue_status::closed);
    pool.wait_idle();
  });
}

TEST(Spawning, EveryWorkerSubmitsTenThousandTasksToACapacityOfFour) {
  std::atomic<int> arrivals{0};
  std::atomic<int> runs{0};
  thread_pool pool({.threads = 3, .capacity = 4});
  for (int worker = 0; worker < 3; ++worker) {
    pool.post(job([&] {
      meet(arrivals, 3);
      for (int task = 0; task < 10'000; ++task) pool.submit(counting(runs));
    }));
  }
  pool.wait_idle();
  EXPECT_EQ(runs, 30'000);
}

TEST(Spawning, IdleWorkersStealAtEveryPriority) {
  thread_pool pool(4);
  std::atomic<int> arrivals{0};
  const job attend = [&] { meet(arrivals, 4); };
  on_a_worker(pool, [&] {
    for (const priority level : {priority::high, priority::normal, priority::low}) {
      pool.post(level, attend);
    }
    attend();
  });
  pool.wait_idle();
  EXPECT_EQ(arrivals, 4);
}

TEST(Spawning, TasksThatBlockOnEarlierOnesFinishWhileTheirParentWaitsForSome) {
  thread_pool pool(2);
  for (int round = 0; round < 50; ++round) {
    std::array<std::atomic<bool>, 8> started{};
    std::atomic<std::size_t> finished{0};
    on_a_worker(pool, [&] {
      std::vector<future<void>> steps;
      steps.reserve(started.size());
      for (std::size_t index = 0; index < started.size(); ++index) {
        steps.push_back(pool.submit(job([&, index] {
          started[index] = true;
          yield_until([&] { return finished == index; });
          detail::pause_for(20us);
          ++finished;
        })));
      }
      for (const std::size_t index : {0U, 1U}) {
        yield_until([&] { return started[index].load(); });
        steps[index].get();
      }
      steps.back().get();
    });
    ASSERT_EQ(finished, started.size());
  }
}

struct idle_task final : detail::task {
  void run(detail::executor& /*pool*/) noexcept override {}
  void cancel() noexcept override {}
};

TEST(Spawning, AThiefOwesATurnAfterEachMissFromTheSecondUntilTheQueueIsEmpty) {
  std::array<idle_task, 4> tasks;
  detail::task_queue queue;
  for (int round = 0; round < 2; ++round) {
    for (idle_task& each : tasks) static_cast<void>(queue.push_local(each));
    for (idle_task& each : tasks) {
      ASSERT_EQ(queue.pop_oldest(), &each);
      EXPECT_FALSE(queue.try_remove(each));
      EXPECT_EQ(queue.owes_waiter_a_turn(), &each != &tasks.front() && &each != &tasks.back());
      EXPECT_FALSE(queue.owes_waiter_a_turn());
    }
  }
}

/// Worker 0 spawns the tasks, and comes too late for the first two, which worker 1 steals.
void miss_twice(detail::queue_set& queues, std::array<idle_task, 4>& tasks) {
  detail::task_queue& home = queues.local(0, priority::normal);
  for (idle_task& each : tasks) static_cast<void>(home.push_local(each));
  std::size_t takes = 0;
  for (const std::size_t index : {0U, 1U}) {
    EXPECT_EQ(queues.take(1, takes), &tasks[index]);
    EXPECT_FALSE(home.try_remove(tasks[index]));
  }
}

TEST(Spawning, TheOnlyThiefLeavesTheNextTaskToAWaiterThatKeepsMissing) {
  std::array<idle_task, 4> tasks;
  detail::queue_set queues(2, 1h);
  miss_twice(queues, tasks);
  std::size_t takes = 0;
  auto stolen = std::async(std::launch::async, [&] { return queues.take(1, takes); });
  EXPECT_EQ(stolen.wait_for(20ms), std::future_status::timeout);
  // The thief may come only now, and then waits for one of these to go.
  detail::task_queue& home = queues.local(0, priority::normal);
  EXPECT_TRUE(home.try_remove(tasks[2]));
  idle_task extra;
  while (stolen.wait_for(0s) != std::future_status::ready) {
    static_cast<void>(home.push_local(extra));
    static_cast<void>(home.try_remove(extra));
  }
  EXPECT_EQ(stolen.get(), &tasks[3]);
}

TEST(Spawning, AThiefTakesTheTaskIfTheWaiterDoesNotComeOrThereAreOtherThieves) {
  using std::chrono::nanoseconds;
  for (const auto& [workers, turn] : {std::pair<std::size_t, nanoseconds>{2, 1ms}, {3, 1h}}) {
    std::array<idle_task, 4> tasks;
    detail::queue_set queues(workers, turn);
    miss_twice(queues, tasks);
    std::size_t takes = 0;
    EXPECT_EQ(queues.take(1, takes), &tasks[2]);
  }
}

TEST(Spawning, AWaiterThatLetItsTurnGoByMustMissOftenToGetAnother) {
  std::array<idle_task, 4> tasks;
  detail::queue_set queues(2, 1ms);
  miss_twice(queues, tasks);
  std::size_t takes = 0;
  ASSERT_EQ(queues.take(1, takes), &tasks[2]);
  detail::task_queue& home = queues.local(0, priority::normal);
  for (int miss = 1; miss <= detail::misses_after_unused_turn; ++miss) {
    EXPECT_FALSE(home.try_remove(tasks[2]));
    EXPECT_EQ(home.owes_waiter_a_turn(), miss == detail::misses_after_unused_turn);
  }
}

TEST(Spawning, ARepostingTaskCannotStarveWorkFromOutside) {
  for (const priority level : {priority::high, priority::normal}) {
    std::atomic<int> rounds{0};
    std::atomic<int> done{0};
    thread_pool pool(1);
    blockade busy(pool);
    pool.post(job([&] { repost(pool, rounds, done, level); }));
    pool.post(priority::low, counting(done));
    busy.lift();
    pool.wait_idle();
    EXPECT_LT(rounds, patience);
  }
}

TEST(Spawning, ARepostingTaskCannotStarveItsOlderSibling) {
  std::atomic<int> rounds{0};
  std::atomic<int> done{0};
  thread_pool pool(1);
  on_a_worker(pool, [&] {
    pool.post(counting(done));
    repost(pool, rounds, done);
  });
  pool.wait_idle();
  EXPECT_LT(rounds, patience);
}

/// One of two workers posts a child that sets `done`, and stays busy until the child has run.
/// The other gets to its queues only after `load` has been called on this thread, and `lead` there.
void strand_a_child(std::atomic<int>& done, const std::function<void(thread_pool&)>& load,
                    const std::function<void(thread_pool&)>& lead) {
  gate start;
  std::atomic<int> posted{0};
  thread_pool pool({.threads = 2, .capacity = unbounded});
  pool.post(job([&] {
    start.pass();
    lead(pool);
  }));
  start.wait_for_arrivals();
  pool.post(job([&] {
    pool.post(counting(done));
    ++posted;
    yield_until([&] { return done != 0; });
  }));
  yield_until([&] { return posted != 0; });
  load(pool);
  start.open();
  pool.wait_idle();
}

TEST(Spawning, ARepostingTaskCannotStarveAnotherWorkersChild) {
  std::atomic<int> rounds{0};
  std::atomic<int> done{0};
  strand_a_child(done, [](thread_pool&) {}, [&](thread_pool& pool) { repost(pool, rounds, done); });
  EXPECT_LT(rounds, patience);
}

TEST(Spawning, AStreamFromOutsideCannotStarveAWorkersChild) {
  std::atomic<int> overtakers{0};
  std::atomic<int> done{0};
  const auto stream = [&](thread_pool& pool) {
    for (int task = 0; task < patience; ++task) pool.post(job([&] { overtakers += 1 - done; }));
  };
  strand_a_child(done, stream, [](thread_pool&) {});
  EXPECT_LT(overtakers, patience);
}

int fibonacci(thread_pool& pool, int n) {
  if (n < 2) return n;
  future<int> first = pool.submit(query([&pool, n] { return fibonacci(pool, n - 1); }));
  return fibonacci(pool, n - 2) + first.get();
}

TEST(Helping, RecursiveSubmitAndGetFinishes) {
  for (const std::size_t threads : {1U, 3U}) {
    thread_pool pool({.threads = threads, .capacity = 1});
    EXPECT_EQ(fibonacci(pool, 21), 10'946);
  }
}

TEST(Helping, AWorkerRunsTheAwaitedTaskFromOutsideAndFreesItsRoom) {
  gate start;
  std::atomic<int> unrelated{0};
  future<int> later;
  thread_pool pool({.threads = 1, .capacity = 2});
  future<void> waiter = pool.submit(job([&] {
    start.pass();
    EXPECT_EQ(later.get(), 5);
    EXPECT_EQ(unrelated, 0);
  }));
  start.wait_for_arrivals();
  pool.post(counting(unrelated));
  later = pool.submit(giving(5));
  start.open();
  waiter.get();
  const blockade busy(pool);
  EXPECT_EQ(pool.try_post(nothing()), queue_status::success);
  EXPECT_EQ(pool.try_post(nothing()), queue_status::success);
}

TEST(Helping, AWaiterThatHoldsAMutexRunsNothingUnrelated) {
  std::mutex mutex;
  int runs = 0;
  const job unrelated = [&] {
    const std::lock_guard hold(mutex);
    ++runs;
  };
  thread_pool pool(1);
  on_a_worker(pool, [&] {
    const std::lock_guard hold(mutex);
    task_group group(pool);
    pool.post(unrelated);
    group.run(nothing());
    future<void> chain = pool.submit(nothing()).then(pool, nothing());
    future<void> single = pool.submit(nothing());
    pool.post(priority::high, unrelated);
    pool.post(unrelated);
    group.wait();
    chain.get();
    single.get();
  });
  pool.wait_idle();
  EXPECT_EQ(runs, 3);
}

TEST(Helping, TimedWaitsAndStandardFuturesNeverRunTheTask) {
  std::atomic<int> runs{0};
  thread_pool pool(1);
  on_a_worker(pool, [&] {
    future<void> result = pool.submit(counting(runs));
    EXPECT_TRUE(result.wait_for(1ms) == std::future_status::timeout);
    EXPECT_TRUE(result.wait_until(std::chrono::steady_clock::now() + 1ms) ==
                std::future_status::timeout);
    EXPECT_TRUE(std::move(result).to_std().wait_for(1ms) == std::future_status::timeout);
    EXPECT_EQ(runs, 0);
  });
}

TEST(Helping, AnotherPoolsWorkerOnlyWaits) {
  thread_pool pool(1);
  thread_pool other(1);
  const job check = [&] { EXPECT_TRUE(pool.worker_index()); };
  on_a_worker(other, [&] {
    task_group group(pool);
    for (int round = 0; round < 100; ++round) {
      pool.submit(check).get();
      pool.submit(check).then(pool, check).get();
      group.run(check);
      group.wait();
    }
  });
}

void grow(task_group& group, std::atomic<int>& leaves, int depth) {
  if (depth == 0) ++leaves;
  for (int child = 0; depth > 0 && child < 2; ++child) {
    group.run(job([&, depth] { grow(group, leaves, depth - 1); }));
  }
}

TEST(Group, WaitsForWhatItsTasksAdd) {
  for (const std::size_t threads : {1U, 3U}) {
    thread_pool pool({.threads = threads, .capacity = 2});
    const job tree = [&] {
      std::atomic<int> leaves{0};
      task_group group(pool);
      grow(group, leaves, 10);
      group.wait();
      EXPECT_EQ(leaves, 1024);
    };
    tree();
    on_a_worker(pool, tree);
  }
}

TEST(Group, AWaitingWorkerWakesForATaskAddedLater) {
  thread_pool pool(2);
  task_group group(pool);
  gate member;
  std::atomic<thread_id> waiter{0};
  group.run(job([&] { member.pass(); }));
  member.wait_for_arrivals();
  future<void> waiting = pool.submit(job([&] {
    waiter = this_thread_id();
    group.wait();
  }));
  yield_until([&] { return waiter != 0; });
  wait_until_asleep(waiter);
  group.run(job([&] { member.open(); }));  // Only the waiter is free to run it.
  EXPECT_EQ(thrown_by(std::move(waiting)), "nothing");
}

TEST(Group, RethrowsTheFirstExceptionAndIsThenAsNew) {
  std::atomic<int> runs{0};
  thread_pool pool(1);
  task_group group(pool);
  EXPECT_EQ(thrown_by(group), "nothing");
  group.run(failing());
  group.run(job([] { throw std::logic_error("second"); }));
  group.run(counting(runs));
  EXPECT_EQ(thrown_by(group), "task_failure");
  EXPECT_EQ(runs, 1);
  group.run([&runs](int more) { runs += more; }, 2);
  EXPECT_EQ(thrown_by(group), "nothing");
  EXPECT_EQ(runs, 3);
}

TEST(Group, CancelDropsOnlyItsOwnUnstartedTasks) {
  gate started;
  std::atomic<int> dropped{0};
  std::atomic<int> runs{0};
  thread_pool pool(1);
  task_group group(pool);
  group.run(job([&] {
    started.pass();
    if (group.is_cancelled()) ++runs;
  }));
  started.wait_for_arrivals();
  group.run(counting(dropped));
  pool.post(counting(runs));
  group.cancel();
  group.run(counting(dropped));
  started.open();
  EXPECT_EQ(thrown_by(group), "nothing");
  EXPECT_FALSE(group.is_cancelled());

  group.run(counting(runs));
  group.wait();
  EXPECT_EQ(dropped, 0);
  EXPECT_EQ(runs, 3);
}

TEST(Group, ATaskThatWaitsForItsOwnGroupGetsAnErrorAndNoTaskIsLost) {
  for (const std::size_t workers : {1U, 3U}) {
    thread_pool pool(workers);
    task_group group(pool);
    std::atomic<int> runs{0};
    group.run(job([&] {
      group.run(counting(runs));
      task_group inner(pool);
      inner.run(counting(runs));
      inner.wait();
      group.wait();
    }));
    EXPECT_THROW(group.wait(), std::logic_error);
    EXPECT_EQ(runs, 2);
  }
}

TEST(Group, TheDestructorWaitsAndTheGroupMayThenBeFreed) {
  thread_pool pool(2);
  for (int round = 0; round < 500; ++round) {
    std::atomic<int> runs{0};
    auto group = std::make_unique<task_group>(pool);
    group->run(counting(runs));
    group->run(counting(runs));
    group.reset();
    ASSERT_EQ(runs, 2);
  }
}

}  // namespace
}  // namespace bobbin::test
