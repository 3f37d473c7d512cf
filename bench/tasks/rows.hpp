#pragma once

// The rows of bench_thread_pool. Times are for one task.

#include <string>

#include "tasks/contestants.hpp"
#include "tasks/workloads.hpp"

namespace bench::tasks {

inline workload target(const std::string& name, double factor) {
  return {"target/pool/" + name, "ns", {goal::times(factor)}};
}

inline workload post_then_wait_target() {
  workload work = target("post_1000_wait_idle", 2);
  work.also_against = {"pool whose workers run every task",
                       [](const sample& figure) { return figure.notes[0].value >= 100; }};
  return work;
}

inline workload sweep(const std::string& name) { return {"sweep/pool/" + name, "ns"}; }

inline workload memory(const std::string& name, const char* unit, double bound) {
  return {.name = "target/pool/memory/" + name,
          .unit = unit,
          .goals = {goal::at_most(bound)},
          .depends_on_floor = false,
          .single_round = true,
          .sample_limit = std::chrono::seconds(60)};
}

/// The reference that a crowded pool is held to.
inline constexpr const char* uncrowded = "bobbin with a worker a core";

template <class Pool>
void enter_crowded(suite& rows, const contestant& who, std::size_t workers_per_core) {
  const pool_shape shape{.threads = workers_per_core * cpu_count()};
  const auto row = [](const std::string& name) {
    return workload{"target/pool/16_workers_a_core/" + name, "ns", {goal::within(2, uncrowded)}};
  };
  rows.enter(row("post"), who, [=] { return post_then_wait<Pool>(shape); });
  rows.enter(row("submit"), who, [=] { return submit_then_get<Pool>(shape, batch_size); });
}

template <class Pool, std::size_t... Bytes>
void enter_captures(suite& rows, const contestant& who) {
  (rows.enter(sweep("capture/" + std::to_string(Bytes) + "B"), who,
              [] { return post_then_wait<Pool, small_task<Bytes>>({}); }),
   ...);
}

/// The rows that any pool can run.
template <class Pool>
void enter_pool(suite& rows, const contestant& who) {
  rows.enter(target("submit_1000_get_1000", 6), who,
             [] { return submit_then_get<Pool>({}, batch_size); });
  rows.enter(target("submit_get", 20), who, [] { return submit_then_get<Pool>({}, 1); });
  rows.enter(post_then_wait_target(), who, [] { return post_then_wait<Pool>({}); });
  enter_crowded<Pool>(rows, who, 16);
  rows.enter(idle_workload("target/pool/idle_cpu"), who, idle_pool<Pool>);

  for (const std::size_t submitters : {1U, 2U, 4U, 8U}) {
    rows.enter(sweep("submitters/post/" + std::to_string(submitters)), who,
               [=] { return many_submitters<Pool>(submitters, call::post); });
  }
  for (const std::size_t submitters : {2U, 8U}) {
    rows.enter(sweep("submitters/submit/" + std::to_string(submitters)), who,
               [=] { return many_submitters<Pool>(submitters, call::submit); });
  }
  enter_captures<Pool, 32, 64, 256, 1024>(rows, who);
  rows.enter(sweep("length/1us"), who, [] { return post_then_wait<Pool, long_task<1000>>({}); });
  rows.enter(sweep("length/100us"), who,
             [] { return post_then_wait<Pool, long_task<100'000>>({}, 50 * cpu_count()); });
  const auto futures_row = [&](std::size_t workers, std::size_t tasks, int length_us) {
    rows.enter(sweep("futures/" + std::to_string(tasks) + "x" + std::to_string(length_us) +
                     "us/workers=" + std::to_string(workers)),
               who, [=] {
                 return submit_then_get<Pool>({.threads = workers}, tasks,
                                              std::chrono::microseconds(length_us));
               });
  };
  futures_row(cpu_count(), batch_size, 2);
  futures_row(cpu_count(), 100, 10);
  futures_row(cpu_count(), 4 * cpu_count(), 20);
  futures_row(4 * cpu_count(), 4 * cpu_count(), 20);
  rows.enter(sweep("recursive_posts"), who, recursive_posts<Pool>);
  for (const std::size_t batch : {1U, 100U}) {
    workload work = sweep("beside_busy/submit_" + std::to_string(batch));
    work.depends_on_floor = false;
    rows.enter(work, who, [=] {
      const auto busy = busy_threads(cpu_count() - 1);
      return submit_then_get<Pool>({}, batch);
    });
  }
  rows.enter(sweep("one_each/20us"), who,
             [] { return post_then_wait<Pool, long_task<20'000>>({}, cpu_count()); });
  rows.enter(sweep("one_each/300us"), who,
             [] { return post_then_wait<Pool, long_task<300'000>>({}, cpu_count()); });
  rows.enter(
      {.name = "sweep/pool/cpu_at_a_task_every_100us", .unit = "% CPU", .depends_on_floor = false},
      who, [] { return cpu_at_a_task_every<Pool>(std::chrono::microseconds(100)); });
  rows.enter(sweep("start_latency/hot"), who, [] { return start_latency<Pool>({}); });
  rows.enter(sweep("start_latency/asleep"), who,
             [] { return start_latency<Pool>(std::chrono::milliseconds(3)); });
}

/// For a pool that makes submitters wait when it is full.
template <class Pool>
void enter_bounded(suite& rows, const contestant& who) {
  for (const std::size_t capacity : {1U, 16U}) {
    rows.enter(sweep("full_queue/" + std::to_string(capacity)), who,
               [=] { return post_then_wait<Pool>({.capacity = capacity}); });
  }
  rows.enter(sweep("full_queue/16_with_1us_tasks"), who,
             [] { return post_then_wait<Pool, long_task<1000>>({.capacity = 16}); });
}

/// For a pool that can queue any number of tasks.
template <class Pool>
void enter_bursts(suite& rows, const contestant& who) {
  constexpr double most_bytes = 192;
  // Leaves room for a cache of free blocks, and none for keeping the burst.
  constexpr double most_percent_kept = 5;
  for (const call kind : {call::post, call::submit}) {
    const std::string name = kind == call::post ? "post" : "submit";
    rows.enter(memory("waiting_task/" + name, "B", most_bytes), who,
               [=] { return sample{burst<Pool>(kind).bytes_a_task}; });
    rows.enter(memory("kept_after_burst/" + name, "%", most_percent_kept), who,
               [=] { return sample{burst<Pool>(kind).percent_kept}; });
  }
}

}  // namespace bench::tasks
