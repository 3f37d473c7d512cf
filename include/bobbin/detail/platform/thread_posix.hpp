// POSIX threads, MinGW's among them. See thread.hpp.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <limits>

#include "bobbin/detail/platform/thread_launch.hpp"

namespace bobbin::detail {

using thread_handle = ::pthread_t;

inline int set_stack_size(::pthread_attr_t& attributes, std::size_t bytes) noexcept {
#if defined(_WIN32)
  // It is passed on as an unsigned, and the system rounds it up by itself.
  if (static_cast<unsigned>(bytes) != bytes) return EINVAL;
  return ::pthread_attr_setstacksize(&attributes, bytes);
#else
  const auto minimum = static_cast<std::size_t>(PTHREAD_STACK_MIN);
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  bytes = (std::max)(bytes, minimum);
  // No such stack can exist, and adding padding to its size, here or in libc, could wrap.
  if (bytes > (std::numeric_limits<std::size_t>::max)() / 2) return EINVAL;
  // macOS refuses a size that is not whole pages.
  return ::pthread_attr_setstacksize(&attributes, (bytes + page - 1) / page * page);
#endif
}

inline void* thread_main(void* launch) {
  thread_launch::run(launch);
  return nullptr;
}

inline int create_thread(thread_handle& thread, thread_launch* launch,
                         std::size_t stack_size) noexcept {
  ::pthread_attr_t attributes;
  int error = ::pthread_attr_init(&attributes);
  if (error != 0) return error;
  if (stack_size != 0) error = set_stack_size(attributes, stack_size);
  if (error == 0) error = ::pthread_create(&thread, &attributes, &thread_main, launch);
  ::pthread_attr_destroy(&attributes);
  return error;
}

inline void join_thread(thread_handle thread) noexcept { ::pthread_join(thread, nullptr); }

}  // namespace bobbin::detail
