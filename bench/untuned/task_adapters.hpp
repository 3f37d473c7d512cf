#pragma once

// Each adapter takes the place of bobbin's plain calls with others that do the same job.

#include <bobbin/task_group.hpp>

#include <coroutine>
#include <exception>
#include <vector>

#include "tasks/bobbin_adapter.hpp"
#include "untuned/inputs.hpp"

namespace bench::untuned {

using plain_pool = tasks::bobbin_adapter;

struct controlled_pool : plain_pool {
  using plain_pool::plain_pool;

  std::size_t cancel_pending() { return pool().cancel_pending(); }
  std::size_t queued() { return pool().stats().queued; }
};

/// A batch is within the default capacity, so nothing is refused.
struct try_calls : plain_pool {
  using plain_pool::plain_pool;

  void post(auto task) {
    check(pool().try_post(std::move(task)) == bobbin::queue_status::success, "there is room");
  }

  auto submit(auto task) {
    auto accepted = pool().try_submit(std::move(task));
    if (!accepted) fail("there is room");
    return std::move(*accepted);
  }
};

struct timed_calls : plain_pool {
  using plain_pool::plain_pool;

  template <class Future>
  struct timed_future {
    auto get() {
      check(held.wait_for(ample_time) == std::future_status::ready, "the task ends in time");
      return held.get();
    }

    Future held;
  };

  void post(auto task) {
    check(pool().post_for(ample_time, std::move(task)) == bobbin::queue_status::success,
          "there is room in time");
  }

  auto submit(auto task) {
    return timed_future<bobbin::future<decltype(task())>>{pool().submit(std::move(task))};
  }

  void wait_idle() { check(pool().wait_idle_for(ample_time), "the tasks end in time"); }
};

/// Takes the three priorities in turn.
struct priority_calls : plain_pool {
  using plain_pool::plain_pool;

  void post(auto task) {
    using enum bobbin::priority;
    constexpr std::array levels = {high, normal, low};
    pool().post(levels[turn.value++ % levels.size()], std::move(task));
  }

  alone<std::size_t> turn;
};

struct stop_token_tasks : plain_pool {
  using plain_pool::plain_pool;

  void post(auto task) {
    pool().post([task](const std::stop_token& stop) {
      if (!stop.stop_requested()) task();
    });
  }
};

struct std_future_calls : plain_pool {
  using plain_pool::plain_pool;

  auto submit(auto task) { return pool().submit(std::move(task)).to_std(); }
};

struct group_calls : plain_pool {
  using plain_pool::plain_pool;

  void post(auto task) { group.run(std::move(task)); }
  void wait_idle() { group.wait(); }

  bobbin::task_group group{pool()};
};

struct coroutine_calls : plain_pool {
  using plain_pool::plain_pool;

  struct detached {
    // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them so.
    struct promise_type {
      detached get_return_object() { return {}; }
      std::suspend_never initial_suspend() { return {}; }
      std::suspend_never final_suspend() noexcept { return {}; }
      void return_void() {}
      void unhandled_exception() { std::terminate(); }
    };
    // NOLINTEND(readability-convert-member-functions-to-static)
  };

  detached post(auto task) {
    co_await pool().schedule();
    task();
  }
};

template <class Wait>
struct pool_under : plain_pool {
  explicit pool_under(const tasks::pool_shape& shape) : plain_pool(shape, Wait{}) {}
};

/// Futures in place of a task_group, waited for in the order submitted.
class future_group {
 public:
  explicit future_group(bobbin::thread_pool& pool) : pool_(pool) {}

  void run(auto task) { futures_.push_back(pool_.submit(std::move(task))); }
  void wait() {
    for (bobbin::future<void>& future : futures_) future.get();
  }

 private:
  bobbin::thread_pool& pool_;
  std::vector<bobbin::future<void>> futures_;
};

/// A future of `links`, reached by adding 1 to 0 that many times.
inline bobbin::future<std::size_t> then_chain(bobbin::thread_pool& pool, std::size_t links) {
  bobbin::future<std::size_t> last = pool.submit([] { return std::size_t{1}; });
  for (std::size_t link = 1; link < links; ++link) {
    last = std::move(last).then(pool, [](std::size_t count) { return count + 1; });
  }
  return last;
}

}  // namespace bench::untuned
