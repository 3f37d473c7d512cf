// The three queues. Each run draws the fence mode.

#include <array>
#include <cstddef>
#include <span>
#include <stop_token>
#include <utility>

#include <bobbin/mpmc_queue.hpp>
#include <bobbin/spsc_buffer.hpp>
#include <bobbin/spsc_ring.hpp>

#include "scenarios/support.hpp"

namespace model {
namespace {

using bobbin::queue_status;

struct refusal {};

/// Its size chooses the ring's layout. Moving and destroying it are writes, for the checker to see.
template <std::size_t Size>
struct item {
  item(int number = 0) noexcept : value(number) {}  // NOLINT(google-explicit-constructor)
  explicit item(refusal reason) { throw reason; }
  item(item&& other) noexcept : value(std::exchange(other.value, -1)) {}
  item& operator=(item&& other) noexcept {
    value = std::exchange(other.value, -1);
    return *this;
  }
  ~item() { value = -2; }

  int value = 0;
  std::array<std::byte, Size - sizeof(int)> padding;
};

using small = item<24>;    // Two to a line, beside its stamp.
using medium = item<120>;  // Each has a stamp.
using large = item<200>;   // Two to a block, with one stamp for all.
using line_ring = bobbin::spsc_ring<small>;
using item_ring = bobbin::spsc_ring<medium>;
using block_ring = bobbin::spsc_ring<large>;
using shared_queue = bobbin::mpmc_queue<small>;

/// Passes `count` items in order, with single and bulk calls mixed.
template <class Queue>
void stream(std::size_t capacity, int count) {
  using value = typename Queue::value_type;
  Queue queue(capacity);
  const thread producer([&] {
    for (int next = 0; next < count;) {
      if (const std::size_t length = 2 + choose(4);
          next + static_cast<int>(length) <= count && maybe()) {
        std::array<value, 5> batch{next, next + 1, next + 2, next + 3, next + 4};
        CHECK(queue.move_all(std::span(batch).first(length)) == length);
        next += static_cast<int>(length);
      } else {
        CHECK(queue.push(next++));
      }
    }
  });
  for (int next = 0; next < count;) {
    if (maybe()) {
      std::array<value, 2> pair;
      const std::size_t taken = queue.pop_some(pair);
      for (const value& each : std::span(pair).first(taken)) CHECK(each.value == next++);
    } else {
      CHECK(queue.pop()->value == next++);
    }
  }
}

/// Enough items to come round to the first segment again.
template <class Ring>
void stream_one_lap() {
  using layout = bobbin::detail::ring_layout<typename Ring::value_type, std::dynamic_extent>;
  stream<Ring>(1 + choose(3), static_cast<int>(layout::fixed_length * layout::spare_segments) + 8);
}

SCENARIO(RingReusesLines, 1000) { stream_one_lap<line_ring>(); }
SCENARIO(RingReusesStampedItems, 1000) { stream_one_lap<item_ring>(); }

SCENARIO(RingBatchesSpanLines, 5000) { stream<line_ring>(5 + choose(2), 12); }
SCENARIO(RingReusesSlots, 5000) { stream<block_ring>(1 + choose(3), 6); }
SCENARIO(SharedQueueReusesSlots, 5000) { stream<shared_queue>(1 + choose(3), 5); }

SCENARIO(PollingRingReusesSlots, 2000) {
  stream<bobbin::spsc_ring<large, std::dynamic_extent, bobbin::poll_wait>>(1 + choose(2), 4);
}

SCENARIO(BufferLendsItsStorage, 5000) {
  constexpr int count = 5;
  bobbin::spsc_buffer<int> buffer(2 + choose(2));
  const thread producer([&] {
    for (int next = 0; next < count;) {
      const std::span<int> room = buffer.prepare(1)[0];
      if (room.empty()) {
        CHECK(buffer.push_all({&next, 1}) == 1);
      } else {
        room[0] = next;
        CHECK(buffer.commit(1));
      }
      ++next;
    }
  });
  for (int next = 0; next < count;) {
    const std::span<const int> ready = buffer.data(1 + choose(3))[0];
    for (const int each : ready) CHECK(each == next++);
    if (ready.empty()) {
      int popped = 0;
      CHECK(buffer.pop_some({&popped, 1}) == 1 && popped == next++);
    } else {
      buffer.consume(ready.size());
    }
  }
}

// So few notices end the symmetric mode that it comes and goes within a run.
SCENARIO(ChangesOfFenceModeLoseNoWakeUp, 20000) {
  machine().has_process_fence = true;
  bobbin::detail::event_count event(bobbin::detail::fence_mode::asymmetric, maybe() ? 1 : 2);
  std::array<atomic<int>, 2> counts{};
  const auto raise = [&](atomic<int>& count, int last) {
    for (int next = 1; next <= last; ++next) {
      count.store(next, relaxed);
      choose(8) == 0 ? event.interrupt() : event.notify();
    }
  };
  const auto follow = [&](const atomic<int>& count, int last) {
    for (int next = 1; next <= last; ++next) {
      wait_until(bobbin::park_wait{.spin = {}}, event, [&] { return count.load(relaxed) >= next; });
    }
  };
  const std::array last{one_of({1, 2, 4}), one_of({1, 2, 4})};
  const thread one([&] { raise(counts[0], last[0]); });
  const thread two([&] { raise(counts[1], last[1]); });
  const thread three([&] { follow(counts[0], last[0]); });
  follow(counts[1], last[1]);
}

/// Every push that succeeded is popped, and whoever learns of the close sees what preceded it.
template <class Queue>
void close_during_pushes() {
  Queue queue(1 + choose(2));
  int reason = 0;
  int pushed = 0;
  int popped = 0;
  {
    const thread producer([&] {
      while (pushed < 3 && queue.push(pushed)) ++pushed;
      if (pushed < 3) CHECK(reason == 1);
    });
    const thread consumer([&] {
      while (const auto next = queue.pop()) CHECK(next->value == popped++);
      CHECK(reason == 1);
      CHECK(queue.is_closed());
    });
    dawdle();
    reason = 1;
    queue.close();
  }
  CHECK(popped == pushed);
}

SCENARIO(RingCloseLosesNothing, 20000) {
  maybe() ? close_during_pushes<line_ring>() : close_during_pushes<block_ring>();
}

SCENARIO(SharedQueueCloseLosesNothing, 10000) { close_during_pushes<shared_queue>(); }

// A claim that is still unfilled at the close sends the consumers back to sleep.
SCENARIO(EveryConsumerSeesTheEnd, 10000) {
  shared_queue queue(2);
  std::array<std::size_t, 2> pushed{};
  std::array<std::size_t, 3> popped{};
  {
    const auto drain = [&](std::size_t& count) {
      while (queue.pop()) ++count;
    };
    const thread one([&] { drain(popped[0]); });
    const thread two([&] { drain(popped[1]); });
    const thread three([&] { pushed[0] = queue.push(0) ? 1 : 0; });
    const thread four([&] {
      std::array<small, 2> pair;
      pushed[1] = queue.move_all(pair);
    });
    dawdle();
    queue.close();
    dawdle();
    if (queue.try_pop()) ++popped[2];
  }
  CHECK(popped[0] + popped[1] + popped[2] == pushed[0] + pushed[1]);
}

SCENARIO(BufferCloseLosesNothing, 5000) {
  bobbin::spsc_buffer<int> buffer(3);
  std::size_t pushed = 0;
  std::size_t popped = 0;
  {
    const thread producer([&] {
      buffer.prepare(1)[0][0] = 1;
      if (buffer.commit(1)) ++pushed;
      pushed += buffer.push_all(std::array{1, 1, 1});
    });
    const thread consumer([&] {
      std::array<int, 2> out{};
      while (const std::size_t count = buffer.pop_some(out)) popped += count;
      CHECK(buffer.is_drained());
    });
    const thread closer([&] { buffer.close(); });
    dawdle();
    buffer.close();
  }
  CHECK(popped == pushed);
}

SCENARIO(CloseWakesProducers, 3000) {
  shared_queue queue(1);
  CHECK(queue.push(0));
  const auto push = [&] { CHECK(!queue.push(1)); };
  const thread first(push);
  const thread second(push);
  maybe_let_others_settle();
  queue.close();
}

// The claim of a push that throws can keep the consumer of a closed ring waiting.
SCENARIO(ThrowingPushReleasesConsumer, 3000) {
  line_ring ring(1);
  const thread producer(
      [&] { static_cast<void>(throws<refusal>([&] { CHECK(!ring.emplace(refusal{})); })); });
  const thread consumer([&] { CHECK(!ring.pop()); });
  dawdle();
  ring.close();
}

// The consumer always leaves one item, so no observer may find the ring empty.
template <class Ring>
void size_is_never_too_low() {
  Ring ring(4);
  CHECK(ring.push(0));
  const thread producer([&] {
    for (int turn = 0; turn < 5; ++turn) {
      std::array<typename Ring::value_type, 3> batch;
      static_cast<void>(maybe() ? ring.try_move_some(batch) != 0
                                : ring.try_push(turn) == queue_status::success);
    }
  });
  const thread consumer([&] {
    for (int turn = 0; turn < 4; ++turn) {
      if (ring.size() >= 2) CHECK(ring.try_pop().has_value());
    }
  });
  for (int look = 0; look < 3; ++look) {
    dawdle();
    CHECK(!ring.empty());
  }
}

SCENARIO(RingSizeIsNeverTooLow, 15000) { size_is_never_too_low<line_ring>(); }
SCENARIO(RingOfStampedItemsSizeIsNeverTooLow, 15000) { size_is_never_too_low<item_ring>(); }

SCENARIO(SharedQueueDeliversEachItemOnce, 5000) {
  shared_queue queue(1 + choose(3));
  std::array<int, 4> deliveries{};
  {
    const auto produce = [&](int first) { CHECK(queue.push(first) && queue.push(first + 1)); };
    const auto consume = [&] {
      const int first = queue.pop()->value;
      CHECK(queue.size() <= queue.capacity());
      const int second = queue.pop()->value;
      CHECK(first / 2 != second / 2 || first < second);
      ++deliveries.at(static_cast<unsigned>(first));
      ++deliveries.at(static_cast<unsigned>(second));
    };
    const thread one([&] { produce(0); });
    const thread two([&] { produce(2); });
    const thread three(consume);
    consume();
  }
  CHECK(deliveries == std::array{1, 1, 1, 1});
}

// The later slot may become ready first, and its wake-up is then of no use.
SCENARIO(SlotsReadyOutOfOrderWakeBothSleepers, 10000) {
  shared_queue queue(2);
  const bool producers_sleep = maybe();
  if (producers_sleep) CHECK(queue.push(0) && queue.push(0));
  const auto act = [&](bool pushes) { CHECK(pushes ? queue.push(1) : queue.pop().has_value()); };
  const thread one([&] { act(producers_sleep); });
  const thread two([&] { act(producers_sleep); });
  maybe_let_others_settle();
  const thread three([&] { act(!producers_sleep); });
  act(!producers_sleep);
}

// The wake-up may go to the thread whose time is up. Whoever gets the item passes it on.
SCENARIO(TimeoutSwallowsNoWakeUp, 10000) {
  machine().timeouts_fire = maybe();
  shared_queue queue(2);
  const thread patient([&] { CHECK(queue.pop().has_value() && queue.push(2)); });
  const thread hasty([&] {
    const nanoseconds start = read_clock();
    if (queue.pop_for(a_while)) {
      CHECK(queue.push(2));
    } else {
      CHECK(read_clock() - start >= a_while);
    }
  });
  maybe_let_others_settle();
  if (maybe()) nap(a_while);
  CHECK(queue.push(1));
}

SCENARIO(TimedCallsAreWoken, 3000) {
  machine().timeouts_fire = false;
  line_ring ring(1);
  const thread producer([&] {
    for (int next = 0; next < 2; ++next) {
      CHECK(ring.push_for(next, a_while) == queue_status::success);
    }
  });
  for (int next = 0; next < 2; ++next) CHECK(ring.pop_for(a_while)->value == next);
}

SCENARIO(StopReachesItsOwnSleeper, 10000) {
  shared_queue queue(2);
  std::stop_source stop;
  const thread patient([&] { CHECK(queue.pop().has_value()); });
  const bool pushes_early = maybe();
  const thread producer([&] { CHECK(!pushes_early || queue.push(1)); });
  {
    const thread stopper([&] {
      maybe_let_others_settle();
      stop.request_stop();
    });
    const auto result = queue.pop(stop.get_token());
    CHECK(result.has_value() || result.status() == queue_status::stopped);
    if (result.has_value() || !pushes_early) CHECK(queue.push(2));
  }
}

}  // namespace
}  // namespace model
