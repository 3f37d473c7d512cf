// A place where any number of threads sleep until a lock-free condition changes.
//
//   waiter:    count itself in, fence, look at the condition, park on the epoch
//   notifier:  change the condition, fence, look for sleepers, bump the epoch, unpark
//
// The fences make one side see the other. A notifier moves the threads that it wakes from
// `sleepers` to `signalled`, so that the next notifier makes no system call for them. A leaving
// waiter takes itself out of `signalled` if it can, so `sleepers` never counts too few.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/compiler.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/asymmetric_fence.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// A sleep_site. It must outlive its notifiers' calls.
class event_count {
 public:
  explicit event_count(fence_mode mode = fence_mode::symmetric) noexcept
      : state_(mode == fence_mode::symmetric ? symmetric_bit : 0) {}

  [[nodiscard]] sleep_ticket announce() noexcept {
    // Acquire: pairs with rouse(). A waiter with the new epoch sees the condition, and is not among
    // those that the notifier counted.
    const std::uint32_t epoch = epoch_.load(acquire);
    const std::uint64_t state = state_.fetch_add(one_sleeper, relaxed);
    heavy_fence((state & symmetric_bit) != 0 ? fence_mode::symmetric : fence_mode::asymmetric);
    return {&epoch_, epoch};
  }

  void withdraw() noexcept {
    std::uint64_t state = state_.load(relaxed);
    // Acquire: pairs with wake(), so that a thread which uses up a signal sees its cause.
    while (!state_.compare_exchange_weak(
        state, state - (state >= one_signalled ? one_signalled : one_sleeper), acquire, relaxed)) {
    }
  }

  /// Call after changing the condition. If it returns false, later waiters see the change.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE bool has_sleepers() const noexcept {
    return is_worth_a_look() && confirm_sleepers();
  }

  /// Call after changing the condition: wakes `count` sleepers, or as many as there are.
  BOBBIN_ALWAYS_INLINE void notify(std::size_t count = all_sleepers) noexcept {
    if (is_worth_a_look()) [[unlikely]] {
      notify_slowly(count);
    }
  }

  /// notify() without the fence, for a condition that changes under a lock which each waiter takes
  /// after announce().
  BOBBIN_ALWAYS_INLINE void notify_after_lock(std::size_t count) noexcept {
    if ((state_.load(relaxed) & sleeper_mask) != 0) [[unlikely]] {
      wake(count);
    }
  }

  /// The second half of notify(), for a caller that has asked has_sleepers().
  BOBBIN_NOINLINE void wake(std::size_t count = all_sleepers) noexcept {
    std::uint64_t state = state_.load(relaxed);
    std::uint64_t woken = 0;
    do {
      woken = std::min<std::uint64_t>(count, (state & sleeper_mask) / one_sleeper);
      if (woken == 0) return;
      // Release: pairs with withdraw().
    } while (!state_.compare_exchange_weak(state, state + woken * (one_signalled - one_sleeper),
                                           release, relaxed));
    rouse(static_cast<std::uint32_t>(count >= all_sleepers ? all_sleepers : woken));
  }

  /// Call after changing a condition that only some waiters have. notify() would pass over one
  /// that is counted as signalled, though its unpark may yet go to another.
  void interrupt() noexcept {
    full_fence();
    if (state_.load(relaxed) > symmetric_bit) rouse(all_sleepers);
  }

 private:
  [[nodiscard]] BOBBIN_ALWAYS_INLINE bool is_worth_a_look() const noexcept {
    compiler_fence();
    return (state_.load(relaxed) & (sleeper_mask | symmetric_bit)) != 0;
  }

  [[nodiscard]] BOBBIN_ALWAYS_INLINE bool confirm_sleepers() const noexcept {
    if ((state_.load(relaxed) & symmetric_bit) == 0) return true;
    full_fence();
    return (state_.load(relaxed) & sleeper_mask) != 0;
  }

  /// One call, so that a caller's loop keeps its variables in registers.
  BOBBIN_NOINLINE void notify_slowly(std::size_t count) noexcept {
    if (confirm_sleepers()) wake(count);
  }

  void rouse(std::uint32_t count) noexcept {
    epoch_.fetch_add(1, release);  // Release: pairs with announce().
    unpark(&epoch_, count);
  }

  // The mode shares the word, so that a notifier's fast path is one load and one test.
  static constexpr std::uint64_t symmetric_bit = 1;
  static constexpr std::uint64_t one_sleeper = 2;
  static constexpr std::uint64_t one_signalled = std::uint64_t{1} << 32;
  static constexpr std::uint64_t sleeper_mask = one_signalled - one_sleeper;

  atomic<std::uint64_t> state_;  ///< signalled:32 | sleepers:31 | symmetric:1
  park_word epoch_{0};
};

}  // namespace bobbin::detail
