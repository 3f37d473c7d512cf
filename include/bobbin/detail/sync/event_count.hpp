// A place where any number of threads sleep until a lock-free condition changes.
//
//   waiter:    count itself in, fence, look at the condition, park on the epoch
//   notifier:  change the condition, fence, look for sleepers, bump the epoch, unpark
//
// The fences make one side see the other. A notifier moves the threads that it wakes from
// `sleepers` to `signalled`, so that the next notifier makes no system call for them. A leaving
// waiter takes itself out of `signalled` if it can, so `sleepers` never counts too few.
//
// In the asymmetric mode a notifier does not fence, and a waiter fences the whole process. That
// interrupts other cores, so it is not repeated while sleeps are frequent: the waiter first sets
// `notifiers_fence`, and once its process fence has made every notifier see that, `is_symmetric`.
// Both sides then use plain fences, until a run of notices that find nobody clears both bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/compiler.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/asymmetric_fence.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// After a sleep, this many notices that find nobody still fence. More spare the process fence
/// where items come in longer bursts, and slow a stream for longer after each sleep.
inline constexpr std::uint8_t fenced_notices = 64;

/// A sleep_site. It must outlive its notifiers' calls.
class event_count {
 public:
  explicit event_count(fence_mode mode = fence_mode::symmetric,
                       std::uint8_t notices = fenced_notices) noexcept
      : state_(mode == fence_mode::symmetric ? mode_mask : 0),
        most_quiet_(mode == fence_mode::symmetric ? 0 : notices) {}

  [[nodiscard]] sleep_ticket announce() noexcept {
    // Acquire: pairs with rouse(). A waiter with the new epoch sees the condition, and is not among
    // those that the notifier counted.
    const std::uint32_t epoch = epoch_.load(acquire);
    if ((state_.fetch_add(one_sleeper, relaxed) & is_symmetric) != 0) {
      full_fence();
    } else {
      // Only the first: by the end of another's fence, the bits may have been cleared and set anew.
      const bool is_first = (state_.fetch_or(notifiers_fence, relaxed) & notifiers_fence) == 0;
      heavy_fence(fence_mode::asymmetric);
      if (is_first) state_.fetch_or(is_symmetric, relaxed);
    }
    quiet_.store(0, relaxed);
    return {&epoch_, epoch};
  }

  void withdraw() noexcept {
    std::uint64_t state = state_.load(relaxed);
    // Acquire: pairs with wake(), so that a thread which uses up a signal sees its cause.
    while (!state_.compare_exchange_weak(
        state, state - (state >= one_signalled ? one_signalled : one_sleeper), acquire, relaxed)) {
    }
  }

  /// Whether the last notify() that woke anybody came from the calling thread's CPU. The next
  /// notifier then probably needs this CPU too, and a spin would only keep it waiting.
  [[nodiscard]] bool shares_cpu_with_notifier() noexcept {
    const std::int16_t cpu = notifier_cpu_.load(relaxed);
    if (cpu < 0) return false;
    if (cpu == current_cpu()) return true;
    note_notifier(-1);  // Some systems answer from the kernel, so it asks only once.
    return false;
  }

  /// Call after lending the CPU. Threads that take turns wake nobody, so an answer to the loan
  /// stands in for a notice from this CPU.
  void learn_from(loan_result loan) noexcept {
    if (loan.was_answered) {
      note_notifier(current_cpu());
    } else if (loan.is_ready) {
      note_notifier(-1);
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
    if (state_.load(relaxed) > mode_mask) rouse(all_sleepers);
  }

 private:
  [[nodiscard]] BOBBIN_ALWAYS_INLINE bool is_worth_a_look() const noexcept {
    compiler_fence();
    return (state_.load(relaxed) & (sleeper_mask | notifiers_fence)) != 0;
  }

  [[nodiscard]] BOBBIN_ALWAYS_INLINE bool confirm_sleepers() const noexcept {
    full_fence();
    return (state_.load(relaxed) & sleeper_mask) != 0;
  }

  /// One call, so that a caller's loop keeps its variables in registers.
  BOBBIN_NOINLINE void notify_slowly(std::size_t count) noexcept {
    if (confirm_sleepers()) {
      note_notifier(current_cpu());
      wake(count);
    } else if (most_quiet_ != 0) {
      count_quiet_notice();
    }
  }

  /// A lost update only puts off the return to the asymmetric mode. A waiter that found the bits
  /// set is counted in the same word, so a notifier that finds them cleared sees it.
  void count_quiet_notice() noexcept {
    if (const std::uint8_t quiet = quiet_.load(relaxed); quiet + 1 < most_quiet_) {
      quiet_.store(static_cast<std::uint8_t>(quiet + 1), relaxed);
    } else if (std::uint64_t state = state_.load(relaxed); (state & is_symmetric) != 0) {
      state_.compare_exchange_strong(state, state & ~mode_mask, relaxed, relaxed);
    }
  }

  void note_notifier(int cpu) noexcept {
    const auto hint = static_cast<std::int16_t>(cpu);
    if (notifier_cpu_.load(relaxed) != hint) notifier_cpu_.store(hint, relaxed);
  }

  void rouse(std::uint32_t count) noexcept {
    epoch_.fetch_add(1, release);  // Release: pairs with announce().
    unpark(&epoch_, count);
  }

  // The mode shares the word, so that a notifier's fast path is one load and one test.
  static constexpr std::uint64_t notifiers_fence = 1;
  static constexpr std::uint64_t is_symmetric = 2;
  static constexpr std::uint64_t mode_mask = notifiers_fence | is_symmetric;
  static constexpr std::uint64_t one_sleeper = 4;
  static constexpr std::uint64_t one_signalled = std::uint64_t{1} << 32;
  static constexpr std::uint64_t sleeper_mask = one_signalled - one_sleeper;

  atomic<std::uint64_t> state_;  ///< signalled:32 | sleepers:30 | mode:2
  park_word epoch_{0};
  const std::uint8_t most_quiet_;  ///< 0 where the mode is symmetric for good.
  atomic<std::uint8_t> quiet_{0};  ///< Notices that have found nobody since the last sleep.
  atomic<std::int16_t> notifier_cpu_{-1};
};

}  // namespace bobbin::detail
