// Bodies that may take their slot as a last argument.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/platform/compiler.hpp"

namespace bobbin::detail {

template <class F, class... Args>
concept slot_body = std::invocable<F&, Args...> || std::invocable<F&, Args..., std::size_t>;

/// A small lambda that is not mutable, so that a copy serves as well. Other function objects can be
/// assigned, and are left alone.
template <class F, class... Args>
concept freely_copied = std::is_trivially_copyable_v<F> && std::is_copy_constructible_v<F> &&
                        !std::is_copy_assignable_v<std::remove_const_t<F>> &&
                        sizeof(F) <= cache_line && std::invocable<const F&, Args...>;

/// A copy of a body that is freely copied, which saves a helper the cache miss of following a
/// reference; otherwise the reference.
template <class... Args, class F>
[[nodiscard]] auto carried_body(F& f) noexcept {
  if constexpr (!std::invocable<F&, Args...>) {
    return carried_body<Args..., std::size_t>(f);
  } else if constexpr (freely_copied<F, Args...>) {
    return f;
  } else {
    return std::ref(f);
  }
}

/// Passes the slot only if the shorter call is impossible.
template <class F, class... Args>
BOBBIN_ALWAYS_INLINE void call_with_slot(F& f, std::size_t slot, Args... args) {
  if constexpr (std::invocable<F&, Args...>) {
    static_cast<void>(std::invoke(f, std::move(args)...));
  } else {
    static_cast<void>(std::invoke(f, std::move(args)..., +slot));
  }
}

}  // namespace bobbin::detail
