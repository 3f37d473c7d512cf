// Waiting for the pool, closing it, cancelling its work and destroying it.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#include "support/items.hpp"
#include "thread_pool/fixtures.hpp"

namespace bobbin::test {
namespace {

/// Each task posts the next as its last act.
void relay(thread_pool& pool, std::atomic<int>& runs, int left) {
  ++runs;
  if (left > 1) pool.post(job([&, left] { relay(pool, runs, left - 1); }));
}

// MinGW's runtime takes two locks as a thread ends, in an order that depends on how it was started.
TEST(Shutdown, WorkersCanEndWhileOtherThreadsDo) {
  constexpr int submitters = 3;
  std::atomic<int> runs{0};
  for (int lap = 1; lap <= 150; ++lap) {
    std::atomic<int> arrivals{0};
    std::array<std::thread, submitters> threads;
    {
      thread_pool pool(3);
      for (std::thread& each : threads) {
        each = std::thread([&] {
          pool.submit(counting(runs)).get();
          meet(arrivals, submitters + 1);
        });
      }
      meet(arrivals, submitters + 1);
    }
    for (std::thread& each : threads) each.join();
    ASSERT_EQ(runs, lap * submitters);
  }
}

TEST(WaitIdle, TwoWaitersReturnAfterEverythingThatTasksPosted) {
  std::atomic<int> runs{0};
  thread_pool pool(2);
  blockade busy(pool);
  pool.post(job([&] { relay(pool, runs, 1000); }));
  const test_thread untimed([&] {
    pool.wait_idle();
    EXPECT_EQ(runs, 1000);
  });
  const test_thread timed([&] {
    EXPECT_TRUE(pool.wait_idle_for(std::chrono::hours::max()));
    EXPECT_EQ(runs, 1000);
  });
  untimed.wait_until_asleep();
  timed.wait_until_asleep();
  busy.lift();
}

TEST(WaitIdle, WakesWhenTheLastTaskIsCancelled) {
  thread_pool source(1);
  thread_pool pool(1);
  const blockade busy(source);
  source.submit(nothing()).then(pool, nothing());
  const test_thread waiter([&] { pool.wait_idle(); });
  waiter.wait_until_asleep();
  EXPECT_EQ(pool.cancel_pending(), 1U);
}

TEST(WaitIdle, ThrowsOnAWorker) {
  thread_pool pool(1);
  EXPECT_EQ(thrown_by(pool.submit(job([&] { pool.wait_idle(); }))), "logic_error");
  const job timed = [&] { static_cast<void>(pool.wait_idle_for(std::chrono::seconds(0))); };
  EXPECT_EQ(thrown_by(pool.submit(timed)), "logic_error");
}

TEST(Close, RefusesNewWorkAndRunsAcceptedWork) {
  std::atomic<int> runs{0};
  thread_pool pool(1);
  task_group group(pool);
  blockade busy(pool);
  pool.post(counting(runs));
  EXPECT_FALSE(pool.is_closed());
  pool.close();
  pool.close();
  EXPECT_TRUE(pool.is_closed());
  EXPECT_EQ(thrown_by([&] { group.run(counting(runs)); }), "pool_closed");
  busy.lift();
  pool.wait_idle();
  EXPECT_EQ(runs, 1);
}

TEST(CancelPending, NeverLooksLikeSuccessAndLeavesThePoolUsable) {
  census counts;
  thread_pool pool(1);
  task_group group(pool);
  const job doomed = [item = counted(counts, 0)] { ADD_FAILURE() << "a cancelled task ran"; };
  gate started;
  future<void> spawned;
  future<void> running = pool.submit(job([&] {
    spawned = pool.submit(doomed);
    started.pass();
  }));
  started.wait_for_arrivals();
  future<void> single = pool.submit(priority::low, doomed);
  future<void> chain = pool.submit(doomed).then(pool, doomed).then(pool, doomed);
  pool.post(priority::high, doomed);
  group.run(doomed);

  EXPECT_EQ(pool.cancel_pending(), 7U);
  EXPECT_EQ(pool.cancel_pending(), 0U);
  EXPECT_EQ(counts.alive(), 1);
  for (future<void>* each : {&spawned, &single, &chain}) {
    EXPECT_EQ(thrown_by(std::move(*each)), "task_cancelled");
  }
  EXPECT_EQ(thrown_by(group), "task_cancelled");

  started.open();
  EXPECT_EQ(thrown_by(std::move(running)), "nothing");
  group.run(nothing());
  EXPECT_EQ(thrown_by(group), "nothing");
}

// Tasks with nothing to destroy are dropped in batches, which must end at any other task.
TEST(CancelPending, ADroppedTasksDestructorMayWaitForAnother) {
  using adding = std::function<void(task_group & others, std::shared_ptr<task_group> owner)>;
  thread_pool pool(1);
  const std::array<adding, 3> ways{
      [&](task_group&, auto owner) { pool.post([owner = std::move(owner)] {}); },
      [&](task_group&, auto owner) { pool.submit([owner = std::move(owner)] {}); },
      [](task_group& others, auto owner) { others.run([owner = std::move(owner)] {}); }};
  const auto never_run = [] { ADD_FAILURE() << "a cancelled task ran"; };
  for (const adding& add : ways) {
    for (const std::size_t earlier : {0U, 1U, 31U, 32U, 100U}) {
      on_a_worker(pool, [&] {
        task_group others(pool);
        auto owner = std::make_shared<task_group>(pool);
        task_group& awaited = *owner;
        for (std::size_t count = 0; count < earlier; ++count) pool.post(never_run);
        add(others, std::move(owner));
        pool.post(never_run);
        awaited.run(never_run);
        EXPECT_EQ(pool.cancel_pending(), earlier + 3);
      });
    }
  }
}

#if BOBBIN_HAS_STOP_TOKEN

int wait_for_stop(const std::stop_token& stop, int value) {
  yield_until([&] { return stop.stop_requested(); });
  return value;
}

TEST(StopToken, ComesBeforeTheArgumentsAndIsSignalledForGood) {
  thread_pool pool(1);
  EXPECT_FALSE(
      pool.submit([](const std::stop_token& stop) { return stop.stop_requested(); }).get());
  future<int> result = pool.submit(wait_for_stop, 3).then(pool, wait_for_stop);
  pool.request_stop();
  EXPECT_EQ(result.get(), 3);
  EXPECT_EQ(pool.submit(wait_for_stop, 4).get(), 4);
}

TEST(StopToken, IsSignalledByTheDestructor) {
  future<int> result = thread_pool(1).submit(wait_for_stop, 3);
  EXPECT_EQ(result.get(), 3);
}

TEST(StopToken, TheShorterCallWins) {
  thread_pool pool(1);
  EXPECT_EQ(pool.submit([](auto... given) { return int{sizeof...(given)}; }).get(), 0);
}

#endif

TEST(Destructor, RunsEverythingAcceptedAndWhatThatSubmits) {
  std::atomic<int> runs{0};
  {
    thread_pool pool(1);
    pool.post(job([&] {
      yield_until([&] { return pool.is_closed(); });
      relay(pool, runs, 100);
    }));
    for (int task = 0; task < 100; ++task) pool.post(priority::low, counting(runs));
  }
  EXPECT_EQ(runs, 200);
}

TEST(Destructor, KeepsEveryWorkerUntilTheDrainEnds) {
  std::atomic<int> arrivals{0};
  {
    thread_pool pool(3);
    pool.post(job([&] {
      yield_until([&] { return pool.is_closed(); });
      for (int task = 0; task < 3; ++task) pool.post(job([&] { meet(arrivals, 3); }));
    }));
  }
  EXPECT_EQ(arrivals, 3);
}

TEST(Destructor, NeverHangsOnAPoolThatHasJustStarted) {
  // Threads start many times slower under a sanitizer or an emulator.
  constexpr int pools = is_sanitized || is_emulated ? 1000 : 10'000;
  std::atomic<int> runs{0};
  for (int round = 0; round < pools; ++round) {
    thread_pool pool(2);
    if (round % 2 == 0) pool.post(counting(runs));
  }
  EXPECT_EQ(runs, pools / 2);
}

TEST(Destructor, MayRunAsSoonAsTheLastFutureIsReady) {
  for (int round = 0; round < 300; ++round) {
    auto pool = std::make_unique<thread_pool>(2);
    future<int> last = pool->submit(giving(round - 1)).then(*pool, adding_one());
    ASSERT_EQ(last.get(), round);
    pool.reset();
  }
}

void destroy_a_pool_from_its_task() {
  auto pool = std::make_unique<thread_pool>(1);
  gate posted;
  future<void> result = pool->submit(job([&] {
    posted.pass();
    pool.reset();
  }));
  posted.open();
  result.get();
}

TEST(PoolDeathTest, ATaskThatDestroysItsOwnPoolSaysSo) {
  EXPECT_DEATH(destroy_a_pool_from_its_task(), "destroyed by one of its own tasks");
}

void destroy_a_group_from_its_task() {
  thread_pool pool(1);
  auto group = std::make_unique<task_group>(pool);
  gate added;
  group->run(job([&] {
    added.pass();
    group.reset();
  }));
  added.open();
  pool.wait_idle();
}

TEST(PoolDeathTest, ATaskThatDestroysItsOwnGroupSaysSo) {
  EXPECT_DEATH(destroy_a_group_from_its_task(), "task_group was destroyed by one of its own tasks");
}

void throw_from_a_posted_task() {
  std::set_terminate([] {
    static_cast<void>(std::fputs("terminate was called\n", stderr));
    std::abort();
  });
  thread_pool(1).post(failing());
}

TEST(PoolDeathTest, AnExceptionWithNowhereToGoTerminates) {
  EXPECT_DEATH(throw_from_a_posted_task(), "terminate was called");
}

void exit_with_work_queued() {
  static std::atomic<int> runs{0};
  // Registered before the pool exists, so it runs after the pool's destructor.
  static_cast<void>(std::atexit([] { std::fprintf(stderr, "ran %d tasks\n", runs.load()); }));
  static thread_pool pool(1);
  pool.post(job([] { yield_until([] { return pool.is_closed(); }); }));
  for (int task = 0; task < 100; ++task) pool.submit(counting(runs));
  std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe): no other thread calls it.
}

TEST(PoolDeathTest, AStaticPoolDrainsAtExit) {
  EXPECT_EXIT(exit_with_work_queued(), testing::ExitedWithCode(EXIT_SUCCESS), "ran 100 tasks");
}

}  // namespace
}  // namespace bobbin::test
