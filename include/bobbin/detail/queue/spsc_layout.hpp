// How an SPSC queue's items lie in memory: in a cycle of segments. Each segment is an array of
// items with a stamp, the position up to which the producer has published. A side moves through
// the cycle by next(), which may keep count in the side's `step`.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <type_traits>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/platform/cache.hpp"
#include "bobbin/detail/queue/storage.hpp"

namespace bobbin::detail {

/// Positions start just below the point where they wrap, so that every test crosses it.
inline constexpr std::size_t first_position = std::size_t{0} - 100;

/// How many segments ahead the producer of small items fetches for writing, where a segment holds
/// several items and where it holds one. Fewer leave it waiting for the line; with more, the
/// consumer's hardware prefetcher has time to take the line back.
inline constexpr std::size_t line_lookahead = 1;
inline constexpr std::size_t item_lookahead = 2;

/// Unused bytes that keep the producer of a full ring, and its prefetches, away from the consumer.
inline constexpr std::size_t spare_bytes = 1024;

/// Larger items are copied for so long that a stamp beside each saves little.
inline constexpr std::size_t largest_stamped_item = 2 * cache_line;

/// The most that a segment of several large items takes. More wastes less on whole lines, and
/// gives hardware prefetchers a longer run.
inline constexpr std::size_t scattered_block = 512;

/// How many bytes ahead each side of a ring of large items prefetches what it knows to be its own.
inline constexpr std::size_t scattered_lookahead = 1024;

/// Segments are shuffled within groups of this many. More defeat prefetchers more surely, and
/// touch more pages at once.
inline constexpr std::size_t scatter_window = 512;

/// For small items, a stamp in each segment: an item and the news of it travel together, and the
/// consumer never pulls away a line that the producer will need again soon. A segment is a cache
/// line if that holds several items, and otherwise one item.
template <class T, std::size_t Capacity>
class stamped_layout {
  static constexpr std::size_t per_cell =
      std::max<std::size_t>((cache_line - sizeof(std::size_t)) / sizeof(T), 1);

  struct alignas(std::max(alignof(T),
                          per_cell > 1 ? cache_line : alignof(atomic<std::size_t>))) cell {
    item_bytes<T, per_cell> storage;
    atomic<std::size_t> stamp{first_position};
  };

  static constexpr std::size_t cells_for(std::size_t capacity) noexcept {
    if (capacity == std::dynamic_extent) return capacity;
    return (capacity + per_cell - 1) / per_cell + spare_segments;
  }

 public:
  using segment = cell*;
  static constexpr std::size_t fixed_length = per_cell;
  static constexpr std::size_t spare_segments = spare_bytes / sizeof(cell);
  static constexpr bool has_one_stamp = false;
  static constexpr bool counts_steps = false;

  explicit stamped_layout(std::size_t capacity) : cells_(cells_for(capacity)) {}

  [[nodiscard]] static constexpr std::size_t segment_length() noexcept { return per_cell; }
  [[nodiscard]] static T* items(segment at) noexcept { return at->storage.items(); }
  [[nodiscard]] static atomic<std::size_t>& stamp(segment at) noexcept { return at->stamp; }

  [[nodiscard]] segment first() const noexcept { return cells_.data(); }
  [[nodiscard]] segment next(segment at, std::size_t& /*step*/) const noexcept {
    if (at + 1 == end()) [[unlikely]] {
      return first();
    }
    return at + 1;
  }
  [[nodiscard]] segment previous(segment at) const noexcept {
    return (at == first() ? end() : at) - 1;
  }

  static void prepare_to_write(segment at, std::size_t /*step*/, std::size_t /*free*/) noexcept {
    constexpr std::size_t bytes = (sizeof(cell) + cache_line - 1) / cache_line * cache_line;
    for (std::size_t offset = 0; offset < bytes; offset += cache_line) {
      prefetch_for_write(at, (per_cell > 1 ? line_lookahead : item_lookahead) * bytes + offset);
    }
  }
  static void prepare_to_read(segment /*at*/, std::size_t /*step*/,
                              std::size_t /*ready*/) noexcept {}

 private:
  [[nodiscard]] segment end() const noexcept { return first() + cells_.size(); }

  cell_array<cell, cells_for(Capacity)> cells_;
};

/// The one stamp of a layout whose segments have none of their own.
class shared_stamp {
 public:
  static constexpr bool has_one_stamp = true;

  [[nodiscard]] atomic<std::size_t>& stamp(const void* /*at*/) const noexcept {
    return stamp_.value;
  }

 private:
  mutable padded<atomic<std::size_t>> stamp_{first_position};
};

/// For large items, segments of whole lines in a shuffled order. In address order, each side's
/// hardware prefetcher would run on into the lines that the other is about to write, and every
/// line would cross between the cores several times.
template <class T, std::size_t Capacity>
class scattered_layout : public shared_stamp {
  static constexpr std::size_t per_block = std::max<std::size_t>(scattered_block / sizeof(T), 1);

  struct alignas(std::max(alignof(T), cache_line)) block : item_bytes<T, per_block> {};

  static constexpr std::size_t lookahead =
      std::max<std::size_t>(scattered_lookahead / sizeof(block), 1);

  static constexpr std::size_t blocks_for(std::size_t capacity) noexcept {
    return capacity == std::dynamic_extent ? capacity : (capacity + per_block - 1) / per_block;
  }

 public:
  using segment = block*;
  static constexpr std::size_t fixed_length = per_block;
  static constexpr bool counts_steps = true;

  explicit scattered_layout(std::size_t capacity) : blocks_(blocks_for(capacity)) {}

  [[nodiscard]] static constexpr std::size_t segment_length() noexcept { return per_block; }
  [[nodiscard]] static T* items(segment at) noexcept { return at->items(); }

  [[nodiscard]] segment first() const noexcept { return blocks_.data(); }
  [[nodiscard]] segment next(segment /*at*/, std::size_t& step) const noexcept {
    step = wrapped(step + 1);
    return at_step(step);
  }

  void prepare_to_write(segment /*at*/, std::size_t step, std::size_t free) const noexcept {
    for_lines_ahead(step, free,
                    [](const void* at, std::size_t offset) { prefetch_for_write(at, offset); });
  }
  void prepare_to_read(segment /*at*/, std::size_t step, std::size_t ready) const noexcept {
    for_lines_ahead(step, ready, [](const void* at, std::size_t offset) { prefetch(at, offset); });
  }

 private:
  [[nodiscard]] std::size_t wrapped(std::size_t step) const noexcept {
    return step >= blocks_.size() ? step - blocks_.size() : step;
  }

  /// The triangular numbers modulo a power of two are a permutation with no constant stride. The
  /// last, short window splits into smaller powers of two, one for each bit of its length.
  [[nodiscard]] segment at_step(std::size_t step) const noexcept {
    std::size_t mask = scatter_window - 1;
    if (const std::size_t differing = step ^ blocks_.size(); differing < scatter_window) {
      mask = std::bit_floor(differing) - 1;
    }
    const std::size_t low = step & mask;
    return first() + (step - low + ((low * (low + 1) / 2) & mask));
  }

  template <class Fetch>
  BOBBIN_ALWAYS_INLINE void for_lines_ahead(std::size_t step, std::size_t owned,
                                            Fetch fetch) const noexcept {
    if (owned < (lookahead + 1) * per_block) return;
    const block* const at = at_step(wrapped(step + lookahead));
    constexpr std::size_t bytes = std::min(sizeof(block), scattered_lookahead);
    for (std::size_t offset = 0; offset < bytes; offset += cache_line) fetch(at, offset);
  }

  cell_array<block, blocks_for(Capacity)> blocks_;
};

/// One segment, for storage that is lent out.
template <class T>
class contiguous_layout : public shared_stamp {
 public:
  using segment = T*;
  static constexpr std::size_t fixed_length = 0;
  static constexpr bool counts_steps = false;

  explicit contiguous_layout(std::size_t capacity) : slots_(capacity) {}

  [[nodiscard]] std::size_t segment_length() const noexcept { return slots_.size(); }
  [[nodiscard]] static T* items(segment at) noexcept { return at; }

  [[nodiscard]] segment first() const noexcept { return reinterpret_cast<T*>(slots_.data()); }
  [[nodiscard]] static segment next(segment at, std::size_t& /*step*/) noexcept { return at; }

  static void prepare_to_write(segment /*at*/, std::size_t /*step*/,
                               std::size_t /*free*/) noexcept {}
  static void prepare_to_read(segment /*at*/, std::size_t /*step*/,
                              std::size_t /*ready*/) noexcept {}

 private:
  cell_array<item_bytes<T>, std::dynamic_extent> slots_;
};

template <class T, std::size_t Capacity>
using ring_layout = std::conditional_t<sizeof(T) <= largest_stamped_item,
                                       stamped_layout<T, Capacity>, scattered_layout<T, Capacity>>;

}  // namespace bobbin::detail
