// One block that holds a task, its result and the state of its future.
//
// The block has two owners: the pool until it sets `ready`, and the future until it sets
// `abandoned`. Whichever comes second frees it. A continuation takes the future's place.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/platform/park.hpp"
#include "bobbin/detail/sync/task_wait.hpp"
#include "bobbin/detail/task/block_cache.hpp"
#include "bobbin/detail/task/task.hpp"
#include "bobbin/errors.hpp"

namespace bobbin::detail {

/// Told once, on the thread that makes a future ready.
class continuation : immovable {
 public:
  virtual void on_ready() noexcept = 0;

 protected:
  continuation() = default;
  ~continuation() = default;
};

class future_base : public task {
 public:
  // The future's side.

  [[nodiscard]] bool is_ready() const noexcept {
    return (state_.load(acquire) & ready) != 0;  // Acquire: pairs with complete().
  }

  /// Waits without helping. False if the deadline came first.
  bool sleep_until_ready(deadline limit = {}) {
    if (is_ready()) return true;
    refuse_if_inherited();
    return wait_for_tasks(policy(), *this, [this] { return is_ready(); }, limit);
  }

  void refuse_if_inherited() const {
    if (origin_.is_inherited()) {
      fail<pool_closed>("bobbin: the task cannot finish in the child of fork()");
    }
  }

  /// Takes the task out of its queue for `worker` to run, if it is that worker's pool's.
  [[nodiscard]] bool try_claim_for(const thread_role& worker) noexcept {
    // Once the task is ready its pool may be gone, and another may have that address.
    return !is_ready() && worker.tasks == pool_ && pool_->try_claim(*this);
  }

  /// False, with nothing attached, if the future is ready already.
  [[nodiscard]] bool attach(continuation& successor) noexcept {
    continuation_ = &successor;
    // Release: pairs with complete(). Acquire: as in is_ready().
    return (state_.fetch_or(continued, acq_rel) & ready) == 0;
  }

  /// False if the continuation is being told, or has been.
  [[nodiscard]] bool detach() noexcept {
    return (state_.fetch_and(~continued, relaxed) & ready) == 0;
  }

  void abandon() noexcept {
    // Release: pairs with complete(), which may free the block. Acquire: as in is_ready().
    if (is_ready() || (state_.fetch_or(abandoned, acq_rel) & ready) != 0) destroy();
  }

  /// The link, if this is the result of a `then`.
  [[nodiscard]] virtual chain_link* as_link() noexcept { return nullptr; }

  [[nodiscard]] executor& pool() const noexcept { return *pool_; }
  [[nodiscard]] const pool_origin& origin() const noexcept { return origin_; }
  [[nodiscard]] wait_policy policy() const noexcept { return result_wait(waiters_spin_); }

  // As a sleep_site. The flag shares the word that complete() changes, so it needs no fence.
  sleep_ticket announce() noexcept {
    return {&state_, state_.fetch_or(has_sleepers, relaxed) | has_sleepers};
  }
  static void withdraw() noexcept {}

 protected:
  explicit future_base(executor& pool) noexcept
      : waiters_spin_(pool.waiters_spin()), pool_(&pool), origin_(pool.origin()) {}
  ~future_base() = default;

  virtual void destroy() noexcept = 0;

  void complete() noexcept {
    const park_word* const word = &state_;
    // Release: pairs with is_ready(). Acquire: pairs with attach() and abandon().
    const std::uint32_t before = state_.fetch_or(ready, acq_rel);
    if ((before & abandoned) != 0) {
      destroy();
    } else if ((before & continued) != 0) {
      continuation_->on_ready();  // It keeps the block alive until it is told.
    } else if ((before & has_sleepers) != 0) {
      unpark(word, all_sleepers);  // Uses the address only: the block may be gone.
    }
  }

 private:
  static constexpr std::uint32_t ready = 1;
  static constexpr std::uint32_t has_sleepers = 2;
  static constexpr std::uint32_t abandoned = 4;
  static constexpr std::uint32_t continued = 8;

  bool waiters_spin_;
  park_word state_{0};
  executor* pool_;
  pool_origin origin_;
  continuation* continuation_ = nullptr;
};

struct abandon_future {
  void operator()(future_base* state) const noexcept { state->abandon(); }
};

template <class R>
class future_state : public future_base {
 public:
  /// The result, once ready. The exception moves out, so that no other thread holds a reference
  /// that ThreadSanitizer cannot see being dropped.
  R take() {
    if (!has_value_) {
      rethrow_if_set(take_error());
      fail<task_cancelled>();
    }
    return value();
  }

  /// Requires has_value().
  std::add_rvalue_reference_t<R> value() noexcept {
    if constexpr (std::is_reference_v<R>) {
      return static_cast<R>(*value_.value);
    } else if constexpr (!std::is_void_v<R>) {
      return std::move(value_.value);
    }
  }

  /// Once ready: with neither a value nor an exception, the task was cancelled.
  [[nodiscard]] bool has_value() const noexcept { return has_value_; }
  [[nodiscard]] std::exception_ptr take_error() noexcept { return std::exchange(error_, nullptr); }

 protected:
  using future_base::future_base;
  ~future_state() {
    if (has_value_) std::destroy_at(std::addressof(value_.value));
  }

  /// Stores what `produce` returns or throws.
  template <class Produce>
  void store_result_of(Produce produce) noexcept {
    error_ = capture_exception([&] {
      if constexpr (std::is_void_v<R>) {
        produce();
      } else if constexpr (std::is_reference_v<R>) {
        R result = produce();
        value_.value = std::addressof(result);
      } else {
        ::new (static_cast<void*>(std::addressof(value_.value))) R(produce());
      }
      has_value_ = true;
    });
  }

  void store_error(std::exception_ptr error) noexcept { error_ = std::move(error); }

 private:
  using stored =
      std::conditional_t<std::is_void_v<R> || std::is_reference_v<R>, std::add_pointer_t<R>, R>;

  std::exception_ptr error_;
  bool has_value_ = false;
  uninitialized<stored> value_;
};

template <class R>
using future_handle = std::unique_ptr<future_state<R>, abandon_future>;

/// The task behind submit().
template <class R, class Call>
class submitted_task final : public future_state<R>, public recycled<submitted_task<R, Call>> {
 public:
  template <class... Parts>
  explicit submitted_task(executor& pool, Parts&&... parts) : future_state<R>(pool) {
    std::construct_at(&call_.value, std::in_place, std::forward<Parts>(parts)...);
    this->is_inert = std::is_trivially_destructible_v<Call>;
  }

  void run(executor& pool) noexcept override {
    this->store_result_of([&]() -> R { return call_.value(pool); });
    finish();
  }

  void cancel() noexcept override { finish(); }

 private:
  void finish() noexcept {
    std::destroy_at(&call_.value);
    this->complete();
  }

  void destroy() noexcept override { delete this; }

  uninitialized<Call> call_;
};

}  // namespace bobbin::detail
