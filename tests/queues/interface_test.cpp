// What the adapter cannot show: signatures, standard item types, and odd durations and clocks.

#include <gtest/gtest.h>

#include <bobbin/alignment.hpp>
#include <bobbin/backoff.hpp>
#include <bobbin/concurrent_queue.hpp>
#include <bobbin/mpmc_queue.hpp>
#include <bobbin/spsc_buffer.hpp>
#include <bobbin/spsc_ring.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

#include "queues/try_calls.hpp"
#include "support/allocations.hpp"
#include "support/threads.hpp"

namespace bobbin::test {
namespace {

using enum queue_status;
using namespace std::chrono_literals;

static_assert(concurrent_queue<spsc_ring<int>> && concurrent_queue<mpmc_queue<int, 4, spin_wait>>);
static_assert(!concurrent_queue<std::vector<int>> && !concurrent_queue<spsc_buffer<int>>);
static_assert(std::ranges::input_range<spsc_ring<int>> &&
              std::ranges::input_range<mpmc_queue<int>>);
static_assert(!std::is_move_constructible_v<spsc_ring<int>> &&
              !std::is_move_constructible_v<mpmc_queue<int>> &&
              !std::is_move_constructible_v<spsc_buffer<int>>);
static_assert(!std::is_default_constructible_v<spsc_ring<int>> &&
              !std::is_constructible_v<mpmc_queue<int, 4>, std::size_t>);

static_assert(sizeof(padded<char>) == false_sharing_range &&
              alignof(padded<char>) == false_sharing_range);
static_assert(sizeof(padded<std::array<char, false_sharing_range + 1>>) == 2 * false_sharing_range);

static_assert(wait_policy().parks() && wait_policy(park_wait{5us}).spin() == 5us);
static_assert(!wait_policy(poll_wait{}).parks() && !wait_policy(spin_wait{}).parks());

struct spsc {
  template <class T, class Wait = park_wait>
  using of = spsc_ring<T, std::dynamic_extent, Wait>;
};
struct mpmc {
  template <class T, class Wait = park_wait>
  using of = mpmc_queue<T, std::dynamic_extent, Wait>;
};

template <class Family>
class Interface : public testing::Test {};
using families = testing::Types<spsc, mpmc>;
TYPED_TEST_SUITE(Interface, families, );

TYPED_TEST(Interface, RangeForPopsUntilClosedAndDrained) {
  typename TypeParam::template of<std::unique_ptr<int>> queue(2);
  const test_thread producer([&] {
    for (int value = 0; value < 50; ++value) queue.push(std::make_unique<int>(value));
    queue.close();
  });
  int expected = 0;
  for (std::unique_ptr<int> box : queue) {
    EXPECT_EQ(*box, expected++);
    if (expected == 10) break;  // Loses nothing: the next loop goes on from here.
  }
  for (const auto& box : queue) EXPECT_EQ(*box, expected++);
  EXPECT_EQ(expected, 50);
}

TEST(QueueIterator, PopsOnlyWhatAViewTakesOrSkips) {
  mpmc_queue<int> queue(8);
  for (int item = 1; item <= 6; ++item) ASSERT_TRUE(queue.push(item));
  std::vector<int> seen;
  for (const int count : {2, 0, 1}) {
    for (const int item : queue | std::views::take(count)) seen.push_back(item);
  }
  auto at = queue.begin();
  ++at;
  seen.push_back(*at);
  EXPECT_EQ(seen, (std::vector{1, 2, 3, 5}));
  EXPECT_EQ(queue.size(), 1U);
}

/// The least that a queue asks of an item.
struct unassignable {
  explicit unassignable(std::shared_ptr<int> shared) noexcept : owner(std::move(shared)) {}
  // A const member is copied, so the item in the slot keeps its share until it is destroyed.
  const std::shared_ptr<int> owner;
};

TYPED_TEST(Interface, APoppedItemIsReleasedAtOnceAndNeedsNoAssignment) {
  typename TypeParam::template of<unassignable> queue(2);
  const auto shared = std::make_shared<int>(7);
  EXPECT_EQ(queue.try_emplace(shared), success);
  EXPECT_EQ(shared.use_count(), 2);
  EXPECT_EQ(queue.try_pop().value().owner, shared);
  EXPECT_EQ(shared.use_count(), 1);
}

TYPED_TEST(Interface, TheLongestWaitsDoNotOverflow) {
  using far_moment = std::chrono::time_point<std::chrono::system_clock, std::chrono::hours>;
  typename TypeParam::template of<int> queue(1);
  {
    const test_thread consumer([&] {
      EXPECT_EQ(queue.pop_for(std::chrono::hours::max()).value_or(-1), 1);
      EXPECT_EQ(queue.pop_until(far_moment::max()).value_or(-1), 2);
    });
    for (const int value : {1, 2}) {
      yield_until([&] { return queue.empty(); });
      consumer.wait_until_asleep();
      queue.push(value);
    }
  }
  EXPECT_EQ(queue.pop_for(std::chrono::hours::min()).status(), timeout);
  EXPECT_EQ(queue.pop_until(far_moment::min()).status(), timeout);

  queue.push(3);
  const test_thread producer(
      [&] { EXPECT_EQ(queue.push_for(4, std::chrono::hours::max()), success); });
  producer.wait_until_asleep();
  EXPECT_EQ(queue.pop(), 3);
}

TYPED_TEST(Interface, TryCallsNeverAllocate) {
  typename TypeParam::template of<int> parking(try_capacity);
  typename TypeParam::template of<int, poll_wait> polling(try_capacity);
  typename TypeParam::template of<int, spin_wait> spinning(try_capacity);
  const allocation_counter counter;
  EXPECT_TRUE(make_every_try_call(parking));
  EXPECT_TRUE(make_every_try_call(polling));
  EXPECT_TRUE(make_every_try_call(spinning));
  EXPECT_EQ(counter.on_this_thread(), 0U);
}

TYPED_TEST(Interface, WakingASleeperAllocatesNothing) {
  typename TypeParam::template of<int> queue(1);
  const test_thread consumer([&] { EXPECT_EQ(queue.pop(), 7); });
  consumer.wait_until_asleep();
  const allocation_counter counter;
  EXPECT_EQ(queue.try_push(7), success);
  EXPECT_EQ(counter.on_this_thread(), 0U);
}

TEST(PopResult, HoldsAnItemOrAReason) {
  spsc_ring<int> ring(1);
  const pop_result<int> nothing = ring.try_pop();
  EXPECT_FALSE(nothing.has_value());
  EXPECT_EQ(nothing.error(), empty);
  EXPECT_EQ(nothing.value_or(3), 3);
  EXPECT_THROW(static_cast<void>(nothing.value()), std::bad_optional_access);

  ring.push(7);
  pop_result<int> something = ring.try_pop();
  ASSERT_TRUE(something);
  EXPECT_EQ(something.status(), success);
  ++*something;
  EXPECT_EQ(something.value(), 8);
}

TEST(SpscRing, FrontLendsTheNextItemWithoutPoppingIt) {
  spsc_ring<int> ring(1);
  EXPECT_EQ(ring.front(), nullptr);
  ring.pop_front();
  ring.push(7);
  ASSERT_NE(ring.front(), nullptr);
  ++*ring.front();
  EXPECT_EQ(ring.try_push(0), full);
  EXPECT_EQ(ring.pop(), 8);
}

TEST(SpscRing, LinesThatOnlyBatchesCrossAreStillEmptyAfterPositionsWrap) {
  if (sizeof(std::size_t) > 4) GTEST_SKIP() << "positions take years to wrap";
  // The batches divide the cycle of lines, so that each lap starts and ends them in the same lines.
  using layout = detail::ring_layout<char, std::dynamic_extent>;
  std::vector<char> batch(layout::fixed_length * layout::spare_segments);
  spsc_ring<char> ring(batch.size());
  for (std::size_t moved = 0; moved < SIZE_MAX / 2 + 4 * batch.size(); moved += batch.size()) {
    ASSERT_EQ(ring.try_push_some(batch), batch.size());
    ASSERT_EQ(ring.try_pop_some(batch), batch.size());
  }
  for (std::size_t item = 0; item < 2 * batch.size(); ++item) {
    ASSERT_EQ(ring.front(), nullptr);
    ring.push('x');
    ASSERT_EQ(ring.pop(), 'x');
  }
}

}  // namespace
}  // namespace bobbin::test
