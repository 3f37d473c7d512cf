// The types that the algorithms accept, and what only a thread pool can be: full or closed.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bobbin/algorithm.hpp>
#include <bobbin/fork_join_pool.hpp>
#include <bobbin/thread_pool.hpp>
#include <climits>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "fork_join/helpers.hpp"

namespace bobbin::test {
namespace {

using std::size_t;

static_assert(loop_pool<fork_join_pool> && loop_pool<thread_pool>);
static_assert(indexable_range<std::vector<int>> && !indexable_range<std::list<int>>);

/// Whether the blocks run from `first` to `last` with no gap or overlap, in type Index.
template <class Index, class Pool, class First, class Last>
bool blocks_tile(Pool& pool, First first, Last last, size_t grain = 0) {
  std::mutex mutex;
  std::vector<std::array<std::uint64_t, 2>> blocks;
  const auto offset = [&](Index index) {
    return static_cast<std::uint64_t>(index) - static_cast<std::uint64_t>(first);
  };
  const auto note = [&](auto lo, auto hi) {
    static_assert(std::is_same_v<decltype(lo), Index>);
    const std::lock_guard hold(mutex);
    blocks.push_back({offset(lo), offset(hi)});
  };
  parallel_for_blocks(pool, first, last, note, {.grain = grain});
  std::uint64_t reached = 0;
  for (size_t left = blocks.size(); left != 0; --left) {
    const auto next =
        std::find_if(blocks.begin(), blocks.end(), [&](auto block) { return block[0] == reached; });
    if (next == blocks.end() || (*next)[1] <= reached) return false;
    reached = (*next)[1];
  }
  return reached == offset(static_cast<Index>(last));
}

template <class Pool>
class Bounds : public testing::Test {
 protected:
  Pool pool{3};
};

using Pools = testing::Types<fork_join_pool, thread_pool>;
TYPED_TEST_SUITE(Bounds, Pools, );

TYPED_TEST(Bounds, HugeRangesAreCoveredWithoutOverflow) {
  EXPECT_TRUE(blocks_tile<int>(this->pool, INT_MIN, INT_MAX));
  EXPECT_TRUE(blocks_tile<int>(this->pool, INT_MIN, INT_MAX, 3'000'000'000));
  EXPECT_TRUE(blocks_tile<int>(this->pool, 0, 1 << 30, 1 << 29));
  EXPECT_TRUE(blocks_tile<int>(this->pool, 0, 40'000'000, 40'000'000 / 64));
  EXPECT_TRUE(blocks_tile<std::int64_t>(this->pool, INT64_MIN, INT64_MAX));
  EXPECT_TRUE(blocks_tile<std::uint64_t>(this->pool, 0, UINT64_MAX));
}

TYPED_TEST(Bounds, EachIndexIsVisitedOnceAtTheEdgesOfItsType) {
  for (const auto& [from, to] : std::vector<std::array<int, 2>>{{5, 5},
                                                                {5, -5},
                                                                {INT_MAX, INT_MIN},
                                                                {-700, -3},
                                                                {-50, 50},
                                                                {INT_MIN, INT_MIN + 333},
                                                                {INT_MAX - 333, INT_MAX}}) {
    const int first = from;
    tally seen(to > first ? static_cast<size_t>(to - first) : 0);
    parallel_for(this->pool, first, to, [&](int i) { seen.visit(static_cast<size_t>(i - first)); });
    EXPECT_TRUE(seen.each_once()) << first;
  }
}

TEST(Bodies, WithStateAreCalledInPlace) {
  fork_join_pool pool(2);
  std::array<const void*, 100> seen{};
  const auto all_are = [&](const void* place) {
    return std::ranges::count(seen, place) == std::ssize(seen);
  };
  const auto named = [&seen, state = 0](size_t lo, size_t hi) {
    for (; lo < hi; ++lo) seen.at(lo) = &state;
  };
  parallel_for_blocks(pool, size_t{0}, seen.size(), named);
  const void* const place = seen[0];
  named(0, 1);
  EXPECT_TRUE(all_are(place));

  parallel_for(pool, size_t{0}, seen.size(),
               [&seen, state = 0](size_t index) mutable { seen.at(index) = &state; });
  EXPECT_TRUE(all_are(seen[0]));

  const auto by_index = [&seen, state = 0](size_t index) { seen.at(index) = &state; };
  parallel_for(pool, size_t{0}, seen.size(), std::ref(by_index));
  by_index(0);
  EXPECT_TRUE(all_are(seen[0]));
}

TEST(Interface, BoundsMayBeNarrowOrDifferInType) {
  fork_join_pool pool(3);
  EXPECT_TRUE(blocks_tile<std::int8_t>(pool, std::int8_t{-128}, std::int8_t{127}));
  EXPECT_TRUE(blocks_tile<int>(pool, std::int8_t{-128}, std::uint8_t{255}));
  EXPECT_TRUE(
      blocks_tile<std::uint64_t>(pool, 0, UINT64_MAX, SIZE_MAX > UINT32_MAX ? SIZE_MAX : 0));
  EXPECT_THROW(blocks_tile<std::uint64_t>(pool, -1, UINT64_MAX), std::invalid_argument);
  EXPECT_THROW(blocks_tile<unsigned>(pool, 0U, -1), std::invalid_argument);
}

TEST(Interface, TheShorterCallWinsAndTheBodyIsNotCopied) {
  fork_join_pool pool(2);
  size_t extras = 9;
  parallel_for_blocks(pool, 0, 1, [&, only = std::make_unique<int>()](int, int, auto... slot) {
    extras = sizeof...(slot);
  });
  EXPECT_EQ(extras, 0U);
}

TEST(Interface, ForEachPassesItemsByReference) {
  thread_pool pool(2);
  std::vector<int> items(1000, 1);
  parallel_for_each(pool, std::span(items).subspan(1), [](int& item) { ++item; });
  EXPECT_EQ(items[0], 1);
  EXPECT_EQ(std::count(items.begin(), items.end(), 2), 999);
}

template <class Range>
concept can_sort = requires(thread_pool& pool, Range& items) { parallel_sort(pool, items); };
template <class Range>
concept can_scan = requires(thread_pool& pool, Range& items) { parallel_scan(pool, items, items); };

static_assert(can_sort<std::array<bool, 2>> && !can_sort<std::vector<bool>>);
static_assert(can_scan<std::array<bool, 2>> && !can_scan<std::vector<bool>>);

TEST(Interface, ForEachSharesOutBitsOnlyIfItCannotWriteThem) {
  fork_join_pool pool({.threads = 2, .wait = spin_wait{}});
  std::vector<bool> bits(200'000);
  const thread_id caller = this_thread_id();
  std::atomic<bool> left_the_caller{false};
  const auto set = [&](auto bit) {
    if (this_thread_id() != caller) left_the_caller = true;
    bit = true;
  };
  parallel_for_each(pool, bits, set, {.grain = 3});
  EXPECT_FALSE(left_the_caller);
  EXPECT_EQ(std::ranges::count(bits, true), std::ssize(bits));

  bits.resize(2);
  meeting both(2);
  parallel_for_each(pool, std::as_const(bits), [&](bool /*bit*/) { both.attend(); });
  EXPECT_TRUE(both.took_place());
}

template <class Sum, class Item, class Op = std::plus<>>
Sum last_of_scan(const std::vector<Item>& items, Op op = {}) {
  fork_join_pool pool(3);
  std::vector<Sum> sums(items.size());
  parallel_scan(pool, items, sums, op);
  return sums.back();
}

TEST(Interface, AScanIntoWiderNumbersDoesNotWrapInItsInputsType) {
  constexpr size_t count = 70'000;
  EXPECT_EQ(last_of_scan<size_t>(std::vector<bool>(count, true)), count);
  EXPECT_EQ(last_of_scan<int>(std::vector<std::uint8_t>(count, 200)), 14'000'000);
  EXPECT_EQ(last_of_scan<double>(std::vector<std::int16_t>(count, -200)), -14e6);
  EXPECT_EQ(last_of_scan<std::uint64_t>(std::vector<int>(count, 1 << 30)), count * (1ULL << 30U));
  EXPECT_EQ(last_of_scan<std::uint32_t>(std::vector<int>(3, 1 << 30)), 3U << 30U);
  EXPECT_EQ(last_of_scan<double>(std::vector<float>{0x1p30F, 1, 1}), 0x1p30 + 2);
}

TEST(Interface, AWidenedScanKeepsItsItemsSignsAndItsOperationsTypes) {
  const auto larger = [](auto left, auto right) { return std::max(left, right); };
  EXPECT_EQ(last_of_scan<std::uint64_t>(std::vector<int>{-1, 5, -2}, larger), 5U);
  const std::vector<std::uint8_t> bytes{200, 100};
  // NOLINTNEXTLINE(modernize-use-transparent-functors): its type is what is tested.
  EXPECT_EQ(last_of_scan<int>(bytes, std::plus<std::uint8_t>()), 44);
  const auto narrow = [](std::uint8_t left, std::uint8_t right) { return left + right; };
  EXPECT_EQ(last_of_scan<int>(bytes, narrow), 44);
  EXPECT_EQ(last_of_scan<int>(bytes, std::ref(narrow)), 44);
  const auto middling = [only = std::make_unique<int>()](int left, int right) {
    return left + right;
  };
  EXPECT_EQ(last_of_scan<std::int64_t>(bytes, std::ref(middling)), 300);
  const auto product = [](double left, double right) { return left * right; };
  EXPECT_EQ(last_of_scan<double>(std::vector<int>(40, 4), product), 0x1p80);
}

TEST(Interface, AReductionOfIntegersIsAsWideAsItsIdentity) {
  fork_join_pool pool(3);
  const auto reduce = [&](auto identity, auto value, auto combine) {
    return parallel_reduce(pool, 0, 10, identity, [=](int, int) { return value; }, combine,
                           {.grain = 1});
  };
  EXPECT_EQ(reduce(std::int64_t{0}, 1 << 30, std::plus()), std::int64_t{10} << 30);
  EXPECT_EQ(reduce(0.5, 1, std::plus()), 10.5);
  EXPECT_EQ(reduce(0, true, std::plus()), 10);
  EXPECT_EQ(reduce(INT64_MAX, 7, std::ranges::min), 7);
  EXPECT_EQ(reduce(0, 0.25, std::plus()), 2.5);
  static_assert(std::is_same_v<decltype(reduce(0.0, 0.25F, std::plus())), float>);
}

TEST(Interface, ReduceCombinesMoveOnlyResultsInIndexOrder) {
  using text = std::unique_ptr<std::string>;
  fork_join_pool pool(3);
  const auto letters = [](int lo, int hi) {
    auto part = std::make_unique<std::string>();
    for (; lo < hi; ++lo) *part += static_cast<char>('a' + (lo + 26'000) % 23);
    return part;
  };
  const auto join = [](text left, text right) {
    *left += *right;
    return left;
  };
  for (const size_t grain : {0U, 1U}) {
    const text all = parallel_reduce(pool, -2000, 3000, std::make_unique<std::string>(">"), letters,
                                     join, {.grain = grain});
    EXPECT_TRUE(*all == '>' + *letters(-2000, 3000));
  }
}

TEST(Interface, AnIntegerScanKeepsTheOrderOfItsOperands) {
  // The halves of an item are a and b of x -> ax + b, and composing those does not commute.
  const auto compose = [](std::uint32_t first, std::uint32_t then) -> std::uint32_t {
    const std::uint32_t a = then >> 16U;
    return ((first >> 16U) * a << 16U) | ((first * a + then) & 0xffffU);
  };
  std::minstd_rand random(3);
  std::vector<std::uint32_t> items(50'000);
  for (std::uint32_t& item : items) item = static_cast<std::uint32_t>(random()) | 0x10000U;
  std::vector<std::uint32_t> expected(items.size());
  std::partial_sum(items.begin(), items.end(), expected.begin(), compose);

  fork_join_pool pool(3);
  meeting both(2);
  const auto shared_compose = [&](std::uint32_t first, std::uint32_t then) {
    if (!both.took_place()) both.attend();
    return compose(first, then);
  };
  parallel_scan(pool, items, items, shared_compose, {.grain = 5000});
  EXPECT_TRUE(items == expected);
}

TEST(Interface, SortTakesMoveOnlyItemsAndLosesNoneToAnException) {
  fork_join_pool pool(3);
  std::vector<std::unique_ptr<int>> items(5000);
  for (size_t index = 0; index < 5000; ++index) {
    items[index] = std::make_unique<int>(static_cast<int>(index * 2003 % 5000));
  }
  std::atomic<int> fuse{0};
  const auto greater = [&](const auto& left, const auto& right) {
    if (fuse.fetch_sub(1, std::memory_order_relaxed) == 1) throw body_failure{1};
    return *left > *right;
  };
  for (const int length : {100, 20'000, 40'000, 0}) {
    fuse = length;
    EXPECT_EQ(failure_of([&] { parallel_sort(pool, items, greater); }) == 1, length != 0);
  }
  int expected = 5000;
  for (const auto& item : items) ASSERT_EQ(*item, --expected);
}

void do_nothing() {}

TEST(Interface, InvokeRunsAnyNumberOfFunctionsSideBySide) {
  fork_join_pool pool({.threads = 4, .wait = no_spin});
  meeting all(4);
  const auto attend = [&] { all.attend(); };
  parallel_invoke(pool, attend, attend, attend, attend, do_nothing);
  EXPECT_TRUE(all.took_place());
  int calls = 0;
  parallel_invoke(pool, [&] { return ++calls; });
  EXPECT_EQ(calls, 1);
}

bool runs_on_the_caller(thread_pool& pool) {
  std::atomic<int> on_caller{0};
  const std::function<void()> note = [&] { on_caller += pool.worker_index() ? 0 : 1; };
  parallel_for(pool, 0, 100, [&](int) { note(); });
  parallel_invoke(pool, note, note);
  return on_caller == 102;
}

TEST(LoopsOnAThreadPool, TheCallerDoesTheWorkOfAFullOrClosedPool) {
  thread_pool pool({.threads = 1, .capacity = 1});
  gate hold;
  const std::function<void()> task = [&] { hold.pass(); };
  pool.post(task);
  hold.wait_for_arrivals();
  pool.post(task);
  EXPECT_TRUE(pool.try_post(task) == queue_status::full);
  EXPECT_TRUE(runs_on_the_caller(pool));
  hold.open();
  pool.wait_idle();
  pool.close();
  EXPECT_TRUE(runs_on_the_caller(pool));
}

TEST(LoopsOnAThreadPool, ATaskThatWaitsForItsLoopRunsNoOtherTask) {
  thread_pool pool({.threads = 2, .wait = no_spin});
  std::atomic<bool> unrelated_ran{false};
  std::atomic<thread_id> waiter{0};
  meeting both(2);
  const std::function<void()> first = [&] {
    waiter = this_thread_id();
    both.attend();
  };
  const std::function<void()> second = [&] {
    both.attend();
    pool.post(std::function<void()>([&] { unrelated_ran = true; }));
    yield_until([&] { return waiter != 0; });
    wait_until_asleep(waiter);
    EXPECT_FALSE(unrelated_ran);
  };
  pool.post(std::function<void()>([&] { parallel_invoke(pool, first, second); }));
  pool.wait_idle();
  EXPECT_TRUE(both.took_place());
  EXPECT_TRUE(unrelated_ran);
}

}  // namespace
}  // namespace bobbin::test
