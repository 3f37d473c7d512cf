// Counts a thread pool's tasks, with no word that every worker writes, and tells when none is left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/sync/event_count.hpp"
#include "bobbin/detail/sync/task_wait.hpp"
#include "bobbin/detail/task/admission.hpp"

namespace bobbin::detail {

/// Each look at the counts takes their lines from the workers, so a waiter spaces its looks out.
inline constexpr nanoseconds idle_look_pause{400};

class task_ledger {
 public:
  struct progress {
    std::uint64_t started = 0;
    std::uint64_t finished = 0;
    std::uint64_t dropped = 0;
    std::size_t busy_workers = 0;
  };

  task_ledger(std::size_t workers, const admission& outside)
      : workers_(workers), outside_(outside) {}

  // Each worker, for itself.
  void count_spawn(std::size_t worker) noexcept { bump(workers_[worker].spawned); }
  void count_start(std::size_t worker) noexcept { bump(workers_[worker].started); }
  void count_finish(std::size_t worker) noexcept { bump(workers_[worker].finished); }

  /// For accepted tasks that will never run.
  void count_drops(std::size_t tasks) noexcept {
    dropped_.fetch_add(tasks, release);  // Release: pairs with sum().
    notify_if_idle();
  }

  /// Call after finishing a task, unless another is about to run. Of two workers that finish at
  /// once, the fence in has_sleepers() makes one see both.
  void notify_if_idle() noexcept {
    if (waiting_.has_sleepers() && is_idle()) waiting_.wake();
  }

  [[nodiscard]] bool is_inside_task(std::size_t worker) const noexcept {
    return workers_[worker].started.load(relaxed) != workers_[worker].finished.load(relaxed);
  }

  bool wait_idle(wait_policy policy, deadline limit) noexcept {
    const auto look = [this] {
      if (is_idle()) return true;
      pause_for(idle_look_pause);
      return false;
    };
    return wait_for_tasks(policy, waiting_, look, limit);
  }

  [[nodiscard]] std::uint64_t accepted() const noexcept {
    std::uint64_t total = outside_.admitted();
    for (const counts& each : workers_) total += each.spawned.load(relaxed);
    return total;
  }

  [[nodiscard]] progress sum() const noexcept {
    progress all;
    all.dropped = dropped_.load(acquire);  // Acquire, twice: pairs with the counting.
    for (const counts& each : workers_) {
      const std::uint64_t finished = each.finished.load(acquire);
      const std::uint64_t started = each.started.load(relaxed);
      all.finished += finished;
      all.started += started;
      if (started != finished) ++all.busy_workers;
    }
    return all;
  }

 private:
  struct alignas(false_sharing_range) counts {
    atomic<std::uint64_t> spawned{0};
    atomic<std::uint64_t> started{0};
    atomic<std::uint64_t> finished{0};
  };

  static void bump(atomic<std::uint64_t>& count) noexcept {
    count.store(count.load(relaxed) + 1, release);  // Release: pairs with sum().
  }

  [[nodiscard]] bool is_idle() const noexcept {
    // In this order, a task that counts as ended counts as accepted, as does all that it spawned.
    const progress all = sum();
    return all.finished + all.dropped == accepted();
  }

  std::vector<counts> workers_;
  const admission& outside_;
  atomic<std::uint64_t> dropped_{0};
  event_count waiting_;
};

}  // namespace bobbin::detail
