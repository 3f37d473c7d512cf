#pragma once

#if defined(_WIN32)
#include "bobbin/detail/platform/windows_api.hpp"
#elif defined(__linux__)
#include <sched.h>
#endif

namespace bobbin::detail {

/// The CPU that the calling thread is on, as a hint; negative where the system does not say.
inline int current_cpu() noexcept {
#if defined(_WIN32)
  return static_cast<int>(win32::GetCurrentProcessorNumber());
#elif defined(__linux__)
  return ::sched_getcpu();
#else
  return -1;
#endif
}

}  // namespace bobbin::detail
