#include "harness/measure.hpp"

#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <thread>
#include <utility>

namespace bench {
namespace {

using namespace std::chrono_literals;

nanoseconds chosen_sample_time = 10ms;

const std::vector<std::size_t>& allowed_cpus() {
  static const auto cpus = [] {
    cpu_set_t mask;
    check(sched_getaffinity(0, sizeof mask, &mask) == 0, "the affinity mask can be read");
    std::vector<std::size_t> found;
    for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) found.push_back(cpu);
    }
    return found;
  }();
  return cpus;
}

void confine(pid_t thread, std::span<const std::size_t> cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const std::size_t cpu : cpus) CPU_SET(cpu, &mask);
  check(sched_setaffinity(thread, sizeof mask, &mask) == 0, "a thread's affinity can be set");
}

void pin_to_nth_cpu(pid_t thread, std::size_t n) {
  confine(thread, std::span(allowed_cpus()).subspan(n, 1));
}

std::vector<pid_t> all_threads() {
  std::vector<pid_t> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    threads.push_back(std::stoi(task.path().filename()));
  }
  return threads;
}

bool is_running(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.find(") R ") != std::string::npos;
}

bool is_pinned(pid_t thread) {
  cpu_set_t mask;
  return sched_getaffinity(thread, sizeof mask, &mask) == 0 &&
         std::cmp_less(CPU_COUNT(&mask), allowed_cpus().size());
}

double read_clock_ns(clockid_t id) {
  timespec time{};
  clock_gettime(id, &time);
  return in_nanoseconds(std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}

}  // namespace

nanoseconds sample_time() { return chosen_sample_time; }
void set_sample_time(nanoseconds time) { chosen_sample_time = time; }

nanoseconds sample_time_for(std::size_t threads) {
  return threads > cpu_count() ? 3 * sample_time() : sample_time();
}

std::size_t cpu_count() { return allowed_cpus().size(); }

void fail(const char* claim) {
  std::cerr << "check failed: " << claim << '\n';
  std::_Exit(EXIT_FAILURE);
}

void spread_running_threads() {
  std::vector<pid_t> threads = all_threads();
  if (std::ranges::any_of(threads, is_pinned)) return;
  std::erase_if(threads, std::not_fn(is_running));
  if (threads.size() > cpu_count()) return;
  for (std::size_t i = 0; i < threads.size(); ++i) pin_to_nth_cpu(threads[i], i);
  for (const pid_t thread : threads) confine(thread, allowed_cpus());
}

void crowd_onto_one_cpu() {
  for (const pid_t thread : all_threads()) pin_to_nth_cpu(thread, 0);
}

std::vector<std::jthread> busy_threads(std::size_t count) {
  std::vector<std::jthread> busy;
  busy.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    busy.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  return busy;
}

double run_threads(std::size_t count, placement place, nanoseconds time,
                   const std::function<void(std::size_t, const flag&)>& body) {
  constexpr auto usual_start_time = 300us;
  const bool pin = place == placement::pinned && count <= cpu_count() && !is_pinned(0);
  alone<flag> stop;
  alone<flag> started;
  std::atomic<std::size_t> arrived{0};
  clock::time_point start;
  std::vector<clock::time_point> ends(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      if (pin) pin_to_nth_cpu(gettid(), index);
      if (++arrived == count) {
        start = clock::now();
        started.value = true;
      }
      while (!started.value) std::this_thread::yield();
      body(index, stop.value);
      ends[index] = clock::now();
    });
  }
  if (time > 0ns) {
    // One sleep normally covers the start and the sample, so this thread preempts nobody in it.
    do {
      std::this_thread::sleep_for(time + usual_start_time);
    } while (!started.value);
    std::this_thread::sleep_until(start + time);
  }
  stop.value = true;
  for (auto& thread : threads) thread.join();
  return in_nanoseconds(*std::max_element(ends.begin(), ends.end()) - start);
}

double percentile(std::vector<double>& values, double fraction) {
  check(!values.empty(), "something was measured");
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size()))];
}

sample latency_sample(std::vector<double> latencies_ns) {
  sample result{percentile(latencies_ns, 0.5)};
  if (latencies_ns.size() >= 100) result.notes[0] = {"p99", percentile(latencies_ns, 0.99), "ns"};
  if (latencies_ns.size() >= 1000) {
    result.notes[1] = {"p99.9", percentile(latencies_ns, 0.999), "ns"};
  }
  return result;
}

double process_cpu_ns() { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

double others_cpu_ns() { return process_cpu_ns() - read_clock_ns(CLOCK_THREAD_CPUTIME_ID); }

sample idle_cpu_percent() {
  constexpr auto settling_time = 15ms;
  constexpr auto window = 25ms;
  std::this_thread::sleep_for(settling_time);
  const double before = others_cpu_ns();
  const auto start = clock::now();
  std::this_thread::sleep_for(window);
  const double used = std::max(0.0, others_cpu_ns() - before);
  return {100 * used / in_nanoseconds(clock::now() - start)};
}

workload idle_workload(std::string name) {
  // Reading two CPU clocks one after the other leaves an error of a few microseconds.
  constexpr double resolution_percent = 0.05;
  return {.name = std::move(name),
          .unit = "% CPU",
          .goals = {goal::at_most(resolution_percent)},
          .depends_on_floor = false};
}

double heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double resident_bytes() {
  malloc_trim(0);
  std::ifstream file("/proc/self/smaps_rollup");
  std::string word;
  while (file >> word && word != "Anonymous:") {
  }
  double kibibytes = 0;
  check(static_cast<bool>(file >> kibibytes), "resident memory can be read");
  return kibibytes * 1024;
}

namespace tally {
namespace {

struct alignas(line_pair) account {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  bool is_caller = false;
};

constexpr std::size_t most_threads = std::size_t{1} << 15;
std::array<account, most_threads> accounts;
std::atomic<std::size_t> accounts_opened{0};

account& own_account() {
  thread_local account* own = nullptr;
  if (own == nullptr) own = &accounts.at(accounts_opened++);
  return *own;
}

}  // namespace

void add(std::uint64_t count, std::uint64_t sum) {
  account& own = own_account();
  own.count += count;
  own.sum += sum;
}

void mark_caller() { own_account().is_caller = true; }

totals take() {
  totals all;
  for (std::size_t i = 0; i < accounts_opened; ++i) {
    const std::uint64_t count = std::exchange(accounts[i].count, 0);
    all.count += count;
    all.sum += std::exchange(accounts[i].sum, 0);
    if (accounts[i].is_caller) all.count_on_callers += count;
  }
  return all;
}

note workers_ran(const totals& all) {
  const auto on_workers = static_cast<double>(all.count - all.count_on_callers);
  return {"workers ran", 100 * on_workers / static_cast<double>(all.count), "%"};
}

}  // namespace tally

}  // namespace bench
