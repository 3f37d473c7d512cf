// How a thread waits for tasks. It may be on the CPU that their worker needs, and then its spin
// only holds them up.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"
#include "bobbin/detail/sync/spin_record.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// The first part of a spin, which catches the smallest tasks. Where they alternate with long ones,
/// longer delays a worker that needs the waiter's CPU.
inline constexpr nanoseconds first_task_spin = std::chrono::microseconds(2);

/// After n failures running, from two to this many, the rest of a spin is left out for 2^n times
/// its length. More wastes less time on long tasks, and is slower to notice short ones.
inline constexpr int most_task_spin_failures = 6;

/// One thread's spins.
class task_spins {
 public:
  /// As spin_until(), without the parts that have kept failing.
  template <std::predicate Ready>
  [[nodiscard]] bool spin(Ready&& ready, nanoseconds time, deadline limit) {
    if (first_.attempt(limit, [&] { return spin_until(ready, first_task_spin, limit); })) {
      return true;
    }
    if (limit.has_passed() || monotonic_now() < resume_at_) return false;
    const bool is_ready = spin_until(ready, time - first_task_spin, limit);
    if (is_ready) {
      failures_ = 0;
    } else if (!limit.has_passed()) {
      failures_ = std::min(failures_ + 1, most_task_spin_failures);
      if (failures_ > 1) resume_at_ = monotonic_now() + time * (1 << failures_);
    }
    return is_ready;
  }

 private:
  spin_record first_;
  int failures_ = 0;
  nanoseconds resume_at_ = nanoseconds::min();
};

/// As wait_until().
template <sleep_site Site, std::predicate Ready>
bool wait_for_tasks(wait_policy policy, Site& site, Ready&& ready, deadline limit = {}) {
  if (policy.parks() && policy.spin() > first_task_spin) {
    if (this_thread_value<task_spins>().spin(ready, policy.spin(), limit)) return true;
    policy = park_wait{.spin = {}};
  }
  return wait_until(policy, site, ready, limit);
}

}  // namespace bobbin::detail
