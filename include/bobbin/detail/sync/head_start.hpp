// A side that catches up with a stream stays away for a moment, so that the other side gets a
// batch ahead without losing its cache lines.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "bobbin/detail/platform/clock.hpp"

namespace bobbin::detail {

/// A head start lasts at most this long for each slot, and this long in all. Longer raises
/// throughput, and delays an item that arrives just after a long burst.
inline constexpr nanoseconds head_start_per_slot{1};
inline constexpr nanoseconds longest_head_start = std::chrono::microseconds(1);

/// A consumer that pops this many items without waiting is in a stream. Fewer are lone messages,
/// and get no head start.
inline constexpr std::size_t stream_streak = 4;

/// What its size adds to the cost of handing an item or task to another core.
[[nodiscard]] constexpr nanoseconds transfer_time(std::size_t bytes) noexcept {
  constexpr std::size_t bytes_per_nanosecond = 12;
  return nanoseconds(static_cast<nanoseconds::rep>(bytes / bytes_per_nanosecond));
}

[[nodiscard]] constexpr nanoseconds head_start_for(std::size_t count, nanoseconds each) noexcept {
  const auto most = static_cast<std::size_t>(longest_head_start / each);
  return count > most ? longest_head_start : each * static_cast<nanoseconds::rep>(count);
}

/// What the producer of a full queue gives.
[[nodiscard]] constexpr nanoseconds full_head_start(std::size_t capacity) noexcept {
  return head_start_for(capacity, head_start_per_slot);
}

/// What the consumer of an empty queue gives. It grows from one streak to the next while items come
/// faster than `per_item`. It stays short where the producer sends a few items and then waits for
/// an answer, which a head start only delays.
[[nodiscard]] constexpr nanoseconds earned_head_start(std::size_t capacity, std::size_t streak,
                                                      nanoseconds per_item) noexcept {
  return std::min(head_start_for(streak, per_item), full_head_start(capacity));
}

}  // namespace bobbin::detail
