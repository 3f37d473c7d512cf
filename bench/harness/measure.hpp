#pragma once

// What a workload uses to take one sample.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "harness/suite.hpp"

namespace bench {

using clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

/// Two cache lines, since x86 prefetches them in pairs.
inline constexpr std::size_t line_pair = 128;

template <class T>
struct alignas(line_pair) alone {
  T value{};
};

/// How long a timed sample lasts.
nanoseconds sample_time();
void set_sample_time(nanoseconds time);
/// Longer when the threads must share cores, so that it spans several time slices.
nanoseconds sample_time_for(std::size_t threads);
/// Long enough for a new pool's workers to start and fill their caches.
inline constexpr std::chrono::milliseconds warm_up_time{3};

/// The CPUs in the affinity mask.
std::size_t cpu_count();

/// Ends the sample's process, saying that `claim` is false.
[[noreturn, gnu::cold]] void fail(const char* claim);

inline void check(bool holds, const char* claim) {
  if (!holds) fail(claim);
}

inline void pause() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

inline double in_nanoseconds(clock::duration time) {
  return std::chrono::duration<double, std::nano>(time).count();
}

inline void spin_until(clock::time_point time) {
  while (clock::now() < time) {
  }
}

struct timing {
  std::uint64_t calls = 0;
  double elapsed_ns = 0;

  [[nodiscard]] double per_call() const { return elapsed_ns / static_cast<double>(calls); }
};

/// Calls `call` at least once, until `time` has passed. Short calls share one reading of the clock.
template <class Call>
timing repeat_for(nanoseconds time, Call call) {
  constexpr std::chrono::microseconds shortest_batch{10};
  const auto start = clock::now();
  auto now = start;
  std::uint64_t calls = 0;
  std::uint64_t batch = 1;
  do {
    for (std::uint64_t i = 0; i < batch; ++i) call();
    calls += batch;
    const auto before = now;
    now = clock::now();
    if (now - before < shortest_batch) batch *= 2;
  } while (now - start < time);
  return {calls, in_nanoseconds(now - start)};
}

/// Moves each running thread to a core of its own, if there are enough, and leaves it unpinned.
/// A new thread often starts on its parent's core, and the system takes longer than a sample to
/// part two that spin. A pool that pins its threads is left as it is.
void spread_running_threads();

/// Confines every thread to one core, as busy neighbours on the others would.
void crowd_onto_one_cpu();

/// Threads that spin until they are destroyed.
std::vector<std::jthread> busy_threads(std::size_t count);

/// Brings a new pool to the state that a long-running program would have it in.
template <class Call>
void warm_up(Call call) {
  repeat_for(warm_up_time / 2, call);
  spread_running_threads();
  repeat_for(warm_up_time / 2, call);
}

/// The time of one call on a pool that has been warmed up with it.
template <class Call>
sample time_warm(Call call) {
  warm_up(call);
  return {repeat_for(sample_time(), call).per_call()};
}

using flag = std::atomic<bool>;

enum class placement {
  /// One thread a core if there are enough cores and the caller is not confined, and otherwise left
  /// to the system.
  pinned,
  /// For threads that may start a pool's workers, which would inherit the pin.
  unpinned,
};

/// Starts `count` threads together, raises their flag after `time`, and returns the nanoseconds
/// until the last one returned.
double run_threads(std::size_t count, placement place, nanoseconds time,
                   const std::function<void(std::size_t index, const flag& stop)>& body);

/// Sorts `values`, which must not be empty.
double percentile(std::vector<double>& values, double fraction);
/// The median, with the 99th and 99.9th percentiles as notes where there are values enough.
sample latency_sample(std::vector<double> latencies_ns);

/// CPU time of the whole process, in nanoseconds.
double process_cpu_ns();
/// The same, without the calling thread.
double others_cpu_ns();
/// Lets the other threads settle, then gives the percentage of a core that they use.
sample idle_cpu_percent();
/// The row for idle_cpu_percent().
workload idle_workload(std::string name);

/// Bytes that malloc has handed out and not got back.
double heap_bytes();
/// Private memory in use by any allocator, after malloc has returned what is free.
double resident_bytes();

/// Sums what tasks and loop bodies did without making their threads share a cache line.
/// It is global because each sample has a process of its own.
namespace tally {

struct totals {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  std::uint64_t count_on_callers = 0;
};

void add(std::uint64_t count, std::uint64_t sum);
/// Says that this thread is not one of a pool's workers.
void mark_caller();
/// The totals since the last call. All the work must have been waited for.
totals take();
/// The percentage of the count that was added on a pool's own threads.
note workers_ran(const totals& all);

}  // namespace tally

}  // namespace bench
