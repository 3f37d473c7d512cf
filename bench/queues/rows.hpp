#pragma once

// The rows that both kinds of queue have. `Queue` is an adapter template over the item type.

#include <string>

#include "queues/bulk_workload.hpp"
#include "queues/pipeline_workload.hpp"
#include "queues/workloads.hpp"

namespace bench {

using word = std::uint64_t;

/// Enters one contestant's rows, whose names start with `sweep/<kind>/` unless they are targets.
struct queue_rows {
  suite& rows;
  std::string kind;
  contestant who;

  template <class Queue, class Calls>
  void stream_row(const workload& work, const queue_shape& shape, Calls calls) const {
    if constexpr (Queue::usable) {
      if (!Queue::holds(shape.capacity)) return;
      rows.enter(work, who, [=] { return stream<Queue>(shape, calls); });
    }
  }

  [[nodiscard]] workload sweep(const std::string& name, const char* unit) const {
    return {"sweep/" + kind + "/" + name, unit};
  }

  template <template <class> class Queue, class... Items>
  void item_rows() const {
    (stream_row<Queue<Items>>(sweep("item/" + item_traits<Items>::name(), millions_a_second), {},
                              retrying{}),
     ...);
  }

  template <class Queue, class Calls>
  void capacity_rows(Calls calls) const {
    for (const std::size_t capacity : {1U, 2U, 7U, 64U, 1000U, 100'000U, 1U << 20}) {
      stream_row<Queue>(sweep("capacity/" + std::to_string(capacity), millions_a_second),
                        {capacity}, calls);
    }
  }

  template <class Queue, class Calls>
  void latency_row(const std::string& name, const queue_shape& shape, Calls calls,
                   nanoseconds gap) const {
    rows.enter(sweep("latency/" + name, "ns"), who,
               [=] { return latency<Queue>(shape, calls, gap); });
  }

  template <class Queue, class Calls>
  void hot_latency_rows(Calls calls) const {
    latency_row<Queue>("lone", {}, calls, std::chrono::microseconds(4));
    latency_row<Queue>("under_load", {}, calls, {});
  }

  void one_cpu_row(const std::string& name, const char* unit, auto take_sample) const {
    workload work = sweep("one_cpu/" + name, unit);
    work.depends_on_floor = false;
    rows.enter(work, who, [=] {
      crowd_onto_one_cpu();
      return take_sample();
    });
  }

  /// For a queue whose push and pop can sleep.
  template <class Queue>
  void sleeping_rows() const {
    latency_row<Queue>("after_1ms", {}, waiting{}, std::chrono::milliseconds(1));
    rows.enter(idle_workload("target/" + kind + "/idle_cpu"), who, idle_waiters<Queue>);
    one_cpu_row("round_trip", "ns", [] { return round_trip<Queue>(waiting{}); });
    for (const std::size_t capacity : {16U, 1024U}) {
      one_cpu_row("stream/" + std::to_string(capacity), millions_a_second,
                  [=] { return stream<Queue>({capacity}, waiting{}); });
    }
    for (const std::size_t stages : {cpu_count() + 1, 3 * cpu_count()}) {
      for (const std::size_t capacity : {8U, 256U}) {
        workload work =
            sweep("pipeline/" + std::to_string(stages) + "/" + std::to_string(capacity), "ns");
        work.depends_on_floor = false;
        rows.enter(work, who,
                   [=] { return pipeline<Queue>({stages, capacity, nanoseconds(500)}); });
      }
    }
  }

  template <class Queue>
  void bulk_row(const workload& work, std::size_t block_size) const {
    rows.enter(work, who, [=] { return bulk_stream<Queue>(block_size); });
  }

  template <class Queue>
  void bulk_sweep_row(std::size_t block_size) const {
    bulk_row<Queue>(sweep("bulk/" + std::to_string(block_size), millions_a_second), block_size);
  }
};

}  // namespace bench
