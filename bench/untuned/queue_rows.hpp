#pragma once

// The untuned rows of the queues. `Queue` is an adapter, as in queues/workloads.hpp.

#include <array>

#include "queues/rows.hpp"
#include "untuned/contestants.hpp"
#include "untuned/inputs.hpp"

namespace bench::untuned {

/// A capacity that is part of a type cannot be drawn.
inline constexpr std::size_t fixed_capacity = 777;

/// Nanoseconds an item, for one thread that fills the queue and then drains it.
template <class Queue, class Calls>
sample fill_then_drain(std::size_t capacity, Calls calls) {
  const auto queue = std::make_unique<Queue>(queue_shape{capacity});
  const sample lap = time_local([&] {
    for (word number = 1; number <= capacity; ++number) calls.push(*queue, number, never);
    word received = 0;
    for (word number = 1; number <= capacity; ++number) {
      calls.pop(*queue, received, never);
      if (received != number) fail("items arrive in order");
    }
  });
  return {lap.value / static_cast<double>(capacity)};
}

/// Nanoseconds a batch, for one thread that pushes it and then pops it.
template <class Queue>
sample push_then_pop_batch(std::size_t length) {
  const auto queue = std::make_unique<Queue>(queue_shape{bulk_capacity});
  std::vector<float> sent(length);
  std::iota(sent.begin(), sent.end(), 1.0F);
  std::vector<float> received(length);
  const sample result = time_local([&] {
    check(queue->push_some(std::span(sent)) == length && queue->pop_some(received) == length,
          "a batch that fits moves whole");
  });
  check(received == sent, "samples arrive in order");
  return result;
}

/// Enters one contestant's rows for one kind of queue.
struct queue_entrant {
  suite& rows;
  std::string kind;
  contestant who;

  /// With `crowded`, several threads may share each side of a multi-producer queue.
  template <class Queue, class Calls>
  void stream_row(const std::string& name, std::size_t capacity, Calls calls,
                  bool crowded = false) const {
    const auto side = [&](const char* which) {
      return crowded && kind == "mpmc" ? draw(name + which, 1, 2 * cpu_count()) : 1;
    };
    const queue_shape shape{capacity, side("producers"), side("consumers")};
    const workload work =
        row_of(kind + "/" + name,
               {{"capacity", capacity}, {"in", shape.producers}, {"out", shape.consumers}},
               millions_a_second);
    queue_rows{rows, kind, who}.stream_row<Queue>(work, shape, calls);
  }

  template <template <class> class Queue, class Item>
  void item_rows() const {
    constexpr std::size_t most_bytes = std::size_t{1} << 21;
    const std::string name = "item/" + item_traits<Item>::name();
    const auto capacities = small_and_large(kind + name, 2, 300, most_bytes / (sizeof(Item) + 8));
    stream_row<Queue<Item>>(name, capacities[0], retrying{});
    stream_row<Queue<Item>>(name, capacities[1], retrying{}, true);
  }

  template <template <class> class Queue>
  void all_item_rows() const {
    item_rows<Queue, std::uint8_t>();
    item_rows<Queue, std::array<std::uint8_t, 3>>();
    item_rows<Queue, std::array<std::uint32_t, 3>>();
    item_rows<Queue, block<24>>();
    item_rows<Queue, block<40>>();
    item_rows<Queue, block<72>>();
    item_rows<Queue, block<200>>();
    item_rows<Queue, block<1000>>();
  }

  template <class Queue, class Calls>
  void call_rows(const std::string& name, std::size_t capacity, Calls calls) const {
    stream_row<Queue>(name + "/stream", capacity, calls);
    if (!Queue::holds(capacity)) return;
    rows.enter(local_row_of(kind + "/" + name + "/one_thread", {{"capacity", capacity}}), who,
               [=] { return fill_then_drain<Queue>(capacity, calls); });
  }

  template <class Queue>
  void retrying_rows() const {
    call_rows<Queue>("try", draw(kind + "try", 64, 50'000), retrying{});
  }

  template <class Queue>
  void fixed_rows() const {
    call_rows<Queue>("fixed", fixed_capacity, retrying{});
  }

  template <class Queue>
  void waiting_rows() const {
    call_rows<Queue>("wait", draw(kind + "wait", 64, 50'000), waiting{});
  }

  /// Where somebody is always waiting: at a very small queue, or in a pipeline.
  template <class Queue>
  void tight_rows() const {
    stream_row<Queue>("wait/tight", draw(kind + "tight", 1, 40), waiting{}, true);
    for (const std::size_t capacity : small_and_large(kind + "pipeline", 1, 30, 1000)) {
      const std::string key = kind + "pipeline" + std::to_string(capacity);
      const std::size_t stages = draw(key + "stages", 2, 4 * cpu_count());
      const std::size_t work_ns = draw(key + "work", 30, 10'000);
      rows.enter(local_row_of(kind + "/pipeline",
                              {{"stages", stages}, {"capacity", capacity}, {"ns", work_ns}}),
                 who, [=] { return pipeline<Queue>({stages, capacity, nanoseconds(work_ns)}); });
    }
  }

  /// Where the producer waits for an answer to each burst.
  template <class Queue, class Calls>
  void burst_rows(Calls calls) const {
    for (const std::size_t burst : small_and_large(kind + "burst", 3, 20, 500)) {
      rows.enter(row_of(kind + "/burst", {{"length", burst}}), who,
                 [=] { return round_trip<Queue>(calls, burst); });
    }
  }

  /// Where threads do other work between their calls, and so seldom collide.
  template <class Queue>
  void shared_work_rows() const {
    for (const std::size_t steps : small_and_large("shared work", 10, 200, 3000)) {
      const auto multiply = [steps](std::uint64_t number) {
        // Uneven, or the threads would fall into step.
        for (std::size_t left = steps / 2 + number * number % steps; left != 0; --left) {
          number *= number;
          asm volatile("" : "+r"(number));
        }
      };
      rows.enter(row_of(kind + "/shared_work", {{"steps", steps}}, millions_a_second), who,
                 [=] { return push_then_pop<Queue>(cpu_count(), multiply); });
    }
  }

  [[nodiscard]] std::vector<std::size_t> batch_lengths() const {
    return small_and_large(kind + "batch", 2, 40, bulk_capacity / 2);
  }

  template <class Queue>
  void batch_rows() const {
    for (const std::size_t length : batch_lengths()) {
      rows.enter(local_row_of(kind + "/bulk/one_thread", {{"batch", length}}), who,
                 [=] { return push_then_pop_batch<Queue>(length); });
    }
  }

  template <class Queue>
  void bulk_rows() const {
    batch_rows<Queue>();
    for (const std::size_t length : batch_lengths()) {
      rows.enter(row_of(kind + "/bulk/stream", {{"batch", length}}, millions_a_second), who,
                 [=] { return bulk_stream<Queue>(length); });
    }
  }

  template <class Queue>
  void lifetime_row(std::size_t capacity) const {
    if (!Queue::holds(capacity)) return;
    rows.enter(local_row_of(kind + "/construct_destroy", {{"capacity", capacity}}), who, [=] {
      return time_local([=] { escape(*std::make_unique<Queue>(queue_shape{capacity})); });
    });
  }

  template <class Queue>
  void lifetime_rows() const {
    for (const std::size_t capacity : small_and_large(kind + "lifetime", 2, 300, 100'000)) {
      lifetime_row<Queue>(capacity);
    }
  }

  /// `size_of(queue)` is timed on a queue that holds one item.
  template <class Queue>
  void size_row(auto size_of) const {
    rows.enter(local_row_of(kind + "/size"), who, [=] {
      Queue queue(queue_shape{});
      queue.push(1);
      return time_local([&] {
        escape(queue);
        check(size_of(queue) == 1, "the size is right");
      });
    });
  }

  /// `close(queue)` is timed on queues that nobody waits on, while another thread runs.
  template <class Queue>
  void close_row(auto close) const {
    rows.enter(local_row_of(kind + "/close"), who, [=] {
      constexpr std::size_t count = 200;
      std::vector<std::unique_ptr<Queue>> queues(count);
      for (auto& queue : queues) queue = std::make_unique<Queue>(queue_shape{2});
      alone<flag> closed;
      const double elapsed_ns =
          run_threads(2, placement::pinned, {}, [&](std::size_t side, const flag&) {
            if (side == 0) {
              for (auto& queue : queues) close(*queue);
              closed.value = true;
            }
            while (!closed.value) pause();
          });
      return sample{elapsed_ns / count};
    });
  }

  /// `times_out(queue, time)` waits on an empty queue. The figure is the time beyond `time`.
  template <class Queue>
  void timeout_rows(auto times_out) const {
    for (const std::size_t limit_us : {std::size_t{0}, draw("timeout", 20, 500)}) {
      rows.enter(local_row_of(kind + "/timeout_overrun", {{"us", limit_us}}), who, [=] {
        const std::chrono::microseconds limit(limit_us);
        Queue queue(queue_shape{});
        const sample waited = time_local([&] { check(times_out(queue, limit), "it times out"); });
        return sample{waited.value - in_nanoseconds(limit)};
      });
    }
  }
};

}  // namespace bench::untuned
