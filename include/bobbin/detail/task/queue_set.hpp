// A thread pool's queues, and the order in which workers serve them. There is one for each
// priority for tasks from outside, and the same for each worker's own.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "bobbin/detail/sync/wait.hpp"
#include "bobbin/detail/task/task_queue.hpp"
#include "bobbin/priority.hpp"

namespace bobbin::detail {

/// A worker takes its newest task first, which is the one in its cache. Once in this many tasks it
/// takes the oldest from outside, of its own or of another worker's, so that none can be starved.
inline constexpr std::size_t fairness_interval = 32;

class queue_set {
 public:
  /// A thief waits for up to `waiters_turn` for a waiter to take the task that it wants next, if
  /// there are only those two workers. One of several thieves cannot tell that the waiter is free.
  queue_set(std::size_t workers, nanoseconds waiters_turn)
      : workers_(workers), waiters_turn_(waiters_turn) {}

  [[nodiscard]] task_queue& outside(priority level) noexcept { return outside_[rank(level)]; }
  [[nodiscard]] task_queue& local(std::size_t worker, priority level) noexcept {
    return workers_[worker][rank(level)];
  }

  [[nodiscard]] bool is_outside(const task_queue* queue) const noexcept {
    return std::less_equal<>()(&outside_.front(), queue) &&
           std::less_equal<>()(queue, &outside_.back());
  }

  /// True if no other task was waiting in the same list.
  [[nodiscard]] bool push(task& added) const noexcept {
    return is_outside(added.home) ? added.home->push_remote(added) : added.home->push_local(added);
  }

  [[nodiscard]] bool has_tasks() const noexcept {
    return std::ranges::any_of(outside_, &task_queue::has_tasks) ||
           std::ranges::any_of(workers_, [](const levels& queues) {
             return std::ranges::any_of(queues, &task_queue::has_local_tasks);
           });
  }

  [[nodiscard]] std::uint64_t taken_from_outside() const noexcept {
    std::uint64_t total = 0;
    for (const task_queue& queue : outside_) total += queue.taken();
    return total;
  }

  /// Whoever takes a task from outside either is counted by a later taken_from_outside(), or sees
  /// what this thread has written.
  void fence_against_takers() noexcept {
    std::ranges::for_each(outside_, &task_queue::pass_through);
  }

  /// The next task for a worker, or null. `takes` is that worker's, for this call to count in.
  [[nodiscard]] task* take(std::size_t worker, std::size_t& takes) noexcept {
    if (++takes % fairness_interval == 0) [[unlikely]] {
      if (task* found = oldest_of(fair_choice(worker, takes / fairness_interval))) return found;
    }
    levels& own = workers_[worker];
    for (std::size_t level = 0; level < own.size(); ++level) {
      if (task* found = own[level].has_local_tasks() ? own[level].pop_newest() : nullptr) {
        return found;
      }
      if (task* found = oldest(outside_[level])) return found;
    }
    for (std::size_t step = 1; step < workers_.size(); ++step) {
      for (task_queue& queue : workers_[(worker + step) % workers_.size()]) {
        if (task* found = steal(queue)) return found;
      }
    }
    return nullptr;
  }

  template <class Visit>
  void for_each(Visit visit) {
    std::ranges::for_each(outside_, visit);
    for (levels& queues : workers_) std::ranges::for_each(queues, visit);
  }

 private:
  using levels = std::array<task_queue, 3>;

  static std::size_t rank(priority level) noexcept { return static_cast<std::size_t>(level); }

  levels& fair_choice(std::size_t worker, std::size_t turn) noexcept {
    if (turn % 2 == 0) return outside_;
    return workers_[(worker + turn / 2) % workers_.size()];
  }

  static task* oldest(task_queue& queue) noexcept {
    // The takers' own line first: reading the inbox takes its line from the submitters.
    return queue.has_local_tasks() || queue.has_tasks() ? queue.pop_oldest() : nullptr;
  }

  task* steal(task_queue& queue) const noexcept {
    if (workers_.size() == 2 && queue.owes_waiter_a_turn()) [[unlikely]] {
      const std::uint64_t taken = queue.taken();
      const auto is_used = [&] { return queue.taken() != taken; };
      if (!spin_until(is_used, waiters_turn_)) queue.note_unused_turn();
    }
    return oldest(queue);
  }

  static task* oldest_of(levels& queues) noexcept {
    for (task_queue& queue : queues) {
      if (task* found = oldest(queue)) return found;
    }
    return nullptr;
  }

  levels outside_;
  std::vector<levels> workers_;
  nanoseconds waiters_turn_;
};

}  // namespace bobbin::detail
