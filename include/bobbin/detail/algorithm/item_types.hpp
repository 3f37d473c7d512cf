// What the algorithms must know of their items' types.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <ranges>
#include <type_traits>
#include <utility>

namespace bobbin::detail {

/// Like std::vector<bool>: a write to one item also rewrites its neighbours.
template <class Range>
concept packed_bits = std::same_as<std::ranges::range_value_t<Range>, bool> &&
                      std::is_class_v<std::ranges::range_reference_t<Range>> &&
                      std::is_assignable_v<std::ranges::range_reference_t<Range>, bool>;

template <class Wide, class Narrow>
concept wider_than = std::is_arithmetic_v<Wide> && std::is_arithmetic_v<Narrow> &&
                     (std::numeric_limits<Wide>::digits > std::numeric_limits<Narrow>::digits);

/// The map's type, unless that is an integer which could not hold the identity.
template <class Identity, class Mapped>
using reduce_result =
    std::conditional_t<std::integral<Mapped> && wider_than<Identity, Mapped>, Identity, Mapped>;

/// The type of the two operands of a std::function.
template <class Function>
struct operand_of;

template <class Result, class Left, class Right>
struct operand_of<std::function<Result(Left, Right)>> {
  using type = std::remove_cvref_t<Left>;
  static_assert(std::same_as<type, std::remove_cvref_t<Right>>,
                "bobbin: a scan also adds sums to sums, so both operands must have one type");
};

template <class Op>
using operand_type = typename operand_of<decltype(std::function{std::declval<Op>()})>::type;

/// A value of the type that a scan into a wider Output would add up in.
template <class Item, class Output, class Op>
auto widened() {
  if constexpr (requires { typename operand_type<Op>; }) {
    // An operation with one signature would narrow anything wider.
    return std::conditional_t<wider_than<operand_type<Op>, Item>, operand_type<Op>, Item>{};
  } else if constexpr (std::floating_point<Item>) {
    return std::common_type_t<Item, Output>{};
  } else {
    using widest = std::conditional_t<std::is_signed_v<Item>, std::int64_t, std::uint64_t>;
    return std::common_type_t<Item, widest>{};
  }
}

/// The type that a scan adds up in.
template <class Item, class Output, class Op>
struct scan_sum {
  using type = Item;
};

template <class Item, class Output, class Op>
  requires wider_than<Output, Item> || (std::integral<Item> && std::floating_point<Output>)
struct scan_sum<Item, Output, Op> {
  using wide = decltype(widened<Item, Output, std::unwrap_reference_t<Op>>());
  using type = std::conditional_t<std::invocable<Op&, wide, wide>, wide, Item>;
};

}  // namespace bobbin::detail
