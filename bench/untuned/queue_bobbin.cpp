#include <bobbin/mpmc_queue.hpp>
#include <bobbin/spsc_buffer.hpp>
#include <bobbin/spsc_ring.hpp>

#include <stop_token>

#include "queues/bobbin_adapter.hpp"
#include "untuned/queue_rows.hpp"

namespace bench::untuned {
namespace {

using bobbin::queue_status;

// Each adapter below takes the place of the plain calls with others that do the same job.

template <class Plain>
struct emplace_calls : Plain {
  using Plain::Plain;

  bool try_push(word item) { return this->queue().try_emplace(item) == queue_status::success; }

  bool try_pop(word& item) {
    const auto popped = this->queue().try_pop();
    if (popped) item = *popped;
    return popped.has_value();
  }
};

template <class Plain>
struct front_calls : Plain {
  using Plain::Plain;

  bool try_pop(word& item) {
    const word* const next = this->queue().front();
    if (next == nullptr) return false;
    item = *next;
    this->queue().pop_front();
    return true;
  }
};

void check_pushed(queue_status status) {
  check(status == queue_status::success, "an open queue accepts a push");
}

template <class Plain>
struct duration_calls : Plain {
  using Plain::Plain;

  void push(word item) { check_pushed(this->queue().push_for(item, ample_time)); }
  void pop(word& item) { item = this->queue().pop_for(ample_time).value(); }
};

template <class Plain>
struct deadline_calls : Plain {
  using Plain::Plain;

  void push(word item) { check_pushed(this->queue().push_until(item, deadline)); }
  void pop(word& item) { item = this->queue().pop_until(deadline).value(); }

  clock::time_point deadline = clock::now() + ample_time;
};

template <class Plain>
struct stop_token_calls : Plain {
  using Plain::Plain;

  void push(word item) { check_pushed(this->queue().push(item, stop)); }
  void pop(word& item) { item = this->queue().pop(stop).value(); }

  std::stop_source source;
  std::stop_token stop = source.get_token();
};

/// One step of a range-for.
template <class Plain>
struct iterator_calls : Plain {
  using Plain::Plain;

  void pop(word& item) {
    const auto next = this->queue().begin();
    check(next != this->queue().end(), "an open queue's range has no end");
    item = *next;
  }
};

template <class Plain>
struct waiting_bulk_calls : Plain {
  using Plain::Plain;

  std::size_t push_some(std::span<const float> in) { return this->queue().push_all(in); }
  std::size_t pop_some(std::span<float> out) { return this->queue().pop_some(out); }
};

template <class Plain>
struct move_some_calls : Plain {
  using Plain::Plain;

  std::size_t push_some(std::span<float> in) { return this->queue().try_move_some(in); }
};

template <class Plain>
struct move_all_calls : Plain {
  using Plain::Plain;

  std::size_t push_some(std::span<float> in) { return this->queue().move_all(in); }
};

using buffer = bobbin_adapter<float, bobbin::spsc_buffer<float>>;

struct lending_calls : buffer {
  using buffer::buffer;

  std::size_t push_some(std::span<const float> in) {
    const auto [first, second] = queue().prepare(in.size());
    std::copy_n(in.data(), first.size(), first.data());
    std::copy_n(in.data() + first.size(), second.size(), second.data());
    const std::size_t count = first.size() + second.size();
    check(queue().commit(count), "an open buffer accepts a commit");
    return count;
  }

  std::size_t pop_some(std::span<float> out) {
    const auto [first, second] = queue().data(out.size());
    std::ranges::copy(second, std::ranges::copy(first, out.data()).out);
    const std::size_t count = first.size() + second.size();
    queue().consume(count);
    return count;
  }
};

template <class T>
using ring = bobbin_adapter<T, bobbin::spsc_ring<T>>;
template <class T>
using mpmc = bobbin_adapter<T, bobbin::mpmc_queue<T>>;

template <class Fixed, class Polling, class Spinning, template <class> class Plain>
void enter_kind(suite& rows, const std::string& kind) {
  using plain = Plain<word>;
  const auto with = [&](const char* calls) {
    return queue_entrant{rows, kind, bobbin_with(calls)};
  };
  const queue_entrant enter = with("");
  enter.all_item_rows<Plain>();
  enter.retrying_rows<plain>();
  with("try_emplace").template retrying_rows<emplace_calls<plain>>();
  enter.fixed_rows<plain>();
  with("fixed").template fixed_rows<bobbin_adapter<word, Fixed>>();

  enter.waiting_rows<plain>();
  with("for").template waiting_rows<duration_calls<plain>>();
  with("until").template waiting_rows<deadline_calls<plain>>();
  with("stop_token").template waiting_rows<stop_token_calls<plain>>();
  with("range-for").template waiting_rows<iterator_calls<plain>>();
  with("poll_wait").template waiting_rows<bobbin_adapter<word, Polling>>();
  with("spin_wait").template waiting_rows<bobbin_adapter<word, Spinning>>();
  enter.burst_rows<plain>(waiting{});
  enter.tight_rows<plain>();
  with("for").template tight_rows<duration_calls<plain>>();
  with("stop_token").template tight_rows<stop_token_calls<plain>>();
  with("poll_wait").template tight_rows<bobbin_adapter<word, Polling>>();

  enter.bulk_rows<Plain<float>>();
  with("push_all").template batch_rows<waiting_bulk_calls<Plain<float>>>();
  with("try_move_some").template batch_rows<move_some_calls<Plain<float>>>();
  with("move_all").template batch_rows<move_all_calls<Plain<float>>>();

  enter.lifetime_rows<plain>();
  enter.lifetime_row<plain>(fixed_capacity);
  with("fixed").template lifetime_row<bobbin_adapter<word, Fixed>>(fixed_capacity);
  enter.size_row<plain>([](plain& held) { return held.queue().size(); });
  enter.close_row<plain>([](plain& held) { held.queue().close(); });
  enter.timeout_rows<plain>([](plain& held, nanoseconds limit) {
    return held.queue().pop_for(limit).status() == queue_status::timeout;
  });
}

}  // namespace

void enter_bobbin_queues(suite& rows) {
  using bobbin::mpmc_queue, bobbin::spsc_ring, std::dynamic_extent;
  enter_kind<spsc_ring<word, fixed_capacity>, spsc_ring<word, dynamic_extent, bobbin::poll_wait>,
             spsc_ring<word, dynamic_extent, bobbin::spin_wait>, ring>(rows, "spsc");
  queue_entrant{rows, "spsc", bobbin_with("front")}.retrying_rows<front_calls<ring<word>>>();
  const queue_entrant enter_buffer{rows, "spsc", bobbin_with("spsc_buffer")};
  enter_buffer.bulk_rows<buffer>();
  enter_buffer.lifetime_rows<bobbin_adapter<word, bobbin::spsc_buffer<word>>>();
  queue_entrant{rows, "spsc", bobbin_with("prepare")}.bulk_rows<lending_calls>();

  enter_kind<mpmc_queue<word, fixed_capacity>, mpmc_queue<word, dynamic_extent, bobbin::poll_wait>,
             mpmc_queue<word, dynamic_extent, bobbin::spin_wait>, mpmc>(rows, "mpmc");
  queue_entrant{rows, "mpmc", bobbin_with()}.shared_work_rows<mpmc<word>>();
}

}  // namespace bench::untuned
