// A full pool, priorities and statistics.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <list>
#include <memory>
#include <string>
#include <thread>

#include "thread_pool/fixtures.hpp"

namespace bobbin::test {
namespace {

using namespace std::chrono_literals;

/// Posts until the pool refuses, and returns how many it took.
std::size_t fill(thread_pool& pool) {
  std::size_t accepted = 0;
  while (pool.try_post(static_cast<priority>(accepted % 3), nothing()) == queue_status::success) {
    ++accepted;
  }
  return accepted;
}

/// Each call that can wait for room, with a task that counts its run.
std::array<job, 5> waiting_calls(thread_pool& pool, task_group& group, future<void>& before,
                                 std::atomic<int>& runs) {
  return {[&] { pool.submit(counting(runs)); }, [&] { pool.post(counting(runs)); },
          [&] { group.run(counting(runs)); }, [&] { std::move(before).then(pool, counting(runs)); },
          [&] {
            if (pool.post_for(std::chrono::hours::max(), counting(runs)) == queue_status::closed) {
              throw pool_closed();
            }
          }};
}

TEST(Overload, CapacityIsExactAndSharedByThePriorities) {
  for (const std::size_t capacity : {1U, 2U, 3U, 7U, 1000U}) {
    thread_pool pool({.threads = 2, .capacity = capacity});
    for (int lap = 0; lap < 3; ++lap) {
      blockade busy(pool);
      EXPECT_EQ(fill(pool), capacity);
      busy.lift();
      pool.wait_idle();
    }
  }
}

// A trivially copyable task is built before it is admitted, so it can lose the last room.
TEST(Overload, TrivialTasksThatRaceForRoomFillItExactly) {
  constexpr int capacity = 50;
  thread_pool pool({.threads = 1, .capacity = capacity});
  for (int lap = 0; lap < 100; ++lap) {
    std::atomic<int> accepted{0};
    std::atomic<int> runs{0};
    std::atomic<int> arrivals{0};
    const auto count = [&runs] { ++runs; };
    blockade busy(pool);
    std::thread rival([&] {
      meet(arrivals, 2);
      while (pool.try_submit(count)) ++accepted;
    });
    meet(arrivals, 2);
    while (pool.try_post(count) == queue_status::success) ++accepted;
    rival.join();
    busy.lift();
    pool.wait_idle();
    ASSERT_EQ(accepted, capacity);
    ASSERT_EQ(runs, capacity);
  }
}

TEST(Overload, AnUnboundedPoolNeverSaysFull) {
  thread_pool pool({.threads = 1, .capacity = unbounded});
  const blockade busy(pool);
  for (int task = 0; task < 10'000; ++task) {
    ASSERT_EQ(pool.try_post(nothing()), queue_status::success);
  }
}

TEST(Overload, ARefusalLeavesCallableAndArgumentUntouched) {
  thread_pool pool({.threads = 1, .capacity = 1});
  const blockade busy(pool);
  fill(pool);
  auto socket = std::make_unique<int>(1);
  auto serve = [own = std::make_unique<int>(2)](std::unique_ptr<int> given) {
    return own && given;
  };

  EXPECT_FALSE(pool.try_submit(std::move(serve), std::move(socket)));
  EXPECT_EQ(pool.try_post(std::move(serve), std::move(socket)), queue_status::full);
  EXPECT_EQ(pool.post_for(1ms, std::move(serve), std::move(socket)), queue_status::timeout);
  pool.close();
  EXPECT_FALSE(pool.try_submit(std::move(serve), std::move(socket)));
  EXPECT_EQ(pool.try_post(std::move(serve), std::move(socket)), queue_status::closed);
  EXPECT_EQ(pool.post_for(1h, std::move(serve), std::move(socket)), queue_status::closed);
  EXPECT_EQ(thrown_by([&] { pool.submit(std::move(serve), std::move(socket)); }), "pool_closed");
  EXPECT_EQ(thrown_by([&] { pool.post(std::move(serve), std::move(socket)); }), "pool_closed");
  EXPECT_TRUE(serve(std::move(socket)));
}

TEST(Overload, TimedCallsAreNeverEarly) {
  using clock = std::chrono::steady_clock;
  thread_pool pool({.threads = 1, .capacity = 1});
  const blockade busy(pool);
  EXPECT_EQ(pool.post_for(-1s, nothing()), queue_status::success);
  for (const std::chrono::nanoseconds time : {-1'000'000'000ns, 0ns, 1ns, 3'000'000ns}) {
    const auto start = clock::now();
    EXPECT_EQ(pool.post_for(time, nothing()), queue_status::timeout);
    EXPECT_FALSE(pool.wait_idle_for(time));
    EXPECT_TRUE(clock::now() - start >= 2 * time);
  }
}

/// Blocks one thread in each waiting call, and then makes room or closes.
void expect_blocked_callers_to_wake(bool closes) {
  std::atomic<int> runs{0};
  thread_pool pool({.threads = 1, .capacity = 1});
  task_group group(pool);
  future<void> before = pool.submit(nothing());
  blockade busy(pool);
  fill(pool);

  std::list<test_thread> callers;
  for (const job& call : waiting_calls(pool, group, before, runs)) {
    callers.emplace_back(
        [call, closes] { EXPECT_EQ(thrown_by(call), closes ? "pool_closed" : "nothing"); });
    callers.back().wait_until_asleep();
    EXPECT_FALSE(callers.back().has_finished());
  }
  if (closes) {
    pool.close();
    callers.clear();
  }
  busy.lift();
  callers.clear();
  pool.wait_idle();
  EXPECT_EQ(runs, closes ? 0 : 5);
  EXPECT_EQ(before.valid(), closes);
}

TEST(Overload, BlockedCallersGoOnWhenThereIsRoom) { expect_blocked_callers_to_wake(false); }

TEST(Overload, BlockedCallersAreRefusedByClose) { expect_blocked_callers_to_wake(true); }

TEST(Overload, CancellingMakesRoomForABlockedCaller) {
  thread_pool pool({.threads = 1, .capacity = 1});
  const blockade busy(pool);
  fill(pool);
  test_thread caller([&] { pool.post(nothing()); });
  caller.wait_until_asleep();
  EXPECT_EQ(pool.cancel_pending(), 1U);
  caller.join();
  EXPECT_EQ(pool.stats().queued, 1U);
}

// Tasks with nothing to destroy are dropped in one batch.
TEST(Overload, CancellingMakesRoomForEveryBlockedCaller) {
  for (const std::size_t capacity : {1U, 5U}) {
    thread_pool pool({.threads = 1, .capacity = capacity});
    const blockade busy(pool);
    for (std::size_t count = 0; count < capacity; ++count) pool.post([] {});
    std::list<test_thread> callers;
    while (callers.size() < capacity) {
      callers.emplace_back([&] { pool.post(nothing()); }).wait_until_asleep();
    }
    EXPECT_EQ(pool.cancel_pending(), capacity);
    callers.clear();
    EXPECT_EQ(pool.stats().queued, capacity);
  }
}

TEST(Priority, HigherGoesFirstAndEachLevelKeepsItsOrder) {
  thread_pool pool(1);
  std::string order;
  const auto note = [&](char name) { return job([&order, name] { order += name; }); };
  blockade busy(pool);
  pool.post(priority::low, note('g'));
  pool.post(note('e'));
  pool.submit(priority::high, note('a'));
  EXPECT_EQ(pool.try_post(priority::low, note('h')), queue_status::success);
  EXPECT_TRUE(pool.try_submit(priority::high, note('b')));
  EXPECT_EQ(pool.post_for(priority::high, 0s, note('c')), queue_status::success);
  pool.post(priority::normal, note('f'));
  hop(pool, [&](std::string_view) { order += 'd'; }, priority::high);
  busy.lift();
  pool.wait_idle();
  EXPECT_EQ(order, "abcdefgh");
}

TEST(Priority, OrdersAWorkersOwnTasksToo) {
  thread_pool pool(1);
  std::string order;
  on_a_worker(pool, [&] {
    pool.post(priority::high, job([&] { order += 'a'; }));
    pool.post(priority::low, job([&] { order += 'c'; }));
    pool.post(job([&] { order += 'b'; }));
  });
  pool.wait_idle();
  EXPECT_EQ(order, "abc");
}

void expect_stats(const thread_pool& pool, pool_stats expected) {
  const pool_stats actual = pool.stats();
  EXPECT_EQ(actual.queued, expected.queued);
  EXPECT_EQ(actual.running, expected.running);
  EXPECT_EQ(actual.completed, expected.completed);
}

TEST(Stats, FollowTasksThroughThePool) {
  thread_pool pool(2);
  expect_stats(pool, {});
  blockade busy(pool);
  pool.submit(nothing()).then(pool, nothing());
  expect_stats(pool, {.queued = 2, .running = 2, .completed = 0});
  pool.cancel_pending();
  pool.submit(failing());
  expect_stats(pool, {.queued = 1, .running = 2, .completed = 0});
  busy.lift();
  pool.wait_idle();
  expect_stats(pool, {.queued = 0, .running = 0, .completed = 3});
}

TEST(Stats, QueuedStaysWithinTheBoundWhileTasksStream) {
  thread_pool pool({.threads = 2, .capacity = 16});
  const test_thread submitter([&] {
    for (int task = 0; task < 20'000; ++task) pool.post(nothing());
  });
  std::size_t most_queued = 0;
  while (!submitter.has_finished()) most_queued = std::max(most_queued, pool.stats().queued);
  // A worker gives a task's room back just before it starts the task.
  EXPECT_LE(most_queued, pool.capacity() + pool.size());
}

}  // namespace
}  // namespace bobbin::test
