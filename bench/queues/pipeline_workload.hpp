#pragma once

// Stages that pass items on with push and pop. `Queue` is an adapter, as in workloads.hpp.

#include <memory>
#include <vector>

#include "queues/workloads.hpp"

namespace bench {

struct pipeline_shape {
  std::size_t stages;    ///< Threads, from 2.
  std::size_t capacity;  ///< Of each queue between two.
  nanoseconds work;      ///< What each stage spends on an item.
};

/// Nanoseconds an item.
template <class Queue>
sample pipeline(const pipeline_shape& shape) {
  constexpr std::uint64_t end_marker = 0;
  std::vector<std::unique_ptr<Queue>> queues(shape.stages - 1);
  for (auto& queue : queues) queue = std::make_unique<Queue>(queue_shape{shape.capacity});
  std::vector<std::uint64_t> counts(shape.stages);

  const auto run_stage = [&](std::size_t stage, const flag& stop) {
    for (std::uint64_t count = 0;; ++count) {
      std::uint64_t item = count + 1;
      if (stage != 0) {
        queues[stage - 1]->pop(item);
      } else if (count != 0 && stop.load(std::memory_order_relaxed)) {
        item = end_marker;
      }
      if (item != end_marker && item != count + 1) fail("items arrive in order");
      spin_until(clock::now() + shape.work);
      if (stage != queues.size()) queues[stage]->push(+item);
      if (item == end_marker) {
        counts[stage] = count;
        return;
      }
    }
  };
  const double elapsed_ns =
      run_threads(shape.stages, placement::unpinned, sample_time_for(shape.stages), run_stage);
  check(counts.front() == counts.back(), "every item reaches the last stage");
  return {elapsed_ns / static_cast<double>(counts.back())};
}

}  // namespace bench
