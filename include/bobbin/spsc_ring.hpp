#pragma once

#include <cstddef>
#include <span>

#include "bobbin/backoff.hpp"
#include "bobbin/concurrent_queue.hpp"
#include "bobbin/detail/queue/item_queue.hpp"
#include "bobbin/detail/queue/spsc_core.hpp"
#include "bobbin/queue_status.hpp"

namespace bobbin {

/// A bounded FIFO queue from one producer thread to one consumer thread.
///
/// The calls are listed in detail/queue/item_queue.hpp and detail/queue/channel.hpp.
template <queue_item T, std::size_t Capacity = std::dynamic_extent, wait_strategy Wait = park_wait>
  requires detail::valid_capacity<T, Capacity>
class spsc_ring
    : public detail::item_queue<detail::spsc_core<T, detail::ring_layout<T, Capacity>>, Wait> {
 public:
  /// Allocates once, here. Throws std::invalid_argument for 0, and std::length_error for a size
  /// that cannot be represented.
  explicit spsc_ring(std::size_t capacity)
    requires(Capacity == std::dynamic_extent)
      : spsc_ring::item_queue(capacity) {}

  /// Keeps its items inline.
  spsc_ring()
    requires(Capacity != std::dynamic_extent)
      : spsc_ring::item_queue(Capacity) {}

  /// Consumer: the next item, in place, or null if there is none.
  [[nodiscard]] BOBBIN_ALWAYS_INLINE T* front() noexcept { return this->core().front(); }

  /// Consumer: destroys the next item. Does nothing if there is none.
  BOBBIN_ALWAYS_INLINE void pop_front() noexcept {
    this->take_one([](T&& /*item*/) {});
  }
};

}  // namespace bobbin
