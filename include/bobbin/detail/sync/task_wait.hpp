// How a thread waits for tasks. It may be on the CPU that their worker needs, and then its spin
// only holds them up.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <utility>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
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

/// What one thread has submitted. With several tasks to wait for, a worker may want its CPU.
class task_batch {
 public:
  void count_task() noexcept { ++added_; }

  /// Call as a wait starts. The batch is what the thread last added between two waits.
  [[nodiscard]] bool has_several_tasks() noexcept {
    if (added_ != 0) {
      has_several_ = std::exchange(added_, 0) > 1;
      spin_left_ = first_task_spin;
    }
    return has_several_;
  }

  /// All waits for a batch share one first spin, since each of them may be short.
  template <std::predicate Ready>
  [[nodiscard]] bool first_spin(Ready&& ready) {
    if (spin_left_ <= nanoseconds::zero()) return ready();
    const stopwatch watch;
    const bool is_ready = spin_until(ready, spin_left_, {}, 1);  // A look may be slow.
    spin_left_ -= watch.elapsed();
    return is_ready;
  }

 private:
  std::size_t added_ = 0;
  bool has_several_ = false;
  nanoseconds spin_left_{};
};

/// As wait_until().
template <sleep_site Site, std::predicate Ready>
bool wait_for_tasks(wait_policy policy, Site& site, Ready&& ready, deadline limit = {}) {
  const nanoseconds time = policy.spin();
  if (!policy.parks() || time <= first_task_spin) return wait_until(policy, site, ready, limit);

  const auto sleep = [&] { return wait_until(park_wait{.spin = {}}, site, ready, limit); };
  const auto keep_cpu = [&] {
    return this_thread_value<task_spins>().spin(ready, time, limit) || sleep();
  };
  auto& batch = this_thread_value<task_batch>();
  // A loan may outlast a deadline.
  if (!batch.has_several_tasks() || !limit.is_never()) return keep_cpu();
  const auto lend_cpu = [&](cpu_loan& loan) {
    return batch.first_spin(ready) ||
           loan.lend_until(ready, time - first_task_spin) != loan_result::not_ready || sleep();
  };
  return cpu_loan::lend_or_keep(lend_cpu, keep_cpu);
}

}  // namespace bobbin::detail
