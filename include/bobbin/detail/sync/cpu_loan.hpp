// A waiter lends its CPU by marking it and yielding. Whoever finds the mark yields too, in place of
// a spin or a sleep. Threads that share a CPU then take turns without wake-ups.
//
// Any other thread may take a yielded CPU as well, and keep it for a time slice. So a loan that
// comes back late leaves a debt, and that CPU is not lent again until waits on it have paid that
// off. All of this is a hint: a lost update costs one yield or one spin.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/compiler.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"
#include "bobbin/detail/sync/deadline.hpp"

namespace bobbin::detail {

/// A yield that lasts this long is late. Longer lends to longer batches, and overlooks a busy
/// neighbour where time slices are short.
inline constexpr nanoseconds late_loan = std::chrono::microseconds(500);

/// A late yield leaves a debt of this many times its length, up to a limit. More loses less to a
/// busy neighbour, and is slower to notice that it has gone.
inline constexpr int loan_debt_factor = 32;
inline constexpr nanoseconds largest_loan_debt = std::chrono::milliseconds(250);

/// A worker keeps a lent CPU for about this long. Shorter spends more on switching threads; longer
/// delays the lender, and makes more loans late.
inline constexpr nanoseconds longest_turn = std::chrono::microseconds(100);

/// More cost the smallest tasks less, and make a turn overshoot where long ones follow them.
inline constexpr unsigned most_tasks_per_clock_reading = 16;

/// A wait with less time left keeps its CPU, since a yield may last for several time slices.
inline constexpr nanoseconds least_time_for_loan = std::chrono::milliseconds(50);

[[nodiscard]] inline bool leaves_time_for_loan(deadline limit) noexcept {
  return limit.timeout().value_or(least_time_for_loan) >= least_time_for_loan;
}

struct loan_result {
  bool is_ready;
  bool was_answered;  ///< Another thread took the mark over, or cleared it.
};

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

  /// For a thread that will yield if this CPU is lent. It clears the mark, so that one which has no
  /// lender, as after fork(), is answered only once.
  [[nodiscard]] static bool answer_lender() noexcept {
    cpu_loan* const loan = here();
    if (loan == nullptr || !loan->is_lent()) return false;
    loan->lender_.store(nullptr, relaxed);
    return true;
  }

  /// Makes one whole wait: by `lend` if this CPU may be lent, and otherwise by `keep`.
  template <std::predicate<cpu_loan&> Lend, std::predicate Keep>
  static bool lend_or_keep(Lend lend, Keep keep) {
    cpu_loan* const loan = here();
    if (loan == nullptr) return keep();
    if (!loan->has_debt()) return lend(*loan);
    const stopwatch watch;
    const bool is_ready = keep();
    loan->pay(watch.elapsed());
    return is_ready;
  }

  [[nodiscard]] bool is_lent() const noexcept { return lender_.load(relaxed) != nullptr; }
  [[nodiscard]] bool has_debt() const noexcept { return debt_.load(relaxed) > 0; }

  /// Call when a yield has taken this long.
  void note_return(nanoseconds away) noexcept {
    if (away >= late_loan) set_debt(away * loan_debt_factor);
  }

  void pay(nanoseconds waited) noexcept { set_debt(nanoseconds(debt_.load(relaxed)) - waited); }

  /// As spin_until(), but it yields between looks.
  template <std::predicate Ready>
  [[nodiscard]] loan_result lend_until(Ready&& ready, nanoseconds time, deadline limit = {}) {
    if (const bool is_ready = ready(); is_ready || time <= nanoseconds::zero()) {
      return {is_ready, false};
    }
    bool is_ready = false;
    stopwatch watch;
    const void* const self = &watch;
    nanoseconds spent{};
    do {
      lender_.store(self, relaxed);
      yield_cpu();
      const nanoseconds away = watch.lap();
      note_return(away);
      spent += away;
      is_ready = ready();
    } while (!is_ready && spent < time && !has_debt() && leaves_time_for_loan(limit));
    const bool was_answered = lender_.load(relaxed) != self;
    if (!was_answered) lender_.store(nullptr, relaxed);
    return {is_ready, was_answered};
  }

 private:
  void set_debt(nanoseconds debt) noexcept {
    debt_.store(static_cast<std::int32_t>(std::clamp(debt, {}, largest_loan_debt).count()),
                relaxed);
  }

  atomic<const void*> lender_{nullptr};  ///< Tells the latest from any other.
  atomic<std::int32_t> debt_{0};         ///< In nanoseconds.
};

/// Cuts one run of a worker's tasks into turns, between which a lender of its CPU may look.
class borrower_turn {
 public:
  /// Call after each task.
  [[nodiscard]] bool has_ended() noexcept { return --tasks_to_go_ == 0 && read_clock(); }

 private:
  BOBBIN_NOINLINE bool read_clock() noexcept {
    const bool is_over = watch_ && watch_->elapsed() >= longest_turn;
    if (is_over || !watch_) {
      watch_.emplace();
      stride_ = 1;
    } else {
      stride_ = std::min(2 * stride_, most_tasks_per_clock_reading);
    }
    tasks_to_go_ = stride_;
    return is_over;
  }

  std::optional<stopwatch> watch_;
  unsigned stride_ = 1;
  unsigned tasks_to_go_ = 1;
};

}  // namespace bobbin::detail
