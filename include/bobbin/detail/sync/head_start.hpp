#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/platform/clock.hpp"

namespace bobbin::detail {

/// A side that catches up with a stream stays away for this long for each slot, up to a limit, so
/// that the other side gets a batch ahead without losing its cache lines. Longer raises
/// throughput, and delays an item that arrives just after a burst.
inline constexpr nanoseconds head_start_per_slot{1};
inline constexpr nanoseconds longest_head_start = std::chrono::microseconds(1);

/// A consumer that pops this many items without waiting is in a stream. Fewer are lone messages,
/// and get no head start.
inline constexpr std::size_t stream_streak = 4;

inline void give_head_start(std::uint64_t slots) noexcept {
  constexpr std::uint64_t most_slots = longest_head_start / head_start_per_slot;
  pause_for(head_start_per_slot * static_cast<nanoseconds::rep>(std::min(slots, most_slots)));
}

}  // namespace bobbin::detail
