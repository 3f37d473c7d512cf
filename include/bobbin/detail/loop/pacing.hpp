// The timing decisions of a loop. None affects its result.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "bobbin/detail/platform/clock.hpp"

namespace bobbin::detail {

/// Units known to be short are claimed in batches of about this length. Longer spends less on
/// claims, and leaves a longer tail to one thread.
inline constexpr nanoseconds claim_time = std::chrono::microseconds(2);

/// Towards the end of a cell, claims shrink to this fraction of a batch. Smaller ones even out a
/// short uneven loop, and move more of an even one's data between cores.
inline constexpr std::uint32_t smallest_claims_per_batch = 16;

/// How many units to claim of the `left` in a cell of `length`; never more than `batch`.
[[nodiscard]] constexpr std::uint32_t claim_size(std::uint32_t batch, std::uint32_t length,
                                                 std::uint32_t left) noexcept {
  if (batch >= length) return left;
  const std::uint32_t half = (left + 1) / 2;
  return std::min(batch, half * smallest_claims_per_batch < batch ? left : half);
}

/// How long a helper leaves other threads' cells alone, so that shares stay with the workers
/// that have their data in cache.
inline constexpr nanoseconds takeover_grace = std::chrono::microseconds(1);

/// A loop runs at most this fraction of its units between two decisions on whether to wake.
inline constexpr std::uint32_t probes_per_loop = 16;

/// Estimates from less running time than this mostly measure cold caches.
inline constexpr nanoseconds shortest_probe = std::chrono::microseconds(8);

/// Work that pays for a wake-up, which costs the caller 10 to 25 us and takes 20 to 50 to arrive.
inline constexpr nanoseconds worth_waking = std::chrono::microseconds(100);

/// A piece shorter than this costs its caller more in cache misses than it saves.
inline constexpr nanoseconds worth_helping{150};

/// A worker that keeps finding only such pieces stays away from the caller's cache lines, for
/// one step more each time. Longer speeds up tiny loops, and delays the first large one.
inline constexpr nanoseconds futile_pause_step{250};
inline constexpr unsigned most_futile_steps = 8;

/// The default spin after a loop, which should last through the serial work before the next: a
/// sleep costs that one a wake-up, and its helpers meanwhile. Longer burns CPU where loops are
/// sparse.
inline constexpr nanoseconds loop_spin = std::chrono::microseconds(120);

/// How long a thread of a pool that is kept warm spins: it bounds what a forgotten guard costs.
inline constexpr nanoseconds warm_spin = std::chrono::milliseconds(10);

/// How long a caller of such a pool spins for its helpers. A helper that takes longer may have lost
/// its CPU, and need this one; if not, a sleep now adds little to the call.
inline constexpr nanoseconds warm_join_spin = std::chrono::microseconds(500);

/// How often a hot worker with no core to spin on looks for loops. Shorter takes more time from
/// the threads that have the cores; longer delays shares that block.
inline constexpr nanoseconds doze_time = std::chrono::milliseconds(1);

/// After this many dozes such a worker helps, however often loops come and go. Fewer disturb the
/// threads that have the cores; more delay shares that block while another caller is busy.
inline constexpr unsigned most_dozes_past_work = 8;

/// How often a spinning worker counts the callers. Each count costs them a cache miss; rarer ones
/// leave it in their way for longer.
inline constexpr nanoseconds census_interval = std::chrono::microseconds(50);

/// How long a thread's recent loops took, by body and length. A claimed batch cannot be shared out
/// again, and a loop's first units say little about its last. So only a loop that has proved short
/// as a whole is claimed in batches.
class loop_forecasts {
 public:
  struct entry {
    /// How many of `units` to claim at once.
    [[nodiscard]] std::uint8_t batch(std::uint32_t units) const noexcept {
      if (!is_known) return 1;
      const std::int64_t fit = units * claim_time.count() / (serial_time.count() + 1);
      return static_cast<std::uint8_t>(std::clamp<std::int64_t>(fit, 1, UINT8_MAX));
    }

    /// A long run is believed at once, and forgotten slowly.
    void record(nanoseconds time) noexcept {
      serial_time = std::max(time, serial_time - serial_time / 4);
      is_known = true;
    }

    std::uint64_t key = 0;
    nanoseconds serial_time{};
    bool is_known = false;
  };

  [[nodiscard]] entry& operator[](std::uint64_t key) noexcept {
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    const auto index = static_cast<std::size_t>((key * golden_ratio) >> (64 - index_bits));
    entry& first = entries_[index];
    entry& second = entries_[index ^ 1U];
    if (first.key == key) return first;
    if (second.key == key) return second;
    second = std::exchange(first, {.key = key});
    return first;
  }

 private:
  static constexpr unsigned index_bits = 6;

  std::array<entry, std::size_t{1} << index_bits> entries_{};
};

/// Whether the rest of a loop, going by its first `done` units, pays for a wake-up.
[[nodiscard]] inline bool pays_for_waking(nanoseconds spent, std::uint32_t done,
                                          std::uint32_t units) noexcept {
  return spent >= shortest_probe && spent * (units - done) >= worth_waking * done;
}

}  // namespace bobbin::detail
