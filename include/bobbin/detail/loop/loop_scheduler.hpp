// What a pool's loops and forks share: the lanes that offer work, the roster of workers, and the
// rule for whom to wake. Both pools own one, and it is all that the algorithms know of them.
//
// A thread offers work in its lane (run_loop.hpp, fork.hpp), and then does it all itself unless
// somebody else gets there first (helping.hpp). So a sleeping, busy or missing worker never holds
// up a call.
#pragma once

#include <algorithm>
#include <cstddef>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/crew/roster.hpp"
#include "bobbin/detail/crew/thread_role.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/lane_set.hpp"
#include "bobbin/detail/loop/pacing.hpp"

namespace bobbin::detail {

class loop_scheduler : immovable {
 public:
  /// `tasks` is set in a thread pool, whose workers have other things to do.
  loop_scheduler(std::size_t workers, std::size_t cpus, wait_policy policy, executor* tasks)
      : slots_(workers + 1),
        cpus_(cpus),
        // On one CPU, the thread that a spin waits for cannot run.
        policy_(cpus == 1 && policy.parks() ? park_wait{.spin = {}} : policy),
        shares_workers_(tasks != nullptr),
        roster_(workers),
        lanes_(*this, tasks, workers, mode_) {}

  [[nodiscard]] std::size_t slots() const noexcept { return slots_; }
  [[nodiscard]] std::size_t cpus() const noexcept { return cpus_; }
  [[nodiscard]] const pool_origin& origin() const noexcept { return origin_; }
  [[nodiscard]] roster& workers() noexcept { return roster_; }
  [[nodiscard]] lane_set& lanes() noexcept { return lanes_; }
  [[nodiscard]] bool shares_workers() const noexcept { return shares_workers_; }
  [[nodiscard]] lane& worker_lane(std::size_t index) noexcept { return lanes_.worker(index); }

  [[nodiscard]] bool is_warm() const noexcept { return warmth_.load(relaxed) != 0; }

  /// Whether a worker should spin, however long it last slept.
  [[nodiscard]] bool expects_loops() const noexcept { return is_warm() || is_dense_.load(relaxed); }

  /// Tells workers whether they are woken for small loops that come densely, which they could not
  /// see as they slept.
  void note_density(bool is_dense) noexcept {
    if (is_dense_.load(relaxed) != is_dense) is_dense_.store(is_dense, relaxed);
  }

  [[nodiscard]] wait_policy policy() const noexcept { return policy_when_warm(warm_spin); }

  /// How a worker waits for the next loop. A thread pool's default spin is one that suits tasks.
  [[nodiscard]] wait_policy next_loop_policy() const noexcept {
    const bool is_default = policy_.parks() && policy_.spin() == park_wait{}.spin;
    return shares_workers_ && is_default ? park_wait{.spin = loop_spin} : policy();
  }

  /// How a thread waits for pieces that others took.
  [[nodiscard]] wait_policy join_policy() const noexcept {
    return slots_ <= cpus_ ? policy_when_warm(warm_join_spin) : policy_;
  }

  void begin_warmth() noexcept {
    warmth_.fetch_add(1, relaxed);
    full_fence();  // Pairs with the fence of a worker that is going to sleep.
    if (!origin_.is_inherited()) roster_.wake_first(slots_, rouse::sleepers);
  }
  void end_warmth() noexcept { warmth_.fetch_sub(1, relaxed); }

  /// From now on, callers from outside do their loops themselves.
  void close() noexcept { closed_.store(true, relaxed); }

  /// The calling thread's lane, if it is a worker or inside a call.
  [[nodiscard]] lane* current_lane() const noexcept {
    return static_cast<lane*>(
        origin_.find_role([this](const thread_role& role) { return role.loops == this; }));
  }

  /// Calls f(lane&) with the calling thread's lane, borrowing one if need be.
  template <class F>
  void with_lane(F&& f) {
    if (lane* const self = current_lane()) return f(*self);
    lane_set::caller_lane& self = lanes_.borrow();
    const scope_guard give_back([&] { lane_set::give_back(self); });
    const role_scope role(origin_, self);
    f(self);
  }

  [[nodiscard]] lane_survey survey(const lane& self) noexcept {
    lane_survey sum;
    lanes_.any_other(self, [&](lane& other) {
      other.survey(sum);
      return false;
    });
    return sum;
  }

  /// Call after announcing a sleep: forks deep in a recursion are offered without a fence.
  void fence_against_forks(const lane& self) noexcept {
    if (lanes_.any_other(self, [](lane& other) { return other.forks().depth() != 0; })) {
      heavy_fence(mode_);
    }
  }

  /// Whether the calling thread must do its work itself.
  [[nodiscard]] bool is_unstaffed() const noexcept {
    return origin_.is_inherited() || (closed_.load(relaxed) && current_lane() == nullptr);
  }

  /// False if everybody who could help `self` is sure to look by itself.
  [[nodiscard]] bool may_need_summons(const lane& self) const noexcept {
    return roster_.has_sleepers() || self.scope() != nullptr;
  }

  /// Gets help on its way. A fence must separate the offer from this call.
  BOBBIN_NOINLINE void summon(lane& self, std::size_t helpers, bool is_dense = false) noexcept {
    note_density(is_dense);
    for (const work_scope* scope = self.scope(); scope != nullptr; scope = scope->parent) {
      scope->owner->joiner().notify();
    }
    if (!roster_.has_sleepers()) return;
    // With any other work about, a worker that is awake may not be free.
    const bool is_only_work = !shares_workers_ && !self.recent().leads_team &&
                              self.job_depth() + self.forks().depth() == 1 && self.slot == 0 &&
                              lanes_.callers() == 1;
    roster_.wake_first(is_only_work ? helpers : slots_, rouse::sleepers);
  }

 private:
  [[nodiscard]] wait_policy policy_when_warm(nanoseconds spin) const noexcept {
    if (!is_warm() || !policy_.parks()) return policy_;
    return park_wait{.spin = std::max(policy_.spin(), spin)};
  }

  const pool_origin origin_ = pool_origin::here();
  const fence_mode mode_ = cheapest_fence_mode();
  const std::size_t slots_;
  const std::size_t cpus_;
  const wait_policy policy_;
  const bool shares_workers_;
  atomic<bool> closed_{false};
  atomic<bool> is_dense_{false};
  atomic<std::size_t> warmth_{0};
  roster roster_;
  lane_set lanes_;
};

}  // namespace bobbin::detail
