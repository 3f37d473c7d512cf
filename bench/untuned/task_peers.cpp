#include "tasks/peer_adapters.hpp"
#include "untuned/task_rows.hpp"

namespace bench::untuned {
namespace {

/// Without continuations, each link posts the next. That is shown for scale: no link has a future,
/// and none can be added from outside.
template <class Pool>
struct relay {
  void operator()() const {
    if (count == links) return result->set_value(count);
    pool->post(relay{pool, result, links, count + 1});
  }

  Pool* pool;
  std::shared_ptr<std::promise<std::size_t>> result;
  std::size_t links;
  std::size_t count;
};

template <class Pool>
void enter_pool(const task_entrant& enter) {
  enter.all_rows<Pool>();
  enter.lifetime_rows<Pool>();
  const task_entrant by_hand{enter.rows, {enter.who.name + " relay", role::reference}};
  by_hand.chain_rows<Pool>([](Pool& pool, std::size_t links) {
    auto result = std::make_shared<std::promise<std::size_t>>();
    auto future = result->get_future();
    pool.post(relay<Pool>{&pool, std::move(result), links, 1});
    return future.get();
  });
}

#ifdef BENCH_HAS_TASKFLOW
std::size_t dependent_chain(tasks::taskflow_adapter& pool, std::size_t links) {
  auto last = pool.executor().dependent_async([] { return std::size_t{1}; });
  for (std::size_t link = 1; link < links; ++link) {
    last = pool.executor().dependent_async(
        [before = std::move(last.second)]() mutable { return before.get() + 1; }, last.first);
  }
  return last.second.get();
}
#endif

}  // namespace

void enter_peer_tasks(suite& rows) {
  enter_pool<tasks::mutex_adapter>({rows, {"mutex pool"}});
  task_entrant{rows, {"mutex pool"}}.control_rows<tasks::mutex_adapter>();
#ifdef BENCH_HAS_EIGEN
  enter_pool<tasks::eigen_adapter>({rows, {"Eigen"}});
#endif
#ifdef BENCH_HAS_TASKFLOW
  enter_pool<tasks::taskflow_adapter>({rows, {"Taskflow"}});
  task_entrant{rows, {"Taskflow"}}.chain_rows<tasks::taskflow_adapter>(dependent_chain);
#endif
#ifdef BENCH_HAS_TBB
  // Its submitter runs posted tasks, so it is a peer only where they are enqueued.
  task_entrant{rows, {"oneTBB", role::reference}}.post_row<tasks::tbb_adapter>();
  task_entrant{rows, {"oneTBB"}}.submit_rows<tasks::tbb_adapter>();
  task_entrant{rows, {"oneTBB"}}.length_rows<tasks::tbb_adapter>();
  const auto with_groups = [](auto body) { return body([] { return tbb::task_group(); }); };
  task_entrant{rows, {"oneTBB"}}.fan_out_rows(with_groups);
  task_entrant{rows, {"oneTBB"}}.recursion_rows(with_groups);
  rows.enter(empty_group_row(), {"oneTBB"},
             [] { return time_local([] { tbb::task_group().wait(); }); });
#endif
}

}  // namespace bench::untuned
