#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <bobbin/detail/algorithm/sort.hpp>
#include <cstddef>
#include <mutex>
#include <numeric>
#include <random>
#include <vector>

#include "algorithms/any_pool.hpp"

namespace bobbin::test {
namespace {

using std::size_t;

enum class pattern : std::uint8_t {
  random,
  sorted,
  reversed,
  equal,
  few_keys,
  organ_pipe,
  saw,
  rotated
};

std::vector<int> items_in(pattern shape, int count) {
  std::minstd_rand random(static_cast<unsigned>(count) + 1);
  const auto item = [&](int index) {
    switch (shape) {
      case pattern::random:
        return static_cast<int>(random());
      case pattern::sorted:
        return index;
      case pattern::reversed:
        return -index;
      case pattern::equal:
        break;
      case pattern::few_keys:
        return static_cast<int>(random() % 5);
      case pattern::organ_pipe:
        return std::min(index, count - index);
      case pattern::saw:
        return index % 100;
      case pattern::rotated:
        return (index + 1) % count;
    }
    return 0;
  };
  std::vector<int> items;
  items.reserve(static_cast<size_t>(count));
  for (int index = 0; index < count; ++index) items.push_back(item(index));
  return items;
}

std::vector<int> sorted(std::vector<int> items) {
  std::sort(items.begin(), items.end());
  return items;
}

size_t n_log_n(size_t count) { return count * static_cast<size_t>(std::bit_width(count)); }

TEST_P(Results, SortMatchesTheStandardSortOnShortRanges) {
  for (int count = 0; count <= 300; count += count < 45 ? 1 : 17) {
    for (const pattern shape : {pattern::random, pattern::few_keys, pattern::reversed}) {
      std::vector<int> items = items_in(shape, count);
      const std::vector<int> expected = sorted(items);
      pool->sort(items, std::less());
      ASSERT_TRUE(items == expected) << count;
    }
  }
}

TEST_P(Results, SortMatchesTheStandardSortOnALongRange) {
  std::vector<int> items = items_in(pattern::random, 30'011);
  const std::vector<int> expected = sorted(items);
  pool->sort(items, std::less());
  EXPECT_TRUE(items == expected);
}

TEST_P(Results, SortFindsOnePairOutOfOrderAtAnySeamOfItsCheck) {
  constexpr auto part = static_cast<size_t>(detail::checked_length);
  const std::vector<int> expected = items_in(pattern::sorted, static_cast<int>(3 * part + 1));
  for (const size_t second : {part + 1, 2 * part, 2 * part + 1}) {
    std::vector<int> items = expected;
    if (second % 2 == 0) std::ranges::reverse(items);
    std::swap(items[second - 1], items[second]);
    pool->sort(items, std::less());
    ASSERT_TRUE(items == expected) << second;
  }
}

TEST_P(Loop, SortTakesNLogNComparisonsOnEachPattern) {
  for (int shape = 0; shape <= static_cast<int>(pattern::rotated); ++shape) {
    std::vector<int> items = items_in(static_cast<pattern>(shape), 10'000);
    const std::vector<int> expected = sorted(items);
    std::atomic<size_t> comparisons{0};
    pool->sort(items, [&](int left, int right) {
      comparisons.fetch_add(1, std::memory_order_relaxed);
      return left < right;
    });
    EXPECT_TRUE(items == expected) << shape;
    EXPECT_LE(comparisons.load(), 2 * n_log_n(items.size())) << shape;
  }
}

/// The adversary of McIlroy's "A Killer Adversary for Quicksort". Items are indices, whose keys it
/// fixes as late as it can, so that every pivot turns out to be among the least.
class adversary {
 public:
  explicit adversary(size_t count) : keys_(count, undecided) {
    // A rise and a fall at the start, or the keys would come out already sorted.
    for (const size_t item : {1U, 0U, 2U}) keys_[item] = next_key_++;
  }

  bool less(int left, int right) {
    const std::lock_guard hold(mutex_);
    ++comparisons_;
    if (key(left) == undecided && key(right) == undecided) {
      key(left == likely_pivot_ ? left : right) = next_key_++;
    }
    if (key(left) == undecided) likely_pivot_ = left;
    if (key(right) == undecided) likely_pivot_ = right;
    return key(left) < key(right);
  }

  int& key(int item) { return keys_[static_cast<size_t>(item)]; }
  [[nodiscard]] size_t comparisons() const { return comparisons_; }

 private:
  static constexpr int undecided = 1 << 30;

  std::mutex mutex_;
  std::vector<int> keys_;
  int next_key_ = 0;
  int likely_pivot_ = 0;
  size_t comparisons_ = 0;
};

TEST_P(Loop, SortTakesNLogNComparisonsAgainstAnAdversary) {
  std::vector<int> items = items_in(pattern::sorted, 10'000);
  adversary foe(items.size());
  pool->sort(items, [&](int left, int right) { return foe.less(left, right); });
  EXPECT_LE(foe.comparisons(), 4 * n_log_n(items.size()));
  EXPECT_GT(foe.comparisons(), 3 * n_log_n(items.size()) / 2) << "the adversary has lost its bite";
  EXPECT_TRUE(std::is_sorted(items.begin(), items.end(),
                             [&](int left, int right) { return foe.key(left) < foe.key(right); }));
  EXPECT_TRUE(sorted(items) == items_in(pattern::sorted, 10'000));
}

TEST_P(Loop, SortKeepsEveryItemWhicheverComparisonThrows) {
  for (const int count : {40, 5000}) {
    const std::vector<int> original = items_in(pattern::random, count);
    const std::vector<int> expected = sorted(original);
    size_t nth = 0;
    for (bool threw = true; threw; nth += count == 40 ? 1 : 4999) {
      std::vector<int> items = original;
      std::atomic<size_t> comparisons{0};
      const auto less = [&](int left, int right) {
        if (comparisons.fetch_add(1, std::memory_order_relaxed) == nth) throw body_failure{nth};
        return left < right;
      };
      threw = failure_of([&] { pool->sort(items, less); }) == nth;
      ASSERT_EQ(threw, comparisons > nth);
      ASSERT_TRUE(sorted(items) == expected) << nth;
    }
  }
}

TEST_P(Loop, SortStaysInBoundsWithAComparatorThatIsNoOrder) {
  const std::vector<int> original = items_in(pattern::few_keys, 5000);
  std::vector<int> items = original;
  pool->sort(items, std::less_equal());
  pool->sort(items, [](int, int) { return true; });
  EXPECT_TRUE(sorted(items) == sorted(original));
}

TEST_P(Loop, SortUsesOtherThreads) {
  std::vector<int> items = items_in(pattern::random, 20'000);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> helped{false};
  size_t own_comparisons = 0;
  pool->sort(items, [&](int left, int right) {
    if (std::this_thread::get_id() != caller) {
      helped.store(true, std::memory_order_relaxed);
    } else if (++own_comparisons == 2 * items.size()) {  // The first partition is over.
      EXPECT_TRUE(eventually([&] { return helped.load(); }));
    }
    return left < right;
  });
  EXPECT_TRUE(helped);
}

}  // namespace
}  // namespace bobbin::test
