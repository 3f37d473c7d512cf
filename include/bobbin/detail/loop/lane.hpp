// What one thread has on offer to the others: its open loops and its pending forks. Each worker
// has a lane, and a caller from outside borrows one for the length of its call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/crew/thread_role.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/fork_stack.hpp"
#include "bobbin/detail/loop/job.hpp"
#include "bobbin/detail/loop/pacing.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/sync/event_count.hpp"
#include "bobbin/detail/sync/gap_record.hpp"
#include "bobbin/detail/sync/spin_lock.hpp"

namespace bobbin::detail {

class lane;

/// Says that a thread is running a piece of another's work. Whatever it offers meanwhile was
/// spawned by that work, so those who wait for the work may help with it. A live scope keeps its
/// whole line of parents alive.
struct work_scope {
  [[nodiscard]] bool descends_from(const void* awaited) const noexcept {
    const work_scope* scope = this;
    while (scope != nullptr && scope->work != awaited) scope = scope->parent;
    return scope != nullptr;
  }

  const void* work;                   ///< A job or a fork_frame.
  lane* owner;                        ///< Who waits for it.
  const work_scope* parent;           ///< The scope that the owner was in when it offered the work.
  const work_scope* outer = nullptr;  ///< The scope that this thread was in before.
  std::size_t first_fork = 0;         ///< What this thread offered earlier is not part of it.
  std::size_t first_job = 0;
};

/// A quick look at a lane, or the sum of several.
struct lane_survey {
  bool has_work = false;
  std::uint64_t pulse = 0;  ///< Changes whenever a new outermost loop or fork is offered.
};

struct found_job {
  job* record;
  job_view view;
};

struct stolen_fork {
  fork_frame* frame;
  const work_scope* scope;
};

class lane : public thread_role, immovable {
 public:
  lane(const thread_role& role, std::size_t slots, fence_mode mode) noexcept
      : thread_role(role), slots_(slots), forks_(lock_, mode) {}

  // The lane's own thread.

  [[nodiscard]] fork_stack& forks() noexcept { return forks_; }
  [[nodiscard]] const work_scope* scope() const noexcept { return scope_.load(relaxed); }
  [[nodiscard]] std::size_t job_depth() const noexcept { return job_depth_; }

  void note_outermost_fork() noexcept { fork_pulse_.store(fork_pulse_.load(relaxed) + 1, relaxed); }

  /// Makes sure that the next level of nesting has a record.
  void reserve_job() {
    if (job_depth_ < jobs_.size()) return;
    atomic<job*>& link = jobs_.empty() ? first_job_ : jobs_.back()->inner();
    jobs_.push_back(std::make_unique<job>(slots_));
    link.store(jobs_.back().get(), release);  // Release: pairs with find_open_job().
  }

  job& push_job() {
    reserve_job();
    if (job_depth_ != 0) nested_jobs_.store(job_depth_, relaxed);
    return *jobs_[job_depth_++];
  }

  void pop_job() noexcept {
    if (--job_depth_ != 0) nested_jobs_.store(job_depth_ - 1, relaxed);
  }

  void enter(work_scope& scope) noexcept {
    scope.outer = this->scope();
    scope.first_fork = forks_.depth();
    scope.first_job = job_depth_;
    scope_.store(&scope, release);  // Release: pairs with the thieves' loads.
  }

  void leave(const work_scope& scope) noexcept {
    const std::lock_guard hold(lock_);  // A thief may be reading the scope.
    scope_.store(scope.outer, relaxed);
  }

  // Other threads. With an `awaited`, they see only what that work spawned.

  void survey(lane_survey& sum) noexcept {
    sum.has_work = sum.has_work || forks_.has_pending();
    sum.pulse += fork_pulse_.load(relaxed);
    find_open_job(0, [&](job& record) {
      const std::uint64_t stamp = record.stamp();
      sum.has_work = sum.has_work || (stamp & 1U) != 0;
      sum.pulse += stamp >> 1U;
      return false;
    });
  }

  [[nodiscard]] std::optional<found_job> find_job(const void* awaited) noexcept {
    std::optional<found_job> found;
    const auto take_view = [&](job& record) {
      if (const std::optional<job_view> view = record.view()) found = {&record, *view};
      return found.has_value();
    };
    if (awaited == nullptr) {
      find_open_job(0, take_view);
    } else {
      const std::lock_guard hold(lock_);
      if (const work_scope* scope = scope_under(awaited))
        find_open_job(scope->first_job, take_view);
    }
    return found;
  }

  [[nodiscard]] std::optional<stolen_fork> steal_fork(const void* awaited) noexcept {
    if (!forks_.has_pending()) return std::nullopt;
    const std::lock_guard hold(lock_);
    const std::size_t index = forks_.oldest();
    if (awaited != nullptr && !offers_fork_under(awaited)) return std::nullopt;
    fork_frame* const frame = forks_.steal();
    if (frame == nullptr) return std::nullopt;
    const work_scope* scope = scope_.load(acquire);  // Acquire: pairs with enter().
    while (scope != nullptr && scope->first_fork > index) scope = scope->outer;
    return stolen_fork{frame, scope};
  }

  [[nodiscard]] bool has_work_under(const void* awaited) noexcept {
    lane_survey look;
    survey(look);
    if (!look.has_work) return false;
    if (find_job(awaited)) return true;
    const std::lock_guard hold(lock_);
    return offers_fork_under(awaited);
  }

  /// Where this lane's thread sleeps while others finish its work.
  [[nodiscard]] event_count& joiner() noexcept { return joiner_; }

  /// What the lane's own thread remembers, for its timing decisions.
  struct history {
    // As a caller.
    bool leads_team = false;
    stopwatch since_loop;        ///< Since the last loop that woke nobody.
    nanoseconds unaided_time{};  ///< The length of the current run of such loops.

    // As a worker.
    stopwatch since_activity;       ///< Since the pulse last changed.
    std::uint64_t pulse = 0;        ///< The pulse last seen.
    unsigned futile_visits = 0;     ///< Loops in a row that were too short to help.
    stopwatch since_census;         ///< Since it last counted the callers.
    bool is_displaced = false;      ///< What the last census found.
    bool helped_a_task = false;     ///< And has met no caller from outside since.
    bool saw_activity = false;      ///< Its last spin ended on a new pulse.
    int waker_cpu = current_cpu();  ///< Where the thread that just made or woke it was running.
    bool serves_waker = false;      ///< It was woken for a loop, or has run a task since.
    bool has_run_tasks = false;     ///< Since it was last idle.
    std::uint8_t give_backs = 0;    ///< Of a lent CPU. It wraps.

    gap_record gaps;
    loop_forecasts forecasts;
  };
  [[nodiscard]] history& recent() noexcept { return recent_; }

 private:
  /// Calls `accept` on the records in use from level `first`, until it returns true.
  template <class Accept>
  void find_open_job(std::size_t first, Accept accept) noexcept {
    const std::size_t deepest = nested_jobs_.load(relaxed);
    job* record = first_job_.load(acquire);  // Acquire, twice: pairs with reserve_job().
    for (std::size_t level = 0; record != nullptr; ++level) {
      if ((level >= first && accept(*record)) || level == deepest) return;
      record = record->inner().load(acquire);
    }
  }

  /// Needs the lock.
  [[nodiscard]] const work_scope* scope_under(const void* awaited) const noexcept {
    const work_scope* const scope = scope_.load(acquire);  // Acquire: pairs with enter().
    return scope != nullptr && scope->descends_from(awaited) ? scope : nullptr;
  }

  /// Needs the lock.
  [[nodiscard]] bool offers_fork_under(const void* awaited) const noexcept {
    const work_scope* const scope = scope_under(awaited);
    return scope != nullptr && forks_.has_pending() && forks_.oldest() >= scope->first_fork;
  }

  // Read by others, and written only when loops nest or the owner sleeps.
  const std::size_t slots_;
  atomic<job*> first_job_{nullptr};
  atomic<std::size_t> nested_jobs_{0};
  event_count joiner_;

  // Written at each fork.
  alignas(false_sharing_range) fork_stack forks_;
  atomic<std::uint32_t> fork_pulse_{0};

  // Written at each loop, and read by others only when they help with nested work.
  alignas(false_sharing_range) spin_lock lock_;
  atomic<const work_scope*> scope_{nullptr};  ///< Popped only under the lock.
  std::size_t job_depth_ = 0;
  std::vector<std::unique_ptr<job>> jobs_;
  history recent_;
};

}  // namespace bobbin::detail
