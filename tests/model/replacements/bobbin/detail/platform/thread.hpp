// The checker's threads.
#pragma once

#include <cstddef>
#include <system_error>
#include <utility>

#include "checker/model.hpp"

namespace bobbin::detail {

class native_thread {
 public:
  [[nodiscard]] std::error_code start(void (*entry)(void*), void* argument,
                                      std::size_t /*stack_size*/) noexcept {
    thread_ = model::start_thread(entry, argument);
    return {};
  }

  void join() noexcept {
    if (thread_ != none) model::join_thread(std::exchange(thread_, none));
  }

 private:
  static constexpr int none = -1;

  int thread_ = none;
};

}  // namespace bobbin::detail
