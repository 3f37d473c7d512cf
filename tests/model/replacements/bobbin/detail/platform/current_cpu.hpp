#pragma once

#include "checker/model.hpp"

namespace bobbin::detail {

/// Any thread may be on any CPU at any time.
inline int current_cpu() noexcept { return static_cast<int>(model::choose(model::machine().cpus)); }

}  // namespace bobbin::detail
