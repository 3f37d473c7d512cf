// Teams: threads that run side by side and meet at barriers. Rank r runs on worker r - 1.
//
// The barrier is the dissemination barrier of Hensgen, Finkel and Manber: in round k a member
// reports its own progress and waits for the member 2^k ranks before it. Each writes one line
// only. A member that leaves says so in the same word, which is how a throw reaches the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/backoff.hpp"
#include "bobbin/detail/crew/roster.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
#include "bobbin/detail/sync/event_count.hpp"
#include "bobbin/detail/sync/first_error.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

/// Unwinds a member whose barrier can never complete. It is no std::exception, so that the
/// member's own handlers leave it alone.
struct BOBBIN_VISIBLE broken_barrier {
  static const char* what() noexcept {
    return "bobbin: a team member returned while others waited at the barrier";
  }
};

/// One call of team(), on its caller's stack.
struct team_call {
  void (*body)(const void* context, team_call& call, std::size_t rank);
  const void* context;
  std::size_t width;
  wait_policy policy;
  first_error error{};
  atomic<bool> is_broken{false};
};

class team_table : immovable {
 public:
  explicit team_table(std::size_t slots) : seats_(slots) {}

  /// Runs a team, with the caller as rank 0.
  void lead(team_call& call, roster& workers) {
    if (call.width == 1) {
      call.body(call.context, call, 0);
      return;
    }
    const std::uint32_t turn = next_turn_.fetch_add(1, relaxed);
    // Acquire: pairs with the end of the turn before.
    wait_until(call.policy, waiting_turn_, [&] { return current_turn_.load(acquire) == turn; });

    for (std::size_t rank = 0; rank < call.width; ++rank) seats_[rank].progress.store(0, relaxed);
    for (std::size_t rank = 1; rank < call.width; ++rank) {
      seats_[rank].invitation.store(&call, release);  // Release: pairs with attend().
    }
    full_fence();  // Pairs with the fence of a worker that is going to rest.
    workers.wake_first(call.width - 1, rouse::everyone);

    take_part(call, 0);
    for (std::size_t rank = 1; rank < call.width; ++rank) await(call, rank, has_left);

    current_turn_.store(turn + 1, release);
    waiting_turn_.notify();
    rethrow_if_set(call.error.take());
    if (call.is_broken.load(relaxed)) fail<std::logic_error>(broken_barrier::what());
  }

  [[nodiscard]] bool is_invited(std::size_t rank) const noexcept {
    return seats_[rank].invitation.load(relaxed) != nullptr;
  }

  /// For a worker: takes its part in a team, if it is invited to one.
  bool attend(std::size_t rank) noexcept {
    team_call* const call = seats_[rank].invitation.load(acquire);  // Acquire: pairs with lead().
    if (call == nullptr) return false;
    seats_[rank].invitation.store(nullptr, relaxed);
    take_part(*call, rank);
    return true;
  }

  /// `rounds` is the member's own count of the rounds that it has reported.
  void barrier(team_call& call, std::size_t rank, std::uint64_t& rounds) {
    for (std::size_t distance = 1; distance < call.width; distance *= 2) {
      report(rank, ++rounds);
      const std::size_t partner = rank - distance + (rank < distance ? call.width : 0);
      if ((await(call, partner, rounds) & ~has_left) < rounds) {
        call.is_broken.store(true, relaxed);
        fail<broken_barrier>();
      }
    }
  }

 private:
  static constexpr std::uint64_t has_left = std::uint64_t{1} << 63U;

  struct alignas(false_sharing_range) seat {
    atomic<team_call*> invitation{nullptr};
    atomic<std::uint64_t> progress{0};  ///< has_left | rounds reported
    event_count watchers;
  };

  void take_part(team_call& call, std::size_t rank) noexcept {
    call.error.report(capture_exception(
        [&] { absorb<broken_barrier>([&] { call.body(call.context, call, rank); }); }));
    report(rank, seats_[rank].progress.load(relaxed) | has_left);  // The call may now be gone.
  }

  void report(std::size_t rank, std::uint64_t progress) noexcept {
    seats_[rank].progress.store(progress, release);  // Release: pairs with await().
    seats_[rank].watchers.notify();
  }

  /// Waits until a member's progress reaches `wanted` or it leaves, and returns the progress.
  std::uint64_t await(const team_call& call, std::size_t rank, std::uint64_t wanted) noexcept {
    seat& other = seats_[rank];
    std::uint64_t progress = 0;
    const auto ready = [&] {
      progress = other.progress.load(acquire);  // Acquire: pairs with report().
      return progress >= wanted;
    };
    if (ready()) return progress;
    event_count& site = other.watchers;
    if (call.policy.parks() && site.shares_cpu_with_notifier()) {
      const auto sleep = [&] { return wait_until(park_wait{.spin = {}}, site, ready); };
      const auto lend = [&](cpu_loan& loan) {
        const loan_result result = loan.lend_until(ready, call.policy.spin());
        site.learn_from(result);
        return result.is_ready || sleep();
      };
      cpu_loan::lend_or_keep(lend, sleep);
    } else {
      wait_until(call.policy, site, ready);
    }
    return progress;
  }

  std::vector<seat> seats_;
  alignas(false_sharing_range) atomic<std::uint32_t> next_turn_{0};
  atomic<std::uint32_t> current_turn_{0};
  event_count waiting_turn_;
};

}  // namespace bobbin::detail
