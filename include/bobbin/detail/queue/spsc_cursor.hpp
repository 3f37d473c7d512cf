// One side's way through the segments of an SPSC queue.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/compiler.hpp"
#include "bobbin/detail/queue/spsc_layout.hpp"

namespace bobbin::detail {

/// The segment that holds a side's next slot. Only that side moves it.
///
/// A store that waits for a line holds up all later ones, so the fewer stores an item takes, the
/// more items a side gets through meanwhile. Within a segment, a cursor stores nothing.
template <class T, class Layout>
class spsc_cursor {
 public:
  using segment = typename Layout::segment;

  /// A cursor's fields, in registers.
  struct place {
    segment at;
    std::size_t step;
    std::size_t start;  ///< The position of the segment's first slot.
  };

  explicit spsc_cursor(segment first) noexcept : at_(first) {}

  [[nodiscard]] BOBBIN_ALWAYS_INLINE segment at() const noexcept { return at_.load(relaxed); }

  /// For any thread. It then sees what the side did before it came to that segment.
  [[nodiscard]] segment observe() const noexcept {
    return at_.load(acquire);  // Acquire: pairs with move_to().
  }

  /// The index in its segment of the side's next slot, which is at `position`.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE std::size_t offset(std::size_t position) const noexcept {
    return Layout::fixed_length == 1 ? 0 : position - start_;
  }

  /// Leaves the segment `from`, whose last slot is the one before `position`.
  BOBBIN_ALWAYS_INLINE place enter_next(const Layout& layout, segment from,
                                        std::size_t position) noexcept {
    place next{from, step_, position};
    next.at = layout.next(from, next.step);
    move_to(next);
    return next;
  }

  /// Calls visit(place, slots, length) on each segment's part of the next `count` slots, and
  /// returns the place to move_to(). The length of a whole segment is a constant.
  template <class Visit>
  [[nodiscard]] BOBBIN_ALWAYS_INLINE place walk(const Layout& layout, std::size_t position,
                                                std::size_t count, Visit visit) const noexcept {
    const std::size_t index = offset(position);
    place here{at(), step_, position - index};
    const auto advance = [&]() BOBBIN_INLINE_LAMBDA {
      here.at = layout.next(here.at, here.step);
      here.start += layout.segment_length();
    };
    if (Layout::fixed_length == 0 || index != 0) {
      const std::size_t left = layout.segment_length() - index;
      visit(here, Layout::items(here.at) + index, std::min(count, left));
      if (count < left) return here;
      count -= left;
      advance();
    }
    if constexpr (Layout::fixed_length != 0) {
      for (; count >= Layout::fixed_length; count -= Layout::fixed_length) {
        visit(here, Layout::items(here.at),
              std::integral_constant<std::size_t, Layout::fixed_length>{});
        advance();
      }
    }
    if (count != 0) visit(here, Layout::items(here.at), count);
    return here;
  }

  BOBBIN_ALWAYS_INLINE void move_to(place next) noexcept {
    if constexpr (Layout::counts_steps) step_ = next.step;
    if constexpr (Layout::fixed_length != 1) start_ = next.start;
    at_.store(next.at, release);  // Release: pairs with observe().
  }

  /// The next `count` slots of a layout with one segment.
  [[nodiscard]] std::array<std::span<T>, 2> region(const Layout& layout, std::size_t position,
                                                   std::size_t count) const noexcept
    requires(Layout::fixed_length == 0)
  {
    const std::size_t before_wrap = std::min(count, layout.segment_length() - offset(position));
    return {std::span(layout.first() + offset(position), before_wrap),
            std::span(layout.first(), count - before_wrap)};
  }

 private:
  atomic<segment> at_;
  std::size_t start_ = first_position;
  std::size_t step_ = 0;
};

}  // namespace bobbin::detail
