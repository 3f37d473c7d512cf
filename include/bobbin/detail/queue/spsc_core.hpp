// The single-producer, single-consumer protocol. It never waits and wakes nobody.
//
// Each side counts its items in `position`, and knows the slots up to `owned_end` to be its own.
// Only there does it read what the other side wrote: the consumer a segment's stamp, the producer
// the consumer's position. A stamp may reach beyond its own segment.
//
//   push:   advance the position (the claim), look for a close, build the item, stamp it
//   close:  set `closing`, fence the process, set `sealed`
//
// After that fence, a producer has either seen `closing` and will take its claim back, or its
// claim is visible. So a consumer that sees `sealed` and no claim ahead of it has had every item.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/queue/spsc_cursor.hpp"
#include "bobbin/detail/queue/spsc_layout.hpp"
#include "bobbin/detail/queue/storage.hpp"
#include "bobbin/detail/sync/asymmetric_fence.hpp"

namespace bobbin::detail {

template <class T, class Layout>
class spsc_core : immovable {
  using segment = typename Layout::segment;
  using place = typename spsc_cursor<T, Layout>::place;

 public:
  using value_type = T;
  static constexpr bool is_shared = false;

  spsc_core(std::size_t capacity, fence_mode mode)
      : flags_(mode == fence_mode::symmetric ? symmetric : 0),
        capacity_(capacity),
        layout_(capacity),
        producer_(layout_.first()),
        consumer_(layout_.first()) {}

  ~spsc_core() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      while (try_consume([](T&& /*item*/) {}) == queue_status::success) {
      }
    }
  }

  // The producer's side.

  template <class... Args>
  BOBBIN_ALWAYS_INLINE queue_status try_emplace(Args&&... args) {
    const std::size_t position = producer_.position.load(relaxed);
    if (position == producer_.owned_end) [[unlikely]] {
      if (room(position, 1) == 0) return why_full();
    }
    if (!claim(position, 1)) [[unlikely]] {
      return queue_status::closed;
    }
    segment at = producer_.cursor.at();
    const std::size_t offset = producer_.cursor.offset(position);
    scope_guard undo([&] { producer_.position.store(position, relaxed); });
    std::construct_at(Layout::items(at) + offset, std::forward<Args>(args)...);
    undo.dismiss();
    publish(at, position + 1);
    if (offset + 1 == layout_.segment_length()) {
      prepare_to_write(producer_.cursor.enter_next(layout_, at, position + 1));
    }
    return queue_status::success;
  }

  /// Pushes as many of `count` items as fit. Building one from `*source` must not throw.
  template <class Iterator>
  transfer try_put(Iterator source, std::size_t count) noexcept {
    const std::size_t position = producer_.position.load(relaxed);
    count = room(position, count);
    if (count == 0) return {0, why_full()};
    if (!claim(position, count)) return {0, queue_status::closed};
    const std::size_t end = position + count;
    segment first = producer_.cursor.at();
    segment last = first;
    const auto fill = [&](place here, T* slots, auto length) BOBBIN_INLINE_LAMBDA {
      prepare_to_write(here);
      copy_in(source, slots, length);
      source += static_cast<std::ptrdiff_t>(length);
      // No news, but a stamp that was never renewed would seem ahead once positions wrap.
      if (!Layout::has_one_stamp) publish(here.at, position);
      last = here.at;
    };
    const place next = producer_.cursor.walk(layout_, position, count, fill);
    // One stamp announces the whole batch, so the consumer stays out of lines that are being
    // filled.
    publish(first, end);
    if (!Layout::has_one_stamp && last != first) publish(last, end);  // For size().
    producer_.cursor.move_to(next);
    return {count, queue_status::success};
  }

  /// Up to `wanted` free slots, to be filled in place.
  std::array<std::span<T>, 2> writable(std::size_t wanted) noexcept {
    const std::size_t position = producer_.position.load(relaxed);
    producer_.mark = position + room(position, wanted);
    return producer_.cursor.region(layout_, position, producer_.mark - position);
  }

  /// Publishes `count` slots that writable() lent; `full` if it cannot have.
  queue_status commit(std::size_t count) noexcept {
    const std::size_t position = producer_.position.load(relaxed);
    if (count > distance(position, producer_.mark)) return queue_status::full;
    if (!claim(position, count)) return queue_status::closed;
    skip(producer_, position, count);
    publish(layout_.first(), position + count);
    return queue_status::success;
  }

  [[nodiscard]] bool push_would_wait() noexcept {
    return room(producer_.position.load(relaxed), 1) == 0 && !is_closed();
  }

  // The consumer's side.

  [[nodiscard]] BOBBIN_ALWAYS_INLINE T* front() noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    segment at = consumer_.cursor.at();
    if (supply(at, position) == 0) return nullptr;
    return Layout::items(at) + consumer_.cursor.offset(position);
  }

  /// Passes the next item to `sink`, which must not throw.
  template <class Sink>
  BOBBIN_ALWAYS_INLINE queue_status try_consume(Sink&& sink) noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    segment at = consumer_.cursor.at();
    if (supply(at, position) == 0) [[unlikely]] {
      return why_empty(position);
    }
    const std::size_t offset = consumer_.cursor.offset(position);
    T* const item = Layout::items(at) + offset;
    sink(std::move(*item));
    std::destroy_at(item);
    free_up_to(position + 1);
    if (offset + 1 == layout_.segment_length()) {
      prepare_to_read(consumer_.cursor.enter_next(layout_, at, position + 1));
    }
    return queue_status::success;
  }

  transfer try_take(T* out, std::size_t count) noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    const auto empty = [&](place here, T* items, auto length) BOBBIN_INLINE_LAMBDA {
      prepare_to_read(here);
      move_out(items, out, length);
      out += length;
    };
    std::size_t taken = 0;
    while (taken < count) {
      const std::size_t from = position + taken;
      const std::size_t ready = std::min(count - taken, supply(consumer_.cursor.at(), from));
      if (ready == 0) break;
      consumer_.cursor.move_to(consumer_.cursor.walk(layout_, from, ready, empty));
      taken += ready;
    }
    if (taken == 0) return {0, why_empty(position)};
    free_up_to(position + taken);
    return {taken, queue_status::success};
  }

  /// Up to `wanted` published items, to be read in place.
  std::array<std::span<T>, 2> readable(std::size_t wanted) noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    return consumer_.cursor.region(layout_, position, stock(position, wanted));
  }

  /// Frees `count` slots that readable() lent; false if it cannot have.
  bool consume(std::size_t count) noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    if (stock(position, count) < count) return false;
    skip(consumer_, position, count);
    free_up_to(position + count);
    return true;
  }

  [[nodiscard]] bool is_drained() noexcept {
    return why_empty(consumer_.position.load(relaxed)) == queue_status::closed;
  }

  [[nodiscard]] bool pop_would_wait() noexcept { return front() == nullptr && !is_drained(); }

  /// How many items the consumer has popped since it last asked.
  [[nodiscard]] std::size_t take_streak() noexcept {
    const std::size_t position = consumer_.position.load(relaxed);
    return position - std::exchange(consumer_.mark, position);
  }

  // Any thread.

  void close() noexcept {
    // Release: pairs with is_closed() and claim(), which then see what preceded the close.
    const unsigned flags = flags_.fetch_or(closing, release);
    heavy_fence((flags & symmetric) != 0 ? fence_mode::symmetric : fence_mode::asymmetric);
    flags_.fetch_or(sealed, release);  // Release: pairs with why_empty().
  }

  [[nodiscard]] bool is_closed() const noexcept { return (flags_.load(acquire) & closing) != 0; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

  /// Counts published items only, so a consumer can pop as many as it is told.
  [[nodiscard]] std::size_t size() const noexcept {
    // Acquire: pairs with free_up_to(), so that the stamps below are no older than this position.
    const std::size_t popped = consumer_.position.load(acquire);
    segment at = producer_.cursor.observe();  // The producer may not have stamped this one yet.
    std::size_t count = published_beyond(at, popped);
    if constexpr (!Layout::has_one_stamp) {
      count = std::max(count, published_beyond(layout_.previous(at), popped));
    }
    return std::min(capacity_, count);
  }

 private:
  static constexpr unsigned symmetric = 1;  ///< The fence mode, here to save the producer a load.
  static constexpr unsigned closing = 2;
  static constexpr unsigned sealed = 4;

  /// Written by its own side only.
  struct alignas(false_sharing_range) side_state {
    explicit side_state(segment first) noexcept : cursor(first) {}

    atomic<std::size_t> position{first_position};
    std::size_t owned_end = first_position;  ///< The side's slots reach at least this far.
    spsc_cursor<T, Layout> cursor;
    /// Where the producer's loan ends; where the consumer's streak starts.
    std::size_t mark = first_position;
    bool is_drained = false;  ///< The consumer's.
  };

  BOBBIN_ALWAYS_INLINE bool claim(std::size_t position, std::size_t count) noexcept {
    producer_.position.store(position + count, relaxed);
    compiler_fence();  // Pairs with the fence in close().
    if (flags_.load(relaxed) == 0) [[likely]] {
      return true;
    }
    return confirm_claim(position);
  }

  BOBBIN_NOINLINE bool confirm_claim(std::size_t position) noexcept {
    if (flags_.load(relaxed) == symmetric) full_fence();
    if (!is_closed()) return true;
    producer_.position.store(position, relaxed);
    return false;
  }

  BOBBIN_ALWAYS_INLINE void publish(segment at, std::size_t end) noexcept {
    layout_.stamp(at).store(end, release);  // Release: pairs with published_beyond().
  }

  /// 0 if `to` is behind.
  static std::size_t distance(std::size_t from, std::size_t to) noexcept {
    return lead(to, from) > 0 ? to - from : 0;
  }

  /// A stamp left from the last lap is behind `position`, and counts as nothing.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE std::size_t published_beyond(
      segment at, std::size_t position) const noexcept {
    // Acquire: pairs with publish().
    return distance(position, layout_.stamp(at).load(acquire));
  }

  BOBBIN_ALWAYS_INLINE void free_up_to(std::size_t end) noexcept {
    consumer_.position.store(end, release);  // Release: pairs with room().
  }

  /// How many of `wanted` slots are free.
  BOBBIN_ALWAYS_INLINE std::size_t room(std::size_t position, std::size_t wanted) noexcept {
    if (producer_.owned_end - position < wanted) {
      // Acquire: pairs with free_up_to().
      producer_.owned_end = consumer_.position.load(acquire) + capacity_;
    }
    return std::min(wanted, producer_.owned_end - position);
  }

  [[nodiscard]] queue_status why_full() const noexcept {
    return is_closed() ? queue_status::closed : queue_status::full;
  }

  [[nodiscard]] queue_status why_empty(std::size_t position) noexcept {
    // Acquire: pairs with close(), which made any successful claim visible.
    if ((flags_.load(acquire) & sealed) == 0) return queue_status::empty;
    // Remembered, because a refused push claims a slot for a moment too.
    consumer_.is_drained = consumer_.is_drained || producer_.position.load(relaxed) == position;
    return consumer_.is_drained ? queue_status::closed : queue_status::empty;
  }

  /// How many items are ready from `position`, which is in the segment `at`. It reads the stamp
  /// only if it knows of none.
  BOBBIN_ALWAYS_INLINE std::size_t supply(segment at, std::size_t position) noexcept {
    if (consumer_.owned_end != position) return consumer_.owned_end - position;
    const std::size_t ready = published_beyond(at, position);
    if (ready != 0) consumer_.owned_end = position + ready;
    return ready;
  }

  /// How many of `wanted` items are ready, in a layout with one stamp.
  std::size_t stock(std::size_t position, std::size_t wanted) noexcept {
    if (consumer_.owned_end - position < wanted) {
      consumer_.owned_end = position + published_beyond(layout_.first(), position);
    }
    return std::min(wanted, consumer_.owned_end - position);
  }

  BOBBIN_ALWAYS_INLINE void prepare_to_write(place here) const noexcept {
    layout_.prepare_to_write(here.at, here.step, producer_.owned_end - here.start);
  }

  BOBBIN_ALWAYS_INLINE void prepare_to_read(place here) const noexcept {
    layout_.prepare_to_read(here.at, here.step, consumer_.owned_end - here.start);
  }

  void skip(side_state& side, std::size_t position, std::size_t count) noexcept {
    side.cursor.move_to(side.cursor.walk(layout_, position, count, [](auto...) {}));
  }

  template <class Iterator>
  BOBBIN_ALWAYS_INLINE static void copy_in(Iterator source, T* slots, std::size_t count) noexcept {
    if constexpr (std::is_trivially_copyable_v<T>) {
      const T& first = *source;
      std::memcpy(static_cast<void*>(slots), std::addressof(first), count * sizeof(T));
    } else {
      std::uninitialized_copy_n(source, count, slots);
    }
  }

  BOBBIN_ALWAYS_INLINE static void move_out(T* items, T* out, std::size_t count) noexcept {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(static_cast<void*>(out), items, count * sizeof(T));
    } else {
      std::move(items, items + count, out);
      std::destroy_n(items, count);
    }
  }

  atomic<unsigned> flags_;
  const std::size_t capacity_;
  Layout layout_;

  side_state producer_;
  side_state consumer_;
};

}  // namespace bobbin::detail
