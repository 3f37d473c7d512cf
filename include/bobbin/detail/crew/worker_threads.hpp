// Starting, setting up and joining a pool's threads.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "bobbin/detail/crew/roster.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/platform/affinity.hpp"
#include "bobbin/detail/platform/thread.hpp"
#include "bobbin/detail/platform/thread_name.hpp"
#include "bobbin/detail/sync/first_error.hpp"
#include "bobbin/detail/sync/monitor.hpp"

namespace bobbin::detail {

inline constexpr std::size_t max_threads = 32'768;

[[nodiscard]] inline std::size_t checked_thread_count(std::size_t threads) {
  if (threads > max_threads) {
    fail<std::invalid_argument>("bobbin: a pool can have at most 32768 threads");
  }
  return threads;
}

/// Read only while the threads start.
struct thread_settings {
  std::string_view name;
  const std::function<void(std::size_t)>& on_start;
  std::span<const unsigned> cpus;
  bool share_cpus = false;  ///< Each worker may use all of `cpus`, and not one in turn.
  std::size_t stack_size = 0;
};

class worker_threads : immovable {
 public:
  explicit worker_threads(std::size_t count) : threads_(count) {}

  /// Runs work(index) on each thread, and returns once all are pinned and through on_start. If one
  /// cannot start, it dismisses the roster, joins them all and throws.
  void start(const thread_settings& settings, std::function<void(std::size_t)> work,
             roster& workers) {
    work_ = std::move(work);
    name_ = settings.name;
    if (settings.on_start || !settings.cpus.empty()) settings_ = &settings;
    std::error_code refusal;
    std::size_t started = 0;
    while (started < threads_.size() && !refusal) {
      thread& next = threads_[started];
      next.owner = this;
      refusal = next.handle.start(&thread_main, &next, settings.stack_size);
      if (!refusal) ++started;
    }
    if (settings_ != nullptr) {
      const std::lock_guard hold(progress_);
      while (set_up_ != started) progress_.wait(park_wait{.spin = {}});
      settings_ = nullptr;
    }
    if (!refusal && !error_.is_set()) return;
    workers.dismiss();
    join();
    rethrow_if_set(error_.take());
    fail<std::system_error>(refusal, "bobbin: cannot start a worker thread");
  }

  void join() noexcept {
    for (thread& each : threads_) each.handle.join();
  }

  [[nodiscard]] std::size_t pinned() const noexcept { return pinned_; }

 private:
  struct thread {
    native_thread handle;
    worker_threads* owner = nullptr;
  };

  static void thread_main(void* argument) {
    const auto* const self = static_cast<thread*>(argument);
    worker_threads& owner = *self->owner;
    const auto index = static_cast<std::size_t>(self - owner.threads_.data());
    name_this_thread(owner.name_, index);
    if (owner.settings_ != nullptr) owner.set_up(index);
    owner.work_(index);
  }

  void set_up(std::size_t index) noexcept {
    const thread_settings& settings = *settings_;
    const std::span<const unsigned> cpus = settings.cpus;
    const bool pinned =
        !cpus.empty() &&
        set_this_thread_affinity(settings.share_cpus ? cpus : cpus.subspan(index % cpus.size(), 1));
    if (settings.on_start) error_.report(capture_exception([&] { settings.on_start(index); }));
    progress_.lock();
    ++set_up_;
    if (pinned && !settings.share_cpus) ++pinned_;
    progress_.unlock_and_notify();
  }

  monitor progress_;
  std::vector<thread> threads_;
  std::function<void(std::size_t)> work_;
  std::string name_;
  const thread_settings* settings_ = nullptr;  ///< While start() waits for the threads.
  first_error error_;
  std::size_t set_up_ = 0;  ///< Guarded by progress_.
  std::size_t pinned_ = 0;  ///< Guarded by progress_ until start() returns.
};

}  // namespace bobbin::detail
