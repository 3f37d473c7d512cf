#pragma once

// Which CPUs threads may run on. Every system supplies:
//
//   allowed_cpu_ids()           The CPUs open to a thread that the caller starts, in increasing
//                               order. Never empty.
//   set_this_thread_affinity()  Confines the caller to those of the given CPUs that the system
//                               grants. False, with nothing changed, if it grants none.

#include <cstddef>
#include <span>
#include <vector>

#if defined(_WIN32)
#include <limits>

#include "bobbin/detail/platform/topology.hpp"
#include "bobbin/detail/platform/windows_api.hpp"
#else
#include <unistd.h>
#endif

#if defined(__linux__)
#include <sched.h>

#include <cerrno>

#include "bobbin/detail/platform/sysfs.hpp"
#endif

namespace bobbin::detail {

#if defined(_WIN32)

/// The bit for `cpu` in an affinity mask of `group`, or 0 if that mask has no such bit.
inline win32::ulong_ptr group_mask_bit(unsigned group, unsigned cpu) noexcept {
  constexpr unsigned mask_bits = std::numeric_limits<win32::ulong_ptr>::digits;
  const unsigned index = cpu % win32::cpus_per_group;
  if (cpu / win32::cpus_per_group != group || index >= mask_bits) return 0;
  return win32::ulong_ptr{1} << index;
}

inline std::vector<unsigned> allowed_cpu_ids() {
  // The masks describe one processor group, and narrowing a process confines it to that group. They
  // are equal for a process that was not narrowed, which may use every group.
  win32::ulong_ptr process_mask = 0;
  win32::ulong_ptr system_mask = 0;
  win32::GetProcessAffinityMask(win32::GetCurrentProcess(), &process_mask, &system_mask);
  win32::group_affinity current;
  win32::GetThreadGroupAffinity(win32::GetCurrentThread(),
                                reinterpret_cast<_GROUP_AFFINITY*>(&current));

  std::vector<unsigned> ids;
  for (const cpu_description& cpu : describe_cpus()) {
    const bool in_mask = (process_mask & group_mask_bit(current.group, cpu.id)) != 0;
    if (in_mask || process_mask == system_mask) ids.push_back(cpu.id);
  }
  if (ids.empty()) ids.push_back(0);
  return ids;
}

/// A thread's affinity lies within one processor group: that of the first CPU given.
inline bool set_this_thread_affinity(std::span<const unsigned> cpus) noexcept {
  if (cpus.empty()) return false;
  win32::group_affinity affinity;
  affinity.group = static_cast<std::uint16_t>(cpus.front() / win32::cpus_per_group);
  for (const unsigned cpu : cpus) affinity.mask |= group_mask_bit(affinity.group, cpu);
  // Windows would take an empty mask to mean the whole group.
  return affinity.mask != 0 &&
         win32::SetThreadGroupAffinity(win32::GetCurrentThread(),
                                       reinterpret_cast<const _GROUP_AFFINITY*>(&affinity),
                                       nullptr) != 0;
}

#else

inline std::vector<unsigned> online_cpu_ids() {
  const long count = ::sysconf(_SC_NPROCESSORS_ONLN);
  std::vector<unsigned> ids{0};
  for (long id = 1; id < count; ++id) ids.push_back(static_cast<unsigned>(id));
  return ids;
}

#if defined(__linux__)

/// A cpu_set_t for any number of CPUs, at first empty. `get()` is null if memory ran out.
class cpu_mask {
 public:
  explicit cpu_mask(std::size_t cpus) noexcept
      : set_(CPU_ALLOC(cpus)), bytes_(CPU_ALLOC_SIZE(cpus)) {
    if (set_ != nullptr) CPU_ZERO_S(bytes_, set_);
  }
  cpu_mask(const cpu_mask&) = delete;
  cpu_mask& operator=(const cpu_mask&) = delete;
  ~cpu_mask() { CPU_FREE(set_); }

  [[nodiscard]] ::cpu_set_t* get() const noexcept { return set_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  ::cpu_set_t* set_;
  std::size_t bytes_;
};

inline std::vector<unsigned> allowed_cpu_ids() {
  // The kernel does not tell the size of its mask; it answers EINVAL until ours is as large.
  for (unsigned cpus = 1024; cpus <= cpu_id_limit; cpus *= 2) {
    const cpu_mask mask(cpus);
    if (mask.get() == nullptr) break;
    if (::sched_getaffinity(0, mask.bytes(), mask.get()) == 0) {
      std::vector<unsigned> ids;
      for (unsigned id = 0; id < cpus; ++id) {
        if (CPU_ISSET_S(id, mask.bytes(), mask.get())) ids.push_back(id);
      }
      return ids;
    }
    if (errno != EINVAL) break;
  }
  return online_cpu_ids();  // A sandbox may refuse the call.
}

inline bool set_this_thread_affinity(std::span<const unsigned> cpus) noexcept {
  unsigned size = 0;
  for (const unsigned cpu : cpus) {
    if (cpu >= size && cpu < cpu_id_limit) size = cpu + 1;
  }
  if (size == 0) return false;
  const cpu_mask mask(size);
  if (mask.get() == nullptr) return false;
  for (const unsigned cpu : cpus) {
    if (cpu < size) CPU_SET_S(cpu, mask.bytes(), mask.get());
  }
  return ::sched_setaffinity(0, mask.bytes(), mask.get()) == 0;
}

#else

// macOS has no call that binds a thread to a CPU.

inline std::vector<unsigned> allowed_cpu_ids() { return online_cpu_ids(); }

inline bool set_this_thread_affinity(std::span<const unsigned> /*cpus*/) noexcept { return false; }

#endif
#endif

}  // namespace bobbin::detail
