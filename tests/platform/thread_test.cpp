#include <bobbin/detail/platform/thread.hpp>
#include <bobbin/detail/platform/thread_name.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "platform/this_thread.hpp"

namespace {

using bobbin::detail::max_thread_name_bytes;
using bobbin::detail::native_thread;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

template <class Body>
void call(void* body) {
  (*static_cast<Body*>(body))();
}

template <class Body>
void run_on_thread(Body body, std::size_t stack_size = 0) {
  native_thread thread;
  ASSERT_EQ(thread.start(&call<Body>, &body, stack_size), std::error_code{});
  thread.join();
}

std::size_t granted_stack(std::size_t asked) {
  std::size_t size = 0;
  run_on_thread([&] { size = bobbin::test::this_thread_stack_size(); }, asked);
  return size;
}

std::string granted_name(std::string_view pool_name, std::size_t index) {
  std::string name;
  run_on_thread([&] {
    bobbin::detail::name_this_thread(pool_name, index);
    name = bobbin::test::this_thread_name();
  });
  return name;
}

TEST(NativeThread, RunsTheEntryOnAnotherThreadBeforeJoinReturns) {
  std::thread::id seen = std::this_thread::get_id();
  run_on_thread([&] { seen = std::this_thread::get_id(); });
  EXPECT_NE(seen, std::this_thread::get_id());
}

TEST(NativeThread, GetsTheStackItAskedFor) {
  const std::size_t asked = (20 * mebibyte) + 1;  // Above every default, and not whole pages.
  const std::size_t granted = granted_stack(asked);
  EXPECT_GE(granted, asked);
  EXPECT_LT(granted, 2 * asked);
}

TEST(NativeThread, TinyStackIsRaisedToTheMinimum) { EXPECT_GE(granted_stack(1), 8192U); }

TEST(NativeThread, ImpossibleStackIsAnErrorAndLeavesTheObjectUsable) {
  int runs = 0;
  auto body = [&] { ++runs; };
  native_thread thread;
  EXPECT_EQ(thread.start(&call<decltype(body)>, &body, SIZE_MAX), std::errc::invalid_argument);
  thread.join();
  ASSERT_EQ(thread.start(&call<decltype(body)>, &body, 0), std::error_code{});
  thread.join();
  thread.join();
  EXPECT_EQ(runs, 1);
}

TEST(ThreadName, IsThePoolsNameAndTheIndex) { EXPECT_EQ(granted_name("decode", 12), "decode-12"); }

TEST(ThreadName, HasADefault) { EXPECT_EQ(granted_name("", 0), "bobbin-0"); }

TEST(ThreadName, LongNameIsShortenedAndTheIndexIsNot) {
  EXPECT_EQ(granted_name(std::string(200, 'x'), 32767),
            std::string(max_thread_name_bytes - 6, 'x') + "-32767");
}

TEST(ThreadName, EmbeddedNullDoesNotHideTheIndex) {
  EXPECT_EQ(granted_name(std::string_view("io\0rest", 7), 3), "io-3");
}

TEST(ThreadName, IsNeverCutInsideACharacter) {
  const std::string thread_emoji = "\xF0\x9F\xA7\xB5";
  for (std::size_t room = 0; room <= thread_emoji.size(); ++room) {
    const std::string start(max_thread_name_bytes - 2 - room, 'x');
    const std::string kept = room == thread_emoji.size() ? start + thread_emoji : start;
    EXPECT_EQ(granted_name(start + thread_emoji + "tail", 7), kept + "-7");
  }
}

}  // namespace
