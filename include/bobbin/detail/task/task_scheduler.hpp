// A thread pool's workers, and the life of its tasks: admitted, queued, claimed, run or dropped.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "bobbin/detail/crew/worker_threads.hpp"
#include "bobbin/detail/loop/helping.hpp"
#include "bobbin/detail/loop/idle.hpp"
#include "bobbin/detail/loop/loop_scheduler.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
#include "bobbin/detail/sync/head_start.hpp"
#include "bobbin/detail/task/admission.hpp"
#include "bobbin/detail/task/chain.hpp"
#include "bobbin/detail/task/dormant_links.hpp"
#include "bobbin/detail/task/queue_set.hpp"
#include "bobbin/detail/task/task.hpp"
#include "bobbin/detail/task/task_ledger.hpp"
#include "bobbin/priority.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin::detail {

/// Tasks that cancel_pending() takes in one locking. More keep workers waiting for longer.
inline constexpr std::size_t cancel_batch = 32;

/// A little more than a small task costs its submitter. More gives slower submitters a head start
/// too, and delays the batch that follows a small one.
inline constexpr nanoseconds head_start_per_task{30};

// How long a request for room waits. The third kind is a callable that gives a deadline.
struct no_waiting {};
struct until_admitted {};

/// The answer to a request for room. With `success`, it must be passed to create().
struct permit {
  queue_status status;
  task_queue* home;
};

/// The answer to a request to add a task.
template <class Task>
struct receipt {
  queue_status status;
  Task* task;  ///< With `success`. Unless it has a future, it may be gone.
};

/// Storing a copy of such a part runs none of the user's code, and leaves the original as it was.
template <class Part>
concept trivially_stored = std::is_trivially_constructible_v<std::decay_t<Part>, Part> &&
                           std::is_trivially_destructible_v<std::decay_t<Part>>;

class task_scheduler final : public executor {
 public:
  task_scheduler(std::size_t workers, std::size_t cpus, std::size_t capacity, wait_policy policy,
                 std::function<void(std::exception_ptr)> on_error, const thread_settings& settings)
      : executor(cpus > 1 && policy.spin() > nanoseconds::zero()),
        capacity_(capacity),
        workers_park_(policy.parks()),
        on_error_(std::move(on_error)),
        loops_(workers, cpus, policy, this),
        queues_(workers, result_wait(waiters_spin()).spin()),
        admission_(capacity, queues_, workers_park_),
        ledger_(workers, admission_),
        dormant_(loops_.slots()),
        threads_(workers) {
    threads_.start(settings, [this](std::size_t index) { work(index); }, loops_.workers());
  }

  ~task_scheduler() {
    if (origin().is_inherited()) return;
    if (worker_index()) {
      abort_with("bobbin: a thread_pool was destroyed by one of its own tasks");
    }
    close();
    request_stop();
    ledger_.wait_idle(loops_.policy(), {});
    loops_.workers().dismiss();
    threads_.join();
    poll_until([this] { return visitors_.load(acquire) == 0; });  // Acquire: pairs with visit().
    trim_block_caches();
  }

  [[nodiscard]] loop_scheduler& loops() noexcept { return loops_; }
  [[nodiscard]] std::size_t size() const noexcept { return loops_.slots() - 1; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] std::size_t pinned() const noexcept { return threads_.pinned(); }
  [[nodiscard]] const task_ledger& ledger() const noexcept { return ledger_; }
  [[nodiscard]] bool is_closed() const noexcept {
    return admission_.is_closed() || origin().is_inherited();
  }

  [[nodiscard]] std::optional<std::size_t> worker_index() const noexcept {
    const thread_role* const role = origin().task_worker();
    return role != nullptr && role->tasks == this ? std::optional(role->slot - 1) : std::nullopt;
  }

  /// A worker is always admitted. Anybody else gets `success`, `full` or `closed`.
  [[nodiscard]] permit admit(priority level, no_waiting /*patience*/) noexcept {
    if (origin().is_inherited()) return {queue_status::closed, nullptr};
    if (const std::optional<std::size_t> worker = worker_index()) {
      ledger_.count_spawn(*worker);
      return {queue_status::success, &queues_.local(*worker, level)};
    }
    return {admission_.try_enter(), &queues_.outside(level)};
  }

  /// Waits for room until the deadline that `make_limit` gives.
  template <std::invocable MakeLimit>
  [[nodiscard]] permit admit(priority level, MakeLimit make_limit) noexcept {
    permit answer = admit(level, no_waiting{});
    if (answer.status == queue_status::full) [[unlikely]] {
      answer.status = admission_.enter(loops_.policy(), make_limit());
    }
    return answer;
  }

  /// Waits for room, and throws pool_closed.
  [[nodiscard]] permit admit(priority level, until_admitted /*patience*/ = {}) {
    const permit answer = admit(level, [] { return deadline(); });
    if (answer.status != queue_status::success) fail<pool_closed>();
    return answer;
  }

  /// Builds an admitted task, which must then be queued or deferred.
  template <class Task, class... Parts>
  [[nodiscard]] Task& create(permit granted, Parts&&... parts) {
    scope_guard withdraw([&] {
      if (queues_.is_outside(granted.home)) admission_.withdraw();
      ledger_.count_drops(1);
    });
    Task& created = build<Task>(granted.home, std::forward<Parts>(parts)...);
    withdraw.dismiss();
    return created;
  }

  /// Queues a task. If this returns true, wake() must follow. If not, the task lies behind
  /// another: a worker is on its way for that one, and passes the search on when it sees this one.
  [[nodiscard]] bool push(task& created) noexcept { return queues_.push(created); }

  void wake() noexcept {
    full_fence();  // Pairs with the fence of a worker that stops searching.
    loops_.workers().ensure_searcher();
  }

  void enqueue(task& created) noexcept {
    if (push(created)) wake();
  }

  /// Admits, builds and queues a task. A refusal leaves the parts as they were.
  template <class Task, class Patience, class... Parts>
  [[nodiscard]] receipt<Task> add(priority level, Patience patience, Parts&&... parts) {
    if constexpr ((trivially_stored<Parts> && ...)) {
      if (level == priority::normal && !origin().is_inherited() && !worker_index() &&
          admission_.look() == queue_status::success) {
        Task& created = build<Task>(&queues_.outside(level), std::forward<Parts>(parts)...);
        if (admit_and_enqueue(created)) return {queue_status::success, &created};
        delete &created;
      }
    }
    const permit granted = admit(level, patience);
    if (granted.status != queue_status::success) return {granted.status, nullptr};
    // NOLINTNEXTLINE(bugprone-use-after-move): a trivial move changed nothing.
    Task& created = create<Task>(granted, std::forward<Parts>(parts)...);
    enqueue(created);
    return {queue_status::success, &created};
  }

  /// Calls f, and keeps the pool alive until it returns: for a thread that queues a task, where
  /// the pool's owner can see the task finish but cannot see that thread's call end.
  template <class F>
  void visit(F f) noexcept {
    visitors_.fetch_add(1, relaxed);
    f();
    visitors_.fetch_sub(1, release);  // Release: pairs with the destructor.
  }

  /// Holds a link back until its predecessor is ready.
  void defer(chain_link& link) noexcept {
    const std::optional<std::size_t> worker = worker_index();
    if (!dormant_.add(link, worker ? *worker + 1 : 0)) activate(link);
  }

  void resume(chain_link& link) noexcept override {
    const auto queue_link = [&] {
      dormant_.remove(link);
      activate(link);
    };
    worker_index() ? queue_link() : visit(queue_link);  // The pool outlives its workers.
  }

  bool try_claim(task& queued) noexcept override {
    if (!queued.home->try_remove(queued)) return false;
    note_taken(queued.home);
    return true;
  }

  void execute(task& claimed, const thread_role& worker) noexcept override {
    const std::size_t index = worker.slot - 1;
    run(claimed, index);
    if (!ledger_.is_inside_task(index)) ledger_.notify_if_idle();  // The waiter is a loop's body.
  }

  /// Cancels a claimed task.
  void drop(task& claimed) noexcept {
    claimed.cancel();
    ledger_.count_drops(1);
  }

  void report(std::exception_ptr error) noexcept override {
    // An exception that leaves this function ends the program as one that leaves a thread does.
    if (!on_error_) std::rethrow_exception(std::move(error));
    on_error_(std::move(error));
  }

  void close() noexcept {
    if (origin().is_inherited()) return;
    loops_.close();
    admission_.close();
  }

  void request_stop() noexcept {
#if BOBBIN_HAS_STOP_TOKEN
    if (!origin().is_inherited()) stop_source().request_stop();
#endif
  }

  bool wait_idle(deadline limit) {
    if (origin().is_inherited()) return true;
    if (worker_index()) {
      fail<std::logic_error>("bobbin: a task cannot wait for its own pool to be idle");
    }
    return ledger_.wait_idle(loops_.policy(), limit);
  }

  /// Dooms all before it drops any, and leaves each in its queue until its turn: a destructor that
  /// runs meanwhile may wait for another of them.
  std::size_t cancel_pending() noexcept {
    if (origin().is_inherited()) return 0;
    std::size_t count = doom_dormant();
    queues_.for_each([&](task_queue& queue) { count += queue.doom_all(); });
    std::size_t dropped = 0;
    std::array<task*, cancel_batch> room{};
    queues_.for_each([&](task_queue& queue) {
      for (std::span<task*> doomed; !(doomed = queue.pop_doomed(room)).empty();) {
        note_taken(&queue, doomed.size());
        for (task* each : doomed) each->cancel();
        dropped += doomed.size();
      }
    });
    ledger_.count_drops(dropped);
    return count;
  }

 private:
  template <class Task, class... Parts>
  [[nodiscard]] Task& build(task_queue* home, Parts&&... parts) {
    Task& built = *new Task(*this, std::forward<Parts>(parts)...);
    built.home = home;
    built.extra_lines = std::min<std::size_t>((sizeof(Task) - 1) / cache_line, UINT8_MAX);
    return built;
  }

  /// For a task from outside, of normal priority. It saves the second of two locked instructions,
  /// which are most of what a small task costs its submitter.
  [[nodiscard]] bool admit_and_enqueue(task& created) noexcept {
    task_queue& home = queues_.outside(priority::normal);
    bool must_wake = false;
    const queue_status status =
        admission_.enter_and([&] { must_wake = home.push_to_locked_inbox(created); });
    if (must_wake) wake();
    return status == queue_status::success;
  }

  void note_taken(const task_queue* home, std::size_t tasks = 1) noexcept {
    if (queues_.is_outside(home)) admission_.note_room(tasks);
  }

  void activate(chain_link& link) noexcept {
    bool must_wake = false;
    link.become_front([&] { must_wake = link.self().home->push_local(link.self()); });
    if (must_wake) wake();
  }

  std::size_t doom_dormant() noexcept {
    intrusive_list<chain_link> detached;
    const std::size_t count = dormant_.doom_all(detached);
    while (chain_link* link = detached.front()) {
      detached.remove(*link);
      activate(*link);
    }
    return count;
  }

  void run(task& claimed, std::size_t index) noexcept {
    if (claimed.is_doomed) [[unlikely]] {
      return drop(claimed);
    }
    ledger_.count_start(index);
    claimed.run(*this);
    ledger_.count_finish(index);
  }

  void work(std::size_t index) noexcept {
    lane& self = loops_.worker_lane(index);
    const role_scope role(origin(), self);
    roster& workers = loops_.workers();
    const auto has_tasks = [this] { return queues_.has_tasks(); };
    std::size_t takes = 0;

    workers.begin_search(index);
    while (!workers.is_dismissed()) {
      task* next = queues_.take(index, takes);
      if (next == nullptr && !loops_.survey(self).has_work) {
        idle(loops_, self, has_tasks);
        continue;
      }
      workers.end_search(index, has_tasks);

      if (next == nullptr) {
        help(loops_, self);
        // If all did this, each would write the roster's counts twice for every loop.
        if (index == 0) workers.begin_search(index);
        continue;
      }
      std::size_t streak = 0;
      std::size_t extra_lines = 0;
      borrower_turn turn;
      for (; next != nullptr; next = queues_.take(index, takes), ++streak) {
        note_taken(next->home);
        extra_lines = next->extra_lines;
        run(*next, index);
        if (workers_park_ && turn.has_ended() && has_tasks() && cpu_loan::answer_lender()) {
          yield_cpu();
        }
      }
      workers.begin_search(index);
      ledger_.notify_if_idle();
      self.recent().helped_a_task = false;
      self.recent().serves_waker = true;
      self.recent().has_run_tasks = true;
      if (streak >= stream_streak) {
        const nanoseconds each = head_start_per_task + transfer_time(extra_lines * cache_line);
        pause_for(earned_head_start(capacity_, streak, each));
      }
    }
  }

  const std::size_t capacity_;
  const bool workers_park_;  ///< If not, they never yield either.
  const std::function<void(std::exception_ptr)> on_error_;
  loop_scheduler loops_;
  queue_set queues_;
  admission admission_;
  task_ledger ledger_;
  dormant_links dormant_;
  worker_threads threads_;
  alignas(false_sharing_range) atomic<std::size_t> visitors_{0};  ///< Threads inside visit().
};

}  // namespace bobbin::detail
