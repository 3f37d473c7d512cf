// A unit of work, and what it may ask of the pool that accepted it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>

#include "bobbin/backoff.hpp"
#include "bobbin/detail/crew/thread_role.hpp"
#include "bobbin/detail/intrusive_list.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/sync/stop_token.hpp"

namespace bobbin::detail {

class executor;
class task_queue;
class chain_link;

/// The pool calls exactly one of run() and cancel(), and never touches the task again.
class task : public list_links<task>, immovable {
 public:
  virtual void run(executor& pool) noexcept = 0;
  virtual void cancel() noexcept = 0;

  const task* lookahead = nullptr;  ///< A later task to prefetch. It may be gone.
  task_queue* home = nullptr;       ///< Where it waits; fixed at admission.
  std::uint8_t extra_lines = 0;     ///< Its cache lines beyond the first, as far as this can count.
  bool is_queued = false;           ///< Guarded by the queue.
  bool is_doomed = false;           ///< Guarded by the queue: whoever takes it must cancel it.
  bool is_inert = false;            ///< cancel() runs none of the user's code.

 protected:
  task() = default;
  ~task() = default;
};

/// What futures and groups know of a thread pool.
class executor : immovable {
 public:
  /// Takes a task back out of its queue; false if somebody else has. It must have been queued.
  virtual bool try_claim(task& queued) noexcept = 0;

  /// Runs a claimed task on the calling worker.
  virtual void execute(task& claimed, const thread_role& worker) noexcept = 0;

  /// Queues a link whose predecessor has finished.
  virtual void resume(chain_link& link) noexcept = 0;

  /// Handles an exception that has no future to go to.
  virtual void report(std::exception_ptr error) noexcept = 0;

  [[nodiscard]] const pool_origin& origin() const noexcept { return origin_; }

  /// Whether a thread that waits for a task should spin before it sleeps.
  [[nodiscard]] bool waiters_spin() const noexcept { return waiters_spin_; }

#if BOBBIN_HAS_STOP_TOKEN
  [[nodiscard]] std::stop_source& stop_source() noexcept { return stop_; }
#endif

 protected:
  explicit executor(bool waiters_spin) : waiters_spin_(waiters_spin) {}
  ~executor() = default;

 private:
  pool_origin origin_ = pool_origin::here();
  bool waiters_spin_;
#if BOBBIN_HAS_STOP_TOKEN
  std::stop_source stop_;
#endif
};

/// How a future or group waits. It is no pool's option, since either may outlive its pool.
[[nodiscard]] constexpr wait_policy result_wait(bool spin) noexcept {
  return spin ? park_wait{} : park_wait{.spin = {}};
}

}  // namespace bobbin::detail
