// When waiters lend their CPUs, and when workers skip their spins.

#include <gtest/gtest.h>

#include <bobbin/cpu.hpp>
#include <bobbin/detail/sync/cpu_loan.hpp>
#include <bobbin/detail/sync/event_count.hpp>
#include <bobbin/detail/sync/gap_record.hpp>
#include <bobbin/detail/sync/task_wait.hpp>

#include <chrono>
#include <functional>
#include <thread>

#include "support/lent_cpu.hpp"
#include "thread_pool/fixtures.hpp"

namespace bobbin::test {
namespace {

using namespace std::chrono_literals;
using detail::cpu_loan;
using detail::task_batch;

TEST(CpuLoan, LastsUntilTheWaitEnds) {
  cpu_loan loan;
  const auto is_lent = [&] { return loan.is_lent(); };
  EXPECT_FALSE(loan.lend_until(is_lent, 0s).is_ready);
  EXPECT_TRUE(loan.lend_until(is_lent, 1h).is_ready);
  EXPECT_FALSE(loan.is_lent());
  EXPECT_FALSE(loan.lend_until([] { return false; }, 20us).is_ready);
  EXPECT_FALSE(loan.is_lent());
}

TEST(CpuLoan, EndsOnceThereIsADebt) {
  cpu_loan loan;
  const auto run_into_debt = [&] {
    loan.note_return(1s);
    return false;
  };
  EXPECT_FALSE(loan.lend_until(run_into_debt, 24h).is_ready);
}

TEST(CpuLoan, OfAnotherThreadIsNoticedAndLeftStanding) {
  cpu_loan loan;
  stalled_lender earlier(loan);
  stalled_lender later(loan);
  EXPECT_TRUE(earlier.finish().was_answered);
  EXPECT_TRUE(loan.is_lent());
  EXPECT_FALSE(later.finish().was_answered);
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
    EXPECT_EQ(batch.size_at_wait(), 0U);
    EXPECT_EQ(batch.size_at_wait(), 0U);
  });
}

TEST(TaskBatch, LeavesOutAPoolWhoseWorkersNeverYield) {
  thread_pool pool({.threads = 1, .wait = poll_wait{}});
  const test_thread submitter([&] {
    pool.post(nothing());
    EXPECT_EQ(detail::this_thread_value<task_batch>().size_at_wait(), 0U);
  });
}

TEST(TaskSpins, ComeBackAfterAnyNumberOfFailures) {
  detail::task_spins spins;
  for (int failures = 0; failures < 40;) {
    ASSERT_FALSE(spins.attempt_rest({}, [&] { return ++failures == 0; }));
  }
  yield_until([&] { return spins.attempt_rest({}, [] { return true; }); });
  EXPECT_TRUE(spins.attempt_rest({}, [] { return true; }));
}

TEST(GapRecord, SkipsFifteenSpinsInSixteenFromTheThirdLongGapToTheNextShortOne) {
  detail::gap_record gaps;
  const auto skips_in = [&](int count, std::chrono::nanoseconds gap) {
    int skips = 0;
    while (count-- != 0) {
      gaps.note(gap, 5us);
      if (gaps.skips_spin()) ++skips;
    }
    return skips;
  };
  EXPECT_EQ(skips_in(3, 46us), 1);
  EXPECT_EQ(skips_in(160, 1h), 150);
  EXPECT_EQ(skips_in(5, 45us), 0);
  EXPECT_EQ(skips_in(3, 46us), 1);
  gaps.forget();
  EXPECT_FALSE(gaps.skips_spin());
}

#if defined(__linux__)

/// Runs `body` on a new thread that is pinned, with the loan of its CPU.
void on_one_cpu(const std::function<void(cpu_loan& loan)>& body) {
  test_thread([&] {
    ASSERT_TRUE(pin_this_thread(detail::allowed_cpu_ids().front()));
    forgive_debt(*cpu_loan::here());
    body(*cpu_loan::here());
  }).join();
}

/// Waits for a batch that ends as the waiter goes to sleep.
bool lends_for(std::size_t tasks, detail::deadline limit = {}) {
  while (tasks-- != 0) detail::this_thread_value<task_batch>().count_task();
  detail::event_count site;
  bool was_lent = false;
  detail::wait_for_tasks(
      park_wait{}, site,
      [&] {
        was_lent = was_lent || cpu_loan::is_lent_here();
        return was_lent || site.has_sleepers();
      },
      limit);
  return was_lent;
}

TEST(Lending, NeedsSeveralTasksAndNoNearDeadline) {
  on_one_cpu([](cpu_loan&) { EXPECT_TRUE(lends_for(2)); });
  on_one_cpu([](cpu_loan&) { EXPECT_FALSE(lends_for(1)); });
  on_one_cpu([](cpu_loan&) { EXPECT_TRUE(lends_for(2, detail::deadline::after(1h))); });
  on_one_cpu([](cpu_loan&) { EXPECT_FALSE(lends_for(2, detail::deadline::after(40ms))); });
}

TEST(Lending, ResumesOnceWaitsHavePaidTheDebt) {
  on_one_cpu([](cpu_loan& loan) {
    loan.note_return(detail::late_loan);
    while (loan.has_debt()) ASSERT_FALSE(lends_for(2));
    yield_until([] { return lends_for(2); });
  });
}

TEST(Lending, AWorkerAnswersBetweenTasksUnlessItsPolicyForbids) {
  for (const wait_policy wait : {wait_policy(park_wait{}), wait_policy(poll_wait{})}) {
    on_one_cpu([&](cpu_loan& loan) {
      thread_pool pool({.threads = 1, .wait = wait});
      blockade busy(pool);
      const stalled_lender lender(loan);
      pool.post([] { detail::pause_for(detail::longest_turn); });
      future<bool> is_lent = pool.submit([&] { return loan.is_lent(); });
      busy.lift();
      yield_until([&] { return is_lent.is_ready(); });
      EXPECT_EQ(is_lent.get(), !wait.parks());
    });
  }
}

TEST(IdleWorker, SpinsForLongerAfterALoopThanAfterATaskUnlessTheSpinWasChosen) {
  thread_pool pool(1);
  const auto spin_after_loop = [&](wait_policy wait, bool has_run_tasks) {
    detail::loop_scheduler loops(1, 2, wait, &detail::pool_access::tasks(pool));
    detail::lane& worker = loops.worker_lane(0);
    worker.recent().saw_activity = true;
    worker.recent().has_run_tasks = has_run_tasks;
    return detail::idle_policy(loops, worker).spin();
  };
  EXPECT_EQ(spin_after_loop(park_wait{}, false), 120us);
  EXPECT_EQ(spin_after_loop(park_wait{}, true), 40us);
  EXPECT_EQ(spin_after_loop(park_wait{.spin = 5us}, false), 5us);
}

TEST(GapRecord, SavesAWorkersSpinOnceTasksComeFarApart) {
  constexpr auto spin = 60ms;
  thread_id worker = 0;
  thread_pool pool({.threads = 1,
                    .on_start = [&](std::size_t) { worker = this_thread_id(); },
                    .wait = park_wait{spin}});
  std::chrono::nanoseconds used{};
  for (unsigned gaps = 0; gaps <= detail::most_long_gaps; ++gaps) {
    const std::chrono::nanoseconds before = usage_of(worker).cpu_time;
    on_a_worker(pool, nothing());
    std::this_thread::sleep_for(3 * spin);
    used = usage_of(worker).cpu_time - before;
  }
  EXPECT_LT(used, spin / 2);
}

TEST(Lending, AnIdleWorkerAnswersAndThenSleepsHoweverLongOthersLend) {
  if (available_cpus() == 1) GTEST_SKIP() << "a worker does not spin on the only CPU";
  thread_id worker = 0;
  thread_pool pool({.threads = 1,
                    .on_start = [&](std::size_t) { worker = this_thread_id(); },
                    .cpus = {detail::allowed_cpu_ids().front()}});
  on_one_cpu([&](cpu_loan& loan) {
    {
      const stalled_lender lender(loan);
      pool.post(nothing());
      yield_until([&] { return !loan.is_lent(); });
    }
    const auto sleeps_through_loans = [&] {
      wait_until_asleep(worker);
      const thread_usage before = usage_of(worker);
      for (const auto end = detail::deadline::after(50ms); !end.has_passed();) {
        static_cast<void>(loan.lend_until([] { return false; }, 1ms));
      }
      return usage_of(worker) == before;
    };
    pool.post(nothing());
    yield_until(sleeps_through_loans);
  });
}

#endif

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
