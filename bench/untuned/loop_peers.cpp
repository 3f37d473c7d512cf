#include "untuned/loop_rows.hpp"
#include "untuned/range_rows.hpp"

#ifdef BENCH_HAS_OPENMP
#include <omp.h>
#endif
#ifdef BENCH_HAS_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_sort.h>
#endif

namespace bench::untuned {
namespace {

struct serial_library {
  explicit serial_library(std::size_t /*threads*/) {}

  static void for_blocks(std::size_t size, std::size_t grain, auto body) {
    for (std::size_t first = 0; first < size; first += grain) {
      body(first, std::min(size, first + grain));
    }
  }
  static void for_each(auto& items, auto body) { std::for_each(items.begin(), items.end(), body); }
  static void sort(auto& items) { std::sort(items.begin(), items.end()); }
  static void invoke(auto... functions) { (functions(), ...); }
};

#ifdef BENCH_HAS_TBB
class tbb_library {
 public:
  explicit tbb_library(std::size_t threads)
      : limit_(tbb::global_control::max_allowed_parallelism, threads) {}

  static void for_blocks(std::size_t size, std::size_t grain, auto body) {
    using range = tbb::blocked_range<std::size_t>;
    tbb::parallel_for(
        range(0, size, grain), [body](const range& part) { body(part.begin(), part.end()); },
        tbb::simple_partitioner());
  }
  static void for_each(auto& items, auto body) { tbb::parallel_for_each(items, body); }
  static void sort(auto& items) { tbb::parallel_sort(items); }
  static void invoke(auto... functions) { tbb::parallel_invoke(functions...); }

 private:
  tbb::global_control limit_;
};
#endif

#ifdef BENCH_HAS_OPENMP
sample openmp_team_entry() {
  return time_team_entry([threads = static_cast<int>(cpu_count())](auto body) {
#pragma omp parallel num_threads(threads)
    body(static_cast<std::size_t>(omp_get_thread_num()));
  });
}
#endif

}  // namespace

void enter_peer_loops(suite& rows) {
  for (const loops::loop_entrant& entered : loops::rivals()) {
    const std::string& name = entered.who.name;
    enter_loop_shapes(rows, entered);
    // These have no threads of their own to start, and are also the only ones that can nest.
    if (name == loops::serial || name == "OpenMP" || name.starts_with("oneTBB")) {
      enter_nested_loops(rows, entered);
    } else {
      enter_loop_lifetime(rows, entered);
    }
  }
  for (const auto& entered : algorithms::rivals()) enter_algorithm_rows(rows, entered);
  enter_range_rows<serial_library>(rows, {loops::serial, role::reference});
#ifdef BENCH_HAS_TBB
  enter_range_rows<tbb_library>(rows, {"oneTBB"});
#endif
#ifdef BENCH_HAS_OPENMP
  rows.enter(team_entry_row(), {"OpenMP"}, openmp_team_entry);
#endif
}

}  // namespace bench::untuned
