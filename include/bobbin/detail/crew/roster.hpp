// Which of a pool's workers are resting, and how to wake them.
//
//   worker:  count itself as resting, set its flag, fence, look for work, park on the flag
//   waker:   publish work, fence, read the counts, swap a flag to `woken`, unpark it
//
// A worker rests in one of two ways. Asleep, it needs a wake-up. Dozing, it looks again by itself
// soon: that is how a worker with no core to spin on stays hot, and loops do not wake it.
//
// A thread pool also counts its searching workers: those that are awake, have no work, and will
// look at every queue again after a fence. While there is one, a new task wakes nobody. Whoever
// ends a rest counts the worker as searching, so one wake-up serves a burst of tasks. An idle
// worker need not be counted: that costs a wake-up at most.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/current_cpu.hpp"
#include "bobbin/detail/platform/fence.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/wait.hpp"

namespace bobbin::detail {

enum class rest : std::uint8_t { asleep = 1, dozing = 2 };

/// Whom a wake-up is for.
enum class rouse : std::uint8_t { sleepers = 1, everyone = 3 };

class roster {
 public:
  explicit roster(std::size_t workers) : workers_(workers) {}

  /// One worker's sleep_site.
  class bed {
   public:
    bed(roster& owner, std::size_t worker, rest kind) noexcept
        : owner_(owner), worker_(worker), kind_(static_cast<std::uint32_t>(kind)) {}

    sleep_ticket announce() noexcept {
      owner_.begin_search(worker_);
      // Counted before the flag is set, so that no count drops below the truth.
      owner_.counts_.value.fetch_add(going_to_rest(kind_), relaxed);
      flag().store(kind_, release);  // Release: pairs with try_wake(), which undoes that count.
      full_fence();                  // Pairs with the waker's.
      return {&flag(), kind_};
    }

    void withdraw() noexcept {
      // Acquire: pairs with try_wake(), so that the workers to pass the call on to are seen.
      const std::uint32_t state = flag().exchange(awake, acquire);
      if (state == kind_) {
        owner_.counts_.value.fetch_sub(going_to_rest(kind_), relaxed);
        return;
      }
      call_ = static_cast<rouse>((state >> whom_shift) & kind_mask);
      owner_.wake_range(worker_ + 1, state >> end_shift, *call_);
    }

    [[nodiscard]] bool was_woken() const noexcept { return call_.has_value(); }
    [[nodiscard]] bool was_woken_for_loop() const noexcept { return call_ == rouse::sleepers; }

    /// The CPU of the thread that woke this worker, or a negative number.
    [[nodiscard]] int waker_cpu() const noexcept {
      return was_woken() ? owner_.waker_cpu_.load(relaxed) : -1;
    }

   private:
    park_word& flag() noexcept { return owner_.workers_[worker_].flag; }

    roster& owner_;
    std::size_t worker_;
    std::uint32_t kind_;
    std::optional<rouse> call_;
  };

  // Each of the next calls must follow a fence that follows the publishing of the work.

  [[nodiscard]] bool has_sleepers() const noexcept {
    return (counts_.value.load(relaxed) & asleep_mask) != 0;
  }

  /// Wakes those of the first `count` workers that rest. The caller wakes two at most, and each
  /// of those passes the call on to its half of the others.
  void wake_first(std::size_t count, rouse whom) noexcept {
    if ((counts_.value.load(relaxed) & resting_mask) == 0) return;
    waker_cpu_.store(current_cpu(), relaxed);
    wake_range(0, std::min(count, workers_.size()), whom);
  }

  /// Wakes one worker, unless one is searching.
  void ensure_searcher() noexcept {
    if (lacks_searcher()) [[unlikely]] {
      wake_one();
    }
  }

  /// Tells every worker to return.
  void dismiss() noexcept {
    dismissed_.store(true, relaxed);
    full_fence();  // Pairs with the fence in announce().
    wake_first(workers_.size(), rouse::everyone);
  }

  [[nodiscard]] bool is_dismissed() const noexcept { return dismissed_.load(relaxed); }

  /// For a worker, whether or not it is searching already.
  void begin_search(std::size_t worker) noexcept {
    if (!std::exchange(workers_[worker].is_searching, true)) {
      counts_.value.fetch_add(one_searching, relaxed);
    }
  }

  /// For a worker, whether or not it is searching. Submitters that saw it searching woke nobody, so
  /// it passes the search on if `has_tasks`.
  template <std::predicate HasTasks>
  void end_search(std::size_t worker, HasTasks has_tasks) noexcept {
    if (!std::exchange(workers_[worker].is_searching, false)) return;
    counts_.value.fetch_sub(one_searching, relaxed);
    full_fence();  // Pairs with the submitter's.
    if (lacks_searcher() && has_tasks()) ensure_searcher();
  }

 private:
  // A flag is `awake`, a `rest`, or  end:16 | whom:2 | 0:2  from the thread that woke it.
  static constexpr std::uint32_t awake = 0;
  static constexpr std::uint32_t kind_mask = 3;
  static constexpr unsigned whom_shift = 2;
  static constexpr unsigned end_shift = 4;

  static constexpr std::uint64_t asleep_mask = 0xffff'f;
  static constexpr std::uint64_t one_dozing = asleep_mask + 1;
  static constexpr std::uint64_t one_searching = one_dozing * one_dozing;
  static constexpr std::uint64_t resting_mask = one_searching - 1;

  static constexpr std::uint64_t going_to_rest(std::uint32_t kind) noexcept {
    return (kind == static_cast<std::uint32_t>(rest::asleep) ? 1 : one_dozing) - one_searching;
  }

  /// Negative for a moment if a woken worker finds work before its waker has counted it.
  static constexpr std::int32_t searching(std::uint64_t counts) noexcept {
    return static_cast<std::int32_t>(static_cast<std::int64_t>(counts) >> 40);
  }

  [[nodiscard]] bool lacks_searcher() const noexcept {
    const std::uint64_t counts = counts_.value.load(relaxed);
    return (counts & resting_mask) != 0 && searching(counts) <= 0;
  }

  bool try_wake(std::size_t worker, std::size_t end, rouse whom) noexcept {
    park_word& flag = workers_[worker].flag;
    const auto kinds = static_cast<std::uint32_t>(whom);
    const auto woken = static_cast<std::uint32_t>(end << end_shift) | kinds << whom_shift;
    std::uint32_t state = flag.load(relaxed);
    do {
      if ((state & kinds) == 0) return false;
      // Acquire: pairs with announce(). Release: pairs with withdraw().
    } while (!flag.compare_exchange_weak(state, woken, acq_rel, relaxed));
    counts_.value.fetch_sub(going_to_rest(state), relaxed);
    unpark(&flag, 1);
    return true;
  }

  /// The lowest first: they have the cores to spin on, and the first shares of a loop.
  BOBBIN_NOINLINE void wake_one() noexcept {
    waker_cpu_.store(current_cpu(), relaxed);
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
      if (try_wake(worker, 0, rouse::everyone)) return;
    }
  }

  BOBBIN_NOINLINE void wake_range(std::size_t first, std::size_t last, rouse whom) noexcept {
    for (; first < last; ++first) {
      const std::size_t middle = first + (last - first + 1) / 2;
      if (!try_wake(first, middle, whom)) continue;
      first = middle;
      while (first < last && !try_wake(first, last, whom)) ++first;
      return;
    }
  }

  struct alignas(false_sharing_range) worker_state {
    park_word flag{awake};
    bool is_searching = false;  ///< The worker's own. It stays set through a rest.
  };

  std::vector<worker_state> workers_;
  atomic<int> waker_cpu_{-1};
  atomic<bool> dismissed_{false};
  /// searching:24 | dozing:20 | asleep:20. A fork-join pool never reads the first field.
  padded<atomic<std::uint64_t>> counts_;
};

}  // namespace bobbin::detail
