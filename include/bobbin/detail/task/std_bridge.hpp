#pragma once

#include <exception>
#include <future>
#include <type_traits>
#include <utility>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/task/block_cache.hpp"
#include "bobbin/detail/task/future_state.hpp"

namespace bobbin::detail {

/// Passes a future's result on to a std::promise, and then frees itself.
template <class R>
class std_bridge final : public continuation, public recycled<std_bridge<R>> {
 public:
  /// Takes over `source`, unless it throws.
  static std::future<R> connect(future_handle<R>& source) {
    auto* const bridge = new std_bridge;
    std::future<R> result = bridge->promise_.get_future();
    bridge->source_ = std::move(source);
    if (!bridge->source_->attach(*bridge)) bridge->on_ready();
    return result;
  }

  void on_ready() noexcept override {
    std::exception_ptr error = capture_exception([this] {
      if constexpr (std::is_void_v<R>) {
        source_->take();
        promise_.set_value();
      } else {
        promise_.set_value(source_->take());
      }
    });
    if (error) promise_.set_exception(std::move(error));
    delete this;
  }

 private:
  std::promise<R> promise_;
  future_handle<R> source_;
};

}  // namespace bobbin::detail
