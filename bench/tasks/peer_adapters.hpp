#pragma once

// The thread pool's peers.

#include "baselines/mutex_pool.hpp"
#include "tasks/workloads.hpp"

#ifdef BENCH_HAS_ASIO
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#endif
#ifdef BENCH_HAS_EIGEN
#include <unsupported/Eigen/CXX11/ThreadPool>
#endif
#ifdef BENCH_HAS_TASKFLOW
#include <taskflow/taskflow.hpp>
#endif
#ifdef BENCH_HAS_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#endif

namespace bench::tasks {

struct mutex_adapter : mutex_pool {
  explicit mutex_adapter(const pool_shape& shape)
      : mutex_pool(shape.threads, shape.capacity.value_or(no_bound)) {}
};

/// A std::future for a pool that takes move-only tasks.
template <class Task, class Post>
auto post_packaged(Task task, Post post) {
  std::packaged_task<std::invoke_result_t<Task&>()> packaged(std::move(task));
  auto future = packaged.get_future();
  post(std::move(packaged));
  return future;
}

/// Gives wait_idle to a pool that has none. It must outlive the pool's workers.
class task_counter {
 public:
  auto counted(auto task) {
    unfinished_.value.fetch_add(1, std::memory_order_relaxed);
    return [this, task = std::move(task)] {
      task();
      if (unfinished_.value.fetch_sub(1, std::memory_order_release) > 1) return;
      const std::lock_guard lock(mutex_);
      is_idle_.notify_all();
    };
  }

  void wait_idle() {
    std::unique_lock lock(mutex_);
    is_idle_.wait(lock, [&] { return unfinished_.value == 0; });
  }

 private:
  alone<std::atomic<std::size_t>> unfinished_;
  std::mutex mutex_;
  std::condition_variable is_idle_;
};

#ifdef BENCH_HAS_ASIO
class asio_adapter : public task_counter {
 public:
  explicit asio_adapter(const pool_shape& shape) : pool_(shape.threads) {}

  void post(auto task) { asio::post(pool_, counted(std::move(task))); }

  auto submit(auto task) {
    return post_packaged(std::move(task), [this](auto packaged) {
      asio::post(pool_, [packaged = std::move(packaged)]() mutable { packaged(); });
    });
  }

 private:
  asio::thread_pool pool_;
};
#endif

#ifdef BENCH_HAS_EIGEN
/// Runs a task on the submitter when a worker's queue of 1,024 is full.
class eigen_adapter : public task_counter {
 public:
  explicit eigen_adapter(const pool_shape& shape) : pool_(static_cast<int>(shape.threads)) {}

  void post(auto task) { pool_.Schedule(counted(std::move(task))); }

  auto submit(auto task) {
    return post_with_future(std::move(task),
                            [this](auto call) { pool_.Schedule(std::move(call)); });
  }

 private:
  Eigen::ThreadPool pool_;
};
#endif

#ifdef BENCH_HAS_TASKFLOW
class taskflow_adapter {
 public:
  explicit taskflow_adapter(const pool_shape& shape) : executor_(shape.threads) {}

  void post(auto task) { executor_.silent_async(std::move(task)); }
  auto submit(auto task) { return executor_.async(std::move(task)); }
  void wait_idle() { executor_.wait_for_all(); }
  tf::Executor& executor() { return executor_; }

 private:
  tf::Executor executor_;
};
#endif

#ifdef BENCH_HAS_TBB
/// An arena with the same number of workers as the others, and a slot for each submitter. Posts
/// go to a task_group, whose wait runs tasks too. A task with a future is enqueued, since only
/// then is it sure to run while the submitter blocks.
class tbb_adapter {
 public:
  explicit tbb_adapter(const pool_shape& shape)
      : limit_(tbb::global_control::max_allowed_parallelism, shape.threads + 1),
        arena_(static_cast<int>(shape.threads + shape.submitters),
               static_cast<unsigned>(shape.submitters)) {}

  void as_submitter(auto body) { arena_.execute(body); }
  void post(auto task) { group_.run(std::move(task)); }
  void wait_idle() { group_.wait(); }

  auto submit(auto task) {
    return post_packaged(std::move(task), [this](auto packaged) {
      arena_.enqueue(const_callable<decltype(packaged)>{std::move(packaged)});
    });
  }

 private:
  template <class Task>
  struct const_callable {
    void operator()() const { task(); }

    mutable Task task;
  };

  tbb::global_control limit_;
  tbb::task_arena arena_;
  tbb::task_group group_;
};
#endif

}  // namespace bench::tasks
