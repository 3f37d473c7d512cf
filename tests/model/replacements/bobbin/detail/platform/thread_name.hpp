// The checker's threads have no names.
#pragma once

#include <cstddef>
#include <string_view>

namespace bobbin::detail {

inline void name_this_thread(std::string_view /*pool_name*/, std::size_t /*index*/) noexcept {}

}  // namespace bobbin::detail
