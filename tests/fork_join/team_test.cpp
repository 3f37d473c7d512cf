#include <gtest/gtest.h>

#include <atomic>
#include <bobbin/fork_join_pool.hpp>
#include <cstddef>
#include <stdexcept>
#include <thread>
#include <vector>

#include "fork_join/erased.hpp"
#include "fork_join/helpers.hpp"

namespace bobbin::test {
namespace {

using std::size_t;

void idle_member(team_member& /*member*/) {}

/// Whether, after each barrier, every member sees what all of them wrote before it.
bool keeps_in_step(fork_join_pool& pool, size_t width, int steps) {
  std::vector<int> reached(width);
  std::atomic<size_t> in_step{0};
  team(pool, width, [&](team_member& member) {
    bool agrees = member.size() == width;
    for (int step = 1; step <= steps; ++step) {
      ++reached.at(member.rank());
      member.barrier();
      for (const int other : reached) agrees = agrees && other == step;
      member.barrier();
    }
    if (agrees) ++in_step;
  });
  return in_step == width;
}

TEST(Team, KeepsInStepAsItsWidthChanges) {
  for (const wait_policy wait : {wait_policy(), wait_policy(no_spin), wait_policy(poll_wait{})}) {
    fork_join_pool pool({.threads = 8, .wait = wait});
    for (int lap = 0; lap < 3; ++lap) {
      for (const size_t width : {2U, 8U, 1U, 0U, 5U, 3U, 7U}) {
        ASSERT_TRUE(keeps_in_step(pool, width, 5)) << width;
      }
    }
  }
}

TEST(Team, KeepsInStepOverManyBarriers) {
  fork_join_pool pool(2);
  EXPECT_TRUE(keeps_in_step(pool, 2, 2000));
}

TEST(Team, WakesASleepingPoolAndHasTheCallerAsRankZero) {
  worker_list workers(4);
  fork_join_pool pool({.threads = 5, .on_start = workers.on_start()});
  workers.wait_until_asleep();
  const std::thread::id caller = std::this_thread::get_id();
  meeting all(5);
  team(pool, 5, [&](team_member& member) {
    EXPECT_EQ(member.rank() == 0, std::this_thread::get_id() == caller);
    all.attend();
  });
  EXPECT_TRUE(all.took_place());
}

TEST(Team, CannotBeWiderThanItsPool) {
  fork_join_pool pool(3);
  EXPECT_THROW(team(pool, 4, idle_member), std::invalid_argument);
  EXPECT_TRUE(is_fully_staffed(pool));
}

TEST(Team, CannotStartInsideTheSamePool) {
  for (const size_t threads : {1U, 3U}) {
    fork_join_pool pool(threads);
    meeting all(threads);
    const auto expect_refusal = [&] {
      all.attend();
      EXPECT_THROW(team(pool, 1, idle_member), std::logic_error);
    };
    run(pool, threads, [&](size_t, size_t) { expect_refusal(); });
    team(pool, threads, [&](team_member&) { expect_refusal(); });
    EXPECT_TRUE(all.took_place());
  }
}

TEST(Team, CanStartInsideAnotherPool) {
  fork_join_pool outer(3);
  fork_join_pool inner(2);
  run(outer, 6, [&](size_t, size_t) { EXPECT_TRUE(keeps_in_step(inner, 2, 3)); });
}

TEST(Team, TakesTurnsWithOtherTeamsAmongLoops) {
  fork_join_pool pool(4);
  std::atomic<int> teams_inside{0};
  on_threads(5, [&](size_t caller) {
    for (int lap = 0; lap < 20; ++lap) {
      team(pool, 2 + caller % 3, [&](team_member& member) {
        member.barrier();
        if (member.rank() == 0) ++teams_inside;
        member.barrier();
        EXPECT_EQ(teams_inside.load(), 1);
        member.barrier();
        if (member.rank() == 0) --teams_inside;
      });
      tally seen(6);
      run(pool, 6, [&](size_t share, size_t) { seen.visit(share); });
      EXPECT_TRUE(seen.each_once());
    }
  });
}

TEST(Team, AThrowUnwindsTheOthersAtTheBarrier) {
  fork_join_pool pool(5);
  for (size_t thrower = 0; thrower < 5; ++thrower) {
    std::atomic<int> passed_or_caught{0};
    const auto body = [&](team_member& member) {
      member.barrier();
      if (member.rank() == thrower) throw body_failure{thrower};
      try {
        member.barrier();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): counted below.
      }
      ++passed_or_caught;
    };
    EXPECT_EQ(failure_of([&] { team(pool, 5, body); }), thrower);
    EXPECT_EQ(passed_or_caught.load(), 0);
    EXPECT_TRUE(keeps_in_step(pool, 5, 2));
  }
}

TEST(Team, TheCallerGetsTheFirstExceptionAfterAllHaveLeft) {
  fork_join_pool pool(3);
  tally unwound(3);
  const auto body = [&](team_member& member) {
    if (member.rank() == 2) throw body_failure{2};
    try {
      member.barrier();
    } catch (...) {
      unwound.visit(member.rank());
      throw body_failure{member.rank()};
    }
  };
  EXPECT_EQ(failure_of([&] { team(pool, 3, body); }), 2U);
  EXPECT_EQ(unwound.visited(), 2U);
}

TEST(Team, AMemberThatSkipsABarrierIsAnErrorAndNotAHang) {
  fork_join_pool pool(4);
  for (size_t absent = 0; absent < 4; ++absent) {
    const auto body = [&](team_member& member) {
      if (member.rank() != absent) member.barrier();
    };
    EXPECT_THROW(team(pool, 4, body), std::logic_error);
  }
  EXPECT_TRUE(keeps_in_step(pool, 4, 2));
}

TEST(Team, AMemberGetsHelpFromWorkersOutsideTheTeam) {
  worker_list workers(3);
  fork_join_pool pool({.threads = 4, .on_start = workers.on_start(), .wait = no_spin});
  for (size_t rank = 0; rank < 2; ++rank) {
    workers.wait_until_asleep();
    meeting shares(2);
    team(pool, 2, [&](team_member& member) {
      member.barrier();
      if (member.rank() == rank) run(pool, 2, [&](size_t, size_t) { shares.attend(); });
      member.barrier();
    });
    EXPECT_TRUE(shares.took_place()) << "rank " << rank;
  }
}

}  // namespace
}  // namespace bobbin::test
