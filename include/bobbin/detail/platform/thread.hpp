// Starting threads. std::thread cannot set a stack size, and reports a failed start only by
// throwing. Each back end defines thread_handle, join_thread(), and create_thread(), which returns
// 0 or an errno value.
#pragma once

#include <cstddef>
#include <system_error>
#include <thread>  // It tells whether MinGW's library is built on winpthreads.

// A thread that winpthreads did not start ends by taking the loader's lock and then that of the
// thread-specific keys. A std::thread with a thread_local to destroy takes them the other way
// round.
#if !defined(_WIN32) || defined(_GLIBCXX_GCC_GTHR_POSIX_H)
#include "bobbin/detail/platform/thread_posix.hpp"
#else
#include "bobbin/detail/platform/thread_windows.hpp"
#endif

namespace bobbin::detail {

/// One system thread. The destructor does not join, so the child of `fork()` can drop the handles
/// of threads that it does not have.
class native_thread {
 public:
  native_thread() = default;
  native_thread(const native_thread&) = delete;
  native_thread& operator=(const native_thread&) = delete;
  ~native_thread() = default;

  /// Runs `entry(argument)` on a new thread. This object must not hold a thread already.
  /// A `stack_size` of 0 is the system's default; any other is raised to the system's minimum and
  /// rounded up to whole pages.
  [[nodiscard]] std::error_code start(void (*entry)(void*), void* argument,
                                      std::size_t stack_size) noexcept {
    launch_ = {.entry = entry, .argument = argument};
    const int error = create_thread(handle_, &launch_, stack_size);
    holds_thread_ = error == 0;
    return holds_thread_ ? std::error_code() : std::error_code(error, std::generic_category());
  }

  /// Waits for the thread, which must not be the caller. Does nothing if none is held.
  void join() noexcept {
    if (holds_thread_) join_thread(handle_);
    holds_thread_ = false;
  }

 private:
  thread_launch launch_{};
  thread_handle handle_{};
  bool holds_thread_ = false;
};

}  // namespace bobbin::detail
