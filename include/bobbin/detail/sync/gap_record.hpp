#pragma once

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/clock.hpp"

namespace bobbin::detail {

/// After this many long gaps running, a worker sleeps without a spin. Fewer save CPU where work
/// comes at random, and make more of it wait for a wake-up.
inline constexpr unsigned most_long_gaps = 3;

/// It still spins once in this many, since slow wake-ups can make short gaps seem long.
inline constexpr unsigned long_gaps_per_spin = 16;

/// Whether a worker's tasks or loops have lately come too far apart for a spin to catch the next.
class gap_record {
 public:
  /// A gap that was slept through includes the wake-up, for which this allows a default spin.
  void note(nanoseconds gap, nanoseconds spin) noexcept {
    long_gaps_ = gap - park_wait{}.spin > spin ? long_gaps_ + 1 : 0;
  }

  void forget() noexcept { long_gaps_ = 0; }

  [[nodiscard]] bool skips_spin() const noexcept {
    return long_gaps_ >= most_long_gaps && long_gaps_ % long_gaps_per_spin != 0;
  }

 private:
  unsigned long_gaps_ = 0;
};

}  // namespace bobbin::detail
