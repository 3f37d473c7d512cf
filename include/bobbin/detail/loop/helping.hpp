// Running pieces of other threads' work. An idle worker takes any. A thread that is waiting takes
// only what the awaited work spawned: anything else could need a lock that it holds, or its slot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/loop/loop_scheduler.hpp"
#include "bobbin/detail/loop/pacing.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// `work` is what `self` now runs a piece of.
inline void begin_piece(lane& self, work_scope& work) noexcept {
  if (work.parent == nullptr && work.owner->slot != 0) self.recent().helped_a_task = true;
  self.enter(work);
}

/// Takes part in a loop: in its own cell first, and after a grace in the others.
inline void assist(std::size_t slots, lane& self, lane& owner, job& record,
                   const job_view& view) noexcept {
  const std::size_t width = view.shape.width;
  const std::size_t home = self.slot - owner.slot + (self.slot < owner.slot ? slots : 0);
  if (view.shape.exclusive && !record.take_seat(view)) return record.close_if_current(view);

  nanoseconds worked{};
  const auto drain = [&](std::size_t cell) {
    unit_range claimed = record.claim(view, cell, view.shape.batch);
    if (claimed.size() == 0) return;
    work_scope scope{&record, &owner, record.scope()};
    begin_piece(self, scope);
    const stopwatch watch;
    std::uint32_t done = 0;
    for (; claimed.size() != 0; claimed = record.claim(view, cell, view.shape.batch)) {
      record.run(claimed, self.slot);
      done += claimed.size();
      if (claimed.last == view.end(cell)) break;
    }
    self.leave(scope);
    record.finish(cell, done);
    worked += watch.elapsed();
    owner.joiner().notify();
  };

  if (home < width) {
    record.prepare_claim(home);
    drain(home);
  }
  // An exclusive loop is closed once its seats are taken, though units may be left.
  if (view.shape.exclusive ||
      !spin_until([&] { return !record.is_open(view); }, takeover_grace - worked)) {
    for (std::size_t step = 1; step <= width; ++step) drain((home + step) % width);
    record.close_if_current(view);
  }
  if (worked >= worth_helping) self.recent().futile_visits = 0;
}

inline void run_stolen(lane& self, lane& owner, stolen_fork fork) noexcept {
  fork_frame& frame = *fork.frame;
  work_scope scope{&frame, &owner, fork.scope};
  begin_piece(self, scope);
  const stopwatch watch;
  frame.error = capture_exception([&] { frame.call(frame.callable); });
  if (watch.elapsed() >= worth_helping) self.recent().futile_visits = 0;
  self.leave(scope);
  frame.done.store(true, release);  // Release: pairs with join_fork(). The frame may now be gone.
  owner.joiner().notify();
}

/// Takes part in one loop or fork, of those that `awaited` spawned or, if null, of any.
inline void help(loop_scheduler& loops, lane& self, const void* awaited = nullptr) noexcept {
  loops.lanes().any_other(self, [&](lane& other) {
    if (const std::optional<found_job> found = other.find_job(awaited)) {
      assist(loops.slots(), self, other, *found->record, found->view);
    } else if (const std::optional<stolen_fork> fork = other.steal_fork(awaited)) {
      run_stolen(self, other, *fork);
    } else {
      return false;
    }
    if (other.slot == 0) self.recent().helped_a_task = false;
    return true;
  });
}

/// Waits until `done`, helping with whatever `awaited` spawned.
template <class Done>
void join(loop_scheduler& loops, lane& self, const void* awaited, Done done) noexcept {
  // A wake-up ends the wait, so that a thread which came too late to help spins again.
  struct site {
    sleep_ticket announce() noexcept {
      const sleep_ticket ticket = waiter.joiner().announce();
      scheduler.fence_against_forks(waiter);
      return ticket;
    }
    void withdraw() noexcept {
      waiter.joiner().withdraw();
      has_slept = true;
    }
    loop_scheduler& scheduler;
    lane& waiter;
    bool has_slept = false;
  };
  const auto can_help = [&](lane& other) { return other.has_work_under(awaited); };
  while (!done()) {
    site here{loops, self};
    wait_until(loops.join_policy(), here,
               [&] { return done() || here.has_slept || loops.lanes().any_other(self, can_help); });
    if (!done()) help(loops, self, awaited);
  }
}

}  // namespace bobbin::detail
