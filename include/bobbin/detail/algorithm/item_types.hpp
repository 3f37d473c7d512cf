// What the algorithms must know of a range's items.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <ranges>
#include <type_traits>

namespace bobbin::detail {

/// Like std::vector<bool>: a write to one item also rewrites its neighbours.
template <class Range>
concept packed_bits = std::same_as<std::ranges::range_value_t<Range>, bool> &&
                      std::is_class_v<std::ranges::range_reference_t<Range>> &&
                      std::is_assignable_v<std::ranges::range_reference_t<Range>, bool>;

/// A number of Item's kind and sign, which holds every Item, and is as wide as Output if it can be.
template <class Item, class Output>
constexpr auto widened() noexcept {
  if constexpr (std::floating_point<Item>) {
    return std::common_type_t<Item, Output>{};
  } else if constexpr (std::floating_point<Output>) {
    using widest = std::conditional_t<std::is_signed_v<Item>, std::int64_t, std::uint64_t>;
    return std::common_type_t<Item, widest>{};
  } else if constexpr (std::numeric_limits<Output>::digits <= std::numeric_limits<Item>::digits) {
    return Item{};
  } else if constexpr (std::is_signed_v<Item>) {
    return std::make_signed_t<Output>{};
  } else {
    return Output{};
  }
}

/// The type that a scan adds up in, so that its sums do not overflow before the output would.
template <class Item, class Output, class Op>
struct scan_sum {
  using type = Item;
};

template <class Item, class Output, class Op>
  requires std::is_arithmetic_v<Item> && std::is_arithmetic_v<Output>
struct scan_sum<Item, Output, Op> {
  using wide = decltype(widened<Item, Output>());
  using type = std::conditional_t<std::invocable<Op&, wide, wide>, wide, Item>;
};

}  // namespace bobbin::detail
