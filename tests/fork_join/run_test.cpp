#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <bobbin/fork_join_pool.hpp>
#include <cstddef>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <type_traits>
#include <vector>

#include "fork_join/erased.hpp"
#include "fork_join/helpers.hpp"
#include "support/allocations.hpp"

namespace bobbin::test {

using std::size_t;

void run(fork_join_pool& pool, size_t shares, const std::function<void(size_t, size_t)>& body) {
  pool.run(shares, body);
}

void team(fork_join_pool& pool, size_t width, const std::function<void(team_member&)>& body) {
  pool.team(width, body);
}

bool is_fully_staffed(fork_join_pool& pool) {
  meeting shares(pool.size());
  run(pool, pool.size(), [&](size_t, size_t) { shares.attend(); });
  tally ranks(pool.size());
  team(pool, pool.size(), [&](team_member& member) {
    member.barrier();
    ranks.visit(member.rank());
  });
  return shares.took_place() && ranks.each_once();
}

namespace {

static_assert(!std::is_move_constructible_v<fork_join_pool>);
static_assert(!std::is_copy_constructible_v<fork_join_pool::warm_guard>);

bool runs_each_once(fork_join_pool& pool, size_t shares) {
  tally seen(shares);
  run(pool, shares, [&](size_t share, size_t) { seen.visit(share); });
  return seen.each_once();
}

struct setting {
  const char* name;
  size_t threads;
  wait_policy wait = park_wait{};
  power_mode power = power_mode::normal;

  friend void PrintTo(const setting& self, std::ostream* out) { *out << self.name; }  // NOLINT
};

class Shares : public testing::TestWithParam<setting> {
 protected:
  fork_join_pool pool{fork_join_options{
      .threads = GetParam().threads, .power = GetParam().power, .wait = GetParam().wait}};
};

INSTANTIATE_TEST_SUITE_P(ForkJoin, Shares,
                         testing::Values(setting{"Alone", 1}, setting{"Pair", 2},
                                         setting{"Seven", 7}, setting{"NoSpin", 4, no_spin},
                                         setting{"Poll", 3, poll_wait{}},
                                         setting{"Spin", 2, spin_wait{}},
                                         setting{"LowPower", 3, {}, power_mode::low},
                                         setting{"HighPower", 3, {}, power_mode::high}),
                         testing::PrintToStringParamName());

TEST_P(Shares, RunOnceEachAsTheirCountChanges) {
  for (int lap = 0; lap < 200; ++lap) {
    for (const size_t shares : {2U, 8U, 1U, 0U, 5U, 67U}) ASSERT_TRUE(runs_each_once(pool, shares));
  }
}

TEST_P(Shares, CanOccupyEveryThread) {
  for (int lap = 0; lap < 5; ++lap) ASSERT_TRUE(is_fully_staffed(pool));
}

TEST_P(Shares, LeftAloneReturnToTheSameThreadsWithTheFirstOnTheCaller) {
  const auto threads_of_shares = [&] {
    std::vector<std::thread::id> ids(pool.size());
    meeting all(pool.size());
    run(pool, pool.size(), [&](size_t share, size_t) {
      ids[share] = std::this_thread::get_id();
      all.attend();
    });
    return ids;
  };
  const auto first = threads_of_shares();
  EXPECT_TRUE(first[0] == std::this_thread::get_id());
  for (int lap = 0; lap < 10; ++lap) ASSERT_TRUE(threads_of_shares() == first);
}

TEST_P(Shares, NeverHoldOneSlotTogetherAmongNestedCallsOfManyCallers) {
  const std::function<size_t(int)> leaves = [&](int depth) -> size_t {
    if (depth == 0) return 1;
    slot_checker slots(pool.size());
    std::vector<size_t> scratch(pool.size());
    run(pool, 3, [&](size_t, size_t slot) {
      slots.hold(slot, [&] {
        if (depth == 3) std::this_thread::yield();
        scratch[slot] += leaves(depth - 1);
      });
    });
    size_t sum = 0;
    for (const size_t part : scratch) sum += part;
    return slots.was_shared() ? 0 : sum;
  };
  on_threads(8, [&](size_t) {
    for (int lap = 0; lap < 3; ++lap) EXPECT_EQ(leaves(4), 81U);
  });
}

TEST_P(Shares, NestToAnyDepth) {
  tally levels(100);
  const std::function<void(size_t)> descend = [&](size_t level) {
    if (level == 100) return;
    run(pool, 2, [&](size_t share, size_t) {
      share == level % 2 ? descend(level + 1) : levels.visit(level);
    });
  };
  descend(0);
  EXPECT_TRUE(levels.each_once());
}

TEST_P(Shares, PassOnAnExceptionAndLeaveThePoolUsable) {
  for (size_t lap = 0; lap < 90; ++lap) {
    const auto throwing = [&](size_t share, size_t) {
      if (share == lap % 9) throw body_failure{share};
    };
    const auto nested = [&](size_t, size_t) { run(pool, 9, throwing); };
    ASSERT_EQ(failure_of([&] { run(pool, 9, throwing); }), lap % 9);
    ASSERT_EQ(failure_of([&] { run(pool, 3, nested); }), lap % 9);
    ASSERT_TRUE(runs_each_once(pool, 9));
  }
}

TEST_P(Shares, AllocateNothingWhenWarm) {
  const auto warm = pool.keep_warm();
  std::atomic<size_t> calls{0};
  const std::function<void(size_t, size_t)> share = [&](size_t, size_t) { ++calls; };
  const std::function<void(team_member&)> member = [](team_member& self) { self.barrier(); };
  const allocation_counter allocations;
  for (int lap = 0; lap < 1000; ++lap) run(pool, 8, share);
  for (int lap = 0; lap < 5; ++lap) team(pool, pool.size(), member);
  EXPECT_EQ(allocations.on_all_threads(), 0U);
  EXPECT_EQ(calls.load(), 8000U);
}

TEST(Run, ThePoolCountsItsCaller) {
  EXPECT_EQ(fork_join_pool().size(), available_cpus());
  std::atomic<size_t> workers{0};
  const fork_join_pool pool(
      {.threads = 5, .on_start = [&](size_t index) { workers += size_t{1} << index; }});
  EXPECT_EQ(pool.size(), 5U);
  EXPECT_EQ(workers.load(), 0b1111U);
  EXPECT_EQ(pool.pinned_workers(), 0U);
}

TEST(Run, APowerModeBoundsTheDefaultSize) {
  for (const power_mode power : {power_mode::low, power_mode::normal, power_mode::high}) {
    EXPECT_EQ(fork_join_pool({.power = power}).size(),
              std::min(available_cpus(), cpus_for(power).size()));
  }
}

TEST(Run, TooManyThreadsAreRefused) {
  EXPECT_THROW(fork_join_pool(32'769), std::invalid_argument);
  EXPECT_THROW(fork_join_pool(SIZE_MAX), std::invalid_argument);
}

TEST(Run, TheShorterCallWinsAndTheBodyIsNotCopied) {
  fork_join_pool pool(2);
  std::array<size_t, 2> counts{};
  pool.run(2, [&, only = std::make_unique<size_t>(1)](size_t share, auto... slot) {
    counts.at(share) = *only + sizeof...(slot);
  });
  EXPECT_EQ(counts[0], 1U);
  EXPECT_EQ(counts[1], 1U);
}

TEST(Run, TakesMoreSharesThanOneJobHolds) {
  fork_join_pool pool(2);
  EXPECT_TRUE(runs_each_once(pool, size_t{detail::max_job_units} + 3));
}

TEST(Run, ASleepingPoolRunsItsSharesSideBySide) {
  for (const wait_policy wait : {wait_policy(), wait_policy(no_spin)}) {
    worker_list workers(12);
    fork_join_pool pool({.threads = 13, .on_start = workers.on_start(), .wait = wait});
    for (size_t shares = 2; shares <= pool.size(); ++shares) {
      workers.wait_until_asleep();
      meeting all(shares);
      run(pool, shares, [&](size_t, size_t) { all.attend(); });
      ASSERT_TRUE(all.took_place());
    }
  }
}

TEST(Run, AShareThatBlocksHoldsUpNoOther) {
  for (const size_t threads : {2U, 3U}) {
    fork_join_pool pool(threads);
    for (size_t shares = threads; shares <= 3 * threads; ++shares) {
      for (size_t slow = 0; slow < shares; ++slow) {
        std::atomic<size_t> finished{0};
        run(pool, shares, [&](size_t share, size_t /*slot*/) {
          if (share == slow) yield_until([&] { return finished == shares - 1; });
          ++finished;
        });
        EXPECT_EQ(finished, shares);
      }
    }
  }
}

TEST(Run, NoWakeUpIsLostToWorkersThatAreFallingAsleep) {
  fork_join_pool pool({.threads = 3, .wait = no_spin});
  for (size_t lap = 0; lap < 300; ++lap) {
    meeting all(2 + lap % 2);
    run(pool, 2 + lap % 2, [&](size_t, size_t) { all.attend(); });
    ASSERT_TRUE(all.took_place());
  }
}

TEST(Run, NoneOfEightCallersStaysSerialWhileWorkersIdle) {
  fork_join_pool pool({.threads = 9, .wait = no_spin});
  for (int lap = 0; lap < 5; ++lap) {
    meeting all(16);
    on_threads(8, [&](size_t) { run(pool, 2, [&](size_t, size_t) { all.attend(); }); });
    ASSERT_TRUE(all.took_place());
  }
}

/// Keeps every worker of a pool inside another caller's shares.
class occupation {
 public:
  explicit occupation(fork_join_pool& pool)
      : caller_([&] { run(pool, pool.size(), [this](size_t, size_t) { hold_.pass(); }); }) {
    hold_.wait_for_arrivals(static_cast<int>(pool.size()));
  }
  ~occupation() { hold_.open(); }

 private:
  gate hold_;
  test_thread caller_;
};

TEST(Run, TheCallerTakesOverFromBusyWorkers) {
  fork_join_pool pool(3);
  const occupation busy(pool);
  EXPECT_TRUE(runs_each_once(pool, 7));
}

TEST(Run, SharesThatHaveNotStartedAreSkippedAfterAnException) {
  fork_join_pool pool(3);
  const occupation busy(pool);
  size_t started = 0;
  const auto body = [&](size_t share, size_t) {
    if (++started == 2) throw body_failure{share};
  };
  EXPECT_LT(failure_of([&] { run(pool, 100, body); }), 100U);
  EXPECT_EQ(started, 2U);
}

TEST(Run, TheCallerUnwindsOnlyAfterStartedSharesFinish) {
  fork_join_pool pool({.threads = 3, .wait = no_spin});
  const thread_id caller = this_thread_id();
  for (size_t thrower = 0; thrower < 3; ++thrower) {
    meeting all(3);
    tally finished(3);
    const auto body = [&](size_t share, size_t) {
      all.attend();
      if (share == thrower) throw body_failure{share};
      if (share != 0) wait_until_asleep(caller);
      finished.visit(share);
    };
    EXPECT_EQ(failure_of([&] { run(pool, 3, body); }), thrower);
    EXPECT_EQ(finished.visited(), 2U);
  }
}

TEST(Run, AGuardCanBeMovedAndNested) {
  fork_join_pool pool(3);
  auto outer = pool.keep_warm();
  {
    auto inner = pool.keep_warm();
    const auto moved = std::move(inner);
    outer = pool.keep_warm();
  }
  EXPECT_TRUE(is_fully_staffed(pool));
}

TEST(Run, PoolsComeAndGoWithAndWithoutWork) {
  // Threads start many times slower under a sanitizer or an emulator.
  for (int lap = 0; lap < (is_sanitized || is_emulated ? 400 : 10'000); ++lap) {
    fork_join_pool pool(2);
    ASSERT_TRUE(lap % 2 == 0 || runs_each_once(pool, 2));
  }
}

TEST(Run, TheConstructorPassesOnWhatOnStartThrows) {
  for (size_t thrower = 0; thrower < 4; ++thrower) {
    const auto on_start = [&](size_t worker) {
      if (worker == thrower) throw body_failure{worker};
    };
    EXPECT_EQ(failure_of([&] { fork_join_pool({.threads = 5, .on_start = on_start}); }), thrower);
  }
}

TEST(Run, TheConstructorSurvivesTheFailureOfEachAllocation) {
  const fork_join_options options{.threads = 4, .pin = true};
  EXPECT_EQ(fork_join_pool(options).size(), 4U);  // Whatever the process caches is now in place.
  size_t refusals = 0;
  bool failed = true;
  for (size_t nth = 1; failed; ++nth) {
    const allocation_counter allocations;
    {
      const failing_allocation failure(nth);
      try {
        const fork_join_pool pool(options);
      } catch (const std::bad_alloc&) {
        ++refusals;
      } catch (const std::system_error& error) {
        if (error.code() == std::errc::not_enough_memory) ++refusals;
      }
      failed = failure.has_failed();
    }
    ASSERT_EQ(allocations.outstanding(), 0) << nth;
  }
  EXPECT_GE(refusals, 3U);
}

}  // namespace
}  // namespace bobbin::test
