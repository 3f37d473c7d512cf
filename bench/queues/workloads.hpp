#pragma once

// The queue workloads. A contestant is an adapter over one item type, with
//
//   explicit Queue(const queue_shape&);
//   bool try_push(item&&), try_pop(item&);   for `retrying`
//   void push(item&&), pop(item&);           for `waiting`
//
// and a base class `adapter<item>`, whose defaults it may hide.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "harness/measure.hpp"
#include "queues/items.hpp"

namespace bench {

struct queue_shape {
  std::size_t capacity = 1024;
  std::size_t producers = 1;
  std::size_t consumers = 1;

  [[nodiscard]] std::size_t threads() const { return producers + consumers; }
};

template <class T>
struct adapter {
  using item_type = T;
  /// False if the queue cannot carry a T.
  static constexpr bool usable = true;
  /// True if a thread that both pushes and pops keeps to a private queue.
  static constexpr bool pops_own_items = false;
  /// False if the queue would refuse the capacity, or hold over twice as much.
  static bool holds(std::size_t /*capacity*/) { return true; }
};

/// What one thread calls: the queue itself, unless it has per-thread state.
template <class Queue>
decltype(auto) open_port(Queue& queue) {
  if constexpr (requires { typename Queue::port; }) {
    return typename Queue::port(queue);
  } else {
    return (queue);
  }
}

/// Calls try_push and try_pop until they succeed or the flag is raised.
struct retrying {
  /// Between tries. A thread that shares its core yields instead.
  unsigned pauses = 0;
  bool yields = false;

  [[nodiscard]] retrying among(std::size_t threads) const {
    return {pauses, threads > cpu_count()};
  }

  template <class Port, class T>
  [[gnu::always_inline]] bool push(Port& port, T item, const flag& give_up) const {
    // NOLINTNEXTLINE(bugprone-use-after-move): a refused push leaves the item alone.
    while (!port.try_push(std::move(item))) {
      if (!rest(give_up)) return false;
    }
    return true;
  }

  template <class Port, class T>
  [[gnu::always_inline]] bool pop(Port& port, T& item, const flag& give_up) const {
    while (!port.try_pop(item)) {
      if (!rest(give_up)) return false;
    }
    return true;
  }

  [[nodiscard]] bool rest(const flag& give_up) const {
    if (yields) std::this_thread::yield();
    for (unsigned i = 0; i < pauses; ++i) pause();
    return !give_up.load(std::memory_order_relaxed);
  }

  template <class T, class Port>
  void dismiss_consumer(Port& /*port*/) const {}
};

/// Calls the queue's own push and pop. Few peers can close, so a marker ends each consumer.
struct waiting {
  static constexpr std::uint64_t end_marker = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] waiting among(std::size_t /*threads*/) const { return *this; }

  template <class Port, class T>
  [[gnu::always_inline]] bool push(Port& port, T item, const flag& /*give_up*/) const {
    port.push(std::move(item));
    return true;
  }

  template <class Port, class T>
  [[gnu::always_inline]] bool pop(Port& port, T& item, const flag& /*give_up*/) const {
    port.pop(item);
    return item_traits<T>::number(item) != end_marker;
  }

  template <class T, class Port>
  void dismiss_consumer(Port& port) const {
    port.push(item_traits<T>::make(end_marker));
  }
};

template <class Queue>
concept can_retry =
    requires(Queue& queue, typename Queue::item_type item) { open_port(queue).try_pop(item); };

template <class Queue>
concept can_wait =
    requires(Queue& queue, typename Queue::item_type item) { open_port(queue).pop(item); };

inline constexpr flag never{false};

/// What one thread pushed or popped.
struct ledger {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;

  void add(std::uint64_t number) {
    ++count;
    sum += number;
  }

  friend ledger operator+(ledger a, ledger b) { return {a.count + b.count, a.sum + b.sum}; }
  friend bool operator==(ledger, ledger) = default;
};

inline ledger total(const std::vector<ledger>& ledgers) {
  return std::accumulate(ledgers.begin(), ledgers.end(), ledger{});
}

/// Millions a second, and among several producers the slowest one's part of an equal share.
inline sample throughput(const std::vector<ledger>& pushed, double elapsed_ns) {
  const auto count = static_cast<double>(total(pushed).count);
  sample result{1000 * count / elapsed_ns};
  if (pushed.size() > 1) {
    const std::uint64_t fewest = std::ranges::min(pushed, {}, &ledger::count).count;
    const double part = static_cast<double>(fewest * pushed.size()) / count;
    result.notes[0] = {"slowest producer", 100 * part, "% of fair"};
  }
  return result;
}

/// A queue that has been round once, so that no page fault is timed.
template <class Queue, class Calls>
std::unique_ptr<Queue> make_warm_queue(const queue_shape& shape, Calls calls) {
  using item = typename Queue::item_type;
  auto queue = std::make_unique<Queue>(shape);
  auto&& port = open_port(*queue);
  item received{};
  for (std::size_t i = 0; i < shape.capacity; ++i) {
    calls.push(port, item_traits<item>::make(1), never);
    calls.pop(port, received, never);
  }
  return queue;
}

// The two timed loops are functions of their own, so that their counters stay in registers.

template <class T, class Port, class Calls, class Next>
[[gnu::noinline]] ledger produce(Port& port, Calls calls, const flag& stop, Next next) {
  ledger pushed;
  while (!stop.load(std::memory_order_relaxed)) {
    const std::uint64_t number = next(pushed.count);
    if (!calls.push(port, item_traits<T>::make(number), stop)) break;
    pushed.add(number);
  }
  return pushed;
}

template <class T, class Port, class Calls, class Observe>
[[gnu::noinline]] ledger consume(Port& port, Calls calls, const flag& give_up, Observe observe) {
  ledger popped;
  for (T received{}; calls.pop(port, received, give_up);) {
    const std::uint64_t number = item_traits<T>::number(received);
    observe(popped.count, number);
    popped.add(number);
  }
  return popped;
}

struct transfer_result {
  std::vector<ledger> pushed;
  double elapsed_ns = 0;
};

/// Producers push `next(count so far)` until the time is up, and consumers give each number to
/// `observer_for(consumer)(count so far, number)`. Checks that what went in came out.
template <class Queue, class Calls, class Next, class Observer>
transfer_result transfer(const queue_shape& shape, Calls given_calls, Next next,
                         Observer observer_for) {
  using item = typename Queue::item_type;
  using traits = item_traits<item>;
  const auto queue = make_warm_queue<Queue>(shape, given_calls);
  std::vector<ledger> pushed(shape.producers);
  std::vector<ledger> popped(shape.consumers + 1);
  std::atomic<std::size_t> producing{shape.producers};
  alone<flag> produced;

  const double elapsed_ns = run_threads(
      shape.threads(), placement::pinned, sample_time_for(shape.threads()),
      [&](std::size_t index, const flag& stop) {
        const Calls calls = given_calls.among(shape.threads());
        auto&& port = open_port(*queue);
        if (index < shape.consumers) {
          popped[index] = consume<item>(port, calls, produced.value, observer_for(index));
          return;
        }
        pushed[index - shape.consumers] = produce<item>(port, calls, stop, next);
        if (--producing > 0) return;
        produced.value = true;
        for (std::size_t i = 0; i < shape.consumers; ++i) {
          calls.template dismiss_consumer<item>(port);
        }
      });
  // A consumer can give up just as the last items arrive, and where there is no order between
  // producers an end marker can overtake items.
  if constexpr (can_retry<Queue>) {
    auto&& port = open_port(*queue);
    for (item left{}; port.try_pop(left);) popped.back().add(traits::number(left));
  }
  check(total(pushed) == total(popped), "the items popped are the items pushed");
  return {std::move(pushed), elapsed_ns};
}

/// Producers push as fast as they can.
template <class Queue, class Calls>
sample stream(const queue_shape& shape, Calls calls) {
  // Numbers stay below the end marker, and fit the item.
  static constexpr auto number_after = [](std::uint64_t count) {
    return count % highest_number<typename Queue::item_type> + 1;
  };
  const auto result = transfer<Queue>(shape, calls, number_after, [&](std::size_t /*consumer*/) {
    return [one_to_one = shape.threads() == 2](std::uint64_t count, std::uint64_t number) {
      if (number != number_after(count) && one_to_one) fail("items arrive in order");
    };
  });
  return throughput(result.pushed, result.elapsed_ns);
}

inline std::uint64_t timestamp() {
  return static_cast<std::uint64_t>(nanoseconds(clock::now().time_since_epoch()).count());
}

/// Collects latencies from several threads, with no allocation or page fault while they run.
class latency_log {
 public:
  explicit latency_log(std::size_t threads) : logs_(threads) {
    for (auto& log : logs_) {
      log.value.resize(most_entries);
      log.value.clear();
    }
  }

  void add_since(std::size_t thread, std::uint64_t stamp) {
    auto& log = logs_[thread].value;
    if (log.size() < most_entries) log.push_back(static_cast<double>(timestamp() - stamp));
  }

  [[nodiscard]] sample percentiles() const {
    std::vector<double> all;
    for (const auto& log : logs_) all.insert(all.end(), log.value.begin(), log.value.end());
    return latency_sample(std::move(all));
  }

 private:
  static constexpr std::size_t most_entries = std::size_t{1} << 15;
  std::vector<alone<std::vector<double>>> logs_;
};

/// The time from just before a push to just after its pop, one reading of the clock included.
/// With a `gap` each message travels alone. With none the producers run flat out, and stamp few
/// enough messages that the clock does not pace them.
template <class Queue, class Calls>
sample latency(const queue_shape& shape, Calls calls, nanoseconds gap) {
  static constexpr std::uint64_t unstamped = 1;
  constexpr std::uint64_t stamp_interval = 61;  // A prime, to visit every place in a cache line.
  latency_log log(shape.consumers);
  transfer<Queue>(
      shape, calls,
      [gap](std::uint64_t count) {
        if (gap > nanoseconds::zero()) {
          spin_until(clock::now() + gap);
        } else if (count % stamp_interval != 0) {
          return unstamped;
        }
        return timestamp();
      },
      [&log](std::size_t consumer) {
        return [&log, consumer](std::uint64_t /*count*/, std::uint64_t stamp) {
          if (stamp != unstamped) log.add_since(consumer, stamp);
        };
      });
  return log.percentiles();
}

/// A burst of messages goes out through one queue and comes back through another.
template <class Queue, class Calls, class Count = std::integral_constant<std::size_t, 1>>
sample round_trip(Calls given_calls, Count burst = {}) {
  using item = typename Queue::item_type;
  const auto out = make_warm_queue<Queue>({}, given_calls);
  const auto back = make_warm_queue<Queue>({}, given_calls);
  alone<flag> finished;
  std::uint64_t trips = 0;
  const double elapsed_ns =
      run_threads(2, placement::pinned, sample_time(), [&](std::size_t side, const flag& stop) {
        const Calls calls = given_calls.among(2);
        auto&& out_port = open_port(*out);
        auto&& back_port = open_port(*back);
        item received{};
        if (side == 1) {
          while (calls.pop(out_port, received, finished.value)) {
            calls.push(back_port, received, never);
          }
          return;
        }
        item sent = 0;
        while (!stop.load(std::memory_order_relaxed)) {
          for (std::size_t i = 0; i < burst; ++i) calls.push(out_port, ++sent, never);
          for (std::size_t i = 0; i < burst; ++i) calls.pop(back_port, received, never);
          if (received != sent) fail("the last message comes back last, and unchanged");
        }
        trips = sent / burst;
        finished.value = true;
        calls.template dismiss_consumer<item>(out_port);
      });
  return {elapsed_ns / static_cast<double>(trips)};
}

struct no_work {
  void operator()(std::uint64_t /*number*/) const {}
};

/// Every thread pushes an item, pops one and works on it. Gives pairs a second, or with `Timed` the
/// percentiles of one pair, which show what a back-off costs the thread that loses.
template <class Queue, bool Timed = false, class Work = no_work>
sample push_then_pop(std::size_t threads, Work work = {}) {
  const auto queue = make_warm_queue<Queue>({1024, threads, threads}, retrying{});
  std::vector<ledger> pushed(threads);
  std::vector<ledger> popped(threads);
  latency_log log(Timed ? threads : 0);
  const double elapsed_ns = run_threads(threads, placement::pinned, sample_time_for(threads),
                                        [&](std::size_t index, const flag& stop) {
                                          const retrying calls = retrying{}.among(threads);
                                          auto&& port = open_port(*queue);
                                          ledger in;
                                          ledger out;
                                          typename Queue::item_type received{};
                                          while (!stop.load(std::memory_order_relaxed)) {
                                            const std::uint64_t stamp = Timed ? timestamp() : 0;
                                            if (!calls.push(port, in.count + 1, stop)) break;
                                            in.add(in.count + 1);
                                            calls.pop(port, received, never);
                                            out.add(received);
                                            if constexpr (Timed) log.add_since(index, stamp);
                                            work(received);
                                          }
                                          pushed[index] = {in.count, in.sum};
                                          popped[index] = {out.count, out.sum};
                                        });
  check(total(pushed) == total(popped), "the items popped are the items pushed");
  return Timed ? log.percentiles() : throughput(pushed, elapsed_ns);
}

/// The CPU used by one thread that waits to pop and another that waits to push.
template <class Queue>
sample idle_waiters() {
  constexpr std::size_t capacity = 64;
  Queue empty({capacity});
  Queue full({capacity});
  std::uint64_t received = 0;
  std::thread consumer([&] { empty.pop(received); });
  std::thread producer([&] {
    for (std::uint64_t number = 1; number <= 2 * capacity; ++number) full.push(+number);
  });
  const sample result = idle_cpu_percent();
  empty.push(1);
  std::uint64_t last = 0;
  for (std::size_t i = 0; i < 2 * capacity; ++i) full.pop(last);
  consumer.join();
  producer.join();
  check(received == 1 && last == 2 * capacity, "both waiters wake");
  return result;
}

}  // namespace bench
