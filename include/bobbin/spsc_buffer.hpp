#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "bobbin/backoff.hpp"
#include "bobbin/concurrent_queue.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/queue/channel.hpp"
#include "bobbin/detail/queue/spsc_core.hpp"

namespace bobbin {

/// A ring of samples or bytes from one producer thread to one consumer thread, which lends out its
/// own storage. A region is two spans; the second is non-empty where the region wraps. Any other
/// push or pop on the same side ends a loan.
///
/// The bulk calls, close() and the size queries are listed in detail/queue/channel.hpp.
template <queue_item T, wait_strategy Wait = park_wait>
  requires std::is_trivially_copyable_v<T>
class spsc_buffer
    : public detail::channel<detail::spsc_core<T, detail::contiguous_layout<T>>, Wait> {
 public:
  /// Allocates once, here. Throws std::invalid_argument for 0, and std::length_error for a size
  /// that cannot be represented.
  explicit spsc_buffer(std::size_t capacity) : spsc_buffer::channel(capacity) {}

  /// Producer: lends what room there is, up to `count`. Never waits.
  [[nodiscard]] std::array<std::span<T>, 2> prepare(std::size_t count) noexcept {
    return this->core().writable(count);
  }

  /// Producer: publishes the first `count` items of the lent room. False once closed, and then it
  /// publishes nothing. Throws std::out_of_range if prepare() lent fewer.
  [[nodiscard]] bool commit(std::size_t count) {
    const queue_status status = this->core().commit(count);
    if (status == queue_status::full) {
      detail::fail<std::out_of_range>("bobbin: commit() of more items than prepare() lent");
    }
    return this->pushed(status) == queue_status::success;
  }

  /// Consumer: lends the items that are ready, up to `count`. Never waits. A count saves a look at
  /// the producer's side while enough items are known to be ready.
  [[nodiscard]] std::array<std::span<const T>, 2> data(
      std::size_t count = std::dynamic_extent) noexcept {
    const auto [first, second] = this->core().readable(count);
    return {first, second};
  }

  /// Consumer: frees the first `count` items. Throws std::out_of_range if there are fewer.
  void consume(std::size_t count) {
    if (!this->core().consume(count)) {
      detail::fail<std::out_of_range>("bobbin: consume() of more items than data() lent");
    }
    this->template notify<detail::side::producer>(1);
  }

  /// Consumer: whether the buffer is closed and every item has been consumed. Unlike is_closed()
  /// with empty(), it cannot miss a commit that races with the close.
  [[nodiscard]] bool is_drained() noexcept { return this->core().is_drained(); }
};

}  // namespace bobbin
