// Only peers that keep one order among all producers are here.

#include "queues/mpmc_adapters.hpp"
#include "queues/spsc_adapters.hpp"
#include "untuned/queue_rows.hpp"

namespace bench::untuned {
namespace {

/// Bulk calls for a queue that has none.
template <class Plain>
struct item_by_item : Plain {
  using Plain::Plain;

  std::size_t push_some(std::span<const float> in) {
    std::size_t count = 0;
    while (count < in.size() && this->try_push(float{in[count]})) ++count;
    return count;
  }

  std::size_t pop_some(std::span<float> out) {
    std::size_t count = 0;
    while (count < out.size() && this->try_pop(out[count])) ++count;
    return count;
  }
};

template <class Queue>
void enter_words(const queue_entrant& enter) {
  enter.retrying_rows<Queue>();
  enter.fixed_rows<Queue>();
  enter.burst_rows<Queue>(retrying{});
  queue_entrant pausing = enter;
  pausing.who.name += ", pausing";
  pausing.burst_rows<Queue>(retrying{.pauses = 1});
  if (enter.kind == "mpmc") enter.shared_work_rows<Queue>();
  enter.lifetime_rows<Queue>();
  enter.lifetime_row<Queue>(fixed_capacity);
}

template <template <class> class Queue>
void enter_retrying(const queue_entrant& enter) {
  enter.all_item_rows<Queue>();
  enter_words<Queue<word>>(enter);
}

template <class Queue>
void enter_sleeping(const queue_entrant& enter) {
  enter.waiting_rows<Queue>();
  enter.tight_rows<Queue>();
}

/// No peer can close, and few can tell their size or time out, so the textbook queue stands in.
void enter_mutex_queue(const queue_entrant& enter) {
  using queue = mutex_adapter<word>;
  enter_sleeping<queue>(enter);
  enter.size_row<queue>([](queue& held) { return held.size(); });
  enter.close_row<queue>([](queue& held) { held.close(); });
  enter.timeout_rows<queue>([](queue& held, nanoseconds limit) {
    word item = 0;
    return !held.pop_for(item, limit);
  });
}

}  // namespace

void enter_peer_queues(suite& rows) {
  enter_retrying<spsc::cached_index_adapter>({rows, "spsc", {"cached-index ring"}});
  enter_retrying<mpmc::vyukov_adapter>({rows, "mpmc", {"Vyukov queue"}});
  queue_entrant{rows, "mpmc", {"Vyukov queue"}}
      .bulk_rows<item_by_item<mpmc::vyukov_adapter<float>>>();
  enter_mutex_queue({rows, "spsc", {"mutex queue"}});
  enter_mutex_queue({rows, "mpmc", {"mutex queue"}});
#ifdef BENCH_HAS_BOOST
  enter_retrying<spsc::boost_adapter>({rows, "spsc", {"Boost"}});
  queue_entrant{rows, "spsc", {"Boost"}}.bulk_rows<spsc::boost_adapter<float>>();
#endif
#ifdef BENCH_HAS_READERWRITERQUEUE
  enter_retrying<spsc::reader_writer_adapter>({rows, "spsc", {"readerwriterqueue"}});
  enter_sleeping<spsc::circular_buffer_adapter<word>>({rows, "spsc", {"readerwriterqueue"}});
#endif
#ifdef BENCH_HAS_ATOMIC_QUEUE
  enter_words<spsc::atomic_adapter<word>>({rows, "spsc", {"atomic_queue"}});
  enter_words<mpmc::atomic_adapter<word>>({rows, "mpmc", {"atomic_queue"}});
#endif
#ifdef BENCH_HAS_TBB
  enter_sleeping<tbb_adapter<word>>({rows, "mpmc", {"oneTBB"}});
#endif
}

}  // namespace bench::untuned
