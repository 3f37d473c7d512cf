// A loop, from its caller's side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/helping.hpp"
#include "bobbin/detail/loop/loop_scheduler.hpp"
#include "bobbin/detail/loop/pacing.hpp"

namespace bobbin::detail {

struct loop_request {
  std::uint32_t units;
  std::size_t most_threads;
  /// How many indices the units stand for; 0 for shares, which are never timed or batched, and
  /// always wake sleepers.
  std::uint64_t length;
};

/// One call's progress, from offering the units to joining the helpers.
class loop_leader : immovable {
 public:
  /// `request.most_threads` is at least 2, and at most the units and the slots.
  BOBBIN_NOINLINE static void lead(loop_scheduler& loops, lane& self, loop_request request,
                                   job_body body) {
    loop_leader leader(loops, self, request, body);
    leader.call_for_help();
    leader.run_unclaimed();
    leader.finish();
  }

 private:
  loop_leader(loop_scheduler& loops, lane& self, loop_request request, job_body body)
      : loops_(loops),
        self_(self),
        request_(request),
        key_(reinterpret_cast<std::uintptr_t>(body.call) ^ (request.length << 24U)),
        forecast_(is_timed() ? self.recent().forecasts[key_] : loop_forecasts::entry{}),
        record_(self.push_job()),
        view_(record_.open(shape(), body, self.scope())) {}

  [[nodiscard]] bool is_timed() const noexcept { return request_.length != 0; }

  [[nodiscard]] std::size_t threads() const noexcept {
    // A thread pool with a worker for each CPU has none to spare for a caller. On a long loop,
    // the one thread too many would only hold up the end by losing its CPU in mid-unit.
    const std::size_t most = request_.most_threads;
    const bool one_too_many = forecast_.serial_time >= worth_waking && loops_.shares_workers() &&
                              self_.slot == 0 && most == loops_.slots() &&
                              most == loops_.cpus() + 1 && most > 2 && request_.units > most;
    return one_too_many ? most - 1 : most;
  }

  [[nodiscard]] job_shape shape() const noexcept {
    const std::size_t most = threads();
    const bool exclusive = most < std::min<std::size_t>(request_.units, loops_.slots());
    // A cell for a thread that has no CPU would only be fought over.
    const std::size_t width = is_timed() && !exclusive ? std::min(most, loops_.cpus()) : most;
    return {request_.units, static_cast<std::uint16_t>(width), forecast_.batch(request_.units),
            exclusive};
  }

  /// Waking costs more than a small loop, so one that can time its first units does that first.
  void call_for_help() noexcept {
    full_fence();  // Pairs with the fence of a thread that is going to sleep.
    if (loops_.may_need_summons(self_)) {
      const bool may_probe =
          is_timed() && view_.per_cell >= probes_per_loop && forecast_.serial_time < worth_waking;
      undecided_ = may_probe && !is_called_often();
      if (!undecided_) loops_.summon(self_, threads() - 1, may_probe);
    }
    if (is_timed()) watch_.emplace();
  }

  /// Whether small loops have come so densely that a woken worker would stay hot and pay off.
  [[nodiscard]] bool is_called_often() const noexcept {
    lane::history& recent = self_.recent();
    const bool dense = recent.since_loop.elapsed() < loops_.next_loop_policy().spin();
    if (dense && recent.unaided_time < worth_waking) return false;
    recent.unaided_time = {};
    return dense;
  }

  [[nodiscard]] nanoseconds elapsed() const noexcept {
    return watch_ ? watch_->elapsed() : nanoseconds::zero();
  }

  void run(unit_range claimed) noexcept {
    record_.run(claimed, self_.slot);
    done_ += claimed.size();
    if (undecided_ && pays_for_waking(elapsed(), done_, request_.units)) {
      undecided_ = false;
      loops_.summon(self_, threads() - 1);
    }
  }

  [[nodiscard]] std::uint32_t most_at_once() const noexcept {
    return undecided_ ? request_.units / probes_per_loop : request_.units;
  }

  void run_unclaimed() noexcept {
    while (done_ < view_.reserved) run({done_, std::min(view_.reserved, done_ + most_at_once())});
    for (std::size_t cell = 0; cell < view_.shape.width; ++cell) {
      std::uint32_t others = view_.end(cell) - view_.begin(cell);
      for (unit_range claimed; claimed.last != view_.end(cell); others -= claimed.size()) {
        claimed =
            record_.claim(view_, cell, std::min<std::uint32_t>(view_.shape.batch, most_at_once()));
        if (claimed.size() == 0) break;
        run(claimed);
      }
      record_.expect(cell, others);
    }
  }

  void finish() {
    std::size_t finished = 0;
    const auto is_done = [&] {
      while (finished < view_.shape.width && record_.is_finished(finished)) ++finished;
      return finished == view_.shape.width;
    };
    // Around a short wait, nothing is left to do once the helpers end; and if another loop follows,
    // the workers' line is fetched once for this close and that opening.
    nanoseconds time = elapsed();
    const bool was_short = spin_until(is_done, std::min(eager_spin, loops_.policy().spin()));
    record_.close(view_);
    if (!was_short) {
      join(loops_, self_, &record_, is_done);
      time = elapsed();  // The long units may have fallen to others.
    }
    if (is_timed()) remember(time);
    self_.pop_job();
    rethrow_if_set(record_.take_error());
  }

  void remember(nanoseconds time) noexcept {
    lane::history& recent = self_.recent();
    recent.forecasts[key_].record(time * request_.units / done_);
    if (undecided_) {
      recent.unaided_time += time;
      recent.since_loop.lap();
    }
  }

  loop_scheduler& loops_;
  lane& self_;
  const loop_request request_;
  const std::uint64_t key_;
  const loop_forecasts::entry forecast_;
  job& record_;
  const job_view view_;
  std::optional<stopwatch> watch_;
  std::uint32_t done_ = 0;  ///< Units that the caller ran.
  bool undecided_ = false;  ///< Sleepers have not been woken, and yet may be.
};

/// Calls body(first, last, slot) on ranges that cover the units. Unit 0 runs on the caller.
template <class Body>
void run_loop(loop_scheduler& loops, loop_request request, const Body& body) {
  if (request.units == 0) return;
  if (loops.origin().is_inherited()) return body(0U, request.units, 0U);
  request.most_threads =
      loops.is_unstaffed()
          ? 1
          : std::min({std::size_t{request.units}, request.most_threads, loops.slots()});
  const job_body erased{
      [](const void* context, std::uint32_t first, std::uint32_t last, std::size_t slot) {
        (*static_cast<const Body*>(context))(first, last, slot);
      },
      std::addressof(body)};
  loops.with_lane([&](lane& self) {
    if (request.most_threads == 1) return body(0U, request.units, self.slot);
    loop_leader::lead(loops, self, request, erased);
  });
}

}  // namespace bobbin::detail
