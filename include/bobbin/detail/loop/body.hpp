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
concept freely_copied = std::is_trivially_copyable_v<F> && std::copy_constructible<F> &&
                        !std::is_copy_assignable_v<std::remove_const_t<F>> &&
                        sizeof(F) <= cache_line && std::invocable<const F&, Args...>;

/// How a loop holds its body: as a copy where it can, since no store can alias a local's captures.
template <class F, class... Args>
using local_body = std::conditional_t<freely_copied<std::remove_reference_t<F>, Args...>,
                                      std::remove_reference_t<F>, F&>;

/// How a body goes to helpers: a temporary that is freely copied as a copy, which saves them a
/// cache miss, and any other as a reference. F is as a forwarding reference deduces it.
template <class F, class... Args>
[[nodiscard]] auto carried_body(std::remove_reference_t<F>& f) noexcept {
  if constexpr (!std::invocable<F&, Args...>) {
    return carried_body<F, Args..., std::size_t>(f);
  } else if constexpr (!std::is_reference_v<F> && freely_copied<F, Args...>) {
    return f;
  } else {
    return std::reference_wrapper<std::remove_reference_t<F>>(f);  // std::ref would unwrap one.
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
