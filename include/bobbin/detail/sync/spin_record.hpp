// Spinning only where it has paid lately.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// After this many spins in vain, only one wait in 16 spins. More saves CPU on a slow stream, and
/// is slower to notice that it has sped up.
inline constexpr unsigned most_futile_spins = 5;

/// The part of a spin for tasks that catches the smallest. Where they alternate with long ones,
/// longer delays a worker that needs the waiter's CPU.
inline constexpr nanoseconds first_task_spin = std::chrono::microseconds(2);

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

struct task_spins {
  spin_record whole;
  spin_record rest;  ///< What follows first_task_spin.
};

/// wait_until() for a thread that waits for tasks, and may be on the CPU that their worker needs.
template <sleep_site Site, std::predicate Ready>
bool wait_for_tasks(wait_policy policy, Site& site, Ready&& ready, deadline limit = {}) {
  if (policy.parks() && policy.spin() > first_task_spin) {
    auto& records = this_thread_value<task_spins>();
    const auto the_rest = [&] { return spin_until(ready, policy.spin() - first_task_spin, limit); };
    const auto whole = [&] {
      return spin_until(ready, first_task_spin, limit) || records.rest.attempt(limit, the_rest);
    };
    if (records.whole.attempt(limit, whole)) return true;
    policy = park_wait{.spin = {}};
  }
  return wait_until(policy, site, ready, limit);
}

}  // namespace bobbin::detail
