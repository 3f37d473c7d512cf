// The thread pool, futures, chains and groups.

#include <array>
#include <coroutine>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include <bobbin/adapters/detail/work_count.hpp>
#include <bobbin/algorithm.hpp>
#include <bobbin/task_group.hpp>
#include <bobbin/thread_pool.hpp>

#include "scenarios/support.hpp"

namespace model {
namespace {

using bobbin::future;
using bobbin::queue_status;
using bobbin::task_cancelled;
using bobbin::thread_pool;

struct failure {};

// Tasks share two types, which keeps this file quick to compile.
using action = std::function<void()>;
using boxed = std::unique_ptr<int>;
using recipe = std::function<boxed()>;

boxed one() { return std::make_unique<int>(1); }
boxed add_one(boxed value) { return std::make_unique<int>(*value + 1); }

/// One CPU allows no spin, two allow one worker to spin while the others doze, eight allow all.
thread_pool make_pool(std::size_t threads, std::size_t capacity = 8) {
  machine().cpus = one_of({1U, 2U, 8U});
  return thread_pool({.threads = threads, .capacity = capacity, .wait = any_parking()});
}

/// A pool in which nothing but a wake-up ends a rest.
thread_pool make_strict_pool(std::size_t threads, std::size_t capacity = 8) {
  machine().timeouts_fire = false;
  return make_pool(threads, capacity);
}

SCENARIO(FutureCarriesItsResult, 3000) {
  thread_pool pool = make_strict_pool(1 + choose(2));
  for (int turn = 0; turn < 2; ++turn) {
    maybe_let_others_settle();
    int input = turn;
    future<boxed> result = pool.submit(recipe([&] { return std::make_unique<int>(input++); }));
    CHECK(*result.get() == turn && input == turn + 1);
  }
}

SCENARIO(DroppedFutureIsFreedOnce, 3000) {
  thread_pool pool = make_pool(1);
  const future<boxed> result = pool.submit(recipe(one));
  if (maybe()) static_cast<void>(result.wait_for(a_while));
  dawdle();
}

SCENARIO(FutureOutlivesItsPool, 1000) {
  future<boxed> result;
  {
    thread_pool pool = make_strict_pool(1);
    result = pool.submit(recipe([]() -> boxed { throw failure{}; }));
  }
  CHECK(throws<failure>([&] { result.get(); }));
}

SCENARIO(NoTaskWaitsWhileAWorkerRests, 5000) {
  const unsigned count = 2 + choose(2);
  latch all(count + 1);
  thread_pool pool = make_strict_pool(count);
  maybe_let_others_settle();
  // A task that is queued behind another wakes nobody, and any worker may take that other.
  for (unsigned short_tasks = choose(3); short_tasks != 0; --short_tasks) pool.post(action(dawdle));
  for (unsigned posted = 0; posted < count; ++posted) {
    pool.post(action([&] { all.arrive_and_wait(); }));
  }
  all.arrive_and_wait();
}

// Workers that have helped with a loop are idle, but not counted as searching.
SCENARIO(NoTaskWaitsAfterALoop, 3000) {
  latch helpers(3);
  latch all(4);
  machine().timeouts_fire = false;
  machine().cpus = 8;  // Workers without a CPU would join only after a doze.
  thread_pool pool({.threads = 3, .wait = any_parking()});
  bobbin::parallel_for(pool, 0, 3, [&](int /*index*/) { helpers.arrive_and_wait(); });
  if (maybe()) pool.post(action(dawdle));
  for (int posted = 0; posted < 3; ++posted) pool.post(action([&] { all.arrive_and_wait(); }));
  all.arrive_and_wait();
}

SCENARIO(IdleWorkerStealsSpawnedTask, 3000) {
  latch both(2);
  thread_pool pool = make_strict_pool(2);
  pool.post(action([&] {
    pool.post(action([&] { both.arrive_and_wait(); }));
    both.arrive_and_wait();
  }));
  both.wait();
}

SCENARIO(WaitingWorkerRunsAwaitedTask, 3000) {
  thread_pool pool = make_strict_pool(1 + choose(2));
  CHECK(*pool.submit(recipe([&] { return add_one(pool.submit(recipe(one)).get()); })).get() == 2);
}

SCENARIO(WaitingWorkerTakesTaskFromOutside, 2000) {
  thread_pool pool = make_strict_pool(1 + choose(2));
  bobbin::detail::spin_lock handover;
  future<boxed> later;
  latch submitted;
  future<boxed> earlier = pool.submit(recipe([&] {
    submitted.wait();
    const std::lock_guard hold(handover);
    return add_one(later.get());
  }));
  {
    const std::lock_guard hold(handover);
    later = pool.submit(recipe(one));
  }
  submitted.arrive();
  CHECK(*earlier.get() == 2);
}

SCENARIO(BurstRunsInOrder, 1000) {
  int next = 0;
  thread_pool pool = make_strict_pool(1, 6);
  for (int number = 0; number < 8; ++number) {
    pool.post(action([&, number] { CHECK(next++ == number); }));
  }
  pool.wait_idle();
  CHECK(next == 8);
}

// A worker on its way to sleep relies on this. In a pool it takes three timely preemptions to show.
SCENARIO(MovingBatchIsNeverOutOfSight, 1000) {
  struct inert final : bobbin::detail::task {
    void run(bobbin::detail::executor& /*pool*/) noexcept override {}
    void cancel() noexcept override {}
  };
  std::array<inert, 2> tasks;
  bobbin::detail::task_queue queue;
  for (inert& each : tasks) static_cast<void>(queue.push_remote(each));
  const thread taker([&] { CHECK(queue.pop_oldest() == tasks.data()); });
  CHECK(queue.has_tasks());
}

SCENARIO(PollingPoolRunsTasksAndLoops, 500) {
  thread_pool pool({.threads = 2, .wait = bobbin::poll_wait{}});
  std::array<int, 2> runs{};
  const recipe loop([&] {
    bobbin::parallel_for(pool, 0U, 2U, [&](unsigned index) { ++runs.at(index); });
    return one();
  });
  CHECK(*pool.submit(loop).get() == 1 && runs == std::array{1, 1});
}

SCENARIO(WaitIdleSeesEveryTask, 5000) {
  std::array<int, 3> done{};
  thread_pool pool = make_strict_pool(2);
  pool.post(action([&] {
    pool.post(action([&] { done[0] = 1; }));
    done[1] = 1;
  }));
  pool.post(action([&] { done[2] = 1; }));
  const auto wait = [&] {
    pool.wait_idle();
    CHECK(done == std::array{1, 1, 1});
  };
  const thread other(wait);
  wait();
}

SCENARIO(StatsStayInRange, 3000) {
  thread_pool pool = make_pool(2);
  const thread observer([&] {
    for (int look = 0; look < 4; ++look) {
      nap({});
      const bobbin::pool_stats seen = pool.stats();
      CHECK(seen.queued <= 2 && seen.queued + seen.running + seen.completed <= 2);
    }
  });
  pool.post(action([&] { pool.post(action(dawdle)); }));
}

SCENARIO(ShutdownRunsWhatWasAccepted, 3000) {
  int runs = 0;
  bool accepted = false;
  {
    thread_pool pool = make_strict_pool(1 + choose(2));
    const thread closer([&] { pool.close(); });
    accepted =
        pool.try_post(action([&] { pool.post(action([&] { ++runs; })); })) == queue_status::success;
  }
  CHECK(runs == (accepted ? 1 : 0));
}

SCENARIO(FailedStartStopsTheOtherWorkers, 1000) {
  const std::size_t failing = choose(2);
  CHECK(throws<failure>([&] {
    const thread_pool pool({.threads = 2, .on_start = [&](std::size_t worker) {
                              if (worker == failing) throw failure{};
                            }});
  }));
}

SCENARIO(AdmissionWakesSubmitters, 3000) {
  int runs = 0;
  {
    thread_pool pool = make_pool(1, 1);
    const action count([&] { ++runs; });
    const thread patient([&] {
      pool.post(count);
      pool.post(count);
    });
    if (pool.post_for(a_while, count) != queue_status::success) pool.post(count);
  }
  CHECK(runs == 3);
}

// Tasks with nothing to destroy are dropped in one batch.
SCENARIO(CancellingWakesEverySubmitter, 2000) {
  latch started;
  latch admitted(2);
  thread_pool pool = make_strict_pool(1, 2);
  pool.post(action([&] {
    started.arrive();
    admitted.wait();
  }));
  started.wait();
  for (int posted = 0; posted < 2; ++posted) pool.post([] {});
  const auto submit = [&] {
    pool.post(action(dawdle));
    admitted.arrive();
  };
  const thread first(submit);
  const thread second(submit);
  maybe_let_others_settle();
  CHECK(pool.cancel_pending() == 2);
}

// The wake-up for the only room may go to the submitter whose time is up.
SCENARIO(TimeoutSwallowsNoRoom, 5000) {
  latch queued;
  latch admitted;
  atomic<bool> is_first{true};
  thread_pool pool = make_pool(1, 1);
  pool.post(action([&] { queued.wait(); }));
  pool.post(action([&] { admitted.wait(); }));
  const auto note_admission = [&] {
    if (is_first.exchange(false, relaxed)) admitted.arrive();
  };
  const thread patient([&] {
    pool.post(action([] {}));
    note_admission();
  });
  const thread hasty([&] {
    if (pool.post_for(a_while, action([] {})) == queue_status::success) note_admission();
  });
  maybe_let_others_settle();
  queued.arrive();
  if (maybe()) nap(a_while);
}

// These tasks are built before they are admitted, and may lose the last room or meet the close.
SCENARIO(TrivialTasksRaceForRoom, 4000) {
  int runs = 0;
  atomic<int> accepted{0};
  {
    thread_pool pool = make_strict_pool(1, 1);
    const auto count = [&runs] { ++runs; };
    const auto offer = [&] {
      const bool ran = maybe() ? pool.try_post(count) == queue_status::success
                               : !throws<bobbin::pool_closed>([&] { pool.submit(count).get(); });
      if (ran) accepted.fetch_add(1, relaxed);
    };
    const thread first(offer);
    const thread second(offer);
    offer();
    if (maybe()) pool.close();
  }
  CHECK(runs == accepted.load(relaxed));
}

SCENARIO(TaskThatCannotBeBuiltGivesBackItsRoom, 2000) {
  struct uncopyable {
    uncopyable() = default;
    uncopyable(const uncopyable& /*other*/) {
      dawdle();
      throw failure{};
    }
    void operator()() const {}
  };
  thread_pool pool = make_strict_pool(1, 1);
  const thread failing([&] { CHECK(throws<failure>([&] { pool.post(uncopyable()); })); });
  dawdle();
  CHECK(*pool.submit(recipe(one)).get() == 1);
  pool.wait_idle();
}

SCENARIO(CloseWakesSubmitters, 2000) {
  latch started;
  latch refused;
  thread_pool pool = make_strict_pool(1, 1);
  pool.post(action([&] {
    started.arrive();
    refused.wait();
  }));
  started.wait();
  pool.post(action([] {}));
  const thread submitter([&] {
    CHECK(throws<bobbin::pool_closed>([&] { pool.post(action([] {})); }));
    refused.arrive();
  });
  maybe_let_others_settle();
  pool.close();
}

SCENARIO(ChainPassesItsValueOn, 3000) {
  thread_pool pool = make_strict_pool(1 + choose(2));
  future<boxed> first = pool.submit(recipe(one));
  dawdle();
  future<boxed> last = std::move(first).then(pool, add_one).then(pool, add_one);
  if (choose(4) != 0) CHECK(*last.get() == 3);
}

SCENARIO(WaitingWorkerRunsEarlierLinks, 3000) {
  thread_pool pool = make_strict_pool(1 + choose(2));
  const recipe outer(
      [&] { return pool.submit(recipe(one)).then(pool, add_one).then(pool, add_one).get(); });
  CHECK(*pool.submit(outer).get() == 3);
}

// The only worker of `near` must notice when the link becomes its to run. `near` then dies while
// the worker of `far` may still be queueing that link.
SCENARIO(ChainCrossesPools, 3000) {
  thread_pool far = make_strict_pool(1);
  thread_pool near = make_strict_pool(1);
  const recipe chain([&] { return far.submit(recipe(one)).then(near, add_one).get(); });
  CHECK(*(maybe() ? chain() : near.submit(chain).get()) == 2);
}

struct detached_coroutine {
  // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them so.
  struct promise_type {
    detached_coroutine get_return_object() noexcept { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { fail("the coroutine threw"); }
  };
  // NOLINTEND(readability-convert-member-functions-to-static)
};

detached_coroutine resume_on(thread_pool& pool, atomic<bool>& resumed) {
  co_await pool.schedule();
  CHECK(pool.worker_index().has_value());
  resumed.store(true, bobbin::detail::release);
}

// The thread that queued the coroutine may still be inside the pool when its owner destroys it.
SCENARIO(PoolDiesOnceItsCoroutineHasRun, 2000) {
  atomic<bool> resumed;
  machine().cpus = one_of({1U, 8U});
  auto pool = std::make_unique<thread_pool>(1);
  const thread starter([&, &target = *pool] { resume_on(target, resumed); });
  while (!resumed.load(bobbin::detail::acquire)) nap({});
  pool.reset();
}

SCENARIO(GroupWaitsForEveryTask, 3000) {
  thread_pool pool = make_strict_pool(2);
  const action use_group([&] {
    std::array<int, 2> done{};
    auto group = std::make_unique<bobbin::task_group>(pool);
    group->run(action([&, &tasks = *group] {
      tasks.run(action([&] { done[0] = 1; }));
      done[1] = 1;
      throw failure{};
    }));
    CHECK(throws<failure>([&] { group->wait(); }));
    group.reset();
    CHECK(done == std::array{1, 1});
  });
  maybe() ? use_group() : pool.post(use_group);
}

// One worker waits on the group and the other is held up, so the waiter must run the newcomer.
SCENARIO(WaitingWorkerRunsNewMember, 3000) {
  thread_pool pool = make_strict_pool(2);
  latch both(2);
  latch started;
  pool.submit(recipe([&] {
        bobbin::task_group group(pool);
        group.run(action([&] {
          started.arrive();
          dawdle();
          group.run(action([&] { both.arrive_and_wait(); }));
          both.arrive_and_wait();
        }));
        started.wait();
        group.wait();
        return one();
      }))
      .get();
}

SCENARIO(GroupCancelRacesWithWorkers, 2000) {
  thread_pool pool = make_strict_pool(1);
  bobbin::task_group group(pool);
  int runs = 0;
  for (int added = 0; added < 2; ++added) group.run(action([&] { ++runs; }));
  const thread canceller([&] { group.cancel(); });
  group.wait();
  const int runs_at_wait = runs;
  pool.wait_idle();
  CHECK(runs == runs_at_wait);
}

SCENARIO(DroppedWorkNeverLooksLikeSuccess, 5000) {
  thread_pool pool = make_strict_pool(1);
  int runs = 0;
  std::size_t dropped = 0;
  {
    bobbin::task_group group(pool);
    future<boxed> last = pool.submit(recipe(one)).then(pool, add_one);
    group.run(action([&] { ++runs; }));
    const thread canceller([&] { dropped = pool.cancel_pending(); });
    static_cast<void>(throws<task_cancelled>([&] { CHECK(*last.get() == 2); }));
    const bool was_dropped = throws<task_cancelled>([&] { group.wait(); });
    CHECK(was_dropped == (runs == 0));
  }
  CHECK(dropped <= 3 && dropped + static_cast<std::size_t>(runs) >= 1);
}

// Links may be dropped while dormant, while their predecessor wakes them, or in their queue.
SCENARIO(CancelledChainReleasesItsWaiter, 4000) {
  thread_pool far = make_strict_pool(1);
  thread_pool near = make_strict_pool(1 + choose(2));
  thread_pool& source = maybe() ? far : near;
  latch built;
  const recipe wait([&] {
    future<boxed> last = source.submit(recipe(one)).then(near, add_one).then(near, add_one);
    built.arrive();
    static_cast<void>(throws<task_cancelled>([&] { CHECK(*last.get() == 3); }));
    return one();
  });
  future<boxed> waiter = near.submit(wait);
  built.wait();
  const thread canceller([&] { source.cancel_pending(); });
  near.cancel_pending();
  CHECK(*waiter.get() == 1);
}

SCENARIO(WaitIdleSeesDroppedTasks, 3000) {
  int releases = 0;
  thread_pool pool = make_strict_pool(1);
  const auto count = [](int* total) { ++*total; };
  pool.post([held = std::unique_ptr<int, decltype(count)>(&releases)] {});
  const thread canceller([&] { pool.cancel_pending(); });
  pool.wait_idle();
  CHECK(releases == 1);
}

// The pool's last task may then be run by a worker that is in no task, but in a loop.
SCENARIO(LoopBodyWaitsForTask, 3000) {
  thread_pool pool = make_pool(1);
  latch both(2);
  latch idle;
  latch submitted;
  const thread waiter([&] {
    submitted.wait();
    pool.wait_idle();
    idle.arrive();
  });
  bobbin::parallel_for(pool, 0, 2, [&](int index) {
    both.arrive_and_wait();
    if (index == 0) return;
    future<boxed> result = pool.submit(recipe(one));
    submitted.arrive();
    CHECK(*result.get() == 1);
    idle.wait();
  });
}

SCENARIO(WorkCountDiesOnceDrained, 3000) {
  std::array<int, 2> done{};
  auto count = std::make_unique<bobbin::detail::work_count>();
  const auto work = [&done, &target = *count](std::size_t unit) {
    done.at(unit) = 1;
    target.remove();
  };
  count->add();
  count->add();
  const thread first([&] { work(0); });
  const thread second([&] { work(1); });
  count->wait();
  count.reset();
  CHECK(done == std::array{1, 1});
}

SCENARIO(BlocksPassThroughTheDepot, 300) {
  using cache = bobbin::detail::block_cache<bobbin::detail::cache_line>;
  const auto churn = [] {
    std::array<void*, 2 * bobbin::detail::block_batch + 1> blocks{};
    for (void*& block : blocks) block = ::new (cache::allocate()) int(1);
    for (void* block : blocks) cache::deallocate(block);
  };
  {
    const thread other(churn);
    churn();
  }
  cache::trim();
}

}  // namespace
}  // namespace model
