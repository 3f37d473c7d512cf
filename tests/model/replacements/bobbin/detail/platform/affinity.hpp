// As many CPUs as the scenario asks for.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "checker/model.hpp"

namespace bobbin::detail {

inline std::vector<unsigned> allowed_cpu_ids() {
  std::vector<unsigned> ids(model::machine().cpus);
  std::iota(ids.begin(), ids.end(), 0U);
  return ids;
}

inline bool set_this_thread_affinity(std::span<const unsigned> /*cpus*/) noexcept { return true; }

}  // namespace bobbin::detail
