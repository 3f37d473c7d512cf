// Spinning only where it has paid lately.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/sync/deadline.hpp"

namespace bobbin::detail {

/// After this many spins in vain, only one wait in 16 spins. More saves CPU on a slow stream, and
/// is slower to notice that it has sped up.
inline constexpr unsigned most_futile_spins = 5;

/// Where the awaited events come far apart, or the other side needs this CPU, a spin before each
/// sleep only takes time from threads that have work. Threads may share a record: a lost update
/// costs one spin or one sleep.
class spin_record {
 public:
  /// Calls `spin` and returns its answer, or returns false at once if it has kept failing.
  template <std::predicate Spin>
  [[nodiscard]] bool attempt(deadline limit, Spin spin) {
    if (const std::uint32_t skips = skips_.load(relaxed); skips != 0) {
      skips_.store(skips - 1, relaxed);
      return false;
    }
    const bool is_ready = spin();
    if (is_ready) {
      note_success();
    } else if (!limit.has_passed()) {
      note_failure();
    }
    return is_ready;
  }

  void note_success() noexcept {
    if (futile_.load(relaxed) == 0) return;
    futile_.store(0, relaxed);
    skips_.store(0, relaxed);
  }

 private:
  void note_failure() noexcept {
    const std::uint32_t futile = std::min(futile_.load(relaxed) + 1, most_futile_spins);
    futile_.store(futile, relaxed);
    skips_.store((1U << (futile - 1)) - 1, relaxed);
  }

  atomic<std::uint32_t> futile_{0};
  atomic<std::uint32_t> skips_{0};
};

}  // namespace bobbin::detail
