// Between them, they have every layout, both kinds of capacity, and trivial and awkward items.

#include <bobbin/spsc_ring.hpp>

#include "queues/adapter.hpp"

namespace bobbin::test {
namespace {

template <class T, std::size_t Capacity, class Wait>
queue_kind ring(const char* name) {
  return kind_of<spsc_ring<T, Capacity, Wait>, Capacity, Wait>(name);
}

template <class T>
using layout = detail::ring_layout<T, dynamic>;

static_assert(!layout<plain<1>>::has_one_stamp && layout<plain<1>>::fixed_length > 1);
static_assert(!layout<counted>::has_one_stamp && layout<counted>::fixed_length > 1);
static_assert(!layout<plain<25>>::has_one_stamp && layout<plain<25>>::fixed_length == 1);
static_assert(layout<plain<35>>::has_one_stamp);
static_assert(layout<over_aligned>::has_one_stamp);

}  // namespace

std::vector<queue_kind> spsc_kinds() {
  return {
      ring<plain<1>, dynamic, park_wait>("spsc_4_bytes_park"),
      ring<plain<25>, dynamic, spin_wait>("spsc_100_bytes_spin"),
      ring<plain<35>, dynamic, park_wait>("spsc_140_bytes_park"),
      ring<counted, dynamic, poll_wait>("spsc_counted_poll"),
      ring<over_aligned, 3, park_wait>("spsc_over_aligned_fixed_3_park"),
      ring<boxed, 1, park_wait>("spsc_move_only_fixed_1_park"),
      ring<text, dynamic, park_wait>("spsc_string_park"),
  };
}

}  // namespace bobbin::test
