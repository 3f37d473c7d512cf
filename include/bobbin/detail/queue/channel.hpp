// Sleeping, waking, deadlines and closing for every queue, around a core that never waits; and
// the calls that all three queue types offer.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

#include "bobbin/alignment.hpp"
#include "bobbin/backoff.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/queue/storage.hpp"
#include "bobbin/detail/sync/cpu_loan.hpp"
#include "bobbin/detail/sync/event_count.hpp"
#include "bobbin/detail/sync/head_start.hpp"
#include "bobbin/detail/sync/spin_record.hpp"
#include "bobbin/detail/sync/stop_token.hpp"
#include "bobbin/detail/sync/wait.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin::detail {

/// How long a side spins before it may lend its CPU. It covers an answer from a far core; longer
/// holds up the stages of a pipeline that share this one.
inline constexpr nanoseconds first_queue_spin = std::chrono::microseconds(1);

/// About what an item costs when the consumer takes each as it comes. More gives slower producers
/// a head start too, and delays the answer to a burst.
template <class Core, class T = typename Core::value_type>
inline constexpr nanoseconds head_start_per_item =
    nanoseconds(Core::is_shared || !std::is_trivially_copyable_v<T> ? 14 : 3) +
    transfer_time(sizeof(T));

enum class side : unsigned char { producer, consumer };

template <class Core, wait_strategy Wait>
class channel : immovable {
  using item = typename Core::value_type;

 public:
  using value_type = item;
  using size_type = std::size_t;

  /// Copies in as many of the first items as fit, and returns how many. If a copy throws, the
  /// items before it stay pushed.
  [[nodiscard]] std::size_t try_push_some(std::span<const item> items)
    requires std::is_copy_constructible_v<item>
  {
    return items.empty() ? 0 : put(items.data(), items.size()).count;
  }

  /// Moves in as many of the first items as fit, and returns how many.
  [[nodiscard]] std::size_t try_move_some(std::span<item> items) noexcept {
    return items.empty() ? 0 : put(std::make_move_iterator(items.data()), items.size()).count;
  }

  /// Copies in all items, waiting for room. Returns fewer only when closed.
  std::size_t push_all(std::span<const item> items)
    requires std::is_copy_constructible_v<item>
  {
    return put_all(items.data(), items.size());
  }

  /// Moves in all items, waiting for room. Returns fewer only when closed.
  std::size_t move_all(std::span<item> items) noexcept {
    return put_all(std::make_move_iterator(items.data()), items.size());
  }

  /// Pops the items that are ready, as many as fit, and returns how many.
  [[nodiscard]] std::size_t try_pop_some(std::span<item> out) noexcept
    requires std::is_nothrow_move_assignable_v<item>
  {
    return out.empty() ? 0 : take(out).count;
  }

  /// Waits for an item, then pops as try_pop_some. 0 only when closed and drained, or `out` is
  /// empty.
  [[nodiscard]] std::size_t pop_some(std::span<item> out) noexcept
    requires std::is_nothrow_move_assignable_v<item>
  {
    if (out.empty()) return 0;
    transfer taken{};
    persist<side::consumer>([&] { return (taken = take(out)).status; }, forever);
    return taken.count;
  }

  /// Refuses later pushes and wakes every waiter. Items already pushed can still be popped.
  /// Any thread may call it, any number of times.
  void close() noexcept {
    core_.close();
    notify<side::producer>(all_sleepers);
    notify<side::consumer>(all_sleepers);
  }

  // Snapshots, for any thread.
  [[nodiscard]] bool is_closed() const noexcept { return core_.is_closed(); }
  [[nodiscard]] std::size_t capacity() const noexcept { return core_.capacity(); }
  [[nodiscard]] std::size_t size() const noexcept { return core_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] bool full() const noexcept { return size() == capacity(); }

 protected:
  explicit channel(std::size_t capacity)
      : channel(checked_capacity<item>(capacity),
                parks || !Core::is_shared ? cheapest_fence_mode() : fence_mode::symmetric) {}

  static constexpr auto forever = [] { return deadline(); };

  Core& core() noexcept { return core_; }

  /// Wakes up to `count` sleepers on one side.
  template <side Side>
  BOBBIN_ALWAYS_INLINE void notify(std::size_t count) noexcept {
    if constexpr (parks) sleepers<Side>().notify(count);
  }

  /// Tells consumers how a push ended. A refused push may have claimed a slot for a moment, and
  /// so kept a consumer of a closed queue waiting.
  BOBBIN_ALWAYS_INLINE queue_status pushed(queue_status status, std::size_t count = 1) noexcept {
    if (status != queue_status::full) notify<side::consumer>(count);
    return status;
  }

  template <class... Args>
  BOBBIN_ALWAYS_INLINE queue_status put_one(Args&&... args) {
    if constexpr (std::is_nothrow_constructible_v<item, Args...>) {
      return pushed(core_.try_emplace(std::forward<Args>(args)...));
    } else if constexpr (Core::is_shared) {
      // A shared slot cannot be given back, so the item is built first, if it has a chance.
      if (core_.push_would_wait()) return queue_status::full;
      if (is_closed()) return queue_status::closed;
      return put_one(build(std::forward<Args>(args)...));
    } else {
      queue_status status = queue_status::closed;  // What a throw looks like to the consumer.
      const scope_guard tell([&] { pushed(status); });
      return status = core_.try_emplace(std::forward<Args>(args)...);
    }
  }

  template <class... Args>
  static item build(Args&&... args) {
    item built(std::forward<Args>(args)...);  // Not item(arg), which would be a cast.
    return built;
  }

  template <class Sink>
  BOBBIN_ALWAYS_INLINE queue_status take_one(Sink&& sink) noexcept {
    const queue_status status = core_.try_consume(sink);
    if (status == queue_status::success) notify<side::producer>(1);
    return status;
  }

  /// Repeats `attempt` until it is not blocked, or the limit that `make_limit` gives (a deadline
  /// or a stop token) ends the wait. The last act is always an attempt, so a wake-up is never
  /// swallowed by a thread that then gives up.
  template <side Side, class Attempt, class MakeLimit>
  BOBBIN_ALWAYS_INLINE queue_status persist(Attempt attempt, MakeLimit make_limit) {
    constexpr auto blocked = Side == side::producer ? queue_status::full : queue_status::empty;
    queue_status status = attempt();
    if (status != blocked) [[likely]] {
      return status;
    }
    const auto limit = make_limit();
    for (;;) {
      const queue_status waited = await<Side>(limit);
      const scope_guard relay([this] { pass_on_wake_up<Side>(); });
      status = attempt();
      if (status != blocked) return status;
      if (waited != queue_status::success) return waited;
    }
  }

 private:
  static constexpr bool parks = std::same_as<Wait, park_wait>;

  channel(std::size_t capacity, fence_mode mode)
      : producers_(mode), consumers_(mode), core_(capacity, mode) {}

  template <side Side>
  event_count& sleepers() noexcept {
    return Side == side::producer ? producers_ : consumers_;
  }

  template <side Side>
  [[nodiscard]] bool would_wait() noexcept {
    return Side == side::producer ? core_.push_would_wait() : core_.pop_would_wait();
  }

  template <side Side>
  spin_record& spins() noexcept {
    return spins_[static_cast<std::size_t>(Side)];
  }

  template <side Side>
  void let_other_side_get_ahead() noexcept {
    if constexpr (Side == side::producer) {
      pause_for(full_head_start(capacity()));
    } else if (const std::size_t streak = core_.take_streak(); streak >= stream_streak) {
      spins<Side>().note_success();
      pause_for(earned_head_start(capacity(), streak, head_start_per_item<Core>));
    }
  }

  /// Ends with `sleep`, unless `ready` comes true in a part that needs no wake-up.
  template <side Side, class Ready, class Sleep>
  bool wait_for_side(Ready ready, deadline limit, Sleep sleep) noexcept {
    const nanoseconds time = park_wait{}.spin;
    event_count& site = sleepers<Side>();
    const bool may_spin = !parks || !site.shares_cpu_with_notifier();
    if (may_spin) let_other_side_get_ahead<Side>();
    if (!parks) return sleep();

    const auto keep_cpu = [&] {
      const auto spin = [&] { return spin_until(ready, time, limit); };
      return (may_spin && spins<Side>().attempt(limit, spin)) || sleep();
    };

    if (may_spin && spin_until(ready, first_queue_spin, limit)) {
      spins<Side>().note_success();
      return true;
    }
    if (!leaves_time_for_loan(limit)) return keep_cpu();
    if (Core::is_shared && !may_spin && site.has_sleepers()) {
      // Asleep, it would be woken at once and take the CPU again, though others can stand in.
      if (!ready()) yield_cpu();
      return sleep();
    }
    // A thread that is not waiting would keep the CPU, and the next item would wait for that.
    if (Side == side::consumer && !cpu_loan::is_lent_here()) return keep_cpu();
    const auto lend_cpu = [&](cpu_loan& loan) {
      loan_result result{};
      // A loan that somebody used was not in vain, even if a rival got the slot.
      static_cast<void>(spins<Side>().attempt(limit, [&] {
        site.learn_from(result = loan.lend_until(ready, time, limit));
        return result.is_ready || result.was_answered;
      }));
      return result.is_ready || sleep();
    };
    return cpu_loan::lend_or_keep(lend_cpu, keep_cpu);
  }

  template <side Side, class Ready>
  bool sleep_for_side(Ready ready, deadline limit) noexcept {
    return wait_until(parks ? wait_policy(park_wait{.spin = {}}) : wait_policy(Wait{}),
                      sleepers<Side>(), ready, limit);
  }

  template <side Side>
  BOBBIN_NOINLINE queue_status await(deadline limit) noexcept {
    const auto ready = [this] { return !would_wait<Side>(); };
    const auto sleep = [&] { return sleep_for_side<Side>(ready, limit); };
    const bool in_time = !limit.has_passed() && wait_for_side<Side>(ready, limit, sleep);
    return in_time ? queue_status::success : queue_status::timeout;
  }

#if BOBBIN_HAS_STOP_TOKEN
  template <side Side>
  BOBBIN_NOINLINE queue_status await(const std::stop_token& stop) noexcept {
    const auto ready = [&] { return !would_wait<Side>() || stop.stop_requested(); };
    wait_for_side<Side>(ready, {}, [&] {
      if constexpr (parks) {
        atomic<bool> is_waking{false};
        // Only now, since a callback takes a lock that all users of the token share.
        const std::stop_callback wake(stop, [&] {
          is_waking.store(true, relaxed);
          sleepers<Side>().interrupt();
          is_waking.store(false, relaxed);
        });
        sleep_for_side<Side>(ready, {});
        // Otherwise ~stop_callback would sleep until the callback ends, on a semaphore that can
        // lose its wake-up in libstdc++ 12.
        poll_until([&] { return !is_waking.load(relaxed); });
      } else {
        sleep_for_side<Side>(ready, {});
      }
      return true;
    });
    return stop.stop_requested() ? queue_status::stopped : queue_status::success;
  }
#endif

  /// Shared slots become ready out of order, so a wake-up can come too early to be of use. A
  /// thread that has waited therefore wakes another if that one could now proceed too.
  template <side Side>
  void pass_on_wake_up() noexcept {
    if constexpr (parks && Core::is_shared) {
      if (sleepers<Side>().has_sleepers() && !would_wait<Side>()) sleepers<Side>().wake(1);
    }
  }

  template <class Iterator>
  transfer put(Iterator source, std::size_t count) {
    if constexpr (std::is_nothrow_constructible_v<item, decltype(*source)>) {
      const transfer done = core_.try_put(source, count);
      pushed(done.status, std::max<std::size_t>(done.count, 1));
      return done;
    } else {
      for (std::size_t done = 0; done < count; ++done) {
        const queue_status status = put_one(source[done]);
        if (status != queue_status::success) {
          return {done, done == 0 ? status : queue_status::success};
        }
      }
      return {count, queue_status::success};
    }
  }

  template <class Iterator>
  std::size_t put_all(Iterator source, std::size_t count) {
    std::size_t done = 0;
    const auto put_rest = [&] {
      const transfer step = put(source + static_cast<std::ptrdiff_t>(done), count - done);
      done += step.count;
      return step.status;
    };
    while (done < count && persist<side::producer>(put_rest, forever) == queue_status::success) {
    }
    return done;
  }

  transfer take(std::span<item> out) noexcept {
    const transfer taken = core_.try_take(out.data(), out.size());
    if (taken.count != 0) notify<side::producer>(taken.count);
    return taken;
  }

  // Written only around a sleep, so both sides keep this line in their caches.
  event_count producers_;
  event_count consumers_;
  std::array<spin_record, 2> spins_;
  Core core_;
};

}  // namespace bobbin::detail
