// The workers of a fork-join pool.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <stdexcept>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/crew/worker_threads.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/helping.hpp"
#include "bobbin/detail/loop/idle.hpp"
#include "bobbin/detail/loop/loop_scheduler.hpp"
#include "bobbin/detail/loop/team_table.hpp"
#include "bobbin/errors.hpp"

namespace bobbin::detail {

class fork_join_crew : immovable {
 public:
  fork_join_crew(std::size_t threads, std::size_t cpus, wait_policy policy, bool always_warm,
                 const thread_settings& settings)
      : loops_(threads - 1, cpus, policy, nullptr), teams_(threads), threads_(threads - 1) {
    if (always_warm) loops_.begin_warmth();
    threads_.start(settings, [this](std::size_t index) { work(index); }, loops_.workers());
  }

  ~fork_join_crew() {
    if (loops_.origin().is_inherited()) return;
    if (const lane* self = loops_.current_lane(); self != nullptr && self->slot != 0) {
      abort_with("bobbin: a fork_join_pool was destroyed by one of its own workers");
    }
    loops_.workers().dismiss();
    threads_.join();
  }

  [[nodiscard]] loop_scheduler& loops() noexcept { return loops_; }
  [[nodiscard]] const loop_scheduler& loops() const noexcept { return loops_; }
  [[nodiscard]] std::size_t pinned() const noexcept { return threads_.pinned(); }

  /// Calls member(table, call, rank) on `width` threads.
  template <class Member>
  void team(std::size_t width, const Member& member) {
    check_team(width);
    if (width == 0) return;
    const auto bound = [&](team_call& call, std::size_t rank) { member(teams_, call, rank); };
    // Members that outnumber the CPUs must make way for each other.
    const bool crowded = width > loops_.cpus() && loops_.policy().parks();
    team_call call{[](const void* context, team_call& self, std::size_t rank) {
                     (*static_cast<decltype(&bound)>(context))(self, rank);
                   },
                   &bound, width, crowded ? park_wait{.spin = {}} : loops_.policy()};
    loops_.note_density(false);
    loops_.with_lane([&](lane& self) {
      self.recent().leads_team = true;
      const scope_guard done([&] { self.recent().leads_team = false; });
      teams_.lead(call, loops_.workers());
    });
  }

 private:
  void check_team(std::size_t width) const {
    if (width > loops_.slots()) {
      fail<std::invalid_argument>("bobbin: a team cannot be wider than its pool");
    }
    if (loops_.current_lane() != nullptr) {
      fail<std::logic_error>("bobbin: team() was called from inside the same pool");
    }
    if (width > 1 && loops_.origin().is_inherited()) {
      fail<pool_closed>("bobbin: the pool has no workers in the child of fork()");
    }
  }

  void work(std::size_t index) noexcept {
    lane& self = loops_.worker_lane(index);
    const role_scope role(loops_.origin(), self);
    while (!loops_.workers().is_dismissed()) {
      if (teams_.attend(self.slot)) continue;
      help(loops_, self);
      const bool warm = loops_.is_warm();
      idle(loops_, self, [&] { return teams_.is_invited(self.slot) || loops_.is_warm() != warm; });
    }
  }

  loop_scheduler loops_;
  team_table teams_;
  worker_threads threads_;
};

}  // namespace bobbin::detail
