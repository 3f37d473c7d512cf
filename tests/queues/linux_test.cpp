// What the kernel sees of the queues, and what happens when it interferes.

#include <pthread.h>
#include <sys/syscall.h>

#include <bobbin/cpu.hpp>
#include <bobbin/mpmc_queue.hpp>
#include <bobbin/spsc_buffer.hpp>
#include <bobbin/spsc_ring.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <list>
#include <optional>
#include <thread>

#include "queues/suite.hpp"
#include "queues/traffic.hpp"
#include "queues/try_calls.hpp"
#include "support/fresh_process.hpp"
#include "support/lent_cpu.hpp"
#include "support/system_calls.hpp"
#include "support/threads.hpp"

namespace bobbin::test {
namespace {

using enum queue_status;
using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr const char* cannot_watch = "system calls cannot be watched here";
constexpr const char* cannot_refuse = "system calls cannot be refused here";

template <class Wait>
void expect_try_calls_to_stay_out_of_the_kernel() {
  spsc_ring<int, try_capacity, Wait> ring;
  mpmc_queue<int, try_capacity, Wait> queue;
  spsc_buffer<int, Wait> samples(try_capacity);
  bool all_right = false;
  const auto calls = system_calls_of([&] {
    all_right = make_every_try_call(ring) && make_every_try_call(queue) &&
                samples.commit(samples.prepare(3)[0].size());
    samples.consume(samples.data()[0].size());
  });
  if (!calls) GTEST_SKIP() << cannot_watch;
  EXPECT_TRUE(all_right);
  EXPECT_EQ(*calls, std::vector<long>{});
}

TEST(Kernel, TryCallsMakeNoSystemCallWhileNobodySleeps) {
  expect_try_calls_to_stay_out_of_the_kernel<park_wait>();
  expect_try_calls_to_stay_out_of_the_kernel<poll_wait>();
  expect_try_calls_to_stay_out_of_the_kernel<spin_wait>();
}

/// The kernel is entered only to wake a parked thread.
void expect_calls_to_wake(const test_thread& waiter, policy waits,
                          const std::function<void()>& release) {
  if (waits != policy::spin) waiter.wait_until_asleep();
  // The allocator's first use on a thread maps memory, and some test items allocate.
  const auto calls = system_calls_of(release, [] { ::operator delete(::operator new(1)); });
  if (!calls) {
    release();
    GTEST_SKIP() << cannot_watch;
  }
  if (waits == policy::park) {
    EXPECT_FALSE(calls->empty());
    EXPECT_EQ(*calls, std::vector<long>(calls->size(), SYS_futex));
  } else {
    EXPECT_EQ(*calls, std::vector<long>{});
  }
}

TEST_P(Queue, TryCallsEnterTheKernelOnlyToWakeAParkedThread) {
  const auto queue = make(1);
  {
    const test_thread consumer([&] { EXPECT_EQ(queue->pop(call::wait), item(7)); });
    expect_calls_to_wake(consumer, GetParam().waits, [&] { queue->push(7); });
  }
  queue->fill();
  const test_thread producer([&] { EXPECT_EQ(queue->push(7, call::wait), success); });
  expect_calls_to_wake(producer, GetParam().waits, [&] { queue->pop(); });
}

/// One kind for each queue with this policy.
std::vector<queue_kind> kinds_that(policy waits) {
  std::vector<queue_kind> found;
  for (const auto& kinds : {spsc_kinds(), mpmc_kinds()}) {
    found.push_back(*std::ranges::find(kinds, waits, &queue_kind::waits));
  }
  return found;
}

/// A consumer and a producer that wait on queues of one kind, until this is destroyed.
class blocked_pair {
 public:
  explicit blocked_pair(const queue_kind& kind) : starved_(kind.make(1)), stuffed_(kind.make(1)) {
    stuffed_->fill();
    threads.emplace_back([this] { EXPECT_EQ(starved_->pop(call::wait), no_item(closed)); });
    threads.emplace_back([this] { EXPECT_EQ(stuffed_->push(7, call::wait), closed); });
  }
  ~blocked_pair() {
    starved_->close();
    stuffed_->close();
    threads.clear();
  }

  std::list<test_thread> threads;

 private:
  std::unique_ptr<any_queue> starved_;
  std::unique_ptr<any_queue> stuffed_;
};

TEST(Kernel, AParkedThreadUsesNoCpuAndIsNeverWoken) {
  for (const queue_kind& kind : kinds_that(policy::park)) {
    const blocked_pair pair(kind);
    for (const test_thread& thread : pair.threads) thread.wait_until_asleep();
    for (const test_thread& thread : pair.threads) {
      thread.wait_until_asleep();
      const thread_usage before = usage_of(thread.id());
      std::this_thread::sleep_for(150ms);
      const thread_usage after = usage_of(thread.id());
      // One switch may be the sleep itself: a thread reads as asleep just before it leaves its CPU.
      EXPECT_LE(after.sleeps - before.sleeps, 1) << kind;
      EXPECT_LT(after.cpu_time - before.cpu_time, 5ms) << kind;
    }
  }
}

TEST(Kernel, APollingThreadNaps) {
  for (const queue_kind& kind : kinds_that(policy::poll)) {
    const blocked_pair pair(kind);
    for (const test_thread& thread : pair.threads) {
      yield_until([&] { return usage_of(thread.id()).sleeps >= 20; });
      EXPECT_FALSE(thread.has_finished()) << kind;
    }
  }
}

TEST(Kernel, ASpinningThreadMakesNoSystemCall) {
  spsc_ring<int, try_capacity, spin_wait> ring;
  gate started;
  started.open();
  const test_thread producer([&] {
    started.wait_for_arrivals();
    std::this_thread::sleep_for(5ms);  // Far longer than the other policies spin.
    ring.push(7);
  });
  std::optional<int> result;
  const auto calls = system_calls_of([&] {
    started.pass();
    result = ring.pop();
  });
  started.pass();
  if (!calls) GTEST_SKIP() << cannot_watch;
  EXPECT_EQ(result, 7);
  EXPECT_EQ(*calls, std::vector<long>{});
}

TEST(Kernel, SignalsNeitherShortenNorProlongATimedWait) {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = [](int /*signal*/) {};  // Without SA_RESTART, so that sleeps are cut short.
  ASSERT_EQ(::sigaction(SIGUSR1, &action, &previous), 0);

  std::list<test_thread> waiters;
  for (const policy waits : {policy::park, policy::poll}) {
    for (const queue_kind& kind : kinds_that(waits)) {
      waiters.emplace_back([kind] {
        const auto queue = kind.make(1);
        const wait_limit limit{.time = 999'999'999ns};
        const auto start = clock::now();
        EXPECT_EQ(queue->pop(call::wait_for, receiving::result, limit), no_item(timeout));
        EXPECT_GE(clock::now() - start, limit.time);
      });
    }
  }
  // A wait that began again after each signal would keep this loop going for ever.
  while (!std::ranges::all_of(waiters, &test_thread::has_finished)) {
    for (test_thread& waiter : waiters) ::pthread_kill(waiter.native_handle(), SIGUSR1);
    std::this_thread::sleep_for(1ms);
  }
  waiters.clear();
  ::sigaction(SIGUSR1, &previous, nullptr);
}

TEST(Kernel, OnlyTheFirstOfFrequentSleepsFencesTheProcess) {
  if (!detail::process_fence_available()) GTEST_SKIP() << "there is no process-wide fence here";
  detail::event_count event(detail::fence_mode::asymmetric);
  const auto calls_to_sleep_after = [&](int notices) {
    return system_calls_of([&] {
      for (int notice = 0; notice < notices; ++notice) event.notify();
      static_cast<void>(event.announce());
      event.withdraw();
    });
  };
  const auto first = calls_to_sleep_after(0);
  if (!first) GTEST_SKIP() << cannot_watch;
  EXPECT_EQ(first, std::vector<long>{SYS_membarrier});
  EXPECT_EQ(calls_to_sleep_after(detail::fenced_notices - 1), std::vector<long>{});
  EXPECT_EQ(calls_to_sleep_after(detail::fenced_notices - 1), std::vector<long>{});
  EXPECT_EQ(calls_to_sleep_after(detail::fenced_notices), first);
}

TEST(Kernel, AWaiterLearnsWhetherItSharesACpuWithItsNotifier) {
  const std::vector<unsigned> cpus = detail::allowed_cpu_ids();
  test_thread([&] {
    detail::event_count event;
    ASSERT_TRUE(pin_this_thread(cpus.front()));
    EXPECT_FALSE(event.shares_cpu_with_notifier());
    static_cast<void>(event.announce());
    event.notify();
    event.withdraw();
    EXPECT_TRUE(event.shares_cpu_with_notifier());
    ASSERT_TRUE(pin_this_thread(cpus.back()));
    EXPECT_EQ(event.shares_cpu_with_notifier(), cpus.size() == 1);
  }).join();
}

/// Whether `wait` yields before it sleeps, on a queue of one slot that is then closed.
template <class Setup, class Wait>
bool yields_in(Setup set_up, Wait wait) {
  spsc_ring<int, 1> ring;
  std::optional<stalled_lender> lender;
  std::atomic<thread_id> waiter{0};
  std::atomic<bool> has_returned{false};
  const test_thread closer([&] {
    yield_until([&] { return has_returned || (waiter != 0 && is_asleep(waiter)); });
    ring.close();
  });
  thread_id self = 0;
  const auto calls = system_calls_of(
      [&] {
        waiter = self;
        wait(ring);
      },
      [&] {
        self = this_thread_id();
        EXPECT_TRUE(pin_this_thread(detail::allowed_cpu_ids().front()));
        forgive_debt(*detail::cpu_loan::here());
        set_up(lender, *detail::cpu_loan::here());
      });
  has_returned = true;
  return calls && std::ranges::count(*calls, SYS_sched_yield) != 0;
}

TEST(Kernel, AProducerLendsItsCpuAndAConsumerOnlyOneThatIsLent) {
  if (!system_calls_of([] {})) GTEST_SKIP() << cannot_watch;
  const auto as_it_is = [](auto& /*lender*/, auto& /*loan*/) {};
  const auto lent = [](auto& lender, auto& loan) { lender.emplace(loan); };
  const auto in_debt = [](auto& /*lender*/, auto& loan) { loan.note_return(1s); };
  const auto push = [](auto& ring) { EXPECT_TRUE(ring.push(1) && !ring.push(2)); };
  const auto pop = [](auto& ring) { EXPECT_FALSE(ring.pop()); };
  const auto timed_pop = [](auto& ring) { EXPECT_FALSE(ring.pop_for(40ms)); };
  EXPECT_TRUE(yields_in(as_it_is, push));
  EXPECT_FALSE(yields_in(in_debt, push));
  EXPECT_FALSE(yields_in(as_it_is, pop));
  EXPECT_TRUE(yields_in(lent, pop));
  EXPECT_FALSE(yields_in(lent, timed_pop));
}

TEST(Kernel, QueuesSleepWakeAndCloseWhereTheProcessFenceIsRefused) {
  if (!can_refuse_system_calls()) GTEST_SKIP() << cannot_refuse;
  expect_in_fresh_process([] {
    refuse_system_call(SYS_membarrier, EPERM);
    ASSERT_EQ(detail::cheapest_fence_mode(), detail::fence_mode::symmetric);
    for (const queue_kind& kind : kinds_that(policy::park)) {
      const blocked_pair pair(kind);
      for (const test_thread& thread : pair.threads) thread.wait_until_asleep();
      for (int round = 0; round < 40; ++round) {
        const auto queue = kind.make(round % 2 == 0 ? 1 : 50);
        traffic run(*queue, kind.is_shared ? 2 : 1, 1'000'000);
        yield_until([&] { return run.progress() >= 10 * round; });
        queue->close();
        run.check();
      }
    }
  });
}

TEST(Kernel, AProcessFenceThatIsRefusedLaterAbortsWithAMessage) {
  if (!can_refuse_system_calls()) GTEST_SKIP() << cannot_refuse;
  if (!detail::process_fence_available()) GTEST_SKIP() << "there is no process-wide fence here";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  spsc_ring<int, try_capacity> ring;
  const auto close_in_sandbox = [&] {
    refuse_system_call(SYS_membarrier, EPERM);
    ring.close();
  };
  EXPECT_DEATH(close_in_sandbox(), "BOBBIN_NO_PROCESS_FENCE");
}

}  // namespace
}  // namespace bobbin::test
