// The checker's clock, which moves only when it is read or somebody waits.
#pragma once

#include <chrono>
#include <utility>

#include "checker/model.hpp"

namespace bobbin::detail {

using nanoseconds = std::chrono::nanoseconds;

inline nanoseconds monotonic_now() noexcept { return model::read_clock(); }

class stopwatch {
 public:
  [[nodiscard]] nanoseconds elapsed() const noexcept { return monotonic_now() - start_; }

  nanoseconds lap() noexcept {
    const nanoseconds previous = std::exchange(start_, monotonic_now());
    return start_ - previous;
  }

 private:
  nanoseconds start_ = monotonic_now();
};

/// So long that every spin with a limit ends at its first reading of the clock.
inline void cpu_pause() noexcept { model::spin(std::chrono::milliseconds(2)); }

inline void cpu_brief_pause() noexcept { cpu_pause(); }
inline void yield_cpu() noexcept { cpu_pause(); }
inline void pause_for(nanoseconds time) noexcept { model::spin(time); }
inline void nap(nanoseconds time) noexcept { model::nap(time); }

}  // namespace bobbin::detail
