#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bobbin/fork_join_pool.hpp>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "fork_join/erased.hpp"
#include "fork_join/linux_helpers.hpp"
#include "support/system_calls.hpp"

namespace bobbin::test {
namespace {

using std::size_t;
using std::chrono::steady_clock;
using namespace std::chrono_literals;

void do_nothing(size_t /*share*/, size_t /*slot*/) {}

/// The CPUs that a thread may run on; 0 is the calling thread.
std::vector<unsigned> mask_of(thread_id thread) {
  cpu_set_t set;
  CPU_ZERO(&set);
  ::sched_getaffinity(static_cast<pid_t>(thread), sizeof set, &set);
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

bool have_ended(const worker_list& workers) {
  return eventually([&] {
    return std::all_of(workers.ids().begin(), workers.ids().end(), [](thread_id id) {
      return id == 0 || ::syscall(SYS_tgkill, ::getpid(), id, 0) != 0;
    });
  });
}

TEST(ForkJoinLinux, NoThreadIsLeftWhenAnyOneFailsToStart) {
  for (size_t nth = 1; nth <= 4; ++nth) {
    worker_list workers(4);
    refuse_thread_start(nth);
    std::error_code code;
    try {
      const fork_join_pool pool({.threads = 5, .on_start = workers.on_start()});
    } catch (const std::system_error& error) {
      code = error.code();
    }
    EXPECT_TRUE(code == std::errc::resource_unavailable_try_again);
    EXPECT_TRUE(have_ended(workers));
  }
}

TEST(ForkJoinLinux, NoThreadIsLeftWhenOnStartThrows) {
  worker_list workers(4);
  const auto on_start = [&](size_t worker) {
    workers.on_start()(worker);
    if (worker == 2) throw body_failure{worker};
  };
  EXPECT_EQ(failure_of([&] { fork_join_pool({.threads = 5, .on_start = on_start}); }), 2U);
  EXPECT_TRUE(have_ended(workers));
}

TEST(ForkJoinLinux, WorkersGetTheirNameAndStack) {
  constexpr size_t stack_size = 24 << 20;
  std::array<char, 16> name{};
  size_t stack = 0;
  const auto look = [&](size_t) {
    ::pthread_getname_np(::pthread_self(), name.data(), name.size());
    pthread_attr_t attributes;
    ::pthread_getattr_np(::pthread_self(), &attributes);
    ::pthread_attr_getstacksize(&attributes, &stack);
    ::pthread_attr_destroy(&attributes);
  };
  const fork_join_pool pool(
      {.threads = 2, .name = "ops", .on_start = look, .stack_size = stack_size});
  EXPECT_STREQ(name.data(), "ops-0");
  EXPECT_GE(stack, stack_size);
}

TEST(ForkJoinLinux, PinsWorkersFastestFirstAndNeverTheCaller) {
  const std::vector<unsigned> allowed = mask_of(0);
  const auto speed_of = [ranked = ranked_cpus()](unsigned id) {
    return std::ranges::find(ranked, id, &cpu_info::id)->speed;
  };
  for (const power_mode power : {power_mode::low, power_mode::normal, power_mode::high}) {
    const std::vector<unsigned> cpus = cpus_for(power);
    worker_list workers(3);
    fork_join_pool pool(
        {.threads = 4, .power = power, .pin = true, .on_start = workers.on_start()});
    EXPECT_EQ(pool.pinned_workers(), 3U);
    std::vector<unsigned> taken;
    for (size_t worker = 0; worker < 3; ++worker) {
      const std::vector<unsigned> mask = mask_of(workers.ids()[worker]);
      ASSERT_EQ(mask.size(), 1U);
      EXPECT_EQ(std::ranges::count(cpus, mask[0]), 1);
      EXPECT_EQ(speed_of(mask[0]), speed_of(cpus[worker % cpus.size()]));
      EXPECT_EQ(std::ranges::count(taken, mask[0]),
                static_cast<std::ptrdiff_t>(worker / cpus.size()));
      taken.push_back(mask[0]);
    }
    EXPECT_TRUE(is_fully_staffed(pool));
    EXPECT_TRUE(mask_of(0) == allowed);
  }
}

TEST(ForkJoinLinux, ReportsAPinToACpuThatIsNotThere) {
  fork_join_pool pool({.threads = 5, .cpus = {mask_of(0).back(), 60'000}});
  EXPECT_EQ(pool.pinned_workers(), 2U);
  EXPECT_TRUE(is_fully_staffed(pool));
}

TEST(ForkJoinLinux, WorksWhenTheAffinityCallsAreRefused) {
  if (!can_refuse_system_calls()) GTEST_SKIP() << "system calls cannot be refused here";
  const test_thread sandboxed([] {
    const auto expect_unpinned = [] {
      fork_join_pool pool({.threads = 3, .power = power_mode::high, .pin = true});
      EXPECT_EQ(pool.pinned_workers(), 0U);
      EXPECT_TRUE(is_fully_staffed(pool));
    };
    refuse_system_call(SYS_sched_setaffinity, EPERM);
    expect_unpinned();
    // A sanitizer's runtime needs this call to start a thread.
    if (is_sanitized) return;
    refuse_system_call(SYS_sched_getaffinity, EPERM);
    expect_unpinned();
  });
}

TEST(ForkJoinLinux, AnIdlePoolUsesNoCpuForASecondEvenIfKeptWarm) {
  worker_list workers(9);
  const auto from = [&](size_t first) {
    return [&workers, first](size_t worker) { workers.on_start()(first + worker); };
  };
  fork_join_pool usual({.threads = 4, .on_start = from(0)});
  fork_join_pool guarded({.threads = 4, .on_start = from(3)});
  fork_join_pool high({.threads = 4, .power = power_mode::high, .on_start = from(6)});
  const auto forgotten = guarded.keep_warm();
  for (fork_join_pool* pool : {&usual, &guarded, &high}) EXPECT_TRUE(is_fully_staffed(*pool));
  EXPECT_TRUE(fall_silent(workers, 1s));
}

TEST(ForkJoinLinux, LowPowerWorkersNeverSpin) {
  worker_list workers(1);
  fork_join_pool pool({.threads = 2,
                       .power = power_mode::low,
                       .on_start = workers.on_start(),
                       .wait = park_wait{.spin = 1h}});
  EXPECT_TRUE(is_fully_staffed(pool));
  EXPECT_TRUE(fall_silent(workers, 20ms));
}

TEST(ForkJoinLinux, AWorkerSavesItsSpinOnceLoopsComeFarApart) {
  if (available_cpus() < 2) GTEST_SKIP() << "no worker spins on one CPU";
  constexpr auto spin = 60ms;
  worker_list workers(1);
  fork_join_pool pool({.threads = 2, .on_start = workers.on_start(), .wait = park_wait{spin}});
  const thread_id worker = workers.ids().front();
  const auto skips_a_spin = [&] {
    const std::chrono::nanoseconds before = usage_of(worker).cpu_time;
    meeting shares(2);
    run(pool, 2, [&](size_t, size_t) { shares.attend(); });
    EXPECT_TRUE(shares.took_place());
    std::this_thread::sleep_for(3 * spin);
    return usage_of(worker).cpu_time - before < spin / 10;
  };
  for (unsigned gaps = 0; gaps < detail::most_long_gaps; ++gaps) skips_a_spin();
  EXPECT_TRUE(skips_a_spin());
}

TEST(ForkJoinLinux, AWorkerThatExpectsLoopsSpinsHoweverFarApartTheyCame) {
  detail::loop_scheduler loops(1, 2, park_wait{}, nullptr);
  detail::lane& worker = loops.worker_lane(0);
  for (unsigned gaps = 0; gaps < detail::most_long_gaps; ++gaps) worker.recent().gaps.note(1h, 0s);
  EXPECT_EQ(detail::idle_policy(loops, worker).spin(), 0s);
  loops.with_lane([&](detail::lane& caller) { loops.summon(caller, 1, true); });
  EXPECT_EQ(detail::idle_policy(loops, worker).spin(), park_wait{}.spin);
  loops.with_lane([&](detail::lane& caller) { loops.summon(caller, 1); });
  EXPECT_EQ(detail::idle_policy(loops, worker).spin(), 0s);
  loops.begin_warmth();
  EXPECT_EQ(detail::idle_policy(loops, worker).spin(), detail::warm_spin);
}

TEST(ForkJoinLinux, AHotDispatchMakesNoSystemCall) {
  if (available_cpus() < 2) GTEST_SKIP() << "no worker stays hot on one CPU";
  for (const wait_policy wait : {wait_policy(park_wait{.spin = 1h}), wait_policy(spin_wait{})}) {
    fork_join_pool pool({.threads = 2, .wait = wait});
    const auto dispatch = [&] {
      for (int lap = 0; lap < 5000; ++lap) run(pool, 4, do_nothing);
      for (int lap = 0; lap < 5; ++lap) team(pool, 2, [](team_member& self) { self.barrier(); });
    };
    const auto calls = system_calls_of(dispatch, dispatch);
    if (!calls) GTEST_SKIP() << "system calls cannot be watched here";
    EXPECT_EQ(calls->size(), 0U);
  }
}

/// Expects no system calls from 200 dispatches, but for those in which a thread lost its CPU for
/// longer than a warm caller spins, as happens on a busy machine.
void expect_warm(const std::function<void()>& dispatch) {
  if (available_cpus() < 2) GTEST_SKIP() << "no worker stays hot on one CPU";
  size_t lapses = 0;
  const auto calls = system_calls_of(
      [&] {
        auto start = steady_clock::now();
        for (int lap = 0; lap < 200; ++lap) {
          dispatch();
          const auto end = steady_clock::now();
          if (end - std::exchange(start, end) > detail::warm_join_spin) ++lapses;
        }
      },
      dispatch);
  if (!calls) GTEST_SKIP() << "system calls cannot be watched here";
  EXPECT_LE(calls->size(), 2 + 4 * lapses);
}

TEST(ForkJoinLinux, WarmWorkersStayHotBetweenDispatches) {
  for (const power_mode power : {power_mode::normal, power_mode::high}) {
    fork_join_pool pool({.threads = 2, .power = power, .wait = park_wait{}});
    std::optional<fork_join_pool::warm_guard> guard;
    if (power == power_mode::normal) guard = pool.keep_warm();
    static_cast<void>(pool.keep_warm());  // Guards are counted: this one's end changes nothing.
    expect_warm([&] {
      work_for(5 * park_wait{}.spin);
      run(pool, 2, do_nothing);
    });
  }
}

TEST(ForkJoinLinux, AWarmCallerDoesNotSleepForASlightlyLongerShare) {
  fork_join_pool pool({.threads = 2, .wait = park_wait{}});
  const auto warm = pool.keep_warm();
  expect_warm([&] {
    run(pool, 2, [](size_t share, size_t) { work_for((1 + 5 * share) * park_wait{}.spin); });
  });
}

TEST(ForkJoinLinux, SignalsDoNotEndAnyWaitEarly) {
  struct sigaction action = {};
  action.sa_handler = [](int) {};  // Without SA_RESTART, so that waits return EINTR.
  ASSERT_EQ(::sigaction(SIGUSR1, &action, nullptr), 0);
  for (const wait_policy wait : {wait_policy(no_spin), wait_policy(poll_wait{})}) {
    worker_list workers(3);
    fork_join_pool pool({.threads = 4, .on_start = workers.on_start(), .wait = wait});
    const thread_id caller = this_thread_id();
    const auto interrupt = [](thread_id sleeper) {
      for (int signal = 0; signal < 3; ++signal) {
        wait_until_asleep(sleeper);
        ::syscall(SYS_tgkill, ::getpid(), sleeper, SIGUSR1);
      }
    };
    for (const thread_id worker : workers.ids()) interrupt(worker);

    meeting both(2);
    int step = 0;
    run(pool, 2, [&](size_t share, size_t) {
      both.attend();
      if (share == 0) return;
      interrupt(caller);
      ++step;
    });
    EXPECT_EQ(step, 1);

    team(pool, 2, [&](team_member& member) {
      if (member.rank() == 1) {
        interrupt(caller);
        ++step;
      }
      member.barrier();
      EXPECT_EQ(step, 2);
    });
    EXPECT_TRUE(is_fully_staffed(pool));
  }
}

TEST(ForkJoinLinux, TheChildOfForkWaitsForNoWorker) {
  auto pool = std::make_unique<fork_join_pool>(4);
  EXPECT_TRUE(is_fully_staffed(*pool));
  EXPECT_TRUE(holds_in_child([&] {
    tally seen(10);
    {
      const auto warm = pool->keep_warm();
      run(*pool, 9, [&](size_t share, size_t) { seen.visit(share); });
    }
    team(*pool, 1, [&](team_member&) { seen.visit(9); });
    try {
      team(*pool, 2, [](team_member&) {});
      return false;
    } catch (const pool_closed&) {
      pool.reset();
      return seen.each_once();
    }
  }));
  EXPECT_TRUE(is_fully_staffed(*pool));
}

TEST(ForkJoinLinuxDeathTest, APoolWithStaticStorageLetsTheProgramExit) {
  const auto use_and_exit = [] {
    static fork_join_pool pool(4);
    static const auto warm = pool.keep_warm();
    std::exit(is_fully_staffed(pool) ? 0 : 1);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(use_and_exit(), testing::ExitedWithCode(0), "");
}

TEST(ForkJoinLinuxDeathTest, AWorkerThatDestroysItsPoolGetsAClearMessage) {
  const auto destroy_from_inside = [] {
    auto pool = std::make_unique<fork_join_pool>(2);
    team(*pool, 2, [&](team_member& member) {
      if (member.rank() == 1) pool.reset();
    });
  };
  EXPECT_DEATH(destroy_from_inside(), "destroyed by one of its own workers");
}

}  // namespace
}  // namespace bobbin::test
