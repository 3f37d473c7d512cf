// The one implementation of "spin, then sleep until a condition or a deadline".
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/deadline.hpp"

namespace bobbin::detail {

/// Looks between readings of the clock. More makes a spin overshoot; fewer slows its reaction.
inline constexpr int looks_per_clock_reading = 8;

/// A spin looks as often as it can for this long, which covers an answer from another core. Longer
/// takes more from the core's other hyperthread.
inline constexpr nanoseconds eager_spin{500};

/// poll_wait doubles its nap from the first to the last. Longer naps save CPU and add latency.
inline constexpr nanoseconds first_nap = std::chrono::microseconds(50);
inline constexpr nanoseconds longest_nap = std::chrono::milliseconds(1);

/// Where a thread sleeps: on `word`, for as long as it holds `expected`.
struct sleep_ticket {
  const park_word* word;
  std::uint32_t expected;
};

/// A place to sleep. After announce(), whoever makes the condition true either is seen by the
/// next look at it, or changes the ticket's word and unparks it. withdraw() ends that promise.
template <class Site>
concept sleep_site = requires(Site& site) {
  { site.announce() } -> std::same_as<sleep_ticket>;
  site.withdraw();
};

/// Looks at `ready` for up to `time` without leaving the CPU, and at least once.
template <std::predicate Ready>
[[nodiscard]] bool spin_until(Ready&& ready, nanoseconds time, deadline limit = {},
                              int looks_per_reading = looks_per_clock_reading) {
  if (ready()) return true;
  if (time <= nanoseconds::zero()) return false;
  const stopwatch watch;
  for (nanoseconds spent{}; spent < time && !limit.has_passed(); spent = watch.elapsed()) {
    for (int look = 0; look < looks_per_reading; ++look) {
      spent < eager_spin ? cpu_brief_pause() : cpu_pause();
      if (ready()) return true;
    }
  }
  return false;
}

/// Waits for a condition that nobody announces. False if the deadline came first.
template <std::predicate Ready>
bool poll_until(Ready&& ready, nanoseconds spin = park_wait{}.spin, deadline limit = {}) {
  if (spin_until(ready, spin, limit)) return true;
  for (nanoseconds time = first_nap; !limit.has_passed(); time = std::min(2 * time, longest_nap)) {
    nap(std::min(time, limit.timeout().value_or(time)));
    if (ready()) return true;
  }
  return false;
}

/// Waits until `ready` returns true, and never calls it again after that. False if the deadline
/// came first.
template <sleep_site Site, std::predicate Ready>
bool wait_until(wait_policy policy, Site& site, Ready&& ready, deadline limit = {}) {
  if (!policy.parks()) return poll_until(ready, policy.spin(), limit);
  if (spin_until(ready, policy.spin(), limit)) return true;
  while (!limit.has_passed()) {
    const sleep_ticket ticket = site.announce();
    const bool needless = ready();
    if (!needless) park(*ticket.word, ticket.expected, limit.timeout());
    site.withdraw();
    if (needless || ready()) return true;
  }
  return false;
}

}  // namespace bobbin::detail
