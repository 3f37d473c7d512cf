#include "loops/jobs.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

namespace bench::loops {
namespace {

constexpr std::chrono::milliseconds silence{10};

class empty_job final : public tally_job {
 public:
  empty_job() : tally_job(cpu_count()) {}

  void run(loop_pool& pool) override { pool.run_even(size(), *this); }
};

class axpy_job final : public job, public kernel {
 public:
  explicit axpy_job(std::size_t size)
      : size_(size), x_storage_(size + slack, 1), y_storage_(size + slack, 0) {}

  void run(loop_pool& pool) override { pool.run_even(size_, *this); }

  void operator()(std::size_t first, std::size_t last) const override {
    const float a = a_;
    for (std::size_t i = first; i < last; ++i) y_[i] += a * x_[i];
    tally::add(last - first, 0);
  }

  void verify(std::uint64_t calls, std::uint64_t /*all_calls*/,
              const tally::totals& /*done*/) const override {
    const float expected = a_ * static_cast<float>(calls);
    check(std::all_of(y_, y_ + size_, [&](float y) { return y == expected; }),
          "each element is updated once a call");
  }

 private:
  static constexpr std::size_t page = 4096;
  static constexpr std::size_t slack = page / sizeof(float);

  /// Left to malloc, the arrays' alignment would depend on what the pool allocated before them.
  float* page_aligned(std::vector<float>& storage) const {
    void* start = storage.data();
    std::size_t room = storage.size() * sizeof(float);
    return static_cast<float*>(std::align(page, size_ * sizeof(float), start, room));
  }

  std::size_t size_;
  float a_ = 2;
  std::vector<float> x_storage_;
  std::vector<float> y_storage_;
  const float* x_ = page_aligned(x_storage_);
  float* y_ = page_aligned(y_storage_);
};

/// Index i multiplies i + 1 by a constant `base + slope * i` times. That takes the time of a
/// chain, touches no memory, and has a sum that is quick to work out another way.
class compute_job final : public job, public kernel {
 public:
  compute_job(std::size_t size, std::size_t base, std::size_t slope)
      : size_(size), base_(base), slope_(slope) {}

  void run(loop_pool& pool) override {
    slope_ == 0 ? pool.run_even(size_, *this) : pool.run_uneven(size_, *this);
  }

  void operator()(std::size_t first, std::size_t last) const override {
    tally::add(last - first, sum_over(first, last));
  }

  void verify(std::uint64_t /*calls*/, std::uint64_t all_calls,
              const tally::totals& done) const override {
    check(done.count == all_calls * size_ && done.sum == all_calls * expected_sum(),
          "each index runs once a call");
  }

  /// The fastest of a few serial runs.
  [[nodiscard]] double serial_ns() const {
    auto fastest = clock::duration::max();
    for (int i = 0; i < 8; ++i) {
      const auto start = clock::now();
      check(sum_over(0, size_) == expected_sum(), "the kernel is right");
      fastest = std::min(fastest, clock::now() - start);
    }
    return in_nanoseconds(fastest);
  }

 private:
  static constexpr std::uint64_t factor = 0x9E37'79B9'7F4A'7C15;

  [[nodiscard, gnu::noinline]] std::uint64_t sum_over(std::size_t first, std::size_t last) const {
    std::uint64_t sum = 0;
    for (std::size_t i = first; i < last; ++i) {
      // One unbroken chain: its speed does not depend on what shares the core.
      std::uint64_t value = i + 1 + (sum & zero_);
      for (std::size_t step = base_ + slope_ * i; step > 0; --step) {
        value *= factor;
        asm volatile("" : "+r"(value));  // Keeps the compiler from merging steps.
      }
      sum += value;
    }
    return sum;
  }

  static std::uint64_t factor_to_the(std::size_t exponent) {
    std::uint64_t power = 1;
    for (std::uint64_t square = factor; exponent > 0; exponent /= 2, square *= square) {
      if (exponent % 2 == 1) power *= square;
    }
    return power;
  }

  [[nodiscard]] std::uint64_t expected_sum() const {
    const std::uint64_t size = size_;
    if (slope_ == 0) return factor_to_the(base_) * (size * (size + 1) / 2);
    const std::uint64_t ratio = factor_to_the(slope_);
    std::uint64_t sum = 0;
    std::uint64_t power = factor_to_the(base_);
    for (std::uint64_t i = 0; i < size; ++i, power *= ratio) sum += (i + 1) * power;
    return sum;
  }

  std::size_t size_;
  std::size_t base_;
  std::size_t slope_;
  std::uint64_t zero_ = 0;
};

std::size_t units_in(nanoseconds time, double unit_ns) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(in_nanoseconds(time) / unit_ns));
}

/// A pool and one job, on the thread that calls.
class session {
 public:
  session(const loop_entrant& entered, const job_maker& make_job, std::size_t threads = cpu_count())
      : job_(make_job()), pool_(entered.make(threads)) {
    tally::mark_caller();
    const auto starter = empty_shares()();
    warm_up([&] { starter->run(*pool_); });
    tally::take();
  }

  void call() {
    job_->run(*pool_);
    ++calls_.value;
  }

  /// Checks the calls made since the last check, and says how much of them workers ran.
  note verify() {
    const tally::totals done = tally::take();
    job_->verify(calls_.value, calls_.value - calls_verified_, done);
    calls_verified_ = calls_.value;
    return tally::workers_ran(done);
  }

  loop_pool& pool() { return *pool_; }

 private:
  std::unique_ptr<job> job_;
  std::unique_ptr<loop_pool> pool_;
  alone<std::uint64_t> calls_;
  std::uint64_t calls_verified_ = 0;
};

sample time_one_caller(session& running, nanoseconds time) {
  const auto call = [&] { running.call(); };
  timing timed = repeat_for(warm_up_time / 2, call);
  // A call as long as a whole sample needs no warming up.
  if (timed.elapsed_ns < in_nanoseconds(time)) {
    running.verify();
    timed = repeat_for(time, call);
  }
  return {timed.per_call(), {running.verify()}};
}

sample time_callers(loop_pool& pool, const job_maker& make_job, std::size_t callers,
                    nanoseconds time) {
  std::vector<std::unique_ptr<job>> jobs(callers);
  std::ranges::generate(jobs, make_job);
  std::vector<std::uint64_t> calls(callers);
  const double elapsed_ns =
      run_threads(callers, placement::unpinned, time, [&](std::size_t caller, const flag& stop) {
        tally::mark_caller();
        std::uint64_t own = 0;
        do {
          jobs[caller]->run(pool);
          ++own;
        } while (!stop.load(std::memory_order_relaxed));
        calls[caller] = own;
      });
  const tally::totals done = tally::take();
  const std::uint64_t all_calls = std::accumulate(calls.begin(), calls.end(), std::uint64_t{0});
  for (std::size_t i = 0; i < callers; ++i) jobs[i]->verify(calls[i], all_calls, done);
  return {elapsed_ns / static_cast<double>(all_calls), {tally::workers_ran(done)}};
}

}  // namespace

job_maker empty_shares() {
  return [] { return std::make_unique<empty_job>(); };
}

job_maker axpy(std::size_t floats) {
  return [=] { return std::make_unique<axpy_job>(floats); };
}

job_maker sloped_compute(std::size_t size, std::size_t base, std::size_t slope) {
  return [=] { return std::make_unique<compute_job>(size, base, slope); };
}

// Both timed jobs are sized once, before any contestant runs, so that all get the same loop.

job_maker even_compute(nanoseconds time) {
  constexpr std::size_t steps = 6;
  constexpr std::size_t trial_size = 20'000;
  static const double index_ns = compute_job(trial_size, steps, 0).serial_ns() / trial_size;
  return
      [size = units_in(time, index_ns)] { return std::make_unique<compute_job>(size, +steps, 0); };
}

job_maker uneven_compute(nanoseconds time) {
  constexpr std::size_t size = 256;
  constexpr std::size_t trial_slope = 16;
  static const double slope_ns = compute_job(size, 0, trial_slope).serial_ns() / trial_slope;
  return
      [slope = units_in(time, slope_ns)] { return std::make_unique<compute_job>(+size, 0, slope); };
}

sample time_hot(const loop_entrant& entered, const job_maker& make_job, const conditions& given) {
  const auto busy = busy_threads(given.busy_threads);
  session running(entered, make_job, given.threads);
  const nanoseconds time = sample_time_for(given.threads + given.callers - 1 + given.busy_threads);
  return given.callers == 1 ? time_one_caller(running, time)
                            : time_callers(running.pool(), make_job, given.callers, time);
}

sample time_cold(const loop_entrant& entered, const job_maker& make_job) {
  constexpr std::size_t calls = 3;
  session running(entered, make_job);
  std::vector<double> times_ns(calls);
  for (double& time_ns : times_ns) {
    std::this_thread::sleep_for(silence);
    const auto start = clock::now();
    running.call();
    time_ns = in_nanoseconds(clock::now() - start);
  }
  return {percentile(times_ns, 0.5), {running.verify()}};
}

sample cpu_at_slow_pace(const loop_entrant& entered, const job_maker& make_job) {
  constexpr int periods = 20;  // Enough for a pool that adapts to the pace to show it.
  session running(entered, make_job);
  running.call();
  std::this_thread::sleep_for(silence);
  const auto start = clock::now();
  const double cpu_before = process_cpu_ns();
  for (int period = 1; period <= periods; ++period) {
    running.call();
    std::this_thread::sleep_until(start + period * silence);
  }
  const double used = (process_cpu_ns() - cpu_before) / in_nanoseconds(clock::now() - start);
  return {100 * used, {running.verify()}};
}

sample cpu_when_idle(const loop_entrant& entered, const job_maker& make_job) {
  session running(entered, make_job);
  running.call();
  running.verify();
  return idle_cpu_percent();
}

}  // namespace bench::loops
