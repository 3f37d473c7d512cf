// A CPU that stays marked as lent.
#pragma once

#include <bobbin/detail/sync/cpu_loan.hpp>

#include <chrono>
#include <utility>

#include "support/threads.hpp"

namespace bobbin::test {

inline void forgive_debt(detail::cpu_loan& loan) { loan.pay(detail::largest_loan_debt); }

/// A thread that marks a loan once, and then stands still, as one that fork() left behind does.
class stalled_lender {
 public:
  explicit stalled_lender(detail::cpu_loan& loan)
      : thread_([this, &loan] {
          bool has_looked = false;
          const auto ready = [&] {
            if (!std::exchange(has_looked, true)) return false;
            stall_.pass();
            return true;
          };
          result_ = loan.lend_until(ready, std::chrono::hours(1));
        }) {
    stall_.wait_for_arrivals();
    forgive_debt(loan);
  }
  stalled_lender(const stalled_lender&) = delete;
  stalled_lender& operator=(const stalled_lender&) = delete;
  ~stalled_lender() { stall_.open(); }

  detail::loan_result finish() {
    stall_.open();
    thread_.join();
    return result_;
  }

 private:
  gate stall_;
  detail::loan_result result_{};
  test_thread thread_;
};

}  // namespace bobbin::test
