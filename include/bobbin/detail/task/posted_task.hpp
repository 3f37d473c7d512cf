// Tasks that have no future.
#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/task/block_cache.hpp"
#include "bobbin/detail/task/task.hpp"

namespace bobbin::detail {

/// The task behind post().
template <class Call>
class posted_task final : public task, public recycled<posted_task<Call>> {
 public:
  template <class... Parts>
  explicit posted_task(executor& /*pool*/, Parts&&... parts)
      : call_(std::in_place, std::forward<Parts>(parts)...) {
    is_inert = std::is_trivially_destructible_v<Call>;
  }

  void run(executor& pool) noexcept override {
    if (std::exception_ptr error = capture_exception([&] { static_cast<void>(call_(pool)); })) {
      pool.report(std::move(error));
    }
    delete this;
  }

  void cancel() noexcept override { delete this; }

 private:
  Call call_;
};

/// The task behind schedule(). Cancelled, it still resumes the coroutine, which then throws.
class resume_task final : public task, public recycled<resume_task> {
 public:
  resume_task(executor& pool, std::coroutine_handle<> coroutine, bool& was_cancelled) noexcept
      : pool_(pool), coroutine_(coroutine), was_cancelled_(was_cancelled) {}

  void run(executor& pool) noexcept override {
    if (std::exception_ptr error = capture_exception(coroutine_)) pool.report(std::move(error));
    delete this;
  }

  void cancel() noexcept override {
    was_cancelled_ = true;
    run(pool_);
  }

 private:
  executor& pool_;
  std::coroutine_handle<> coroutine_;
  bool& was_cancelled_;
};

}  // namespace bobbin::detail
