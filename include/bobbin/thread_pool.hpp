#pragma once

#include <chrono>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bobbin/backoff.hpp"
#include "bobbin/cpu.hpp"
#include "bobbin/detail/cpu/budget.hpp"
#include "bobbin/detail/pool_access.hpp"
#include "bobbin/detail/task/bound_call.hpp"
#include "bobbin/detail/task/posted_task.hpp"
#include "bobbin/detail/task/task_scheduler.hpp"
#include "bobbin/errors.hpp"
#include "bobbin/future.hpp"
#include "bobbin/priority.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin {

/// The capacity of a pool that never refuses for lack of room.
inline constexpr std::size_t unbounded = SIZE_MAX;

// NOLINTBEGIN(readability-redundant-member-init): they keep {.threads = 2} free of warnings.
struct thread_pool_options {
  /// 0: available_cpus().
  std::size_t threads = 0;
  /// How many tasks from outside may wait: from 1, or `unbounded`.
  std::size_t capacity = 4096;
  std::string name = {};
  /// Runs on each worker before the constructor returns.
  std::function<void(std::size_t worker)> on_start = {};
  /// Gets what a posted task throws, on that worker. Unset: std::terminate, as for std::thread.
  std::function<void(std::exception_ptr)> on_error = {};
  wait_policy wait = {};
  /// If not empty, worker i is pinned to cpus[i % cpus.size()].
  std::vector<unsigned> cpus = {};
  /// 0: the system's default.
  std::size_t stack_size = 0;
};
// NOLINTEND(readability-redundant-member-init)

/// A snapshot. A task counts as completed a moment after its future is ready.
struct pool_stats {
  std::size_t queued = 0;       ///< Accepted and not started, `then` tasks that wait included.
  std::size_t running = 0;      ///< Workers that are inside a task.
  std::uint64_t completed = 0;  ///< Tasks that returned or threw; not those that were dropped.
};

/// A fixed set of workers with a bounded queue of tasks. Any thread may make any call.
///
/// A task is a callable and its arguments, stored as std::thread stores them. It may take a
/// std::stop_token first. A refusal leaves them untouched. A worker's own submissions are never
/// blocked or refused.
class thread_pool {
 public:
  /// What schedule() returns.
  class [[nodiscard]] schedule_awaiter {
   public:
    // NOLINTNEXTLINE(readability-convert-member-functions-to-static): co_await calls it so.
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<> coroutine) {
      detail::task_scheduler& tasks = *tasks_;
      auto& task =
          tasks.create<detail::resume_task>(tasks.admit(level_), coroutine, was_cancelled_);
      tasks.visit([&] { tasks.enqueue(task); });
    }
    void await_resume() const {
      if (was_cancelled_) detail::fail<task_cancelled>();
    }

   private:
    friend class thread_pool;
    schedule_awaiter(detail::task_scheduler& tasks, priority level) noexcept
        : tasks_(&tasks), level_(level) {}

    detail::task_scheduler* tasks_;
    priority level_;
    bool was_cancelled_ = false;
  };

  /// Throws std::invalid_argument for a capacity of 0 or more than 32,768 threads,
  /// std::system_error if a thread cannot start, and whatever on_start throws.
  explicit thread_pool(const thread_pool_options& options = {})
      : thread_pool(options, detail::cpus_for_pool(options.threads)) {}
  explicit thread_pool(std::size_t threads)
      : thread_pool(thread_pool_options{.threads = threads}) {}

  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  /// Closes, requests a stop, runs everything accepted, and joins the workers.
  ~thread_pool() = default;

  /// Waits for room. Throws pool_closed.
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  future<detail::task_result<F, Args...>> submit(priority level, F&& f, Args&&... args) {
    return submit_with(level, detail::until_admitted{}, std::forward<F>(f),
                       std::forward<Args>(args)...);
  }
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  future<detail::task_result<F, Args...>> submit(F&& f, Args&&... args) {
    return submit(priority::normal, std::forward<F>(f), std::forward<Args>(args)...);
  }

  /// Empty when full or closed.
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] std::optional<future<detail::task_result<F, Args...>>> try_submit(priority level,
                                                                                  F&& f,
                                                                                  Args&&... args) {
    auto result =
        submit_with(level, detail::no_waiting{}, std::forward<F>(f), std::forward<Args>(args)...);
    if (!result.valid()) return std::nullopt;
    return result;
  }
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] std::optional<future<detail::task_result<F, Args...>>> try_submit(F&& f,
                                                                                  Args&&... args) {
    return try_submit(priority::normal, std::forward<F>(f), std::forward<Args>(args)...);
  }

  /// As submit(), with no future. An exception goes to on_error.
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  void post(priority level, F&& f, Args&&... args) {
    post_with(level, detail::until_admitted{}, std::forward<F>(f), std::forward<Args>(args)...);
  }
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  void post(F&& f, Args&&... args) {
    return post(priority::normal, std::forward<F>(f), std::forward<Args>(args)...);
  }

  /// `success`, `full` or `closed`.
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] queue_status try_post(priority level, F&& f, Args&&... args) {
    return post_with(level, detail::no_waiting{}, std::forward<F>(f), std::forward<Args>(args)...);
  }
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] queue_status try_post(F&& f, Args&&... args) {
    return try_post(priority::normal, std::forward<F>(f), std::forward<Args>(args)...);
  }

  /// `success`, `timeout` or `closed`.
  template <class Rep, class Period, class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] queue_status post_for(priority level, std::chrono::duration<Rep, Period> time,
                                      F&& f, Args&&... args) {
    const auto make_limit = [time] { return detail::deadline::after(time); };
    return post_with(level, make_limit, std::forward<F>(f), std::forward<Args>(args)...);
  }
  template <class Rep, class Period, class F, class... Args>
    requires detail::task_callable<F, Args...>
  [[nodiscard]] queue_status post_for(std::chrono::duration<Rep, Period> time, F&& f,
                                      Args&&... args) {
    return post_for(priority::normal, time, std::forward<F>(f), std::forward<Args>(args)...);
  }

  /// `co_await pool.schedule()` resumes on a worker. It is admitted as by post().
  schedule_awaiter schedule(priority level = priority::normal) noexcept { return {tasks_, level}; }

  /// Waits until no accepted task is left. Throws std::logic_error on one of the workers.
  void wait_idle() { tasks_.wait_idle({}); }

  /// False if the time ran out first.
  template <class Rep, class Period>
  [[nodiscard]] bool wait_idle_for(std::chrono::duration<Rep, Period> time) {
    return tasks_.wait_idle(detail::deadline::after(time));
  }

  /// Refuses new work from outside. Accepted work still runs.
  void close() noexcept { tasks_.close(); }
  [[nodiscard]] bool is_closed() const noexcept { return tasks_.is_closed(); }

  /// Drops what has not started, and returns how many tasks that was. Their futures, groups and
  /// coroutines throw task_cancelled.
  std::size_t cancel_pending() noexcept { return tasks_.cancel_pending(); }

  /// Signals the stop token that tasks may take, for good.
  void request_stop() noexcept { tasks_.request_stop(); }

  [[nodiscard]] std::size_t size() const noexcept { return tasks_.size(); }
  [[nodiscard]] std::size_t capacity() const noexcept { return tasks_.capacity(); }

  /// How many workers the system agreed to pin.
  [[nodiscard]] std::size_t pinned_workers() const noexcept { return tasks_.pinned(); }

  /// The calling thread's index, if it is one of this pool's workers.
  [[nodiscard]] std::optional<std::size_t> worker_index() const noexcept {
    return tasks_.worker_index();
  }

  [[nodiscard]] pool_stats stats() const noexcept {
    // In this order, a reader that is held up reports too few waiting tasks, and not too many.
    const std::uint64_t accepted = tasks_.ledger().accepted();
    const detail::task_ledger::progress all = tasks_.ledger().sum();
    const std::uint64_t gone = all.started + all.dropped;
    return {.queued = static_cast<std::size_t>(accepted > gone ? accepted - gone : 0),
            .running = all.busy_workers,
            .completed = all.finished};
  }

 private:
  friend struct detail::pool_access;

  thread_pool(const thread_pool_options& options, std::size_t cpus)
      : tasks_(options.threads == 0 ? cpus : detail::checked_thread_count(options.threads), cpus,
               checked_capacity(options.capacity), options.wait, options.on_error,
               {.name = options.name,
                .on_start = options.on_start,
                .cpus = options.cpus,
                .stack_size = options.stack_size}) {}

  static std::size_t checked_capacity(std::size_t capacity) {
    if (capacity == 0) {
      detail::fail<std::invalid_argument>("bobbin: a thread_pool's capacity must be at least 1");
    }
    return capacity;
  }

  /// The future is not valid if the task was refused.
  template <class Patience, class F, class... Args>
  future<detail::task_result<F, Args...>> submit_with(priority level, Patience patience, F&& f,
                                                      Args&&... args) {
    using result = detail::task_result<F, Args...>;
    using task = detail::submitted_task<result, detail::bound_call_for<F, Args...>>;
    const auto added =
        tasks_.add<task>(level, patience, std::forward<F>(f), std::forward<Args>(args)...);
    return added.task != nullptr ? future<result>(*added.task) : future<result>();
  }

  template <class Patience, class F, class... Args>
  queue_status post_with(priority level, Patience patience, F&& f, Args&&... args) {
    using task = detail::posted_task<detail::bound_call_for<F, Args...>>;
    return tasks_.add<task>(level, patience, std::forward<F>(f), std::forward<Args>(args)...)
        .status;
  }

  detail::task_scheduler& tasks() noexcept { return tasks_; }
  detail::loop_scheduler& loops() noexcept { return tasks_.loops(); }

  detail::task_scheduler tasks_;
};

}  // namespace bobbin
