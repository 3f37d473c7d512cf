#include "untuned/loop_rows.hpp"

#include <algorithm>

#include "algorithms/workloads.hpp"
#include "loops/jobs.hpp"
#include "untuned/inputs.hpp"

namespace bench::untuned {
namespace {

using loops::job_maker;
using loops::loop_entrant;
using loops::loop_pool;

/// The indices from `lump_first` to `lump_last` take `lump_time` each.
class lumpy_job final : public loops::tally_job {
 public:
  lumpy_job(std::size_t size, std::size_t lump_first, std::size_t lump_last, nanoseconds lump_time)
      : tally_job(size), lump_first_(lump_first), lump_last_(lump_last), lump_time_(lump_time) {}

  void run(loop_pool& pool) override { pool.run_uneven(size(), *this); }

  void operator()(std::size_t first, std::size_t last) const override {
    for (std::size_t i = std::max(first, lump_first_); i < std::min(last, lump_last_); ++i) {
      spin_until(clock::now() + lump_time_);
    }
    tally_job::operator()(first, last);
  }

 private:
  std::size_t lump_first_;
  std::size_t lump_last_;
  nanoseconds lump_time_;
};

/// Runs another job at each of its indices.
class nested_job final : public loops::job, public loops::kernel {
 public:
  nested_job(std::size_t size, const job_maker& make_inner) : size_(size), inner_(make_inner()) {}

  void run(loop_pool& pool) override {
    if (pool_ == nullptr) pool_ = &pool;
    pool.run_even(size_, *this);
  }

  void operator()(std::size_t first, std::size_t last) const override {
    for (; first < last; ++first) inner_->run(*pool_);
  }

  void verify(std::uint64_t calls, std::uint64_t all_calls,
              const tally::totals& done) const override {
    inner_->verify(calls * size_, all_calls * size_, done);
  }

 private:
  std::size_t size_;
  std::unique_ptr<loops::job> inner_;
  loop_pool* pool_ = nullptr;
};

/// Runs another job after a stretch of serial work.
class spaced_job final : public loops::job {
 public:
  spaced_job(nanoseconds gap, const job_maker& make_inner) : gap_(gap), inner_(make_inner()) {}

  void run(loop_pool& pool) override {
    spin_until(clock::now() + gap_);
    inner_->run(pool);
  }

  void verify(std::uint64_t calls, std::uint64_t all_calls,
              const tally::totals& done) const override {
    inner_->verify(calls, all_calls, done);
  }

 private:
  nanoseconds gap_;
  std::unique_ptr<loops::job> inner_;
};

void enter_hot(suite& rows, const loop_entrant& entered, const workload& work,
               const job_maker& make_job, const loops::conditions& given = {}) {
  rows.enter(work, entered.who, [=] { return loops::time_hot(entered, make_job, given); });
}

job_maker even_loop(std::size_t size, std::size_t steps) {
  return loops::sloped_compute(size, steps, 0);
}

}  // namespace

void enter_option_rows(suite& rows, const loop_entrant& entered) {
  const std::size_t steps = draw("even steps", 2, 30);
  for (const std::size_t size : small_and_large("even", 30, 2000, 100'000)) {
    enter_hot(rows, entered, row_of("loop/even", {{"size", size}, {"steps", steps}}),
              even_loop(size, steps));
  }
}

void enter_loop_shapes(suite& rows, const loop_entrant& entered) {
  enter_option_rows(rows, entered);
  for (const std::size_t size : small_and_large("axpy", 100, 20'000, 1'000'000)) {
    enter_hot(rows, entered, row_of("loop/axpy", {{"size", size}}), loops::axpy(size));
  }
  const std::size_t slope = draw("slope", 1, 12);
  for (const std::size_t size : small_and_large("sloped", 5, 80, 600)) {
    enter_hot(rows, entered, row_of("loop/sloped", {{"size", size}, {"slope", slope}}),
              loops::sloped_compute(size, 0, slope));
  }
  for (const std::size_t size : small_and_large("lumpy", 100, 2000, 100'000)) {
    constexpr std::chrono::microseconds lump_time{200};
    const std::string key = "lump " + std::to_string(size);
    const std::size_t width = size / draw(key + "part", 3, 25);
    const std::size_t first = (size - width) * (draw(key + "place", 100, 200) - 100) / 100;
    const nanoseconds index_time = nanoseconds(lump_time) / static_cast<std::int64_t>(width);
    enter_hot(rows, entered,
              row_of("loop/lumpy", {{"size", size}, {"first", first}, {"width", width}}),
              [=] { return std::make_unique<lumpy_job>(size, first, first + width, index_time); });
  }
  for (const std::size_t gap_us : small_and_large("gap", 20, 100, 500)) {
    const std::size_t size = draw("gap size" + std::to_string(gap_us), 2000, 30'000);
    const std::chrono::microseconds gap(gap_us);
    const auto make_job = [=] { return std::make_unique<spaced_job>(gap, even_loop(size, 6)); };
    rows.enter(local_row_of("loop/spaced", {{"size", size}, {"gap_us", gap_us}}), entered.who, [=] {
      sample call = loops::time_hot(entered, make_job, {});
      call.value -= in_nanoseconds(gap);
      return call;
    });
  }
  const std::size_t size = draw("crowd size", 1000, 50'000);
  const std::size_t threads = draw("loop threads", cpu_count() + 1, 4 * cpu_count());
  const std::size_t callers = draw("loop callers", 2, 3 * cpu_count());
  enter_hot(rows, entered, row_of("loop/threads", {{"size", size}, {"threads", threads}}),
            even_loop(size, 6), {.threads = threads});
  enter_hot(rows, entered, row_of("loop/callers", {{"size", size}, {"callers", callers}}),
            even_loop(size, 6), {.callers = callers});
}

void enter_nested_loops(suite& rows, const loop_entrant& entered) {
  const std::size_t outer = draw("outer", 2, 40);
  for (const std::size_t inner : small_and_large("inner", 5, 300, 10'000)) {
    enter_hot(rows, entered, row_of("loop/nested", {{"outer", outer}, {"inner", inner}}),
              [=] { return std::make_unique<nested_job>(outer, even_loop(inner, 6)); });
  }
}

void enter_loop_lifetime(suite& rows, const loop_entrant& entered) {
  for (const std::size_t threads : small_and_large("loop lifetime", 2, 3, 24)) {
    rows.enter(local_row_of("loop/construct_destroy", {{"threads", threads}}), entered.who, [=] {
      const auto job = loops::empty_shares()();
      return time_local([&] {
        job->run(*entered.make(threads));
        job->verify(1, 1, tally::take());
      });
    });
  }
}

void enter_algorithm_rows(suite& rows, const algorithms::algorithm_entrant& entered) {
  using namespace algorithms;
  const auto enter = [&](const std::string& name, std::size_t middle, std::size_t highest,
                         auto take) {
    for (const std::size_t size : small_and_large(name, 20, middle, highest)) {
      rows.enter(row_of("algorithms/" + name, {{"size", size}}), entered.who,
                 [=] { return take(*entered.make(cpu_count()), size); });
    }
  };
  enter("for_each_index", 20'000, 1'000'000, time_for_each_index);
  enter("reduce", 20'000, 1'000'000, time_reduce);
  enter("scan", 20'000, 1'000'000, time_scan);
  enter("sort/numbers", 3000, 150'000, [](algorithm_pool& pool, std::size_t size) {
    return time_sort(pool, size, order::random);
  });
}

}  // namespace bench::untuned
