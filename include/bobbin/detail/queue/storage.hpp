// A queue's memory, and the arithmetic on positions that both protocols use.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin::detail {

/// How far `to` is ahead of `from`. Positions wrap, so only their differences have meaning.
[[nodiscard]] constexpr std::ptrdiff_t lead(std::size_t to, std::size_t from) noexcept {
  return static_cast<std::ptrdiff_t>(to - from);
}

/// The outcome of a bulk call: `success` if and only if it moved something.
struct transfer {
  std::size_t count;
  queue_status status;
};

/// Leaves room for a layout's overhead, and for positions a few laps apart to compare correctly.
template <class T>
inline constexpr std::size_t max_capacity = PTRDIFF_MAX / 4 / (sizeof(T) + sizeof(std::size_t));

template <class T, std::size_t Capacity>
concept valid_capacity =
    Capacity == std::dynamic_extent || (Capacity > 0 && Capacity <= max_capacity<T>);

template <class T>
[[nodiscard]] std::size_t checked_capacity(std::size_t capacity) {
  if (capacity == 0) fail<std::invalid_argument>("bobbin: a queue's capacity must be at least 1");
  if (capacity > max_capacity<T>) {
    fail<std::length_error>("bobbin: the queue's capacity is too large to represent");
  }
  return capacity;
}

/// Default-initialised cells, in cache lines of their own: inline if Count is fixed.
template <class Cell, std::size_t Count>
class cell_array {
 public:
  explicit cell_array(std::size_t /*count*/) noexcept {}

  [[nodiscard]] Cell* data() const noexcept { return cells_.data(); }
  [[nodiscard]] static constexpr std::size_t size() noexcept { return Count; }

 private:
  alignas(std::max(alignof(Cell), false_sharing_range)) mutable std::array<Cell, Count> cells_;
};

template <class Cell>
class cell_array<Cell, std::dynamic_extent> {
 public:
  // Aligned by hand, since glibc's aligned allocation takes several times as long.
  explicit cell_array(std::size_t count) : count_(count) {
    const std::size_t bytes = (count * sizeof(Cell) + alignment - 1) / alignment * alignment;
    std::size_t space = bytes + alignment - 1;
    void* start = memory_ = ::operator new(space);
    cells_ = static_cast<Cell*>(std::align(alignment, bytes, start, space));
    std::uninitialized_default_construct_n(cells_, count_);
  }
  cell_array(const cell_array&) = delete;
  cell_array& operator=(const cell_array&) = delete;
  ~cell_array() {
    std::destroy_n(cells_, count_);
    ::operator delete(memory_);
  }

  [[nodiscard]] Cell* data() const noexcept { return cells_; }
  [[nodiscard]] std::size_t size() const noexcept { return count_; }

 private:
  static constexpr std::size_t alignment = std::max(alignof(Cell), false_sharing_range);

  Cell* cells_;
  std::size_t count_;
  void* memory_;
};

/// The bytes of N items whose lifetimes the protocol manages.
template <class T, std::size_t N = 1>
struct item_bytes {
  [[nodiscard]] T* items() noexcept { return reinterpret_cast<T*>(bytes.data()); }

  alignas(T) std::array<std::byte, N * sizeof(T)> bytes;
};

}  // namespace bobbin::detail
