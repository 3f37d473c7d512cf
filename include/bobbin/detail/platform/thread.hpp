#pragma once

// Starting and naming threads. std::thread cannot set a stack size, and reports a failed start only
// by throwing.

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <limits>
#include <string_view>
#include <system_error>

#if defined(_WIN32)
#include <process.h>

#include <thread>  // With MinGW's POSIX threads, it brings in <pthread.h>.

#include "bobbin/detail/platform/windows_api.hpp"
#else
#include <pthread.h>
#include <unistd.h>

#include <climits>
#endif

namespace bobbin::detail {

/// What a new thread is to call.
struct thread_launch {
  void (*entry)(void*);
  void* argument;

  static void run(void* erased) {
    const auto* const launch = static_cast<thread_launch*>(erased);
    launch->entry(launch->argument);
  }
};

// Each system supplies the same few calls. create_thread returns 0 or an errno value.
#if defined(_WIN32)

/// Windows sets no practical limit; this one keeps the name on the stack.
inline constexpr std::size_t max_thread_name_bytes = 63;

#if defined(_GLIBCXX_GCC_GTHR_POSIX_H)

// A thread that winpthreads did not start ends by taking the loader's lock and then that of the
// thread-specific keys. A std::thread with a thread_local to destroy takes them the other way
// round.
using thread_handle = ::pthread_t;

inline int set_stack_size(::pthread_attr_t& attributes, std::size_t bytes) noexcept {
  // It is passed on as an unsigned, and the system rounds it up by itself.
  if (static_cast<unsigned>(bytes) != bytes) return EINVAL;
  return ::pthread_attr_setstacksize(&attributes, bytes);
}

#else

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

#endif

inline void set_this_thread_name(const char* name) noexcept {
  // UTF-16 never takes more units than UTF-8 takes bytes.
  std::array<wchar_t, max_thread_name_bytes + 1> wide{};
  win32::MultiByteToWideChar(win32::utf8_code_page, 0, name, -1, wide.data(),
                             static_cast<int>(wide.size()));
  win32::SetThreadDescription(win32::GetCurrentThread(), wide.data());
}

#else

using thread_handle = ::pthread_t;

inline int set_stack_size(::pthread_attr_t& attributes, std::size_t bytes) noexcept {
  const auto minimum = static_cast<std::size_t>(PTHREAD_STACK_MIN);
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  bytes = (std::max)(bytes, minimum);
  // No such stack can exist, and adding padding to its size, here or in libc, could wrap.
  if (bytes > (std::numeric_limits<std::size_t>::max)() / 2) return EINVAL;
  // macOS refuses a size that is not whole pages.
  return ::pthread_attr_setstacksize(&attributes, (bytes + page - 1) / page * page);
}

#if defined(__APPLE__)
inline constexpr std::size_t max_thread_name_bytes = 63;

inline void set_this_thread_name(const char* name) noexcept { ::pthread_setname_np(name); }
#else
inline constexpr std::size_t max_thread_name_bytes = 15;

inline void set_this_thread_name(const char* name) noexcept {
  ::pthread_setname_np(::pthread_self(), name);
}
#endif

#endif

#if !defined(_WIN32) || defined(_GLIBCXX_GCC_GTHR_POSIX_H)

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

#endif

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

/// The longest start of `text` that has at most `bytes` bytes and splits no UTF-8 character.
constexpr std::string_view utf8_prefix(std::string_view text, std::size_t bytes) noexcept {
  if (text.size() <= bytes) return text;
  const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) >> 6U) == 0b10; };
  while (bytes > 0 && continues(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

/// Names the calling thread "name-index", or "bobbin-index" if the name is empty. To fit the
/// system's limit it shortens the name, never the index, which is what tells workers apart.
/// A name only helps debugging, so a refusal is ignored.
inline void name_this_thread(std::string_view pool_name, std::size_t index) noexcept {
  std::array<char, std::numeric_limits<std::size_t>::digits10 + 2> digits{'-'};
  const char* const end =
      std::to_chars(digits.data() + 1, digits.data() + digits.size(), index).ptr;
  const std::string_view suffix(digits.data(), static_cast<std::size_t>(end - digits.data()));
  if (suffix.size() > max_thread_name_bytes) return;

  pool_name = pool_name.substr(0, pool_name.find('\0'));
  if (pool_name.empty()) pool_name = "bobbin";
  pool_name = utf8_prefix(pool_name, max_thread_name_bytes - suffix.size());

  std::array<char, max_thread_name_bytes + 1> name{};
  pool_name.copy(name.data(), pool_name.size());
  suffix.copy(name.data() + pool_name.size(), suffix.size());
  set_this_thread_name(name.data());
}

}  // namespace bobbin::detail
