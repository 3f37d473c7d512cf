// What a worker of either pool does when it has nothing to do.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <utility>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/crew/roster.hpp"
#include "bobbin/detail/loop/loop_scheduler.hpp"
#include "bobbin/detail/loop/pacing.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// What a wait says of the gap before the worker's next work.
enum class gap : std::uint8_t { bridged, slept_through, unknown };

/// A bed whose sleeper also sees the forks that were offered without a fence.
struct worker_bed : roster::bed {
  worker_bed(loop_scheduler& scheduler, const lane& worker) noexcept
      : bed(scheduler.workers(), worker.slot - 1, rest::asleep), loops(scheduler), self(worker) {}

  sleep_ticket announce() noexcept {
    const sleep_ticket ticket = bed::announce();
    loops.fence_against_forks(self);
    return ticket;
  }

  loop_scheduler& loops;
  const lane& self;
};

/// Whether a worker can spin without taking a CPU from a thread that has work. The first workers
/// get the CPUs, since they have a loop's first cells. One CPU is left to each caller from outside,
/// or to the next to come if there is none, unless the loops that the worker serves are called by a
/// task.
[[nodiscard]] inline bool has_core(loop_scheduler& loops, lane& self) noexcept {
  lane::history& recent = self.recent();
  const auto fits_beside = [&](std::size_t others) { return self.slot + others <= loops.cpus(); };
  if (!fits_beside(recent.helped_a_task && loops.shares_workers() ? 0 : 1)) return false;
  if (recent.is_displaced || recent.since_census.elapsed() >= census_interval) {
    recent.since_census.lap();
    const std::size_t callers = loops.lanes().callers();
    recent.is_displaced = callers > 1 && !fits_beside(callers);
  }
  return !recent.is_displaced;
}

/// Call before yielding: a worker may get its CPU back late, so submitters must not count on it.
template <std::predicate Ready>
void stop_searching(loop_scheduler& loops, const lane& self, Ready is_wanted) noexcept {
  if (loops.shares_workers()) loops.workers().end_search(self.slot - 1, is_wanted);
}

/// For a thread pool's worker whose CPU others need: stays awake for a next task, so that nobody
/// has to wake it, but lets any other thread run. It gives up where loops are about.
template <std::predicate Ready>
bool linger(loop_scheduler& loops, lane& self, nanoseconds time, Ready is_wanted) noexcept {
  if (!loops.shares_workers()) return false;
  stop_searching(loops, self, is_wanted);
  for (const stopwatch watch; watch.elapsed() < time; yield_cpu()) {
    if (is_wanted()) return true;
    const lane_survey survey = loops.survey(self);
    if (survey.has_work || survey.pulse != self.recent().pulse) break;
  }
  return false;
}

inline void remember_call(lane& self, const roster::bed& bed) noexcept {
  self.recent().waker_cpu = bed.waker_cpu();
  self.recent().serves_waker = bed.was_woken_for_loop();
}

/// Leaves the CPU for a short time. True if the worker was called for sooner.
template <std::predicate Ready>
bool doze(loop_scheduler& loops, lane& self, Ready is_wanted) noexcept {
  roster::bed bed(loops.workers(), self.slot - 1, rest::dozing);
  const bool was_called = wait_until(
      park_wait{.spin = {}}, bed, [&] { return is_wanted() || bed.was_woken(); },
      deadline::after(doze_time));
  remember_call(self, bed);
  return was_called;
}

/// The rest of a worker that has no CPU to spin on: it dozes while the pool is hot, and then
/// sleeps. It leaves loops that come and go to the threads that have CPUs, since a helper that
/// loses its CPU in mid-unit holds up the whole call, and returns for work that has outlasted a
/// doze.
template <std::predicate Ready>
gap rest_without_core(loop_scheduler& loops, lane& self, nanoseconds stays_hot,
                      Ready is_wanted) noexcept {
  lane::history& recent = self.recent();
  for (unsigned dozes = 0; dozes < most_dozes_past_work; ++dozes) {
    const lane_survey survey = loops.survey(self);
    if (std::exchange(recent.pulse, survey.pulse) != survey.pulse) {
      recent.since_activity.lap();
    } else if (survey.has_work) {
      break;
    } else if (recent.since_activity.elapsed() >= stays_hot) {
      worker_bed bed(loops, self);
      wait_until(park_wait{.spin = {}}, bed,
                 [&] { return is_wanted() || loops.survey(self).has_work || bed.was_woken(); });
      return gap::slept_through;
    }
    if (doze(loops, self, is_wanted) || (recent.is_displaced && has_core(loops, self))) break;
  }
  return gap::bridged;
}

/// Yields a lent CPU, and lingers; true if the worker is then wanted. Where the pool leaves a CPU
/// free it declines now and then, so that the worker dozes: a wake-up lets the system move it.
template <std::predicate Ready>
bool give_cpu_back(loop_scheduler& loops, lane& self, nanoseconds time, Ready is_wanted) noexcept {
  const bool has_free_cpu = loops.slots() <= loops.cpus();
  if (has_free_cpu && std::has_single_bit(++self.recent().give_backs)) return false;
  stop_searching(loops, self, is_wanted);
  yield_cpu();
  return linger(loops, self, time, is_wanted);
}

/// A doze lets the system move this worker. If it cannot, as with a pinned one, it moves the caller
/// only once it sees two threads that want this CPU.
template <std::predicate Ready>
void step_aside(loop_scheduler& loops, lane& self, int waker_cpu, Ready is_wanted) noexcept {
  if (doze(loops, self, is_wanted) || current_cpu() != waker_cpu) return;
  stop_searching(loops, self, is_wanted);
  yield_cpu();
}

template <std::predicate Ready>
gap spin_then_sleep(loop_scheduler& loops, lane& self, wait_policy policy,
                    Ready is_wanted) noexcept {
  lane::history& recent = self.recent();
  bool is_active = false;
  const auto look_at_loops = [&] {
    const lane_survey survey = loops.survey(self);
    is_active = std::exchange(recent.pulse, survey.pulse) != survey.pulse;
    return survey.has_work || is_active;
  };
  if (recent.futile_visits > 1) pause_for((recent.futile_visits - 1) * futile_pause_step);
  worker_bed bed(loops, self);
  wait_until(policy, bed, [&] { return is_wanted() || look_at_loops() || bed.was_woken(); });
  remember_call(self, bed);
  recent.saw_activity = is_active;
  // Helping with a piece that is worth it resets this.
  recent.futile_visits = is_active ? std::min(recent.futile_visits + 1, most_futile_steps + 1) : 0;
  return bed.was_woken() ? gap::slept_through : gap::bridged;
}

[[nodiscard]] inline bool follows_loops(loop_scheduler& loops, lane& self) noexcept {
  return !loops.shares_workers() || (self.recent().saw_activity && !self.recent().has_run_tasks);
}

[[nodiscard]] inline wait_policy usual_policy(loop_scheduler& loops, lane& self) noexcept {
  return follows_loops(loops, self) ? loops.next_loop_policy() : loops.policy();
}

/// A thread pool's worker whose task another took spins all the same: if it rested, each next task
/// would wake it in vain.
[[nodiscard]] inline wait_policy idle_policy(loop_scheduler& loops, lane& self) noexcept {
  const bool may_skip =
      follows_loops(loops, self) ? !loops.expects_loops() : self.recent().has_run_tasks;
  if (may_skip && self.recent().gaps.skips_spin()) return park_wait{.spin = {}};
  return usual_policy(loops, self);
}

template <std::predicate Ready>
gap wait_for_work(loop_scheduler& loops, lane& self, Ready has_other_work) noexcept {
  lane::history& recent = self.recent();
  const wait_policy policy = idle_policy(loops, self);
  const bool has_run_tasks = std::exchange(recent.has_run_tasks, false);
  const auto is_wanted = [&] { return has_other_work() || loops.workers().is_dismissed(); };

  // A spin on the CPU of a caller or submitter only keeps that thread off it.
  const int waker_cpu = std::exchange(recent.waker_cpu, -1);
  const bool is_in_the_way = recent.serves_waker && waker_cpu >= 0 && waker_cpu == current_cpu();

  if (policy.parks() && policy.spin() > nanoseconds::zero()) {
    if (!has_core(loops, self)) {
      if (linger(loops, self, policy.spin(), is_wanted)) return gap::bridged;
      // A spin does not read the clock, so what the last one saw counts as new.
      if (std::exchange(recent.saw_activity, false)) recent.since_activity.lap();
      return rest_without_core(loops, self, policy.spin(), is_wanted);
    }
    const bool must_give_back = has_run_tasks && cpu_loan::answer_lender();
    if (must_give_back && give_cpu_back(loops, self, policy.spin(), is_wanted)) return gap::bridged;
    if ((is_in_the_way || must_give_back) && !loops.survey(self).has_work) {
      step_aside(loops, self, waker_cpu, is_wanted);
      return gap::unknown;
    }
  }

  return spin_then_sleep(loops, self, policy, is_wanted);
}

/// Returns when there may be a loop to help with, or `has_other_work`. Whoever makes that true
/// must wake dozing workers too.
template <std::predicate Ready>
void idle(loop_scheduler& loops, lane& self, Ready has_other_work) noexcept {
  gap_record& gaps = self.recent().gaps;
  const nanoseconds spin = usual_policy(loops, self).spin();
  const stopwatch watch;
  const gap met = wait_for_work(loops, self, has_other_work);
  if (met == gap::bridged) gaps.forget();
  if (met == gap::slept_through) gaps.note(watch.elapsed(), spin);
}

}  // namespace bobbin::detail
