// The bound on tasks from outside. The lock of the inbox for normal priority guards the count of
// tasks admitted, so that one locking can both admit such a task and queue it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "bobbin/alignment.hpp"
#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/sync/event_count.hpp"
#include "bobbin/detail/sync/head_start.hpp"
#include "bobbin/detail/sync/task_wait.hpp"
#include "bobbin/detail/task/queue_set.hpp"
#include "bobbin/priority.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin::detail {

class admission {
 public:
  admission(std::size_t capacity, queue_set& queues, bool invites_loans) noexcept
      : queues_(queues),
        capacity_(static_cast<std::size_t>(std::min<std::uint64_t>(capacity, closed_bit / 2))),
        invites_loans_(invites_loans),
        limit_(capacity_) {
    add_to_batch();  // A new worker may need this thread's CPU to start, as a second task would.
  }

  /// What try_enter() would say now.
  [[nodiscard]] queue_status look() noexcept {
    const std::uint64_t admitted = admitted_.load(relaxed);
    if (admitted >= limit_.load(relaxed)) [[unlikely]] {
      if (admitted >= closed_bit) return queue_status::closed;
      const std::uint64_t limit = true_limit();
      if (admitted >= limit) return queue_status::full;
      limit_.store(limit, relaxed);
    }
    return queue_status::success;
  }

  /// `success`, `full` or `closed`. On success it calls `then`, with the inbox still locked.
  template <class Then>
  [[nodiscard]] queue_status enter_and(Then then) noexcept {
    const std::lock_guard hold(door());
    const queue_status status = look();
    if (status == queue_status::success) [[likely]] {
      admitted_.store(admitted_.load(relaxed) + 1, relaxed);
      then();
      add_to_batch();
    }
    return status;
  }

  /// `success`, `full` or `closed`. A refusal seldom takes the lock, which workers need too.
  [[nodiscard]] queue_status try_enter() noexcept {
    const queue_status status = look();
    return status == queue_status::success ? enter_and([] {}) : status;
  }

  /// After try_enter() said `full`: `success`, `closed` or `timeout`.
  [[nodiscard]] BOBBIN_NOINLINE queue_status enter(wait_policy policy, deadline limit) noexcept {
    queue_status status = queue_status::full;
    const auto attempt = [&] { return (status = try_enter()) != queue_status::full; };
    if (!limit.has_passed()) pause_for(full_head_start(capacity_));
    add_to_batch();  // Else this wait would seem to be for one.
    site here{*this};
    return wait_for_tasks(policy, here, attempt, limit) ? status : queue_status::timeout;
  }

  /// Call after taking tasks out of a queue for tasks from outside, which gave back their room.
  void note_room(std::size_t tasks) noexcept { waiting_.notify_after_lock(tasks); }

  /// Gives back the room of a task that was never queued.
  void withdraw() noexcept {
    withdrawn_.fetch_add(1, relaxed);
    waiting_.notify(1);
  }

  void close() noexcept {
    {
      const std::lock_guard hold(door());
      admitted_.store(admitted_.load(relaxed) | closed_bit, relaxed);
    }
    waiting_.notify();
  }

  [[nodiscard]] bool is_closed() const noexcept { return admitted_.load(relaxed) >= closed_bit; }
  [[nodiscard]] std::uint64_t admitted() const noexcept {
    return admitted_.load(relaxed) & ~closed_bit;
  }

 private:
  static constexpr std::uint64_t closed_bit = std::uint64_t{1} << 63U;

  /// A sleeper passes through the locks under which tasks are taken, so takers need no fence.
  struct site {
    sleep_ticket announce() noexcept {
      const sleep_ticket ticket = owner.waiting_.announce();
      owner.queues_.fence_against_takers();
      return ticket;
    }
    void withdraw() noexcept { owner.waiting_.withdraw(); }

    admission& owner;
  };

  void add_to_batch() const noexcept {
    if (invites_loans_) this_thread_value<task_batch>().count_task();
  }

  [[nodiscard]] spin_lock& door() noexcept {
    return queues_.outside(priority::normal).inbox_lock();
  }

  [[nodiscard]] std::uint64_t true_limit() const noexcept {
    return queues_.taken_from_outside() + withdrawn_.load(relaxed) + capacity_;
  }

  // The submitters' line.
  alignas(false_sharing_range) queue_set& queues_;
  const std::size_t capacity_;
  const bool invites_loans_;           ///< Whether submitters may lend their CPUs as they wait.
  atomic<std::uint64_t> admitted_{0};  ///< Written under door().
  atomic<std::uint64_t> limit_;        ///< A past true_limit(), to keep off the workers' line.

  alignas(false_sharing_range) atomic<std::uint64_t> withdrawn_{0};
  event_count waiting_;
};

}  // namespace bobbin::detail
