// Chains of `then`. A link lies dormant until the one before it is ready, so at most one link of
// a chain, its front, is queued or running. A worker that waits for the last link runs the front
// whenever it can get it.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "bobbin/detail/intrusive_list.hpp"
#include "bobbin/detail/sync/monitor.hpp"
#include "bobbin/detail/task/block_cache.hpp"
#include "bobbin/detail/task/bound_call.hpp"
#include "bobbin/detail/task/future_state.hpp"

namespace bobbin::detail {

/// What the links of one chain share.
class chain final : public recycled<chain> {
 public:
  struct unref {
    void operator()(chain* shared) const noexcept {
      // Release and acquire: the last owner frees it after every other has finished with it.
      if (shared->references_.fetch_sub(1, acq_rel) == 1) delete shared;
    }
  };
  using handle = std::unique_ptr<chain, unref>;

  explicit chain(future_base& first) noexcept : front_(&first) {}

  [[nodiscard]] handle share() noexcept {
    references_.fetch_add(1, relaxed);
    return handle(this);
  }

  /// Makes `link` the front, as one step with `enqueue`.
  template <class Enqueue>
  void advance(future_base& link, std::size_t depth, Enqueue enqueue) noexcept {
    changed_.lock();
    // A cancelled link overtakes those before it, which nobody waits for any more.
    if (depth > front_depth_) {
      front_ = &link;
      front_depth_ = depth;
    }
    enqueue();
    changed_.unlock_and_notify();
  }

  /// Call after a link has become ready.
  void notify() noexcept {
    changed_.lock();
    changed_.unlock_and_notify();
  }

  void help_until_ready(future_base& last, const thread_role& worker) noexcept {
    const std::lock_guard hold(changed_);
    while (!last.is_ready()) {
      // The front is alive: only a later link frees it, and that would be the front.
      future_base& front = *front_;
      if (front.try_claim_for(worker)) {
        changed_.unlock();
        worker.tasks->execute(front, worker);
        changed_.lock();
      } else {
        changed_.wait(last.policy());
      }
    }
  }

 private:
  monitor changed_;
  future_base* front_;  ///< Guarded by changed_, as is front_depth_.
  std::size_t front_depth_ = 0;
  atomic<std::size_t> references_{1};
};

/// The part of a `then` task that its pool handles.
class chain_link : public continuation, public list_links<chain_link> {
 public:
  [[nodiscard]] future_base& self() const noexcept { return self_; }
  [[nodiscard]] future_base& predecessor() const noexcept { return predecessor_; }
  [[nodiscard]] chain& shared() const noexcept { return *chain_; }

  template <class Enqueue>
  void become_front(Enqueue enqueue) noexcept {
    chain_->advance(self_, depth_, enqueue);
  }

  void on_ready() noexcept final { self_.pool().resume(*this); }

  std::size_t added_by = 0;  ///< The slot in whose list it lies dormant.

 protected:
  chain_link(future_base& self, future_base& predecessor) : self_(self), predecessor_(predecessor) {
    if (const chain_link* before = predecessor.as_link()) {
      chain_ = before->shared().share();
      depth_ = before->depth_ + 1;
    } else {
      chain_.reset(new chain(predecessor));
    }
  }
  ~chain_link() = default;

 private:
  future_base& self_;
  future_base& predecessor_;  ///< Owned from when the link is deferred until it finishes.
  chain::handle chain_;
  std::size_t depth_ = 1;
};

/// Calls a continuation with the value of the future before it, if that has one.
template <class Input, class F>
  requires(std::is_void_v<Input> && task_invocable<F>)
decltype(auto) invoke_continuation(executor& pool, F&& f, future_state<Input>& /*input*/) {
  return invoke_task(pool, std::forward<F>(f));
}
template <class Input, class F>
  requires(!std::is_void_v<Input> && task_invocable<F, Input>)
decltype(auto) invoke_continuation(executor& pool, F&& f, future_state<Input>& input) {
  return invoke_task(pool, std::forward<F>(f), input.value());
}

template <class F, class Input>
using then_result = std::remove_cv_t<decltype(invoke_continuation<Input>(
    std::declval<executor&>(), std::declval<std::decay_t<F>>(),
    std::declval<future_state<Input>&>()))>;

template <class R, class Input, class F>
class then_task final : public future_state<R>,
                        public chain_link,
                        public recycled<then_task<R, Input, F>> {
 public:
  template <class G>
  then_task(executor& pool, future_state<Input>& input, G&& f)
      : future_state<R>(pool), chain_link(*this, input) {
    std::construct_at(std::addressof(f_.value), std::forward<G>(f));
  }

  void run(executor& pool) noexcept override {
    auto& input = static_cast<future_state<Input>&>(predecessor());
    if (input.has_value()) {
      this->store_result_of(
          [&]() -> R { return invoke_continuation<Input>(pool, std::move(f_.value), input); });
    } else {
      this->store_error(input.take_error());
    }
    finish();
  }

  void cancel() noexcept override { finish(); }

  chain_link* as_link() noexcept override { return this; }

 private:
  void finish() noexcept {
    std::destroy_at(std::addressof(f_.value));
    predecessor().abandon();
    const chain::handle links = shared().share();
    this->complete();
    links->notify();
  }

  void destroy() noexcept override { delete this; }

  uninitialized<F> f_;
};

/// Waits for a future. A worker runs the awaited task, and the links before it, where it can.
BOBBIN_NOINLINE inline void wait_helping(future_base& awaited) {
  if (awaited.is_ready()) return;
  awaited.refuse_if_inherited();
  if (const thread_role* worker = awaited.origin().task_worker()) {
    if (const chain_link* link = awaited.as_link()) {
      link->shared().help_until_ready(awaited, *worker);
    } else if (awaited.try_claim_for(*worker)) {
      worker->tasks->execute(awaited, *worker);
    }
  }
  awaited.sleep_until_ready();
}

}  // namespace bobbin::detail
