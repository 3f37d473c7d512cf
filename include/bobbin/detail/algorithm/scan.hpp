// An inclusive scan whose grouping does not depend on the threads.
//
// Each unit has a total, the fold of its own items, and a carry, the fold of the totals before it.
// Its outputs are the running fold of its items, starting from the carry. In the first pass, a unit
// whose carry is known writes its outputs at once, and any other only finds its total. A second
// pass writes the rest. A thread that gets no help therefore reads the input once.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include "bobbin/detail/algorithm/blocks.hpp"
#include "bobbin/detail/algorithm/item_types.hpp"
#include "bobbin/detail/algorithm/partials.hpp"
#include "bobbin/detail/platform/atomic.hpp"

namespace bobbin::detail {

/// Sharing a scan reads much of it twice, and moves it between cores. A shorter one loses by that.
inline constexpr nanoseconds worth_two_passes = std::chrono::microseconds(8);

// NOLINTBEGIN(bugprone-unchecked-optional-access): each sum is set before it is read.
template <std::random_access_iterator Input, std::random_access_iterator Output, class Op>
class scan : immovable {
  using item = std::iter_value_t<Input>;
  using value = typename scan_sum<item, std::iter_value_t<Output>, Op>::type;

 public:
  scan(Input input, Output output, Op& op, partition cut)
      : input_(input), output_(output), op_(op), cut_(cut), sums_(cut.units()) {}

  void run(loop_scheduler& loops, const loop_options& options) {
    const std::uint32_t alone = scan_alone(options);
    written_.store(alone, relaxed);
    run_units(loops, cut_.units() - alone, cut_.total(), options,
              [this, alone](std::uint32_t first, std::uint32_t last, std::size_t /*slot*/) {
                for (; first < last; ++first) first_pass(alone + first);
              });
    const std::uint32_t written = written_.load(relaxed);
    for (std::uint32_t unit = written; unit + 1 < cut_.units(); ++unit) {
      sums_[unit] = combine(*sums_[unit - 1], *sums_[unit]);
    }
    run_units(loops, cut_.units() - written, cut_.total(), options,
              [this, written](std::uint32_t first, std::uint32_t last, std::size_t /*slot*/) {
                for (; first < last; ++first) write<false>(written + first);
              });
  }

 private:
  /// Where these hold, regrouping cannot change the result, so the last output is the next carry.
  static constexpr bool is_exact = std::is_integral_v<value>;

  static constexpr bool is_widened = !std::is_same_v<value, item>;

  static decltype(auto) read(const Input& at) {
    if constexpr (is_widened) {
      return static_cast<value>(*at);
    } else {
      return *at;
    }
  }

  static void put(const Output& out, value& sum) {
    if constexpr (is_widened) {
      *out = static_cast<std::iter_value_t<Output>>(sum);
    } else {
      *out = sum;
    }
  }

  template <class Left, class Right>
  value combine(Left&& left, Right&& right) const {
    return static_cast<value>(
        std::invoke(op_, std::forward<Left>(left), std::forward<Right>(right)));
  }

  [[nodiscard]] std::ptrdiff_t start(std::uint32_t unit) const noexcept {
    return static_cast<std::ptrdiff_t>(cut_.offset(unit));
  }

  /// Scans from the start for as long as the rest is too short to share, and says how far it got.
  std::uint32_t scan_alone(const loop_options& options) {
    const std::uint32_t units = cut_.units();
    if (units < probes_per_loop) return 0;
    const stopwatch watch;
    std::uint32_t done = 0;
    do {
      const std::uint32_t end = std::min(units, 2 * done + 1);
      const std::uint32_t step = is_exact && !can_stop(options) ? end - done : 1;
      for (; done < end; done += step) {
        throw_if_stopped(options);
        write<true>(done, step);
      }
    } while (done < units && watch.elapsed() * (units - done) < worth_two_passes * done);
    return done;
  }

  void first_pass(std::uint32_t unit) {
    if (written_.load(acquire) == unit) {  // Acquire: pairs with the store below.
      write<true>(unit);
      written_.store(unit + 1, release);
    } else if (unit + 1 < cut_.units()) {
      const Input end = input_ + start(unit + 1);
      Input at = input_ + start(unit);
      value total = read(at);
      while (++at != end) total = combine(std::move(total), read(at));
      sums_[unit].emplace(std::move(total));
    }
  }

  /// Writes the outputs of `count` units, grouped as one, and with FindCarry the next unit's carry.
  template <bool FindCarry>
  void write(std::uint32_t unit, std::uint32_t count = 1) {
    const Input end = input_ + start(unit + count);
    Input at = input_ + start(unit);
    Output out = output_ + start(unit);
    value total = read(at);
    value running = unit == 0 ? total : combine(*sums_[unit - 1], total);
    put(out, running);
    while (++at != end) {
      if constexpr (FindCarry && !is_exact) total = combine(std::move(total), read(at));
      running = combine(std::move(running), read(at));
      put(++out, running);
    }
    if constexpr (FindCarry) {
      sums_[unit + count - 1].emplace(is_exact || unit == 0 ? std::move(running)
                                                            : combine(*sums_[unit - 1], total));
    }
  }

  Input input_;
  Output output_;
  Op& op_;
  partition cut_;
  partials<value> sums_;  ///< A unit's total, and later the carry out of it.
  atomic<std::uint32_t> written_{0};
};
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace bobbin::detail
