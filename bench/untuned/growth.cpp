// Each figure is the cost at ten times a size, over the cost at that size.

#include <bobbin/mpmc_queue.hpp>
#include <bobbin/spsc_ring.hpp>

#include <sys/resource.h>

#include "algorithms/workloads.hpp"
#include "untuned/task_adapters.hpp"
#include "untuned/task_rows.hpp"

namespace bench::untuned {
namespace {

/// Does a job of that size, and gives the nanoseconds that count.
using sized_job = std::function<double(std::size_t size)>;

constexpr std::size_t factor = 10;
/// Leaves room for a sort's logarithm and for a slower cache, and none for a square.
constexpr double most_time_growth = 20;
constexpr double most_memory_growth = 12;

sample time_growth(const sized_job& job, std::size_t size) {
  job(factor * size);  // Or only the smaller job would find the heap's pages mapped.
  const double small_ns = job(size);
  const double large_ns = job(factor * size);
  return {large_ns / small_ns, {{{"small", small_ns, "ns"}, {"large", large_ns, "ns"}}}};
}

double peak_resident_kib() {
  rusage usage{};
  check(getrusage(RUSAGE_SELF, &usage) == 0, "the peak of resident memory can be read");
  return static_cast<double>(usage.ru_maxrss);  // NOLINT(cppcoreguidelines-pro-type-union-access)
}

/// The peak includes the job's input. A size is large enough to hide the counter's error.
sample memory_growth(const sized_job& job, std::size_t size) {
  job(factor);  // Brings in the code, and starts the threads once.
  const double before = peak_resident_kib();
  job(size);
  const double small_kib = peak_resident_kib() - before;
  job(factor * size);
  const double large_kib = peak_resident_kib() - before;
  check(small_kib > 0, "the job takes memory");
  return {large_kib / small_kib, {{{"small", small_kib, "KiB"}, {"large", large_kib, "KiB"}}}};
}

void enter_job(suite& rows, const std::string& name, std::size_t timed_size,
               std::size_t weighed_size, const sized_job& job) {
  const auto enter = [&](const std::string& cost, std::size_t lowest, double bound, auto growth) {
    const std::size_t size = draw(name + cost, lowest, 2 * lowest);
    workload work = row_of("growth/" + name + "/" + cost, {{"size", size}}, "times");
    work.goals = {goal::at_most(bound)};
    work.depends_on_floor = false;
    work.single_round = cost == "memory";
    rows.enter(work, bobbin_with(), [=] { return growth(job, size); });
  };
  enter("time", timed_size, most_time_growth, time_growth);
  enter("memory", weighed_size, most_memory_growth, memory_growth);
}

double time_once(auto call) {
  const auto start = clock::now();
  call();
  return in_nanoseconds(clock::now() - start);
}

/// Times `queue(pool)` while no worker can start a task, and then `finish(pool)` while all can.
template <class Pool>
double queue_then_run(auto queue, auto finish) {
  tasks::worker_hold hold(cpu_count());
  Pool pool({.capacity = tasks::no_bound});
  hold.begin(pool.pool());
  return time_once([&] {
    queue(pool);
    hold.end();
    finish(pool);
  });
}

double chain_job(std::size_t links) {
  bobbin::future<std::size_t> last;
  return queue_then_run<plain_pool>(
      [&](plain_pool& held) { last = then_chain(held.pool(), links); },
      [&](plain_pool&) { check(last.get() == links, "each link runs once"); });
}

double group_job(std::size_t size) {
  const double elapsed_ns = queue_then_run<group_calls>(
      [&](group_calls& group) { tasks::post_batch<tasks::small_task<>>(group, size); },
      [](group_calls& group) { group.wait_idle(); });
  tasks::check_batches(1, size);
  return elapsed_ns;
}

template <class Queue>
double construction_job(std::size_t capacity) {
  return time_once([=] {
    Queue queue(capacity);
    escape(queue);
  });
}

template <class Workload>
sized_job algorithm_job(Workload take) {
  return [=](std::size_t size) {
    return take(*algorithms::bobbin_pools().front().make(cpu_count()), size).value;
  };
}

}  // namespace

void enter_growth(suite& rows) {
  using namespace algorithms;
  // Both sizes are well beyond the 8,192 tasks whose memory is recycled, which cost far less.
  enter_job(rows, "then", 50'000, 50'000, chain_job);
  enter_job(rows, "task_group", 50'000, 50'000, group_job);
  enter_job(rows, "cancel_pending", 50'000, 50'000, cancel_queued<controlled_pool>);
  enter_job(rows, "spsc_ring", 100'000, 1'000'000,
            construction_job<bobbin::spsc_ring<std::uint64_t>>);
  enter_job(rows, "mpmc_queue", 100'000, 500'000,
            construction_job<bobbin::mpmc_queue<std::uint64_t>>);
  enter_job(rows, "sort", 30'000, 1'000'000,
            algorithm_job([](algorithm_pool& pool, std::size_t size) {
              return time_sort(pool, size, order::random);
            }));
  enter_job(rows, "scan", 100'000, 500'000, algorithm_job(time_scan));
}

}  // namespace bench::untuned
