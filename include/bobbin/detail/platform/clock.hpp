// Time, and the ways to pass it that need no partner.
#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace bobbin::detail {

using nanoseconds = std::chrono::nanoseconds;

/// The time on std::chrono::steady_clock.
inline nanoseconds monotonic_now() noexcept {
  return std::chrono::steady_clock::now().time_since_epoch();
}

/// Measures short stretches for tuning decisions, within a factor of two or so. On x86 and
/// AArch64 it reads the processor's counter, so it never enters the kernel.
class stopwatch {
 public:
  [[nodiscard]] nanoseconds elapsed() const noexcept { return to_time(ticks() - start_); }

  /// Returns elapsed() and starts again.
  nanoseconds lap() noexcept {
    const std::uint64_t previous = start_;
    start_ = ticks();
    return to_time(start_ - previous);
  }

 private:
#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(_M_IX86)
  static std::uint64_t ticks() noexcept {
#if defined(__GNUC__) || defined(__clang__)
    return __builtin_ia32_rdtsc();
#else
    return __rdtsc();
#endif
  }
  // Time stamp counters run at 1.5 to 4.5 GHz; this takes 2.67.
  static std::uint64_t scale(std::uint64_t count) noexcept { return count * 3 / 8; }
#elif defined(__aarch64__)
  static std::uint64_t ticks() noexcept {
    std::uint64_t count = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
  }
  static std::uint64_t scale(std::uint64_t count) noexcept {
    std::uint64_t hertz = 0;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return count * 1000 / ((hertz / 1'000'000) | 1U);
  }
#else
  static std::uint64_t ticks() noexcept {
    return static_cast<std::uint64_t>(monotonic_now().count());
  }
  static std::uint64_t scale(std::uint64_t count) noexcept { return count; }
#endif

  // A counter that steps back, after a move to another core, reads as a long stretch.
  static nanoseconds to_time(std::uint64_t count) noexcept {
    constexpr std::uint64_t longest = std::uint64_t{1} << 36;
    return nanoseconds(static_cast<std::int64_t>(scale(count < longest ? count : longest)));
  }

  std::uint64_t start_ = ticks();
};

/// One step of a spin loop: 3 to 40 ns, depending on the processor.
inline void cpu_pause() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(_M_X64) || defined(_M_IX86)
  _mm_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb" ::: "memory");  // `yield` takes no time on most cores.
#elif defined(_M_ARM64)
  __yield();
#endif
}

/// A step of a spin loop that is likely to end soon. Like a pause, x86's `lfence` keeps the loop
/// from running ahead of its loads, which makes leaving it slow, but it takes a third of the time.
inline void cpu_brief_pause() noexcept {
#if defined(__x86_64__)
  __asm__ volatile("lfence" ::: "memory");
#elif defined(_M_X64)
  _mm_lfence();
#else
  cpu_pause();
#endif
}

/// Stays on the CPU, away from shared memory, for about this long.
inline void pause_for(nanoseconds time) noexcept {
  const stopwatch watch;
  while (watch.elapsed() < time) cpu_pause();
}

/// Lets any other thread that is waiting for this CPU have it.
inline void yield_cpu() noexcept { std::this_thread::yield(); }

/// Leaves the CPU for at least this long.
inline void nap(nanoseconds time) noexcept { std::this_thread::sleep_for(time); }

}  // namespace bobbin::detail
