// A parallel introsort. It partitions without branches on the comparisons, as in Edelkamp and
// Weiss's BlockQuicksort, and treats equal keys and bad pivots as Orson Peters's pdqsort does.
//
// Items are only swapped, or held aside under a guard, so a comparator that throws leaves the
// range a permutation of what it was.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/fork.hpp"
#include "bobbin/detail/platform/atomic.hpp"

namespace bobbin::detail {

/// Ranges up to this length are sorted by insertion.
inline constexpr std::ptrdiff_t insertion_sort_length = 20;

/// Ranges from this length take the median of nine as their pivot, and not of three.
inline constexpr std::ptrdiff_t ninther_length = 128;

/// The shortest side of a partition that is offered to other threads: some 10 us of work,
/// which is fewer of larger items.
template <class T>
inline constexpr auto forked_sort_length =
    static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(8192 / sizeof(T), 128, 1024));

/// The longest range that one thread checks for being in order already: some 10 us of work.
inline constexpr std::ptrdiff_t checked_length = 32'768;

/// Comparisons made in one go on each side of a partition.
inline constexpr std::ptrdiff_t partition_block = 64;

template <std::random_access_iterator Iterator, class Compare>
class sorter {
 public:
  sorter(loop_scheduler& loops, Compare& compare) noexcept : loops_(loops), compare_(compare) {}

  void run(Iterator first, Iterator last) const {
    if (last - first < 2 || finish_if_monotonic(first, last)) return;
    sort(first, last, static_cast<int>(std::bit_width(static_cast<std::size_t>(last - first))),
         true);
  }

 private:
  template <class Left, class Right>
  [[nodiscard]] bool less(Left&& left, Right&& right) const {
    return static_cast<bool>(std::invoke(compare_, left, right));
  }

  [[nodiscard]] bool finish_if_monotonic(Iterator first, Iterator last) const {
    const bool descending = less(*(last - 1), *first);
    // Most input is out of order at once, and needs no other thread to find that out.
    const Iterator rest = first + 1 + std::min<std::ptrdiff_t>(last - first - 1, checked_length);
    atomic<bool> is_broken{false};
    check_order(first + 1, rest, descending, is_broken);
    check_order(rest, last, descending, is_broken);
    if (is_broken.load(relaxed)) return false;
    if (descending) std::ranges::reverse(first, last);
    return true;
  }

  /// Compares each item with the one before it.
  // NOLINTNEXTLINE(misc-no-recursion): it halves the range.
  void check_order(Iterator first, Iterator last, bool descending, atomic<bool>& is_broken) const {
    if (is_broken.load(relaxed)) return;
    if (last - first > checked_length) {
      const Iterator middle = first + (last - first) / 2;
      const auto left = [&] { check_order(first, middle, descending, is_broken); };
      const auto right = [&] { check_order(middle, last, descending, is_broken); };
      return fork_join(loops_, left, right);
    }
    for (Iterator at = first; at != last; ++at) {
      if (descending ? less(*(at - 1), *at) : less(*at, *(at - 1))) {
        return is_broken.store(true, relaxed);
      }
    }
  }

  /// Unless `is_leftmost`, the item before `first` is in its final place, and no other is less.
  // NOLINTNEXTLINE(misc-no-recursion): `bad_pivots_left` bounds the depth by O(log n).
  void sort(Iterator first, Iterator last, int bad_pivots_left, bool is_leftmost) const {
    while (last - first > insertion_sort_length) {
      if (bad_pivots_left == 0) return heap_sort(first, last);
      const std::ptrdiff_t length = last - first;
      move_pivot_to_front(first, last);

      if (!is_leftmost && !less(*(first - 1), *first)) {
        // The pivot is the least key here, so the items equal to it are done.
        first = split(first + 1, last, [&](auto&& item) { return !less(*first, item); });
        if (last - first > length - length / 8) --bad_pivots_left;
        continue;
      }

      const Iterator pivot =
          split(first + 1, last, [&](auto&& item) { return less(item, *first); }) - 1;
      if (pivot != first) std::ranges::iter_swap(first, pivot);
      const std::ptrdiff_t shorter = std::min<std::ptrdiff_t>(pivot - first, last - pivot - 1);
      if (shorter < length / 8) {
        --bad_pivots_left;
        break_patterns(first, pivot);
        break_patterns(pivot + 1, last);
      }

      const auto left = [&] { sort(first, pivot, bad_pivots_left, is_leftmost); };
      if (shorter >= forked_sort_length<std::iter_value_t<Iterator>>) {
        const auto right = [&] { sort(pivot + 1, last, bad_pivots_left, false); };
        return fork_join(loops_, left, right);
      }
      left();
      first = pivot + 1;
      is_leftmost = false;
    }
    insertion_sort(first, last);
  }

  void order(Iterator low, Iterator middle, Iterator high) const {
    if (less(*middle, *low)) std::ranges::iter_swap(low, middle);
    if (!less(*high, *middle)) return;
    std::ranges::iter_swap(middle, high);
    if (less(*middle, *low)) std::ranges::iter_swap(low, middle);
  }

  void move_pivot_to_front(Iterator first, Iterator last) const {
    const Iterator middle = first + (last - first) / 2;
    order(first, middle, last - 1);
    if (last - first >= ninther_length) {
      const auto step = (last - first) / 8;
      order(first + step, middle - step, last - 1 - step);
      order(first + 2 * step, middle + step, last - 1 - 2 * step);
      order(middle - step, middle, middle + step);
    }
    std::ranges::iter_swap(first, middle);
  }

  /// Changes the items that the next pivot is chosen from.
  static void break_patterns(Iterator first, Iterator last) {
    const auto length = last - first;
    if (length <= insertion_sort_length) return;
    std::ranges::iter_swap(first, first + length / 3);
    std::ranges::iter_swap(last - 1, last - length / 5);
    std::ranges::iter_swap(first + length / 2, first + length / 7 * 5);
  }

  /// Moves the items that go left before the others, and returns where those start.
  template <class GoesLeft>
  static Iterator split(Iterator first, Iterator last, GoesLeft goes_left) {
    struct misplaced {
      std::array<std::uint8_t, partition_block> offsets;
      std::size_t begin = 0;
      std::size_t end = 0;
    };
    misplaced left;
    misplaced right;
    const auto find = [](misplaced& side, auto is_misplaced) {
      if (side.begin != side.end) return;
      std::size_t count = 0;
      for (std::ptrdiff_t offset = 0; offset < partition_block; ++offset) {
        side.offsets[count] = static_cast<std::uint8_t>(offset);
        count += static_cast<std::size_t>(is_misplaced(offset));
      }
      side.begin = 0;
      side.end = count;
    };
    while (last - first >= 2 * partition_block) {
      find(left, [&](std::ptrdiff_t offset) { return !goes_left(first[offset]); });
      find(right, [&](std::ptrdiff_t offset) { return goes_left(*(last - 1 - offset)); });
      const std::size_t pairs = std::min(left.end - left.begin, right.end - right.begin);
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        std::ranges::iter_swap(first + left.offsets[left.begin + pair],
                               last - 1 - right.offsets[right.begin + pair]);
      }
      left.begin += pairs;
      right.begin += pairs;
      if (left.begin == left.end) first += partition_block;
      if (right.begin == right.end) last -= partition_block;
    }
    return split_short(first, last, goes_left);
  }

  template <class GoesLeft>
  static Iterator split_short(Iterator first, Iterator last, GoesLeft goes_left) {
    using item = std::iter_value_t<Iterator>;
    if constexpr (std::is_trivially_copyable_v<item> && sizeof(item) <= 2 * sizeof(void*)) {
      // Swapping every item is cheaper than mispredicting half of the comparisons.
      for (Iterator at = first; at != last; ++at) {
        const bool moves = goes_left(*at);
        std::ranges::iter_swap(at, first);
        first += static_cast<std::iter_difference_t<Iterator>>(moves);
      }
      return first;
    } else {
      return std::ranges::partition(first, last, goes_left).begin();
    }
  }

  void insertion_sort(Iterator first, Iterator last) const {
    if (first == last) return;
    for (Iterator next = first + 1; next != last; ++next) {
      if (!less(*next, *(next - 1))) continue;
      std::iter_value_t<Iterator> item = std::ranges::iter_move(next);
      Iterator hole = next;
      const auto fill = [&] { *hole = std::move(item); };
      scope_guard on_throw(fill);
      do {
        *hole = std::ranges::iter_move(hole - 1);
        --hole;
      } while (hole != first && less(item, *(hole - 1)));
      on_throw.dismiss();
      fill();
    }
  }

  void heap_sort(Iterator first, Iterator last) const {
    const auto sift_down = [&](std::ptrdiff_t parent, std::ptrdiff_t length) {
      while (parent < length / 2) {
        std::ptrdiff_t child = 2 * parent + 1;
        if (child + 1 < length && less(first[child], first[child + 1])) ++child;
        if (!less(first[parent], first[child])) return;
        std::ranges::iter_swap(first + parent, first + child);
        parent = child;
      }
    };
    const std::ptrdiff_t length = last - first;
    for (std::ptrdiff_t parent = length / 2; parent-- > 0;) sift_down(parent, length);
    for (std::ptrdiff_t end = length - 1; end > 0; --end) {
      std::ranges::iter_swap(first, first + end);
      sift_down(0, end);
    }
  }

  loop_scheduler& loops_;
  Compare& compare_;
};

}  // namespace bobbin::detail
