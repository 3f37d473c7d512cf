#pragma once

#include <stdexcept>
#include <utility>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/pool_access.hpp"
#include "bobbin/detail/task/bound_call.hpp"
#include "bobbin/detail/task/group_state.hpp"
#include "bobbin/errors.hpp"
#include "bobbin/thread_pool.hpp"

namespace bobbin {

/// Tasks on a thread pool that are waited for together. Any thread may add to a group, its own
/// tasks included.
class task_group {
 public:
  explicit task_group(thread_pool& pool) noexcept : state_(detail::pool_access::tasks(pool)) {}
  task_group(const task_group&) = delete;
  task_group& operator=(const task_group&) = delete;

  /// Waits. An exception that no wait() has collected is dropped, as a future's is.
  ~task_group() {
    if (state_.wait().is_from_within) {
      detail::abort_with("bobbin: a task_group was destroyed by one of its own tasks");
    }
  }

  /// Adds a task, admitted as by thread_pool::post.
  template <class F, class... Args>
    requires detail::task_callable<F, Args...>
  void run(F&& f, Args&&... args) {
    using task = detail::group_task<detail::bound_call_for<F, Args...>>;
    if (is_cancelled()) return;
    detail::task_scheduler& pool = state_.pool();
    state_.add(pool.create<task>(pool.admit(priority::normal), state_, std::forward<F>(f),
                                 std::forward<Args>(args)...));
  }

  /// Waits for every task; a worker of the pool runs those that nobody has started. Rethrows the
  /// first exception, or else throws task_cancelled if cancel_pending() dropped a task. The group
  /// can then be used again. In one of the group's own tasks, it throws std::logic_error.
  void wait() {
    auto [error, lost_work, is_from_within] = state_.wait();
    if (is_from_within) {
      detail::fail<std::logic_error>("bobbin: a task cannot wait for its own task_group");
    }
    detail::rethrow_if_set(std::move(error));
    if (lost_work) detail::fail<task_cancelled>();
  }

  /// Drops the tasks that have not started, and any that are added before wait() returns.
  void cancel() noexcept { state_.cancel(); }

  /// Whether cancel() was called since the last wait(). A long task can poll it.
  [[nodiscard]] bool is_cancelled() const noexcept { return state_.is_cancelled(); }

 private:
  detail::group_state state_;
};

}  // namespace bobbin
