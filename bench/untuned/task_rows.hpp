#pragma once

// The untuned rows of the thread pool. `Pool` is an adapter, as in tasks/workloads.hpp. Times are
// for one task.

#include <algorithm>
#include <vector>

#include "tasks/workloads.hpp"
#include "untuned/contestants.hpp"
#include "untuned/inputs.hpp"

namespace bench::untuned {

inline std::size_t draw_threads(const std::string& key) { return draw(key, 1, 3 * cpu_count()); }

/// Making a group, waiting for it and destroying it.
inline workload empty_group_row() { return local_row_of("pool/task_group/construct_destroy"); }

/// Nanoseconds for cancel_pending() to drop `size` tasks.
template <class Pool>
double cancel_queued(std::size_t size) {
  tasks::worker_hold hold(cpu_count());
  Pool pool({.capacity = tasks::no_bound});
  hold.begin(pool);
  tasks::post_batch<tasks::small_task<>>(pool, size);
  const auto start = clock::now();
  const std::size_t dropped = pool.cancel_pending();
  const double elapsed_ns = in_nanoseconds(clock::now() - start);
  hold.end();
  pool.wait_idle();
  check(dropped == size && tally::take().count == 0, "every queued task is dropped");
  return elapsed_ns;
}

/// Splits unevenly, as the Fibonacci numbers do, and returns how many leaves there were.
std::size_t fibonacci_tree(const auto& make_group, std::size_t depth, nanoseconds leaf) {
  if (depth < 2) {
    spin_until(clock::now() + leaf);
    return 1;
  }
  std::size_t larger = 0;
  auto group = make_group();
  group.run([&] { larger = fibonacci_tree(make_group, depth - 1, leaf); });
  const std::size_t smaller = fibonacci_tree(make_group, depth - 2, leaf);
  group.wait();
  return larger + smaller;
}

/// Enters one contestant's rows.
struct task_entrant {
  suite& rows;
  contestant who;

  /// The row that every other way to post enters too.
  template <class Pool>
  void post_row() const {
    const std::size_t batch = draw("post", 50, 4000);
    rows.enter(row_of("pool/post", {{"batch", batch}}), who,
               [=] { return tasks::post_then_wait<Pool>({}, batch); });
  }

  template <class Pool>
  void submit_rows() const {
    for (const std::size_t batch : small_and_large("submit", 1, 30, 4000)) {
      rows.enter(row_of("pool/submit", {{"batch", batch}}), who,
                 [=] { return tasks::submit_then_get<Pool>({}, batch); });
    }
  }

  /// Tasks that take time, on a pool of the default size and on another.
  template <class Pool>
  void length_rows() const {
    for (const std::size_t length_ns : small_and_large("length", 200, 5000, 200'000)) {
      const std::string key = "length" + std::to_string(length_ns);
      const std::size_t batch = draw(key, 2, 4'000'000 / length_ns);
      for (const std::size_t threads : {cpu_count(), cpu_count() + draw_threads(key + "threads")}) {
        rows.enter(
            row_of("pool/length", {{"ns", length_ns}, {"batch", batch}, {"threads", threads}}), who,
            [=] {
              return tasks::submit_then_get<Pool>({.threads = threads}, batch,
                                                  nanoseconds(length_ns));
            });
      }
    }
  }

  template <class Pool, std::size_t Bytes>
  void capture_row() const {
    const std::string name = "pool/capture/" + std::to_string(Bytes) + "B";
    const std::size_t batch = draw(name, 1, 20'000);
    const std::size_t threads = draw_threads(name + "threads");
    rows.enter(row_of(name, {{"batch", batch}, {"threads", threads}}), who, [=] {
      return tasks::post_then_wait<Pool, tasks::small_task<Bytes>>({.threads = threads}, batch);
    });
  }

  /// The rows that any pool can run.
  template <class Pool>
  void all_rows() const {
    post_row<Pool>();
    submit_rows<Pool>();
    length_rows<Pool>();
    capture_row<Pool, 24>();
    capture_row<Pool, 40>();
    capture_row<Pool, 72>();
    capture_row<Pool, 200>();
    capture_row<Pool, 1000>();
    const std::size_t submitters = draw("submitters", 2, 3 * cpu_count());
    rows.enter(row_of("pool/submitters", {{"count", submitters}}), who,
               [=] { return tasks::many_submitters<Pool>(submitters, tasks::call::post); });
  }

  /// A pool's whole life, with one task. For a pool that joins its threads when it ends.
  template <class Pool>
  void lifetime_rows() const {
    for (const std::size_t threads : small_and_large("pool lifetime", 1, 3, 24)) {
      rows.enter(local_row_of("pool/construct_destroy", {{"threads", threads}}), who, [=] {
        return time_local([=] {
          Pool pool({.threads = threads});
          check(pool.submit(tasks::square_task{3}).get() == 9, "a future has its result");
        });
      });
    }
  }

  /// `chain(pool, links)` adds 1 to 0 in each of `links` tasks, each after the one before.
  template <class Pool>
  void chain_rows(auto chain) const {
    for (const std::size_t links : small_and_large("chain", 2, 30, 2000)) {
      rows.enter(row_of("pool/then", {{"links", links}}), who, [=] {
        Pool pool(tasks::pool_shape{});
        const sample whole =
            time_warm([&] { check(chain(pool, links) == links, "each link runs once"); });
        return sample{whole.value / static_cast<double>(links)};
      });
    }
  }

  /// A task that adds tasks to a group and waits for them. `in_a_task(body)` returns
  /// body(make_group) from inside a pool with a thread for each core.
  void fan_out_rows(auto in_a_task) const {
    for (const std::size_t length_ns : small_and_large("fan out", 200, 5000, 100'000)) {
      const std::size_t width = draw("fan out" + std::to_string(length_ns), 4, 100);
      const auto time_fan = [=](const auto& make_group) {
        std::vector<std::size_t> runs(width);
        std::size_t calls = 0;
        const sample whole = time_warm([&] {
          auto group = make_group();
          for (std::size_t& count : runs) {
            group.run([&count, length_ns] {
              spin_until(clock::now() + nanoseconds(length_ns));
              ++count;
            });
          }
          group.wait();
          ++calls;
        });
        check(std::ranges::count(runs, calls) == std::ssize(runs), "each task runs once");
        return sample{whole.value / static_cast<double>(width)};
      };
      rows.enter(row_of("pool/fan_out", {{"ns", length_ns}, {"width", width}}), who,
                 [=] { return in_a_task(time_fan); });
    }
  }

  /// The same, where those tasks do so too.
  void recursion_rows(auto in_a_task) const {
    for (const std::size_t leaf_ns : small_and_large("recursion", 30, 1000, 10'000)) {
      const auto time_tree = [=](const auto& make_group) {
        constexpr std::size_t depth = 13;
        constexpr std::size_t leaves = 377;
        const sample whole = time_warm([&] {
          check(fibonacci_tree(make_group, depth, nanoseconds(leaf_ns)) == leaves,
                "each leaf runs once");
        });
        return sample{whole.value / leaves};
      };
      rows.enter(row_of("pool/recursion", {{"ns", leaf_ns}}), who,
                 [=] { return in_a_task(time_tree); });
    }
  }

  /// For a pool that has a bound, cancel_pending() and queued().
  template <class Pool>
  void control_rows() const {
    for (const std::size_t capacity : small_and_large("bound", 1, 30, 900)) {
      rows.enter(row_of("pool/full_queue", {{"capacity", capacity}}), who,
                 [=] { return tasks::post_then_wait<Pool>({.capacity = capacity}); });
    }
    for (const std::size_t size : small_and_large("cancel", 20, 500, 50'000)) {
      rows.enter(local_row_of("pool/cancel_pending", {{"tasks", size}}), who, [=] {
        cancel_queued<Pool>(size);
        return sample{cancel_queued<Pool>(size) / static_cast<double>(size)};
      });
    }
    for (const std::size_t threads : small_and_large("stats", 1, 3, 24)) {
      rows.enter(local_row_of("pool/stats", {{"threads", threads}}), who, [=] {
        Pool pool({.threads = threads});
        return time_local([&] { check(pool.queued() == 0, "nothing is queued"); });
      });
    }
    rows.enter(local_row_of("pool/wait_idle_when_idle"), who, [] {
      Pool pool(tasks::pool_shape{});
      return time_local([&] { pool.wait_idle(); });
    });
  }
};

}  // namespace bench::untuned
