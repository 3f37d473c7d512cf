// Tasks that wait for a worker, in order. Any one of them can be taken out in constant time, which
// is what lets a waiting worker run just the task that it waits for.
//
// Threads from outside add to an inbox with a lock of its own, and takers move the whole inbox
// over when they run out. The two sides then meet once a batch, and not once a task.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/intrusive_list.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/sync/spin_lock.hpp"
#include "bobbin/detail/task/task.hpp"

namespace bobbin::detail {

/// How many tasks ahead a taker prefetches, since a list would otherwise cost a cache miss each.
inline constexpr std::size_t task_lookahead = 4;

/// How many misses earn a waiter its first turn. With fewer, a thief would pause for one that
/// awaited a single task.
inline constexpr int misses_for_a_turn = 2;

/// How many misses earn a waiter another turn after it has let one go by. Fewer waste a thief's
/// time on a waiter that is busy; more keep one idle that was only slow to wake.
inline constexpr int misses_after_unused_turn = 16;

class task_queue {
 public:
  /// For a thread that is likely to take the task too. All pushes return whether the list was
  /// empty.
  [[nodiscard]] bool push_local(task& added) noexcept {
    const std::lock_guard hold(ready_.lock);
    collect();
    return ready_.push(added);
  }

  /// For a queue of tasks from outside.
  [[nodiscard]] bool push_remote(task& added) noexcept {
    const std::lock_guard hold(inbox_.lock);
    return push_to_locked_inbox(added);
  }

  [[nodiscard]] spin_lock& inbox_lock() noexcept { return inbox_.lock; }

  [[nodiscard]] bool push_to_locked_inbox(task& added) noexcept {
    if (inbox_.tasks.empty()) {
      inbox_.trailing = &added;
      inbox_.trail = 0;
    } else if (inbox_.trail + 1 < task_lookahead) {
      ++inbox_.trail;
    } else {
      inbox_.trailing->lookahead = &added;
      inbox_.trailing = inbox_.trailing->next;
    }
    return inbox_.push(added);
  }

  [[nodiscard]] bool has_local_tasks() const noexcept { return ready_.has_tasks.load(relaxed); }

  [[nodiscard]] bool has_tasks() const noexcept {
    // Acquire: pairs with collect(), so that tasks on the move are seen in one list or the other.
    return inbox_.has_tasks.load(acquire) || has_local_tasks();
  }

  /// How many tasks have ever been taken out.
  [[nodiscard]] std::uint64_t taken() const noexcept { return ready_.taken.load(relaxed); }

  /// Takes and releases the lock that takers hold.
  void pass_through() noexcept { const std::lock_guard hold(ready_.lock); }

  [[nodiscard]] task* pop_oldest() noexcept {
    return pop([this] {
      if (ready_.tasks.empty()) collect();
      return ready_.tasks.front();
    });
  }

  [[nodiscard]] task* pop_newest() noexcept {
    return pop([this] { return ready_.tasks.back(); });
  }

  [[nodiscard]] bool try_remove(task& wanted) noexcept {
    const auto choose = [&]() -> task* {
      if (wanted.is_queued) {
        collect();
        return &wanted;
      }
      if (!ready_.tasks.empty()) {
        ready_.misses.store(std::min(ready_.misses.load(relaxed) + 1, misses_for_a_turn), relaxed);
      }
      return nullptr;
    };
    return pop(choose) != nullptr;
  }

  /// For a thief. A waiter that goes through these tasks in order finds each one just stolen, and
  /// runs none. So from its second miss on, this is true once after each, to let it go first.
  [[nodiscard]] bool owes_waiter_a_turn() noexcept {
    if (ready_.misses.load(relaxed) < misses_for_a_turn) return false;
    ready_.misses.store(misses_for_a_turn - 1, relaxed);
    return true;
  }

  /// For a thief whose pause was in vain, as when the waiter has work of its own between tasks.
  void note_unused_turn() noexcept {
    ready_.misses.store(misses_for_a_turn - misses_after_unused_turn, relaxed);
  }

  /// Dooms every task, and returns how many were not doomed already.
  std::size_t doom_all() noexcept {
    const std::lock_guard hold(ready_.lock);
    collect();
    std::size_t count = 0;
    for (task* each = ready_.tasks.front(); each != nullptr; each = each->next) {
      fetch_ahead_of(*each);
      if (!std::exchange(each->is_doomed, true)) ++count;
    }
    return count;
  }

  /// Takes the oldest tasks that are doomed, and returns the part of `room` that it filled. Only
  /// the last may run the user's code when it is cancelled, since that code may wait for another
  /// task.
  [[nodiscard]] std::span<task*> pop_doomed(std::span<task*> room) noexcept {
    const std::lock_guard hold(ready_.lock);
    std::size_t count = 0;
    for (task* oldest = ready_.tasks.front();
         count < room.size() && oldest != nullptr && oldest->is_doomed;
         oldest = ready_.tasks.front()) {
      room[count++] = oldest;
      unlink(*oldest);
      if (!oldest->is_inert) break;
    }
    if (count != 0) count_taken(count);
    return room.first(count);
  }

 private:
  struct alignas(false_sharing_range) locked_list {
    bool push(task& added) noexcept {
      const bool was_empty = tasks.empty();
      added.is_queued = true;
      tasks.push_back(added);
      if (was_empty) has_tasks.store(true, relaxed);
      return was_empty;
    }

    spin_lock lock;
    atomic<bool> has_tasks{false};
    atomic<int> misses{0};  ///< Waiters that came too late since the list was empty. A hint.
    intrusive_list<task> tasks;
    atomic<std::uint64_t> taken{0};
    task* trailing = nullptr;  ///< In the inbox: the task that will prefetch the next one added.
    std::size_t trail = 0;
  };

  template <class Choose>
  task* pop(Choose choose) noexcept {
    const std::lock_guard hold(ready_.lock);
    task* const chosen = choose();
    if (chosen == nullptr) return nullptr;
    unlink(*chosen);
    count_taken(1);
    return chosen;
  }

  static void fetch_ahead_of(const task& current) noexcept {
    if (current.lookahead == nullptr) return;
    prefetch_for_write(current.lookahead);
    prefetch_for_write(current.lookahead, cache_line);
  }

  // The rest need the lock of ready_.

  void unlink(task& chosen) noexcept {
    fetch_ahead_of(chosen);
    ready_.tasks.remove(chosen);
    chosen.is_queued = false;
  }

  void count_taken(std::size_t count) noexcept {
    ready_.taken.store(ready_.taken.load(relaxed) + count, relaxed);
    if (!ready_.tasks.empty()) return;
    ready_.has_tasks.store(false, relaxed);
    ready_.misses.store(0, relaxed);
  }

  void collect() noexcept {
    if (!inbox_.has_tasks.load(relaxed)) return;
    const std::lock_guard hold(inbox_.lock);
    ready_.tasks.splice(inbox_.tasks);
    ready_.has_tasks.store(true, relaxed);
    inbox_.has_tasks.store(false, release);  // Release: pairs with has_tasks().
  }

  locked_list inbox_;
  locked_list ready_;
};

}  // namespace bobbin::detail
