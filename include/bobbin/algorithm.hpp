// Parallel algorithms for either pool. The calling thread takes part, and does all the work if the
// pool is busy or closed. The threads share the callables, or copies of small const lambdas. The
// first exception is rethrown in the caller, after every part that started has finished.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <ranges>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "bobbin/detail/algorithm/blocks.hpp"
#include "bobbin/detail/algorithm/index_range.hpp"
#include "bobbin/detail/algorithm/invoke.hpp"
#include "bobbin/detail/algorithm/item_types.hpp"
#include "bobbin/detail/algorithm/partials.hpp"
#include "bobbin/detail/algorithm/scan.hpp"
#include "bobbin/detail/algorithm/sort.hpp"
#include "bobbin/detail/loop/body.hpp"
#include "bobbin/detail/pool_access.hpp"
#include "bobbin/errors.hpp"
#include "bobbin/loop_options.hpp"

namespace bobbin {

/// A pool that runs loops: thread_pool or fork_join_pool.
template <class Pool>
concept loop_pool = requires(Pool& pool) { detail::pool_access::loops(pool); };

/// A range that can be cut anywhere.
template <class Range>
concept indexable_range =
    std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>;

/// Every slot that a body is given is below this.
template <loop_pool Pool>
[[nodiscard]] std::size_t slot_count(const Pool& pool) noexcept {
  return detail::pool_access::loops(const_cast<Pool&>(pool)).slots();
}

/// Calls f(lo, hi) or f(lo, hi, slot) on blocks that cover [first, last). No two bodies of one call
/// hold the same slot at once. Throws std::invalid_argument for a bound that the index cannot hold.
template <loop_pool Pool, detail::loop_bound First, detail::loop_bound Last, class F,
          class Index = std::common_type_t<First, Last>>
  requires detail::slot_body<F, Index, Index>
void parallel_for_blocks(Pool& pool, First first, Last last, F&& f,
                         const loop_options& options = {}) {
  detail::loop_scheduler& loops = detail::pool_access::loops(pool);
  const detail::index_range<Index> range(first, last);
  const detail::partition cut = detail::balanced_partition(range.size(), loops.slots(), options);
  detail::run_units(
      loops, cut.units(), cut.total(), options,
      [body = detail::carried_body<F, Index, Index>(f), range, cut, grain = options.grain](
          std::uint32_t begin, std::uint32_t end, std::size_t slot) {
        detail::for_each_block(cut.offset(begin), cut.offset(end), grain,
                               [&](std::uint64_t lo, std::uint64_t hi) {
                                 detail::call_with_slot(body, slot, range[lo], range[hi]);
                               });
      });
}

/// Calls f(i) for each i in [first, last).
template <loop_pool Pool, detail::loop_bound First, detail::loop_bound Last, class F,
          class Index = std::common_type_t<First, Last>>
  requires std::invocable<F&, Index>
void parallel_for(Pool& pool, First first, Last last, F&& f, const loop_options& options = {}) {
  parallel_for_blocks(
      pool, first, last,
      [carried = detail::carried_body<F, Index>(f)](Index lo, Index hi) {
        detail::local_body<F, Index> body = carried;
        for (Index index = lo; index < hi; ++index)
          static_cast<void>(std::invoke(body, Index{index}));
      },
      options);
}

/// Calls f(item) for each item. Bits that `f` could write, as in a std::vector<bool>, stay on the
/// calling thread.
template <loop_pool Pool, indexable_range Range,
          std::invocable<std::ranges::range_reference_t<Range>> F>
void parallel_for_each(Pool& pool, Range&& range, F&& f, const loop_options& options = {}) {
  using offset = std::ranges::range_difference_t<Range>;
  std::conditional_t<detail::packed_bits<Range>, loop_options, const loop_options&> used = options;
  if constexpr (detail::packed_bits<Range>) used.max_threads = 1;
  parallel_for(
      pool, std::ptrdiff_t{0}, static_cast<std::ptrdiff_t>(std::ranges::size(range)),
      [&f, items = std::ranges::begin(range)](std::ptrdiff_t index) {
        static_cast<void>(std::invoke(f, items[static_cast<offset>(index)]));
      },
      used);
}

/// Combines `identity` and map(lo, hi) of blocks that cover [first, last), in index order. The
/// blocks and their grouping depend on the range and the grain alone, so a floating-point result
/// has the same bits on any number of threads. The result has the map's type, or the identity's if
/// that is a wider number than the map's integer.
template <
    loop_pool Pool, detail::loop_bound First, detail::loop_bound Last, class Identity, class Map,
    class Combine, class Index = std::common_type_t<First, Last>,
    class Result = detail::reduce_result<std::remove_cvref_t<Identity>,
                                         std::decay_t<std::invoke_result_t<Map&, Index, Index>>>>
  requires std::constructible_from<Result, Identity> && std::invocable<Combine&, Result, Result>
[[nodiscard]] Result parallel_reduce(Pool& pool, First first, Last last, Identity&& identity,
                                     Map&& map, Combine&& combine,
                                     const loop_options& options = {}) {
  const detail::index_range<Index> range(first, last);
  const detail::partition cut = detail::reproducible_partition(range.size(), options.grain);
  const auto fold = [&combine](std::optional<Result>& total, Result&& next) {
    total.emplace(
        total ? static_cast<Result>(std::invoke(combine, std::move(*total), std::move(next)))
              : std::move(next));
  };
  detail::partials<Result> results(cut.units());
  detail::run_units(detail::pool_access::loops(pool), cut.units(), cut.total(), options,
                    [&](std::uint32_t unit, std::uint32_t end, std::size_t /*slot*/) {
                      for (; unit < end; ++unit) {
                        std::optional<Result> sum;  // Local, since neighbours share a cache line.
                        detail::for_each_block(
                            cut.offset(unit), cut.offset(unit + 1), options.grain,
                            [&](std::uint64_t lo, std::uint64_t hi) {
                              fold(sum, Result(std::invoke(map, range[lo], range[hi])));
                            });
                        results[unit].emplace(std::move(*sum));
                      }
                    });
  // NOLINTBEGIN(bugprone-unchecked-optional-access): every unit has a block.
  std::optional<Result> total(std::in_place, std::forward<Identity>(identity));
  for (std::uint32_t unit = 0; unit < cut.units(); ++unit) fold(total, std::move(*results[unit]));
  return std::move(*total);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

/// Calls each function once; the first on the caller. Cheap enough to recurse down to the leaves.
/// If several throw, the caller gets the exception of the earliest argument.
template <loop_pool Pool, class First, class... Rest>
  requires(std::invocable<First&> && ... && std::invocable<Rest&>)
BOBBIN_ALWAYS_INLINE void parallel_invoke(Pool& pool, First&& first, Rest&&... rest) {
  detail::invoke_part<0, 1 + sizeof...(Rest)>(detail::pool_access::loops(pool), first, rest...);
}

/// Writes the inclusive scan of `input` to the start of `output`, which may be `input` itself.
/// `op` must be associative. Numbers are widened first if the output's are wider. The grouping is
/// fixed as in parallel_reduce. Throws std::invalid_argument if `output` is the shorter.
template <loop_pool Pool, indexable_range Input, indexable_range Output, class Op = std::plus<>>
  requires std::indirectly_writable<std::ranges::iterator_t<Output>,
                                    std::ranges::range_value_t<Input>&> &&
           (!detail::packed_bits<Output>) &&
           std::invocable<Op&, std::ranges::range_value_t<Input>,
                          std::ranges::range_reference_t<Input>> &&
           std::invocable<Op&, std::ranges::range_value_t<Input>&,
                          std::ranges::range_value_t<Input>&>
void parallel_scan(Pool& pool, Input&& input, Output&& output, Op op = {},
                   const loop_options& options = {}) {
  const auto length = static_cast<std::uint64_t>(std::ranges::size(input));
  if (static_cast<std::uint64_t>(std::ranges::size(output)) < length) {
    detail::fail<std::invalid_argument>("bobbin: a scan's output is shorter than its input");
  }
  detail::scan(std::ranges::begin(input), std::ranges::begin(output), op,
               detail::reproducible_partition(length, options.grain))
      .run(detail::pool_access::loops(pool), options);
}

/// Sorts in place, in O(n log n) on any input; not stable. If `compare` throws, the range still
/// holds all of its items.
template <loop_pool Pool, indexable_range Range, class Compare = std::less<>>
  requires std::sortable<std::ranges::iterator_t<Range>, Compare> && (!detail::packed_bits<Range>)
void parallel_sort(Pool& pool, Range&& range, Compare compare = {}) {
  const auto first = std::ranges::begin(range);
  detail::sorter<std::ranges::iterator_t<Range>, Compare>(detail::pool_access::loops(pool), compare)
      .run(first, first + std::ranges::distance(range));
}

}  // namespace bobbin
