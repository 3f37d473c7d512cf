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
/// the default spin. More wastes less time on long tasks, and is slower to notice short ones.
inline constexpr int most_task_spin_failures = 6;

/// How long the waits for a batch spin before they lend the CPU, which costs a few microseconds.
/// Longer spares the smallest tasks that cost, and keeps a worker from longer ones.
[[nodiscard]] constexpr nanoseconds spin_before_loan(std::size_t tasks) noexcept {
  return first_task_spin + nanoseconds(10 * std::min<std::size_t>(tasks, 1000));
}

/// One thread's spins.
class task_spins {
 public:
  /// As spin_until(), without the parts that have kept failing.
  template <std::predicate Ready>
  [[nodiscard]] bool spin(Ready&& ready, nanoseconds time, deadline limit) {
    return first_.attempt(limit, [&] { return spin_until(ready, first_task_spin, limit); }) ||
           attempt_rest(limit, [&] { return spin_until(ready, time - first_task_spin, limit); });
  }

  /// Calls `rest`, the later part of a wait on the CPU, unless that has kept failing.
  template <std::predicate Rest>
  [[nodiscard]] bool attempt_rest(deadline limit, Rest rest) {
    if (limit.has_passed() || (failures_ > 1 && monotonic_now() < resume_at_)) return false;
    const bool is_ready = rest();
    if (is_ready) {
      failures_ = 0;
    } else if (!limit.has_passed()) {
      failures_ = std::min(failures_ + 1, most_task_spin_failures);
      resume_at_ = monotonic_now() + park_wait{}.spin * (1 << failures_);
    }
    return is_ready;
  }

 private:
  spin_record first_;
  int failures_ = 0;
  nanoseconds resume_at_{};
};

/// What one thread has submitted. With several tasks to wait for, a worker may want its CPU.
class task_batch {
 public:
  void count_task() noexcept { ++added_; }

  /// Call as a wait starts: how many tasks the thread last added between two waits, or 0 once it
  /// has waited as often as that.
  [[nodiscard]] std::size_t size_at_wait() noexcept {
    if (added_ != 0) {
      size_ = std::exchange(added_, 0);
      waits_ = 0;
      spun_ = {};
    }
    if (waits_++ == size_) size_ = 0;
    return size_;
  }

  /// Calls spin(time left), unless the waits for this batch have spun for `most` already. They
  /// share that time, since each of them may be short.
  template <std::predicate<nanoseconds> Spin>
  [[nodiscard]] bool spin_within(nanoseconds most, Spin spin) {
    if (spun_ >= most) return false;
    const stopwatch watch;
    const bool is_ready = spin(most - spun_);
    spun_ += watch.elapsed();
    return is_ready;
  }

 private:
  std::size_t added_ = 0;
  std::size_t size_ = 0;
  std::size_t waits_ = 0;
  nanoseconds spun_{};
};

/// As wait_until().
template <sleep_site Site, std::predicate Ready>
bool wait_for_tasks(wait_policy policy, Site& site, Ready&& ready, deadline limit = {}) {
  const nanoseconds time = policy.spin();
  if (!policy.parks() || time <= first_task_spin) return wait_until(policy, site, ready, limit);

  auto& spins = this_thread_value<task_spins>();
  auto& batch = this_thread_value<task_batch>();
  const auto sleep = [&] { return wait_until(park_wait{.spin = {}}, site, ready, limit); };
  const auto spin = [&](nanoseconds /*left*/) { return spins.spin(ready, time, limit); };
  const std::size_t tasks = batch.size_at_wait();
  if (tasks < 2 || !leaves_time_for_loan(limit)) return spin(time) || sleep();

  const auto lend_cpu = [&](cpu_loan& loan) {
    // It reads the clock after every look, since a look may be slow.
    const auto first_spin = [&](nanoseconds left) { return spin_until(ready, left, limit, 1); };
    const auto lend = [&] { return loan.lend_until(ready, time, limit).is_ready; };
    return batch.spin_within(std::min(spin_before_loan(tasks), time), first_spin) ||
           spins.attempt_rest(limit, lend) || sleep();
  };
  return cpu_loan::lend_or_keep(lend_cpu, [&] { return batch.spin_within(time, spin) || sleep(); });
}

}  // namespace bobbin::detail
