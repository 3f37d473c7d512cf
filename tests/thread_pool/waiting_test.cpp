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
using detail::task_batch;

TEST(CpuLoan, LastsAsLongAsItsWait) {
  for (const bool is_ready : {false, true}) {
    cpu_loan loan;
    const auto look = [&] {
      EXPECT_TRUE(loan.is_lent());
      return is_ready;
    };
    EXPECT_EQ(loan.lend_until(look, 20us), is_ready);
    EXPECT_FALSE(loan.is_lent());
  }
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
    EXPECT_FALSE(batch.has_several_tasks());
    pool.post([] {});
    group.run(nothing());
    EXPECT_TRUE(batch.has_several_tasks());
    EXPECT_TRUE(batch.has_several_tasks());
    pool.post(nothing());
    EXPECT_FALSE(batch.has_several_tasks());
  });
}

TEST(TaskBatch, ItsWaitsShareOneFirstSpin) {
  task_batch batch;
  for (int round = 0; round < 2; ++round) {
    batch.count_task();
    batch.count_task();
    ASSERT_TRUE(batch.has_several_tasks());
    int looks = 0;
    const auto look = [&] { return ++looks < 0; };
    EXPECT_FALSE(batch.first_spin(look));
    EXPECT_GT(looks, 0);
    looks = 0;
    EXPECT_FALSE(batch.first_spin(look));
    EXPECT_EQ(looks, 1);
  }
}

}  // namespace
}  // namespace bobbin::test
