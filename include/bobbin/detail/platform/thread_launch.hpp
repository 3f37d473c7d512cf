#pragma once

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

}  // namespace bobbin::detail
