// What every queue does between threads: waiting, waking, closing and stress. A lost wake-up shows
// as a hang.

#include <algorithm>
#include <array>
#include <chrono>
#include <list>

#include "queues/suite.hpp"
#include "queues/traffic.hpp"
#include "support/threads.hpp"

namespace bobbin::test {
namespace {

using enum queue_status;
using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;
using thread_list = std::list<test_thread>;

constexpr std::array waiting_calls{call::wait, call::wait_for, call::wait_until,
                                   call::wait_or_stop};

wait_limit patient() { return {.time = 24h}; }

TEST_P(SleepingQueue, APushWakesASleepingConsumer) {
  const auto queue = make(2);
  for (const call how : waiting_calls) {
    const test_thread consumer(
        [&] { EXPECT_EQ(queue->pop(how, receiving::result, patient()), item(7)); });
    consumer.wait_until_asleep();
    EXPECT_EQ(queue->push(7), success);
  }
  for (const passing as : {passing::move, passing::copy}) {
    const test_thread consumer([&] { EXPECT_EQ(queue->pop_many(5, call::wait), sequence(7, 1)); });
    consumer.wait_until_asleep();
    EXPECT_EQ(queue->push_many(sequence(7, 1), call::attempt, as), 1U);
  }
}

TEST_P(SleepingQueue, APopWakesASleepingProducer) {
  const auto queue = make(2);
  queue->fill();
  for (const call how : waiting_calls) {
    for (const receiving as : {receiving::result, receiving::reference, receiving::in_place}) {
      const test_thread producer(
          [&] { EXPECT_EQ(queue->push(7, how, passing::copy, patient()), success); });
      producer.wait_until_asleep();
      EXPECT_EQ(queue->pop(call::attempt, as).status, success);
    }
  }
  const test_thread producer(
      [&] { EXPECT_EQ(queue->push_many(sequence(7, 1), call::wait, passing::move), 1U); });
  producer.wait_until_asleep();
  EXPECT_EQ(queue->pop_many(1, call::attempt).size(), 1U);
}

TEST_P(SleepingQueue, CloseWakesEverySleeper) {
  for (const call how : waiting_calls) {
    const auto starved = make(2);
    const auto stuffed = make(2);
    stuffed->fill();
    thread_list sleepers;
    for (int pair = 0; pair < threads_a_side(3); ++pair) {
      sleepers.emplace_back(
          [&] { EXPECT_EQ(starved->pop(how, receiving::result, patient()), no_item(closed)); });
      sleepers.emplace_back(
          [&] { EXPECT_EQ(stuffed->push(7, how, passing::move, patient()), closed); });
    }
    for (const test_thread& sleeper : sleepers) sleeper.wait_until_asleep();
    starved->close();
    stuffed->close();
  }
}

TEST_P(Queue, CloseCutsABulkPushShort) {
  const auto queue = make(5);
  const std::size_t capacity = queue->capacity();
  test_thread producer([&] {
    EXPECT_EQ(queue->push_many(sequence(0, capacity + 3), call::wait, passing::move), capacity);
  });
  yield_until([&] { return queue->look().full; });
  queue->close();
  producer.join();
  EXPECT_EQ(queue->drain(), sequence(0, capacity));
}

TEST_P(Queue, TimedCallsNeverGiveUpEarly) {
  const auto starved = make(1);
  const auto stuffed = make(1);
  stuffed->fill();
  for (const call how : {call::wait_for, call::wait_until}) {
    for (const auto time : std::array<std::chrono::nanoseconds, 5>{-1s, 0s, 1ns, 30us, 2ms}) {
      const auto start = clock::now();
      EXPECT_EQ(starved->pop(how, receiving::result, {.time = time}), no_item(timeout));
      const auto middle = clock::now();
      EXPECT_EQ(stuffed->push(7, how, passing::move, {.time = time}), timeout);
      EXPECT_GE(std::min(middle - start, clock::now() - middle).count(),
                clock::duration(time).count());
    }
  }
}

TEST_P(SharedSleepingQueue, OneBatchWakesAsManySleepersAsItServes) {
  const auto queue = make(3);
  const std::size_t capacity = queue->capacity();
  thread_list sleepers;
  while (sleepers.size() < capacity) {
    sleepers.emplace_back([&] { EXPECT_EQ(queue->pop(call::wait).status, success); })
        .wait_until_asleep();
  }
  EXPECT_EQ(queue->push_many(sequence(0, capacity), call::attempt, passing::move), capacity);
  sleepers.clear();

  queue->fill();
  while (sleepers.size() < capacity) {
    sleepers.emplace_back([&] { EXPECT_EQ(queue->push(7, call::wait), success); })
        .wait_until_asleep();
  }
  EXPECT_EQ(queue->pop_many(capacity, call::attempt), sequence(0, capacity));
}

/// Puts two consumers to sleep, of which the first may give up, and has `push` send them one item.
/// Exactly one of them must get it.
void expect_one_taker(any_queue& queue, call how, const wait_limit& limit,
                      const std::function<void()>& push) {
  popped first;
  popped second;
  test_thread quitter([&] { first = queue.pop(how, receiving::result, limit); });
  quitter.wait_until_asleep();
  test_thread stayer([&] { second = queue.pop(call::wait); });
  stayer.wait_until_asleep();
  push();
  quitter.join();
  if (first.status == success) queue.close();
  stayer.join();
  EXPECT_EQ(first.status == success ? first : second, item(7));
  EXPECT_NE(first.status, second.status);
}

TEST_P(SharedSleepingQueue, AWakeUpIsNotLostOnASleeperThatTimesOut) {
  for (int round = 0; round < 30; ++round) {
    const auto queue = make(2);
    const auto about_the_deadline = clock::now() + 2ms + round * 10us;
    expect_one_taker(*queue, call::wait_for, {.time = 2ms}, [&] {
      yield_until([&] { return clock::now() >= about_the_deadline; });
      EXPECT_EQ(queue->push(7), success);
    });
  }
}

#if BOBBIN_HAS_STOP_TOKEN
TEST_P(SharedSleepingQueue, AWakeUpIsNotLostOnASleeperThatIsStopped) {
  for (int round = 0; round < 20; ++round) {
    const auto queue = make(2);
    std::stop_source source;
    expect_one_taker(*queue, call::wait_or_stop, {.stop = source.get_token()}, [&] {
      if (round % 2 == 0) source.request_stop();
      EXPECT_EQ(queue->push(7), success);
      source.request_stop();
    });
  }
}

TEST_P(Queue, AStopEndsAWaitButLosesToAReadyItemOrSlot) {
  const auto starved = make(1);
  const auto stuffed = make(1);
  stuffed->fill();
  std::stop_source source;
  const wait_limit limit{.stop = source.get_token()};
  const auto pop = [&] { return starved->pop(call::wait_or_stop, receiving::result, limit); };
  const auto push = [&](any_queue& queue) {
    return queue.push(7, call::wait_or_stop, passing::move, limit);
  };
  {
    const test_thread consumer([&] { EXPECT_EQ(pop(), no_item(stopped)); });
    const test_thread producer([&] { EXPECT_EQ(push(*stuffed), stopped); });
    if (GetParam().waits != policy::spin) {
      consumer.wait_until_asleep();
      producer.wait_until_asleep();
    }
    source.request_stop();
  }
  EXPECT_EQ(push(*starved), success);
  EXPECT_EQ(pop(), item(7));
  EXPECT_EQ(pop(), no_item(stopped));
}
#endif

TEST_P(Queue, DeliversEachItemOnceAndInOrderUnderStress) {
  for (const std::size_t capacity : capacities({1, 3, 100})) {
    const auto queue = make(capacity);
    const int side = threads_a_side(3);
    const int quota = std::min(affordable(1000) * static_cast<int>(capacity), 15'000) / side;
    traffic run(*queue, side, quota);
    run.join_producers();
    queue->close();
    EXPECT_EQ(run.check(), static_cast<std::size_t>(quota * side));
  }
}

TEST_P(Queue, EveryPushThatBeatsARacingCloseIsPopped) {
  for (int round = 0; round < affordable(60); ++round) {
    const auto queue = make(round % 2 == 0 ? 2 : 200);
    traffic run(*queue, threads_a_side(2), 1'000'000);
    const auto close = [&] {
      yield_until([&] { return run.progress() >= round; });
      queue->close();
    };
    const test_thread second_closer(close);
    close();
    run.check();
  }
}

TEST_P(Queue, SizeStaysInRangeForAThirdThread) {
  const auto queue = make(2);
  std::size_t largest = 0;
  test_thread observer([&] {
    for (snapshot seen{}; !seen.closed; largest = std::max(largest, seen.size))
      seen = queue->look();
  });
  traffic run(*queue, threads_a_side(2), affordable(500));
  run.join_producers();
  queue->close();
  observer.join();
  EXPECT_LE(largest, queue->capacity());
  run.check();
}

}  // namespace
}  // namespace bobbin::test
