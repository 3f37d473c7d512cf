#pragma once

// The thread pool workloads. A contestant is an adapter with
//
//   explicit Pool(const pool_shape&);
//   void post(task);   auto submit(task);   void wait_idle();
//
// and, if a thread must join the pool before it calls those, as_submitter(body).

#include <array>
#include <cmath>
#include <cstdint>
#include <latch>
#include <limits>
#include <optional>
#include <thread>
#include <vector>

#include "harness/measure.hpp"

namespace bench::tasks {

inline constexpr std::size_t batch_size = 1000;
inline constexpr std::size_t no_bound = std::numeric_limits<std::size_t>::max();

struct pool_shape {
  std::size_t threads = cpu_count();
  std::size_t submitters = 1;
  /// Tasks that may wait. Unset: the pool's default.
  std::optional<std::size_t> capacity = std::nullopt;
};

template <class Pool, class Body>
void as_submitter(Pool& pool, Body body) {
  tally::mark_caller();
  if constexpr (requires { pool.as_submitter(body); }) {
    pool.as_submitter(body);
  } else {
    body();
  }
}

/// Adds its number to the tally. `Bytes` is the size of its captures.
template <std::size_t Bytes = 8>
struct small_task {
  explicit small_task(std::uint64_t number) { words.fill(number); }
  void operator()() const { tally::add(1, words.back()); }

  std::array<std::uint64_t, Bytes / sizeof(std::uint64_t)> words;
};

inline void work_for(nanoseconds length, std::uint64_t number) {
  spin_until(clock::now() + length);
  tally::add(1, number);
}

template <std::int64_t Nanoseconds>
struct long_task {
  void operator()() const { work_for(nanoseconds(Nanoseconds), number); }

  std::uint64_t number;
};

struct square_task {
  std::uint64_t operator()() const { return number * number; }

  std::uint64_t number;
};

template <class Task, class Pool>
void post_batch(Pool& pool, std::size_t size) {
  for (std::uint64_t number = 0; number < size; ++number) pool.post(Task{number});
}

inline tally::totals check_batches(std::uint64_t batches, std::uint64_t size) {
  const tally::totals done = tally::take();
  check(done.count == batches * size && done.sum == batches * (size * (size - 1) / 2),
        "each task runs once");
  return done;
}

/// Submits a batch, then gets every result.
template <class Pool>
class future_batch {
 public:
  future_batch(Pool& pool, std::size_t size) : pool_(pool), size_(size) { futures_.reserve(size); }

  void submit() {
    for (std::uint64_t number = 0; number < size_; ++number) {
      futures_.push_back(pool_.submit(square_task{number}));
    }
  }

  void collect() {
    for (std::uint64_t number = 0; number < size_; ++number) {
      if (futures_[number].get() != number * number) fail("a future has its result");
    }
    futures_.clear();
  }

  void operator()() {
    submit();
    collect();
  }

  using future = decltype(std::declval<Pool&>().submit(square_task{}));

 private:
  Pool& pool_;
  std::size_t size_;
  std::vector<future> futures_;
};

/// Nanoseconds a task, for `size` submits followed by `size` gets.
template <class Pool>
sample submit_then_get(const pool_shape& shape, std::size_t size) {
  Pool pool(shape);
  timing timed;
  as_submitter(pool, [&] {
    future_batch batch(pool, size);
    repeat_for(warm_up_time, std::ref(batch));
    timed = repeat_for(sample_time_for(shape.threads), std::ref(batch));
  });
  return {timed.per_call() / static_cast<double>(size)};
}

/// The same for tasks of this `length`.
template <class Pool>
sample submit_then_get(const pool_shape& shape, std::size_t size, nanoseconds length) {
  struct timed_task {
    void operator()() const { work_for(length, number); }

    nanoseconds length;
    std::uint64_t number;
  };
  Pool pool(shape);
  timing timed;
  as_submitter(pool, [&] {
    std::vector<decltype(pool.submit(timed_task{}))> futures;
    const auto batch = [&] {
      for (std::uint64_t number = 0; number < size; ++number) {
        futures.push_back(pool.submit(timed_task{length, number}));
      }
      for (auto& future : futures) future.get();
      futures.clear();
    };
    warm_up(batch);
    tally::take();
    timed = repeat_for(2 * sample_time(), batch);
  });
  check_batches(timed.calls, size);
  return {timed.per_call() / static_cast<double>(size)};
}

/// Times `start` followed by wait_idle, where `start` leads to `size` tasks numbered from 0.
template <class Pool, class Start>
sample time_until_idle(const pool_shape& shape, std::size_t size, Start start) {
  Pool pool(shape);
  timing timed;
  as_submitter(pool, [&] {
    const auto batch = [&] {
      start(pool);
      pool.wait_idle();
    };
    check_batches(repeat_for(warm_up_time, batch).calls, size);
    timed = repeat_for(sample_time_for(shape.threads), batch);
  });
  // Some peers run tasks on the submitter, which the note shows.
  return {timed.per_call() / static_cast<double>(size),
          {tally::workers_ran(check_batches(timed.calls, size))}};
}

template <class Pool, class Task = small_task<>>
sample post_then_wait(const pool_shape& shape, std::size_t size = batch_size) {
  return time_until_idle<Pool>(shape, size, [size](Pool& pool) { post_batch<Task>(pool, size); });
}

/// A node of a binary tree, which posts its children.
template <class Pool>
struct tree_task {
  static constexpr std::uint64_t nodes = 8191;

  void operator()() const {
    tally::add(1, number);
    if (2 * number + 1 >= nodes) return;
    pool->post(tree_task{pool, 2 * number + 1});
    pool->post(tree_task{pool, 2 * number + 2});
  }

  Pool* pool;
  std::uint64_t number;
};

template <class Pool>
sample recursive_posts() {
  return time_until_idle<Pool>({}, tree_task<Pool>::nodes,
                               [](Pool& pool) { pool.post(tree_task<Pool>{&pool, 0}); });
}

enum class call { post, submit };

/// Several threads send batches at once. The time includes running whatever is left queued.
template <class Pool>
sample many_submitters(std::size_t submitters, call kind) {
  Pool pool({.submitters = submitters});
  const auto send_for = [&](nanoseconds time) {
    std::atomic<std::uint64_t> batches{0};
    const double sending_ns =
        run_threads(submitters, placement::unpinned, time, [&](std::size_t, const flag& stop) {
          as_submitter(pool, [&] {
            future_batch futures(pool, batch_size);
            do {
              kind == call::post ? post_batch<small_task<>>(pool, batch_size) : futures();
              ++batches;
            } while (!stop);
          });
        });
    const auto sent = clock::now();
    as_submitter(pool, [&] { pool.wait_idle(); });
    const double elapsed_ns = sending_ns + in_nanoseconds(clock::now() - sent);
    if (kind == call::post) check_batches(batches, batch_size);
    return elapsed_ns / static_cast<double>(batches * batch_size);
  };
  send_for({});
  return {send_for(2 * sample_time())};
}

/// From just before post until the task's first line, after a `silence`.
template <class Pool>
sample start_latency(nanoseconds silence) {
  constexpr std::size_t fewest_posts = 5;
  Pool pool({});
  std::vector<double> latencies;
  alone<std::atomic<clock::time_point>> started;
  as_submitter(pool, [&] {
    const auto post_one = [&] {
      started.value = clock::time_point{};
      const auto posted = clock::now();
      pool.post([&started] { started.value = clock::now(); });
      while (started.value.load() == clock::time_point{}) std::this_thread::yield();
      return in_nanoseconds(started.value.load() - posted);
    };
    repeat_for(warm_up_time, post_one);
    const auto end = clock::now() + sample_time();
    while (latencies.size() < fewest_posts || clock::now() < end) {
      std::this_thread::sleep_for(silence);
      latencies.push_back(post_one());
    }
    pool.wait_idle();
  });
  return latency_sample(std::move(latencies));
}

template <class Pool>
void run_one_batch(Pool& pool) {
  post_batch<small_task<>>(pool, batch_size);
  pool.wait_idle();
  check_batches(1, batch_size);
}

template <class Pool>
sample idle_pool() {
  Pool pool({});
  as_submitter(pool, [&] { run_one_batch(pool); });
  return idle_cpu_percent();
}

/// The percentage of a core that the workers use, given one small task after each `gap`.
template <class Pool>
sample cpu_at_a_task_every(nanoseconds gap) {
  Pool pool({});
  sample result;
  as_submitter(pool, [&] {
    const auto send = [&] {
      spin_until(clock::now() + gap);
      pool.submit(square_task{});
    };
    repeat_for(warm_up_time, send);
    const double before = others_cpu_ns();
    const timing timed = repeat_for(200 * gap, send);
    result = {100 * (others_cpu_ns() - before) / timed.elapsed_ns};
    check(pool.submit(square_task{3}).get() == 9, "a future has its result");
  });
  return result;
}

/// Keeps every worker of a pool inside a task, so that what is posted next stays queued. It must
/// outlive those tasks.
class worker_hold {
 public:
  explicit worker_hold(std::size_t threads)
      : threads_(threads), held_(static_cast<std::ptrdiff_t>(threads)) {}

  void begin(auto& pool) {
    for (std::size_t i = 0; i < threads_; ++i) {
      pool.post([this] {
        held_.count_down();
        released_.wait();
      });
    }
    held_.wait();
  }

  void end() { released_.count_down(); }

 private:
  std::size_t threads_;
  std::latch held_;
  std::latch released_{1};
};

struct burst_memory {
  double bytes_a_task = 0;
  double percent_kept = 0;
};

/// Queues many tasks while every worker is held, then lets them run.
template <class Pool>
burst_memory burst(call kind) {
  constexpr std::size_t size = 500'000;
  constexpr std::chrono::milliseconds time_to_go_idle{100};
  const pool_shape shape{.capacity = no_bound};
  worker_hold hold(shape.threads);
  Pool pool(shape);
  double before = 0;
  double queued = 0;
  as_submitter(pool, [&] {
    run_one_batch(pool);
    hold.begin(pool);
    before = resident_bytes();
    future_batch futures(pool, kind == call::submit ? size : 0);
    kind == call::post ? post_batch<small_task<16>>(pool, size) : futures.submit();
    queued = resident_bytes() - before;
    if (kind == call::submit) queued -= size * sizeof(typename future_batch<Pool>::future);
    hold.end();
    futures.collect();
    pool.wait_idle();
  });
  if (kind == call::post) check_batches(1, size);
  std::this_thread::sleep_for(time_to_go_idle);
  // Memory is counted in pages, so a fraction of a byte is noise.
  return {std::round(queued / size), 100 * (resident_bytes() - before) / queued};
}

/// KiB gained between the first million tasks and the hundredth.
template <class Pool>
sample growth_over_100_million_tasks() {
  Pool pool({});
  double growth = 0;
  as_submitter(pool, [&] {
    future_batch futures(pool, batch_size);
    const auto run_a_million = [&] {
      for (std::size_t done = 0; done < 1'000'000; done += 2 * batch_size) {
        futures();
        run_one_batch(pool);
      }
    };
    run_a_million();
    const double before = resident_bytes();
    for (int million = 1; million < 100; ++million) run_a_million();
    growth = resident_bytes() - before;
  });
  return {growth / 1024};
}

}  // namespace bench::tasks
