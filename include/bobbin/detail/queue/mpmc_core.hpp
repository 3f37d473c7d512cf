// Dmitry Vyukov's bounded multi-producer, multi-consumer queue. It never waits for another
// thread and wakes nobody.
//
// A position is  lap | closed bit | index, as in crossbeam's array channel, which gives an exact
// capacity without a division. Only the tail ever has the closed bit, so a close and a claim
// exclude each other. A slot's stamp says whose turn it is:
//
//   position           free for the producer that claims this position
//   position + 1       full, for the consumer that claims it
//   position + lap     free again, one lap later
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/platform/clock.hpp"
#include "bobbin/detail/queue/storage.hpp"
#include "bobbin/detail/sync/asymmetric_fence.hpp"

namespace bobbin::detail {

/// How long the loser of a race for a position stays away, so that the winner keeps the cache
/// line for a run of operations. Longer raises throughput and the tail of the latency.
inline constexpr nanoseconds contention_pause = std::chrono::microseconds(2);

/// The slots of a small queue are spread over up to this many bytes, since its two ends are never
/// far apart and would share a cache line.
inline constexpr std::size_t spread_bytes = 1024;

template <class T, std::size_t Capacity>
class mpmc_core : immovable {
 public:
  using value_type = T;
  static constexpr bool is_shared = true;

  mpmc_core(std::size_t capacity, fence_mode /*mode*/)
      : geometry_(geometry_for(capacity)), slots_(capacity * geometry_.stride) {
    // The first lap is the last before positions wrap, so that every test crosses that point.
    const std::size_t first = 0 - lap();
    for (std::size_t index = 0; index < capacity; ++index) {
      slot_at(index).stamp.store(first + index, relaxed);
    }
    for (queue_end* const side : {&tail_, &head_}) {
      side->position.store(first, relaxed);
      side->last_race.store(first, relaxed);
    }
    streak_start_.value.store(first, relaxed);
  }

  ~mpmc_core() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      while (try_consume([](T&& /*item*/) {}) == queue_status::success) {
      }
    }
  }

  /// Building the item must not throw: a claimed slot cannot be given back.
  template <class... Args>
  BOBBIN_ALWAYS_INLINE queue_status try_emplace(Args&&... args) noexcept {
    const run claimed = claim<free_turn>(1);
    if (claimed.count == 0) return why_full(claimed.position);
    fill(*claimed.first, claimed.position, std::forward<Args>(args)...);
    return queue_status::success;
  }

  template <class Iterator>
  transfer try_put(Iterator source, std::size_t count) noexcept {
    const run claimed = claim<free_turn>(count);
    if (claimed.count == 0) return {0, why_full(claimed.position)};
    std::size_t position = claimed.position;
    for (std::size_t done = 0; done < claimed.count; ++done, ++source, position = next(position)) {
      fill(slot_at(position), position, *source);
    }
    return {claimed.count, queue_status::success};
  }

  /// Passes the next item to `sink`, which must not throw.
  template <class Sink>
  BOBBIN_ALWAYS_INLINE queue_status try_consume(Sink&& sink) noexcept {
    const run claimed = claim<full_turn>(1);
    if (claimed.count == 0) return why_empty(claimed.position);
    drain(claimed.position, sink);
    return queue_status::success;
  }

  transfer try_take(T* out, std::size_t count) noexcept {
    const run claimed = claim<full_turn>(count);
    if (claimed.count == 0) return {0, why_empty(claimed.position)};
    std::size_t position = claimed.position;
    for (std::size_t done = 0; done < claimed.count; ++done, position = next(position)) {
      drain(position, [&](T&& item) { out[done] = std::move(item); });
    }
    return {claimed.count, queue_status::success};
  }

  [[nodiscard]] bool push_would_wait() const noexcept {
    const std::size_t tail = tail_.position.load(relaxed);
    return (tail & closed_bit()) == 0 && turn_lead<free_turn>(tail) < 0;
  }

  [[nodiscard]] bool pop_would_wait() const noexcept {
    const std::size_t head = head_.position.load(relaxed);
    return turn_lead<full_turn>(head) < 0 && why_empty(head) == queue_status::empty;
  }

  /// Roughly how many items have been popped since a consumer last asked.
  [[nodiscard]] std::size_t take_streak() noexcept {
    const std::size_t head = head_.position.load(relaxed);
    const std::size_t start = streak_start_.value.load(relaxed);
    streak_start_.value.store(head, relaxed);
    return distance(start, head);
  }

  void close() noexcept {
    tail_.position.fetch_or(closed_bit(), release);  // Release: pairs with is_closed().
    sealed_.store(true, release);                    // Release: pairs with why_empty().
  }

  [[nodiscard]] bool is_closed() const noexcept {
    return (tail_.position.load(acquire) & closed_bit()) != 0;
  }

  [[nodiscard]] std::size_t capacity() const noexcept { return shape().capacity; }

  /// Counts claims, so it includes pushes that are under way.
  [[nodiscard]] std::size_t size() const noexcept {
    const std::size_t head = head_.position.load(relaxed);
    return distance(head, tail_.position.load(relaxed) & ~closed_bit());
  }

 private:
  struct slot {
    atomic<std::size_t> stamp;
    item_bytes<T> storage;
  };

  /// Claimed positions; if there are none, the position that was not ready.
  struct run {
    std::size_t position;
    std::size_t count;
    /// Saves a push some steps after its claim. A stream is fastest when its producer keeps ahead.
    slot* first = nullptr;
  };

  /// The tail or the head.
  struct alignas(false_sharing_range) queue_end {
    atomic<std::size_t> position{0};
    atomic<std::size_t> last_race{0};  ///< Where the latest loser tried again. It is a hint.
  };

  static constexpr std::size_t free_turn = 0;
  static constexpr std::size_t full_turn = 1;

  static constexpr bool is_fixed = Capacity != std::dynamic_extent;

  struct geometry {
    std::size_t capacity;
    std::size_t closed_bit;
    std::size_t stride;  ///< From one slot that is used to the next.
  };

  static constexpr geometry geometry_for(std::size_t capacity) noexcept {
    constexpr std::size_t per_line = (cache_line + sizeof(slot) - 1) / sizeof(slot);
    return {capacity, std::bit_ceil(capacity),
            std::clamp<std::size_t>(spread_bytes / sizeof(slot) / capacity, 1, per_line)};
  }
  [[nodiscard]] BOBBIN_ALWAYS_INLINE geometry shape() const noexcept {
    if constexpr (is_fixed) {
      constexpr geometry fixed = geometry_for(Capacity);
      return fixed;
    } else {
      return geometry_;
    }
  }
  [[nodiscard]] std::size_t closed_bit() const noexcept { return shape().closed_bit; }
  [[nodiscard]] std::size_t lap() const noexcept { return 2 * closed_bit(); }
  [[nodiscard]] std::size_t index(std::size_t position) const noexcept {
    return position & (closed_bit() - 1);
  }
  [[nodiscard]] slot& slot_at(std::size_t position) const noexcept {
    return slots_.data()[index(position) * shape().stride];
  }
  [[nodiscard]] std::size_t next(std::size_t position) const noexcept {
    return index(position) + 1 == capacity() ? position - index(position) + lap() : position + 1;
  }

  /// The items between two positions, within [0, capacity()] even if they were read far apart.
  [[nodiscard]] std::size_t distance(std::size_t from, std::size_t to) const noexcept {
    if (lead(to, from) <= 0) return 0;
    const std::size_t span = to - from;
    if (span >= lap()) return capacity();
    return index(to) > index(from) ? span : span - (lap() - capacity());
  }

  /// Zero if it is this position's turn; negative if not yet; positive if the position is stale.
  template <std::size_t Turn>
  [[nodiscard]] BOBBIN_ALWAYS_INLINE std::ptrdiff_t turn_lead(std::size_t position) const noexcept {
    // Acquire: pairs with the stamps in fill() and drain().
    return lead(slot_at(position).stamp.load(acquire), position + Turn);
  }

  /// Claims up to `wanted` consecutive slots whose turn has come, with one compare-and-swap.
  template <std::size_t Turn>
  BOBBIN_ALWAYS_INLINE run claim(std::size_t wanted) noexcept {
    queue_end& side = Turn == free_turn ? tail_ : head_;
    atomic<std::size_t>& cursor = side.position;
    for (;;) {
      std::size_t position = cursor.load(relaxed);
      if (Turn == free_turn && (position & closed_bit()) != 0) return {position, 0};
      slot& first = slot_at(position);
      std::size_t end = next(position);
      const std::ptrdiff_t ahead = turn_lead<Turn>(position);
      if (ahead < 0) return {position, 0};
      std::size_t count = 1;
      if (ahead == 0) [[likely]] {
        for (; count < wanted && turn_lead<Turn>(end) == 0; ++count) end = next(end);
        if (cursor.compare_exchange_strong(position, end, relaxed, relaxed)) [[likely]] {
          return {position, count, &first};
        }
      }
      back_off(side, position, count);
    }
  }

  /// After a race for `count` slots: pauses only if the claim before was raced for too. Where races
  /// are rarer, the winner has other work, and no use for the line.
  BOBBIN_NOINLINE static void back_off(queue_end& side, std::size_t lost,
                                       std::size_t count) noexcept {
    if (lead(lost, side.last_race.load(relaxed) + count) <= 0) {
      pause_for(contention_pause);
      lost = side.position.load(relaxed);
    }
    side.last_race.store(lost, relaxed);
  }

  template <class... Args>
  BOBBIN_ALWAYS_INLINE static void fill(slot& target, std::size_t position,
                                        Args&&... args) noexcept {
    std::construct_at(target.storage.items(), std::forward<Args>(args)...);
    target.stamp.store(position + full_turn, release);  // Release: pairs with turn_lead().
  }

  template <class Sink>
  BOBBIN_ALWAYS_INLINE void drain(std::size_t position, Sink&& sink) noexcept {
    slot& source = slot_at(position);
    T* const item = source.storage.items();
    sink(std::move(*item));
    std::destroy_at(item);
    source.stamp.store(position + lap(), release);  // Release: pairs with turn_lead().
  }

  [[nodiscard]] queue_status why_full(std::size_t tail) const noexcept {
    return (tail & closed_bit()) != 0 && is_closed() ? queue_status::closed : queue_status::full;
  }

  [[nodiscard]] queue_status why_empty(std::size_t head) const noexcept {
    // Acquire: pairs with close(), so that the tail read next is the final one.
    const bool drained =
        sealed_.load(acquire) && tail_.position.load(relaxed) == (head | closed_bit());
    return drained ? queue_status::closed : queue_status::empty;
  }

  const geometry geometry_;
  /// Repeats the closed bit, so that idle consumers leave the tail's line to the producers.
  atomic<bool> sealed_{false};
  cell_array<slot, is_fixed ? Capacity * geometry_for(Capacity).stride : Capacity> slots_;
  queue_end tail_;
  queue_end head_;
  padded<atomic<std::size_t>> streak_start_;
};

}  // namespace bobbin::detail
