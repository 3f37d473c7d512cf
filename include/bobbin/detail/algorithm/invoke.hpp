#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "bobbin/detail/loop/fork.hpp"
#include "bobbin/detail/platform/compiler.hpp"

namespace bobbin::detail {

/// Runs `Count` of the functions, from index `First`: the first half here, and the second as a
/// fork. This thread keeps the larger half, since a thief starts late.
template <std::size_t First, std::size_t Count, class... Functions>
BOBBIN_ALWAYS_INLINE void invoke_part([[maybe_unused]] loop_scheduler& loops,
                                      Functions&... functions) {
  const std::tuple<Functions&...> all(functions...);
  if constexpr (Count == 1) {
    static_cast<void>(std::get<First>(all)());
  } else if constexpr (Count == 2 && (std::is_object_v<Functions> && ...)) {
    fork_join(loops, std::get<First>(all), std::get<First + 1>(all));
  } else {
    constexpr std::size_t kept = (Count + 1) / 2;
    const auto here = [&] { invoke_part<First, kept>(loops, functions...); };
    const auto offered = [&] { invoke_part<First + kept, Count - kept>(loops, functions...); };
    fork_join(loops, here, offered);
  }
}

}  // namespace bobbin::detail
