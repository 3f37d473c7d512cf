#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bobbin/backoff.hpp"
#include "bobbin/cpu.hpp"
#include "bobbin/detail/cpu/budget.hpp"
#include "bobbin/detail/loop/body.hpp"
#include "bobbin/detail/loop/fork_join_crew.hpp"
#include "bobbin/detail/loop/pacing.hpp"
#include "bobbin/detail/loop/run_loop.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/pool_access.hpp"
#include "bobbin/errors.hpp"

namespace bobbin {

// NOLINTBEGIN(readability-redundant-member-init): they keep {.threads = 2} free of warnings.
struct fork_join_options {
  /// Counts the caller. 0: available_cpus(), within the power mode's cores.
  std::size_t threads = 0;
  /// low: efficiency cores, and no spinning. high: the fastest cores, always kept warm.
  power_mode power = power_mode::normal;
  /// Pins the workers, never the caller, to the mode's cores, fastest first.
  bool pin = false;
  std::string name = {};
  /// Runs on each worker, numbered from 0, before the constructor returns.
  std::function<void(std::size_t worker)> on_start = {};
  /// For workers, callers and barriers. The default spin is 120 us.
  wait_policy wait = park_wait{.spin = detail::loop_spin};
  /// If not empty, worker i is pinned to cpus[i % cpus.size()], whatever `pin` and `power` say.
  std::vector<unsigned> cpus = {};
  /// 0: the system's default.
  std::size_t stack_size = 0;
};
// NOLINTEND(readability-redundant-member-init)

/// One thread's view of a call to fork_join_pool::team().
class team_member : detail::immovable {
 public:
  [[nodiscard]] std::size_t rank() const noexcept { return rank_; }
  [[nodiscard]] std::size_t size() const noexcept { return call_.width; }

  /// Waits for every member, and then sees what they wrote before it. If one has thrown or
  /// returned, this throws an internal exception, which the member must let through.
  void barrier() { table_.barrier(call_, rank_, rounds_); }

 private:
  friend class fork_join_pool;

  team_member(detail::team_table& table, detail::team_call& call, std::size_t rank) noexcept
      : table_(table), call_(call), rank_(rank) {}

  detail::team_table& table_;
  detail::team_call& call_;
  std::size_t rank_;
  std::uint64_t rounds_ = 0;
};

/// Splits one short job at a time across cores. The caller is one of the threads. Any number of
/// threads may call at once, and bodies may call again.
class fork_join_pool {
 public:
  /// While one lives, workers stay hot until 10 ms pass without work.
  class [[nodiscard]] warm_guard {
   public:
    warm_guard(warm_guard&& other) noexcept : loops_(std::exchange(other.loops_, nullptr)) {}
    warm_guard& operator=(warm_guard other) noexcept {
      std::swap(loops_, other.loops_);
      return *this;
    }
    ~warm_guard() {
      if (loops_ != nullptr) loops_->end_warmth();
    }

   private:
    friend class fork_join_pool;
    explicit warm_guard(detail::loop_scheduler& loops) noexcept : loops_(&loops) {
      loops.begin_warmth();
    }

    detail::loop_scheduler* loops_;
  };

  /// Throws std::invalid_argument for more than 32,768 threads, std::system_error if one cannot
  /// start, and whatever on_start throws.
  explicit fork_join_pool(const fork_join_options& options = {})
      : fork_join_pool(options, cores_for(options), detail::cpus_for_pool(options.threads)) {}
  explicit fork_join_pool(std::size_t threads)
      : fork_join_pool(fork_join_options{.threads = threads}) {}

  /// The number of threads, the caller included.
  [[nodiscard]] std::size_t size() const noexcept { return crew_.loops().slots(); }

  /// How many workers the system agreed to pin.
  [[nodiscard]] std::size_t pinned_workers() const noexcept { return crew_.pinned(); }

  /// Calls f(share) or f(share, slot) once for each share, in any order and on any of the threads;
  /// share 0 on the caller. `slot` is below size(), and no two bodies of this call hold the same
  /// one at once. The first exception is rethrown once every started share has finished.
  template <detail::slot_body<std::size_t> F>
  void run(std::size_t shares, F&& f) {
    for (std::size_t done = 0; done < shares;) {
      const auto batch =
          static_cast<std::uint32_t>(std::min<std::size_t>(shares - done, detail::max_job_units));
      detail::run_loop(loops(), {.units = batch, .most_threads = batch, .length = 0},
                       [&f, done](std::uint32_t first, std::uint32_t last, std::size_t slot) {
                         for (; first < last; ++first)
                           detail::call_with_slot(f, slot, done + first);
                       });
      done += batch;
    }
  }

  /// Calls f(member) on `width` threads at the same time; rank 0 on the caller. Teams take turns.
  /// Throws std::invalid_argument for a width above size(), std::logic_error from inside this
  /// pool, and the first exception of any member.
  template <std::invocable<team_member&> F>
  void team(std::size_t width, F&& f) {
    crew_.team(width, [&](detail::team_table& table, detail::team_call& call, std::size_t rank) {
      team_member member(table, call, rank);
      static_cast<void>(std::invoke(f, member));
    });
  }

  /// Wakes the workers and keeps them hot, for the operators of one inference, say.
  warm_guard keep_warm() noexcept { return warm_guard(loops()); }

 private:
  friend struct detail::pool_access;

  /// The power mode's cores, or none to leave placement to the system. The system is slow to move
  /// a caller off a CPU that a worker is pinned to, so the one that it is on comes late.
  static std::vector<unsigned> cores_for(const fork_join_options& options) {
    if (!options.pin && options.power == power_mode::normal) return {};
    return detail::select_cpus(detail::spare_cpu(ranked_cpus(), detail::current_cpu()),
                               options.power);
  }

  fork_join_pool(const fork_join_options& options, const std::vector<unsigned>& cores,
                 std::size_t cpus)
      : crew_(options.threads != 0 ? detail::checked_thread_count(options.threads)
                                   : std::min(cpus, cores.empty() ? cpus : cores.size()),
              // The caller is not confined to the mode's cores, so it may have one besides.
              cores.empty() ? cpus : std::min(cpus, cores.size() + 1),
              options.power == power_mode::low && options.wait.parks() ? park_wait{.spin = {}}
                                                                       : options.wait,
              options.power == power_mode::high,
              {.name = options.name,
               .on_start = options.on_start,
               .cpus = options.cpus.empty() ? cores : options.cpus,
               .share_cpus = options.cpus.empty() && !options.pin,
               .stack_size = options.stack_size}) {}

  detail::loop_scheduler& loops() noexcept { return crew_.loops(); }

  detail::fork_join_crew crew_;
};

}  // namespace bobbin
