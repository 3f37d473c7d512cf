// The unfinished tasks of a task_group. Each is in the group's list as well as in a queue of the
// pool, so a waiting worker finds them without searching through unrelated work.
#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/intrusive_list.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/sync/first_error.hpp"
#include "bobbin/detail/sync/monitor.hpp"
#include "bobbin/detail/task/block_cache.hpp"
#include "bobbin/detail/task/task_scheduler.hpp"

namespace bobbin::detail {

class group_member : public task, public list_links<group_member> {
 public:
  /// The worker that runs it. Only that worker can find itself here, so it needs no ordering.
  atomic<const thread_role*> runner{nullptr};

 protected:
  group_member() = default;
  ~group_member() = default;
};

class group_state : immovable {
 public:
  struct outcome {
    std::exception_ptr error;
    bool lost_work = false;       ///< A task was dropped, and not at the group's own request.
    bool is_from_within = false;  ///< The caller is in one of the tasks, so the wait was given up.
  };

  explicit group_state(task_scheduler& pool) noexcept
      : pool_(pool), origin_(pool.origin()), policy_(result_wait(pool.waiters_spin())) {}

  [[nodiscard]] task_scheduler& pool() const noexcept { return pool_; }
  [[nodiscard]] bool is_cancelled() const noexcept { return cancelled_.load(relaxed); }

  void add(group_member& member) noexcept {
    task_scheduler& pool = pool_;  // Once the lock is free, the group may be gone.
    changed_.lock();
    members_.push_back(member);
    const bool must_wake = pool.push(member);
    unlock(waiting_workers_ != 0);
    if (must_wake) pool.wake();
  }

  void report(std::exception_ptr error) noexcept { error_.report(std::move(error)); }

  /// The last that a task does with its group.
  void remove(group_member& member, bool was_dropped) noexcept {
    changed_.lock();
    members_.remove(member);
    lost_work_ = lost_work_ || (was_dropped && !is_cancelled());
    unlock(members_.empty());
  }

  void cancel() noexcept {
    cancelled_.store(true, relaxed);
    if (origin_.is_inherited()) return;
    task_scheduler& pool = pool_;
    const std::lock_guard hold(changed_);
    while (work_off_one([&](task& member) { pool.drop(member); })) {
    }
  }

  /// Waits for every task, and makes the group as new.
  [[nodiscard]] outcome wait() noexcept {
    if (origin_.is_inherited()) return {nullptr, !members_.empty()};
    const thread_role* worker = origin_.task_worker();
    if (worker != nullptr && worker->tasks != &pool_) worker = nullptr;
    const std::size_t helps = worker != nullptr ? 1 : 0;

    const std::lock_guard hold(changed_);
    while (!members_.empty()) {
      if (worker != nullptr &&
          work_off_one([&](task& member) { pool_.execute(member, *worker); })) {
        continue;
      }
      if (worker != nullptr && is_run_by(*worker)) return {nullptr, false, true};
      waiting_workers_ += helps;
      changed_.wait(policy_);
      waiting_workers_ -= helps;
    }
    cancelled_.store(false, relaxed);
    return {error_.take(), std::exchange(lost_work_, false)};
  }

 private:
  void unlock(bool notify) noexcept {
    if (notify) {
      changed_.unlock_and_notify();
    } else {
      changed_.unlock();
    }
  }

  template <std::predicate<group_member&> Accept>
  [[nodiscard]] group_member* find_newest(Accept accept) const noexcept {
    group_member* member = members_.back();
    while (member != nullptr && !accept(*member)) member = members_.before(*member);
    return member;
  }

  [[nodiscard]] bool is_run_by(const thread_role& worker) const noexcept {
    const auto is_its = [&](group_member& each) { return each.runner.load(relaxed) == &worker; };
    return find_newest(is_its) != nullptr;
  }

  /// Claims the newest member that nobody has, and handles it outside the lock.
  template <class Handle>
  bool work_off_one(Handle handle) noexcept {
    group_member* const member = find_newest([&](task& each) { return pool_.try_claim(each); });
    if (member == nullptr) return false;
    changed_.unlock();
    handle(*member);
    changed_.lock();
    return true;
  }

  monitor changed_;
  task_scheduler& pool_;
  const pool_origin origin_;
  const wait_policy policy_;
  first_error error_;
  atomic<bool> cancelled_{false};

  // Guarded by changed_.
  intrusive_list<group_member> members_;
  std::size_t waiting_workers_ = 0;
  bool lost_work_ = false;
};

template <class Call>
class group_task final : public group_member, public recycled<group_task<Call>> {
 public:
  template <class... Parts>
  group_task(executor& /*pool*/, group_state& group, Parts&&... parts) : group_(group) {
    std::construct_at(&call_.value, std::in_place, std::forward<Parts>(parts)...);
    is_inert = std::is_trivially_destructible_v<Call>;
  }

  void run(executor& pool) noexcept override {
    runner.store(pool.origin().task_worker(), relaxed);
    if (!group_.is_cancelled()) {
      group_.report(capture_exception([&] { static_cast<void>(call_.value(pool)); }));
    }
    finish(false);
  }

  void cancel() noexcept override { finish(true); }

 private:
  void finish(bool was_dropped) noexcept {
    std::destroy_at(&call_.value);
    group_.remove(*this, was_dropped);
    delete this;
  }

  group_state& group_;
  uninitialized<Call> call_;
};

}  // namespace bobbin::detail
