#pragma once

#include <cstdint>
#include <mutex>
#include <utility>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/spin_lock.hpp"
#include "bobbin/detail/sync/task_wait.hpp"

namespace bobbin::detail {

/// A lock with a condition. Unlike with an event_count, a waiter that has taken the lock and seen
/// the change may destroy it while the notifier is still returning.
class monitor {
 public:
  void lock() noexcept { lock_.lock(); }
  void unlock() noexcept { lock_.unlock(); }

  void unlock_and_notify() noexcept {
    const park_word* const word = &version_;
    version_.store(version_.load(relaxed) + 1, relaxed);
    const bool wake = std::exchange(has_sleepers_, false);
    unlock();
    if (wake) unpark(word, all_sleepers);  // Uses the address only.
  }

  /// Unlocks, waits for the next notification, and locks again.
  void wait(wait_policy policy) noexcept {
    site here{*this, version_.load(relaxed)};
    unlock();
    wait_for_tasks(policy, here, [&] { return version_.load(relaxed) != here.seen; });
    lock();
  }

 private:
  struct site {
    sleep_ticket announce() noexcept {
      const std::lock_guard hold(owner);
      owner.has_sleepers_ = true;
      return {&owner.version_, seen};
    }
    static void withdraw() noexcept {}

    monitor& owner;
    std::uint32_t seen;
  };

  /// Apart from the lock, so that a spinning waiter does not slow its holders.
  alignas(cache_line) park_word version_{0};
  alignas(cache_line) spin_lock lock_;
  bool has_sleepers_ = false;
};

}  // namespace bobbin::detail
