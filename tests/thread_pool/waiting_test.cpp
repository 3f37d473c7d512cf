// When a thread that waits for tasks lends its CPU.

#include <gtest/gtest.h>

#include <bobbin/detail/sync/cpu_loan.hpp>
#include <bobbin/detail/sync/task_wait.hpp>

#include <chrono>

#include "thread_pool/fixtures.hpp"

namespace bobbin::test {
namespace {

using namespace std::chrono_literals;
using detail::cpu_loan;
using detail::loan_result;
using detail::task_batch;

TEST(CpuLoan, LastsUntilTheWaitEnds) {
  cpu_loan loan;
  const auto is_lent = [&] { return loan.is_lent(); };
  EXPECT_EQ(loan.lend_until(is_lent, 1h), loan_result::ready);
  EXPECT_FALSE(loan.is_lent());
  EXPECT_EQ(loan.lend_until([] { return false; }, 20us), loan_result::not_ready);
  EXPECT_FALSE(loan.is_lent());
}

TEST(CpuLoan, OfAnotherThreadIsNoticedAndLeftStanding) {
  cpu_loan loan;
  gate first;
  gate second;
  const auto lend_and_stop_at = [&](gate& stop) {
    int looks = 0;
    const auto ready = [&] {
      if (++looks == 2) stop.pass();
      return looks == 2;
    };
    return loan.lend_until(ready, 1h);
  };
  test_thread earlier([&] { EXPECT_EQ(lend_and_stop_at(first), loan_result::ready_by_turns); });
  first.wait_for_arrivals();
  test_thread later([&] { EXPECT_EQ(lend_and_stop_at(second), loan_result::ready); });
  second.wait_for_arrivals();
  first.open();
  earlier.join();
  EXPECT_TRUE(loan.is_lent());
  second.open();
  later.join();
  EXPECT_FALSE(loan.is_lent());
}

TEST(CpuLoan, ALateReturnLeavesADebtThatWaitsPayOff) {
  cpu_loan loan;
  loan.note_return(detail::late_loan - 1ns);
  EXPECT_FALSE(loan.has_debt());
  loan.note_return(detail::late_loan);
  for (int wait = 0; wait < detail::loan_debt_factor; ++wait) {
    EXPECT_TRUE(loan.has_debt());
    loan.pay(detail::late_loan);
  }
  EXPECT_FALSE(loan.has_debt());
}

TEST(CpuLoan, ADebtHasALimit) {
  cpu_loan loan;
  loan.note_return(24h);
  loan.pay(detail::largest_loan_debt - 1ns);
  EXPECT_TRUE(loan.has_debt());
  loan.pay(24h);
  EXPECT_FALSE(loan.has_debt());
}

TEST(TaskBatch, IsWhatTheThreadLastAddedBetweenTwoWaits) {
  thread_pool pool(1);
  task_group group(pool);
  const test_thread submitter([&] {
    auto& batch = detail::this_thread_value<task_batch>();
    EXPECT_EQ(batch.size_at_wait(), 0U);
    pool.post([] {});
    pool.post(priority::low, nothing());
    group.run(nothing());
    EXPECT_EQ(batch.size_at_wait(), 3U);
    EXPECT_EQ(batch.size_at_wait(), 3U);
    pool.post(nothing());
    EXPECT_EQ(batch.size_at_wait(), 1U);
  });
}

TEST(TaskBatch, ItsWaitsShareOneSpin) {
  task_batch batch;
  const auto use_up = [](std::chrono::nanoseconds left) {
    detail::pause_for(left);
    return true;
  };
  for (int round = 0; round < 2; ++round) {
    batch.count_task();
    ASSERT_EQ(batch.size_at_wait(), 1U);
    EXPECT_TRUE(batch.spin_within(5us, use_up));
    EXPECT_FALSE(batch.spin_within(5us, use_up));
  }
}

}  // namespace
}  // namespace bobbin::test
