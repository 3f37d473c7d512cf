// The parts of a wait, on their own.

#include <gtest/gtest.h>

#include <bobbin/detail/sync/deadline.hpp>
#include <bobbin/detail/sync/event_count.hpp>
#include <bobbin/detail/sync/head_start.hpp>
#include <bobbin/detail/sync/spin_record.hpp>
#include <bobbin/detail/sync/wait.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <list>

#include "support/threads.hpp"

namespace bobbin::test {
namespace {

using namespace std::chrono_literals;
using detail::deadline;
using detail::event_count;
using detail::fence_mode;
using std::chrono::duration;
using std::chrono::hours;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;
using std::chrono::system_clock;
using std::chrono::time_point;

/// How many of `waits` spin, if each spin ends as `succeeds` says.
int spins_in(detail::spin_record& record, int waits, bool succeeds, deadline limit = {}) {
  int spins = 0;
  for (int wait = 0; wait < waits; ++wait) {
    const int before = spins;
    const bool is_ready = record.attempt(limit, [&] {
      ++spins;
      return succeeds;
    });
    EXPECT_EQ(is_ready, succeeds && spins != before);
  }
  return spins;
}

TEST(SpinRecord, SpinsOnceInSixteenWaitsUntilASpinSucceeds) {
  detail::spin_record record;
  EXPECT_EQ(spins_in(record, 1 + 2 + 4 + 8, false), 4);
  EXPECT_EQ(spins_in(record, 160, false), 10);
  EXPECT_EQ(spins_in(record, 100, true), 100);
}

TEST(SpinRecord, ASpinThatItsDeadlineCutShortIsNoFailure) {
  detail::spin_record record;
  EXPECT_EQ(spins_in(record, 100, false, deadline::after(0s)), 100);
}

TEST(HeadStart, IsInProportionToTheStreakWithinBothLimits) {
  EXPECT_EQ(detail::earned_head_start(1024, 8, 3ns), 24ns);
  EXPECT_EQ(detail::earned_head_start(1024, 333, 3ns), 999ns);
  EXPECT_EQ(detail::earned_head_start(16, 8, 3ns), 16ns);
  EXPECT_EQ(detail::earned_head_start(SIZE_MAX, SIZE_MAX, 3ns), 1us);
  EXPECT_EQ(detail::earned_head_start(SIZE_MAX, 4, 24h), 1us);
}

TEST(Deadline, TheDefaultAndTheLongestNeverCome) {
  for (const deadline limit :
       {deadline(), deadline::after(hours::max()), deadline::after(nanoseconds::max()),
        deadline::after(duration<std::uint64_t>::max()),
        deadline::after(duration<double>(std::numeric_limits<double>::infinity())),
        deadline::at(steady_clock::time_point::max()),
        deadline::at(time_point<system_clock, hours>::max())}) {
    EXPECT_TRUE(limit.is_never());
    EXPECT_FALSE(limit.has_passed());
    EXPECT_FALSE(limit.timeout().has_value());
  }
}

TEST(Deadline, ZeroAndThePastHavePassed) {
  for (const deadline limit :
       {deadline::after(0s), deadline::after(-1s), deadline::after(hours::min()),
        deadline::after(nanoseconds::min()), deadline::at(steady_clock::now() - 1ms),
        deadline::after(duration<double>(std::numeric_limits<double>::quiet_NaN())),
        deadline::at(steady_clock::time_point::min()), deadline::at(system_clock::now() - 1s),
        deadline::at(time_point<system_clock, hours>::min())}) {
    EXPECT_TRUE(limit.has_passed());
    EXPECT_GT(limit.timeout().value_or(0ns).count(), 0);  // What park() requires.
  }
}

TEST(Deadline, APastMomentWithAnUnsignedCountHasPassed) {
  using moment = time_point<steady_clock, duration<std::uint64_t, std::nano>>;
  EXPECT_TRUE(deadline::at(moment()).has_passed());
}

TEST(Deadline, NeverPassesEarly) {
  for (const nanoseconds time : {1ns, 999ns, 300'000ns}) {
    const auto start = steady_clock::now();
    const deadline limit = deadline::after(duration<double>(time));
    yield_until([&] { return limit.has_passed(); });
    EXPECT_GE(nanoseconds(steady_clock::now() - start).count(), time.count());
  }
}

TEST(Deadline, ParksForTheTimeLeftUpToALimit) {
  const nanoseconds left = deadline::at(system_clock::now() + 2h).timeout().value_or(0ns);
  EXPECT_TRUE(left > 1h && left < 3h);
  EXPECT_TRUE(deadline::after(hours(24 * 365)).timeout() == detail::longest_park);
}

bool was_signalled(const detail::sleep_ticket& ticket) {
  return ticket.word->load(detail::relaxed) != ticket.expected;
}

/// The parameter says whether to use the process-wide fence, where there is one.
class EventCount : public testing::TestWithParam<bool> {
 protected:
  /// Parks without spinning first.
  template <class Ready>
  bool wait(Ready ready, deadline limit = {}) {
    return detail::wait_until(park_wait{0ns}, event, ready, limit);
  }

  event_count event{GetParam() ? detail::cheapest_fence_mode() : fence_mode::symmetric};
};
INSTANTIATE_TEST_SUITE_P(ProcessFence, EventCount, testing::Bool());

TEST_P(EventCount, CountsAWaiterFromAnnounceToWithdraw) {
  EXPECT_FALSE(event.has_sleepers());
  const auto ticket = event.announce();
  EXPECT_TRUE(event.has_sleepers());
  event.withdraw();
  EXPECT_FALSE(event.has_sleepers());
  event.notify();
  EXPECT_FALSE(was_signalled(ticket));
}

TEST_P(EventCount, SignalsEachWaiterOnlyOnce) {
  const auto first = event.announce();
  static_cast<void>(event.announce());
  event.notify(1);
  EXPECT_TRUE(was_signalled(first));
  EXPECT_TRUE(event.has_sleepers());
  event.notify(1);
  EXPECT_FALSE(event.has_sleepers());
}

TEST_P(EventCount, ALeavingWaiterNeverHidesOneThatStays) {
  static_cast<void>(event.announce());
  event.notify(1);
  const auto staying = event.announce();
  event.withdraw();
  event.notify(1);
  EXPECT_TRUE(was_signalled(staying));
}

TEST_P(EventCount, AnInterruptAlsoReachesAWaiterThatCountsAsSignalled) {
  const auto ticket = event.announce();
  event.notify(1);
  const detail::sleep_ticket after_signal{ticket.word, ticket.word->load(detail::relaxed)};
  event.interrupt();
  EXPECT_TRUE(was_signalled(after_signal));
}

TEST_P(EventCount, AWaitThatTimesOutLeavesNoSleeperBehind) {
  EXPECT_FALSE(wait([] { return false; }, deadline::after(1ms)));
  EXPECT_FALSE(event.has_sleepers());
}

TEST_P(EventCount, AWaitNeverAsksAgainAfterAYes) {
  for (int yes_at = 1; yes_at <= 2; ++yes_at) {
    int asked = 0;
    EXPECT_TRUE(wait([&] { return ++asked >= yes_at; }));
    EXPECT_EQ(asked, yes_at);
  }
}

TEST_P(EventCount, ThreadsThatTakeTurnsLoseNoWakeUp) {
  constexpr int players = 3;
  constexpr int turns = 3000;
  std::atomic<int> turn{0};
  std::list<test_thread> threads;
  for (int player = 0; player < players; ++player) {
    threads.emplace_back([&, player] {
      for (int mine = player; mine < turns; mine += players) {
        wait([&] { return turn.load(std::memory_order_relaxed) == mine; });
        turn.store(mine + 1, std::memory_order_relaxed);
        event.notify();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(turn, turns);
  EXPECT_FALSE(event.has_sleepers());
}

}  // namespace
}  // namespace bobbin::test
