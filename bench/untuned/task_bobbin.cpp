#include "untuned/task_adapters.hpp"
#include "untuned/task_rows.hpp"

namespace bench::untuned {
namespace {

template <class Pool>
void enter_post(suite& rows, const char* calls) {
  task_entrant{rows, bobbin_with(calls)}.post_row<Pool>();
}

template <class Pool>
void enter_submit(suite& rows, const char* calls) {
  task_entrant{rows, bobbin_with(calls)}.submit_rows<Pool>();
}

template <class Group>
constexpr auto in_a_task = [](auto body) {
  bobbin::thread_pool pool(cpu_count());
  return pool.submit(body, [&] { return Group(pool); }).get();
};

}  // namespace

void enter_bobbin_tasks(suite& rows) {
  const task_entrant enter{rows, bobbin_with()};
  enter.all_rows<plain_pool>();
  enter.lifetime_rows<plain_pool>();
  enter.control_rows<controlled_pool>();
  enter.chain_rows<plain_pool>(
      [](plain_pool& held, std::size_t links) { return then_chain(held.pool(), links).get(); });

  enter_post<try_calls>(rows, "try_post");
  enter_post<timed_calls>(rows, "post_for");
  enter_post<priority_calls>(rows, "priorities");
  enter_post<stop_token_tasks>(rows, "stop_token");
  enter_post<group_calls>(rows, "task_group");
  enter_post<coroutine_calls>(rows, "schedule");
  enter_post<pool_under<bobbin::poll_wait>>(rows, "poll_wait");
  enter_post<pool_under<bobbin::spin_wait>>(rows, "spin_wait");
  enter_submit<try_calls>(rows, "try_submit");
  enter_submit<timed_calls>(rows, "wait_for");
  enter_submit<std_future_calls>(rows, "to_std");
  enter_submit<pool_under<bobbin::poll_wait>>(rows, "poll_wait");
  enter_submit<pool_under<bobbin::spin_wait>>(rows, "spin_wait");

  enter.fan_out_rows(in_a_task<bobbin::task_group>);
  enter.recursion_rows(in_a_task<bobbin::task_group>);
  task_entrant{rows, bobbin_with("futures")}.fan_out_rows(in_a_task<future_group>);

  rows.enter(empty_group_row(), bobbin_with(), [] {
    bobbin::thread_pool pool(cpu_count());
    return time_local([&] { bobbin::task_group(pool).wait(); });
  });
}

}  // namespace bench::untuned
