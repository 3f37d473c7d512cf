// Cutting a range into units for the scheduler.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/loop/run_loop.hpp"
#include "bobbin/errors.hpp"
#include "bobbin/loop_options.hpp"

namespace bobbin::detail {

/// More units balance uneven work better; each costs a claim and a call when it is long enough
/// to be claimed alone.
inline constexpr std::uint64_t units_per_thread = 128;

/// A loop that can be stopped is cut finer, so that it stops sooner.
inline constexpr std::uint64_t stoppable_units_per_thread = 1024;

/// Automatic units are multiples of this many indices, which suits vector loops and cache lines.
inline constexpr std::uint64_t unit_alignment = 16;

/// Bounds on the partial results of a reduction or scan. More serve more threads, and each is
/// combined serially.
inline constexpr std::uint64_t fewest_partials = 32;
inline constexpr std::uint64_t most_partials = 1024;

[[nodiscard]] constexpr std::uint64_t divide_up(std::uint64_t total, std::uint64_t part) noexcept {
  return total == 0 ? 0 : (total - 1) / part + 1;
}

/// [0, total) in units of equal length, the last perhaps shorter.
class partition {
 public:
  /// Into at most `most_units` units, each a whole number of `grain`.
  partition(std::uint64_t total, std::uint64_t most_units, std::uint64_t grain) noexcept
      : total_(total), length_(std::max<std::uint64_t>(divide_up(total, most_units), 1)) {
    if (grain == 0) grain = length_ >= unit_alignment ? unit_alignment : 1;
    length_ = divide_up(length_, grain) * grain;
    units_ = static_cast<std::uint32_t>(divide_up(total, length_));
  }

  [[nodiscard]] std::uint64_t total() const noexcept { return total_; }
  [[nodiscard]] std::uint32_t units() const noexcept { return units_; }

  /// Where a unit starts. `unit` may be units().
  [[nodiscard]] std::uint64_t offset(std::uint32_t unit) const noexcept {
    return unit == units_ ? total_ : unit * length_;
  }

 private:
  std::uint64_t total_;
  std::uint64_t length_;
  std::uint32_t units_;
};

[[nodiscard]] inline bool can_stop([[maybe_unused]] const loop_options& options) noexcept {
#if BOBBIN_HAS_STOP_TOKEN
  return options.stop.stop_possible();
#else
  return false;
#endif
}

inline void throw_if_stopped([[maybe_unused]] const loop_options& options) {
#if BOBBIN_HAS_STOP_TOKEN
  if (options.stop.stop_requested()) fail<task_cancelled>();
#endif
}

/// For loops whose result does not depend on the cut.
[[nodiscard]] inline partition balanced_partition(std::uint64_t total, std::size_t slots,
                                                  const loop_options& options) noexcept {
  const std::uint64_t each = can_stop(options) ? stoppable_units_per_thread : units_per_thread;
  return {total, std::min<std::uint64_t>(each * slots, max_job_units), options.grain};
}

/// For reductions and scans: it depends on the range and the grain alone.
[[nodiscard]] inline partition reproducible_partition(std::uint64_t total,
                                                      std::uint64_t grain) noexcept {
  const std::uint64_t half_root = (std::uint64_t{1} << (std::bit_width(total) / 2)) / 2;
  return {total, grain != 0 ? most_partials : std::clamp(half_root, fewest_partials, most_partials),
          grain};
}

/// Calls visit(lo, hi) on the blocks of [first, last): each of `grain`, or one if that is 0.
template <class Visit>
void for_each_block(std::uint64_t first, std::uint64_t last, std::uint64_t grain, Visit visit) {
  while (first < last) {
    const std::uint64_t end = grain != 0 && grain < last - first ? first + grain : last;
    visit(first, end);
    first = end;
  }
}

/// Calls body(first, last, slot) on ranges that cover the units [0, units), as `options` allow.
/// They stand for `length` indices.
template <class Body>
void run_units(loop_scheduler& loops, std::uint32_t units, std::uint64_t length,
               const loop_options& options, Body body) {
  const loop_options* const stoppable = can_stop(options) ? &options : nullptr;
  run_loop(loops, {units, options.max_threads == 0 ? SIZE_MAX : options.max_threads, length},
           [stoppable, body](std::uint32_t first, std::uint32_t last, std::size_t slot) {
             while (first < last) {
               if (stoppable != nullptr) throw_if_stopped(*stoppable);
               const std::uint32_t end = stoppable != nullptr ? first + 1 : last;
               body(first, end, slot);
               first = end;
             }
           });
}

}  // namespace bobbin::detail
