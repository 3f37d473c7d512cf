// The calls on single items that spsc_ring and mpmc_queue share. The bulk calls, close() and the
// size queries are in channel.hpp.
//
// A refused push leaves its argument untouched. A constructor that throws leaves the queue as it
// was.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include "bobbin/detail/queue/channel.hpp"
#include "bobbin/detail/sync/stop_token.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin::detail {

template <class Core, wait_strategy Wait>
class item_queue : public channel<Core, Wait> {
  using base = channel<Core, Wait>;
  using item = typename Core::value_type;
  static constexpr bool copyable = std::is_copy_constructible_v<item>;

 public:
  /// Pushes without waiting: `success`, `full` or `closed`.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE queue_status try_push(const item& value)
    requires copyable
  {
    return usually_success(this->put_one(value));
  }
  [[nodiscard]] BOBBIN_ALWAYS_INLINE queue_status try_push(item&& value) noexcept {
    return usually_success(this->put_one(std::move(value)));
  }
  template <class... Args>
    requires std::constructible_from<item, Args...>
  [[nodiscard]] BOBBIN_ALWAYS_INLINE queue_status try_emplace(Args&&... args) {
    return usually_success(this->put_one(std::forward<Args>(args)...));
  }

  /// Waits for room. False once closed.
  BOBBIN_ALWAYS_INLINE bool push(const item& value)
    requires copyable
  {
    return emplace(value);
  }
  BOBBIN_ALWAYS_INLINE bool push(item&& value) noexcept { return emplace(std::move(value)); }
  template <class... Args>
    requires std::constructible_from<item, Args...>
  BOBBIN_ALWAYS_INLINE bool emplace(Args&&... args) {
    return push_within(base::forever, std::forward<Args>(args)...) == queue_status::success;
  }

  /// Waits for room for a limited time: `success`, `closed` or `timeout`.
  template <class Rep, class Period>
    requires copyable
  [[nodiscard]] queue_status push_for(const item& value, std::chrono::duration<Rep, Period> time) {
    return push_within([&] { return deadline::after(time); }, value);
  }
  template <class Rep, class Period>
  [[nodiscard]] queue_status push_for(item&& value, std::chrono::duration<Rep, Period> time) {
    return push_within([&] { return deadline::after(time); }, std::move(value));
  }
  template <class Clock, class Duration>
    requires copyable
  [[nodiscard]] queue_status push_until(const item& value,
                                        std::chrono::time_point<Clock, Duration> moment) {
    return push_within([&] { return deadline::at(moment); }, value);
  }
  template <class Clock, class Duration>
  [[nodiscard]] queue_status push_until(item&& value,
                                        std::chrono::time_point<Clock, Duration> moment) {
    return push_within([&] { return deadline::at(moment); }, std::move(value));
  }

  /// Pops without waiting: `success`, `empty` or `closed`.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE queue_status try_pop(item& out) noexcept
    requires std::is_nothrow_move_assignable_v<item>
  {
    return usually_success(this->take_one([&](item&& value) { out = std::move(value); }));
  }
  BOBBIN_ALWAYS_INLINE pop_result<item> try_pop() noexcept {
    return pop_access::result_of<item>(
        [this](std::optional<item>& out) { return usually_success(pop_into(out)); });
  }

  /// Waits for an item. Empty once closed and drained.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE std::optional<item> pop() noexcept {
    std::optional<item> out;
    pop_into(out, base::forever);
    return out;
  }

  /// Waits for an item for a limited time: `success`, `closed` or `timeout`.
  template <class Rep, class Period>
  pop_result<item> pop_for(std::chrono::duration<Rep, Period> time) {
    return pop_within([&] { return deadline::after(time); });
  }
  template <class Clock, class Duration>
  pop_result<item> pop_until(std::chrono::time_point<Clock, Duration> moment) {
    return pop_within([&] { return deadline::at(moment); });
  }

#if BOBBIN_HAS_STOP_TOKEN
  /// Waits until stopped: `success`, `closed` or `stopped`. A free slot wins over a stop.
  queue_status push(const item& value, const std::stop_token& stop)
    requires copyable
  {
    return push_within([&] { return stop; }, value);
  }
  queue_status push(item&& value, const std::stop_token& stop) noexcept {
    return push_within([&] { return stop; }, std::move(value));
  }

  /// Waits until stopped: `success`, `closed` or `stopped`. A ready item wins over a stop.
  pop_result<item> pop(const std::stop_token& stop) noexcept {
    return pop_within([&] { return stop; });
  }
#endif

  /// Pops an item when it is first looked at, so a view that steps on and then stops loses none. It
  /// holds that item, which a range-for may move from.
  class iterator {
   public:
    using value_type = item;
    using difference_type = std::ptrdiff_t;

    explicit iterator(item_queue& queue) noexcept : queue_(&queue) {}
    iterator(iterator&&) noexcept = default;
    iterator& operator=(iterator&& other) noexcept {
      queue_ = other.queue_;
      current_.reset();
      if (other.current_) current_.emplace(std::move(*other.current_));
      return *this;
    }
    ~iterator() = default;

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the end is never dereferenced.
    item&& operator*() const noexcept { return std::move(*current()); }
    iterator& operator++() noexcept {
      current().reset();
      return *this;
    }
    void operator++(int) noexcept { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return !current(); }

   private:
    /// Empty only at the end, where a further pop returns at once.
    std::optional<item>& current() const noexcept {
      if (!current_) queue_->pop_into(current_, base::forever);
      return current_;
    }

    item_queue* queue_;
    mutable std::optional<item> current_;
  };

  /// `for (T item : queue)` pops until closed and drained.
  [[nodiscard]] iterator begin() noexcept { return iterator(*this); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 protected:
  using base::base;

 private:
  /// Without this hint GCC expects a caller's retry loop to repeat, takes the path of success for
  /// cold, and keeps the caller's variables in memory.
  BOBBIN_ALWAYS_INLINE static queue_status usually_success(queue_status status) noexcept {
    return static_cast<queue_status>(
        BOBBIN_EXPECT(static_cast<long>(status), static_cast<long>(queue_status::success)));
  }

  template <class MakeLimit, class... Args>
  BOBBIN_ALWAYS_INLINE queue_status push_within(MakeLimit make_limit, Args&&... args) {
    if constexpr (Core::is_shared && !std::is_nothrow_constructible_v<item, Args...>) {
      return push_within(make_limit, base::build(std::forward<Args>(args)...));  // Built once.
    } else {
      return this->template persist<side::producer>(
          [&]() BOBBIN_INLINE_LAMBDA { return this->put_one(std::forward<Args>(args)...); },
          make_limit);
    }
  }

  BOBBIN_ALWAYS_INLINE queue_status pop_into(std::optional<item>& out) noexcept {
    return this->take_one([&](item&& value) { out.emplace(std::move(value)); });
  }

  template <class MakeLimit>
  BOBBIN_ALWAYS_INLINE queue_status pop_into(std::optional<item>& out, MakeLimit make_limit) {
    return this->template persist<side::consumer>(
        [&]() BOBBIN_INLINE_LAMBDA { return pop_into(out); }, make_limit);
  }

  template <class MakeLimit>
  pop_result<item> pop_within(MakeLimit make_limit) {
    return pop_access::result_of<item>(
        [&](std::optional<item>& out) { return pop_into(out, make_limit); });
  }
};

}  // namespace bobbin::detail
