// Naming threads, for debuggers and top.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <limits>
#include <string_view>

#if defined(_WIN32)
#include "bobbin/detail/platform/windows_api.hpp"
#else
#include <pthread.h>
#endif

namespace bobbin::detail {

#if defined(_WIN32)
/// Windows sets no practical limit; this one keeps the name on the stack.
inline constexpr std::size_t max_thread_name_bytes = 63;

inline void set_this_thread_name(const char* name) noexcept {
  // UTF-16 never takes more units than UTF-8 takes bytes.
  std::array<wchar_t, max_thread_name_bytes + 1> wide{};
  win32::MultiByteToWideChar(win32::utf8_code_page, 0, name, -1, wide.data(),
                             static_cast<int>(wide.size()));
  win32::SetThreadDescription(win32::GetCurrentThread(), wide.data());
}
#elif defined(__APPLE__)
inline constexpr std::size_t max_thread_name_bytes = 63;

inline void set_this_thread_name(const char* name) noexcept { ::pthread_setname_np(name); }
#else
inline constexpr std::size_t max_thread_name_bytes = 15;

inline void set_this_thread_name(const char* name) noexcept {
  ::pthread_setname_np(::pthread_self(), name);
}
#endif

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
