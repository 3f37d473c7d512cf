// Threads of the Windows C runtime. See thread.hpp.
#pragma once

#include <process.h>

#include <cerrno>
#include <cstddef>

#include "bobbin/detail/platform/thread_launch.hpp"
#include "bobbin/detail/platform/windows_api.hpp"

namespace bobbin::detail {

using thread_handle = win32::handle;

inline unsigned __stdcall thread_main(void* launch) {
  thread_launch::run(launch);
  return 0;
}

inline int create_thread(thread_handle& thread, thread_launch* launch,
                         std::size_t stack_size) noexcept {
  const auto reserved = static_cast<unsigned>(stack_size);
  if (reserved != stack_size) return EINVAL;
  // The system rounds a reservation up by itself.
  thread = reinterpret_cast<thread_handle>(::_beginthreadex(
      nullptr, reserved, &thread_main, launch, win32::stack_size_is_a_reservation, nullptr));
  if (thread != nullptr) return 0;
  return errno != 0 ? errno : EAGAIN;
}

inline void join_thread(thread_handle thread) noexcept {
  win32::WaitForSingleObject(thread, win32::infinite);
  win32::CloseHandle(thread);
}

}  // namespace bobbin::detail
