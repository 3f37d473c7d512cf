// How many CPUs a pool may count on.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "bobbin/detail/platform/affinity.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cgroup.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/platform/thread_slot.hpp"

namespace bobbin::detail {

/// The CPU quota as it was read within the current second. Any thread may use it.
class recent_quota {
 public:
  template <std::invocable Read>
  [[nodiscard]] std::uint32_t get(nanoseconds now, Read read) {
    const auto second = static_cast<std::uint32_t>(now / std::chrono::seconds(1));
    const std::uint64_t known = known_.load(relaxed);
    if (known != 0 && known >> 32U == second) return static_cast<std::uint32_t>(known);
    const auto quota = static_cast<std::uint32_t>(std::min<std::uint64_t>(read(), UINT32_MAX));
    known_.store(std::uint64_t{second} << 32U | quota, relaxed);
    return quota;
  }

 private:
  atomic<std::uint64_t> known_{0};  ///< second:32 | quota:32
};

[[nodiscard]] inline std::size_t allowed_cpus_within(std::uint64_t quota) {
  return static_cast<std::size_t>(std::min<std::uint64_t>(allowed_cpu_ids().size(), quota));
}

/// For a pool whose option `threads` is this. Reading the quota takes as long as starting two
/// threads, so an earlier reading serves where it affects speed alone.
[[nodiscard]] inline std::size_t cpus_for_pool(std::size_t threads) {
  const auto read = [] { return read_cpu_quota(""); };
  return allowed_cpus_within(
      threads == 0 ? read() : process_value<recent_quota>().get(monotonic_now(), read));
}

}  // namespace bobbin::detail
