#pragma once

// How many CPUs a program may use, which are the fastest, and pinning to them.
//
// Any thread may make these calls. Each asks the system afresh, since masks and quotas can change
// while a program runs, and on Linux that means reading files: keep the answer out of hot loops.
// The allowed CPUs are those that a new thread would get: on Linux the caller's affinity mask, on
// Windows that of the process.

#include <cstddef>
#include <vector>

#include "bobbin/cpu_info.hpp"
#include "bobbin/detail/cpu/budget.hpp"
#include "bobbin/detail/cpu/ranking.hpp"
#include "bobbin/detail/platform/affinity.hpp"
#include "bobbin/detail/platform/cgroup.hpp"
#include "bobbin/detail/platform/topology.hpp"

namespace bobbin {

/// How many threads can usefully run at once: the number of allowed CPUs, or the tightest cgroup
/// quota rounded up if that is less. At least 1.
[[nodiscard]] inline std::size_t available_cpus() {
  return detail::allowed_cpus_within(detail::read_cpu_quota(""));
}

/// The allowed CPUs, best first: one for each physical core from the fastest to the slowest, then
/// the cores' other hyperthreads in the same order. Never empty.
[[nodiscard]] inline std::vector<cpu_info> ranked_cpus() {
  return detail::rank_cpus(detail::describe_cpus(), detail::allowed_cpu_ids());
}

/// The ids of the allowed CPUs that suit `mode`, best first. Never empty: where none is of the kind
/// asked for, as on a machine with one kind of core, it gives them all.
[[nodiscard]] inline std::vector<unsigned> cpus_for(power_mode mode) {
  return detail::select_cpus(ranked_cpus(), mode);
}

/// Confines the calling thread to one CPU. Returns false, with nothing changed, if the system
/// refuses; macOS always does.
[[nodiscard]] inline bool pin_this_thread(unsigned cpu) noexcept {
  return detail::set_this_thread_affinity({&cpu, 1});
}

}  // namespace bobbin
