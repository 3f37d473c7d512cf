#pragma once

#include <algorithm>

#include "bobbin/detail/platform/clock.hpp"

namespace bobbin::detail {

/// After this many long gaps running, a worker sleeps without a spin. Fewer save CPU where tasks
/// come at random, and make more of them wait for a wake-up.
inline constexpr unsigned most_long_gaps = 3;

/// Whether a worker's tasks have lately come too far apart for a spin to catch the next. One short
/// gap ends that, so a burst pays for one more wake-up at most.
class gap_record {
 public:
  /// A gap that was slept through includes the wake-up, which takes about as long as a `spin`.
  void note(nanoseconds gap, nanoseconds spin) noexcept {
    long_gaps_ = gap / 2 > spin ? std::min(long_gaps_ + 1, most_long_gaps) : 0;
  }

  void forget() noexcept { long_gaps_ = 0; }

  [[nodiscard]] bool are_long() const noexcept { return long_gaps_ == most_long_gaps; }

 private:
  unsigned long_gaps_ = 0;
};

}  // namespace bobbin::detail
