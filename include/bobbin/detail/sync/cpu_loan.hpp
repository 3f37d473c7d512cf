// A waiter lends its CPU to the workers by yielding it, and a worker that runs out of tasks on a
// lent CPU yields it back. Neither then needs a wake-up.
//
// Any other thread may take a yielded CPU too, and keep it for a time slice. So a loan that comes
// back late leaves a debt, and that CPU is not lent again until waits on it have paid that off.
// All of this is a hint: a lost update costs one yield or one spin.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"

namespace bobbin::detail {

/// A yield that lasts this long is late. Longer lends to longer batches, and overlooks a busy
/// neighbour where time slices are short.
inline constexpr nanoseconds late_loan = std::chrono::microseconds(500);

/// A late yield leaves a debt of this many times its length, so busy neighbours get that part of
/// the waiting time at most. More is slower to notice that they have gone.
inline constexpr int loan_debt_factor = 32;
inline constexpr nanoseconds largest_loan_debt = std::chrono::milliseconds(250);

class alignas(cache_line) cpu_loan {
 public:
  /// That of the calling thread's CPU; null where the system does not say which that is.
  [[nodiscard]] static cpu_loan* here() noexcept {
    const int cpu = current_cpu();
    if (cpu < 0) return nullptr;
    auto& loans = process_value<std::array<cpu_loan, 256>>();
    return &loans[static_cast<std::size_t>(cpu) % loans.size()];
  }

  [[nodiscard]] static bool is_lent_here() noexcept {
    const cpu_loan* const loan = here();
    return loan != nullptr && loan->is_lent();
  }

  [[nodiscard]] bool is_lent() const noexcept { return is_lent_.load(relaxed); }
  [[nodiscard]] bool has_debt() const noexcept { return debt_.load(relaxed) > 0; }

  /// Call when a yield has taken this long.
  void note_return(nanoseconds away) noexcept {
    if (away >= late_loan) set_debt(away * loan_debt_factor);
  }

  void pay(nanoseconds waited) noexcept { set_debt(nanoseconds(debt_.load(relaxed)) - waited); }

  /// As spin_until(), but it yields between looks.
  template <std::predicate Ready>
  [[nodiscard]] bool lend_until(Ready&& ready, nanoseconds time) {
    bool is_ready = false;
    stopwatch watch;
    for (nanoseconds spent{}; !is_ready && spent < time;) {
      is_lent_.store(true, relaxed);
      yield_cpu();
      const nanoseconds away = watch.lap();
      note_return(away);
      spent += away;
      is_ready = ready();
    }
    is_lent_.store(false, relaxed);
    return is_ready;
  }

 private:
  void set_debt(nanoseconds debt) noexcept {
    debt_.store(static_cast<std::int32_t>(std::clamp(debt, {}, largest_loan_debt).count()),
                relaxed);
  }

  atomic<bool> is_lent_{false};
  atomic<std::int32_t> debt_{0};  ///< In nanoseconds.
};

}  // namespace bobbin::detail
