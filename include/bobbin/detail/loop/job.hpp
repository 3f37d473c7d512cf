// A loop's units of work, and how threads claim them.
//
// The units are dealt out in equal ranges to cells, one for each thread. A thread drains its own
// cell and then the others', so a dispatch has no word that every worker writes. What would be the
// caller's first claim is reserved for it.
//
// The record outlives its loops, and its owner never resets the cells. Each loop has a `base`
// ticket above all earlier tickets, and a cell's count of claims is how far it stands above that.
// A thread that arrives late, with an old base, therefore finds every cell used up, and never
// touches the caller's stack.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/failure.hpp"
#include "bobbin/detail/lifetime.hpp"
#include "bobbin/detail/loop/pacing.hpp"
#include "bobbin/detail/platform/atomic.hpp"
#include "bobbin/detail/sync/first_error.hpp"

namespace bobbin::detail {

struct work_scope;

/// Keeps 64-bit tickets from wrapping in the life of any process.
inline constexpr std::uint32_t max_job_units = 1U << 20U;

struct job_shape {
  std::uint32_t units;  ///< 2 to max_job_units.
  std::uint16_t width;  ///< Cells in use: 1 to `units`.
  std::uint8_t batch;   ///< Units to claim at once, from 1.
  bool exclusive;       ///< At most `width` threads may take part.
};

/// Runs the units [first, last) on the thread that holds `slot`.
struct job_body {
  void (*call)(const void* context, std::uint32_t first, std::uint32_t last, std::size_t slot);
  const void* context;
};

/// A thread's copy of one loop's description.
struct job_view {
  [[nodiscard]] std::uint32_t begin(std::size_t cell) const noexcept {
    return cell == 0 ? reserved : end(cell - 1);
  }
  [[nodiscard]] std::uint32_t end(std::size_t cell) const noexcept {
    const auto cells = static_cast<std::uint32_t>(cell + 1);
    return cells * per_cell + std::min(cells, longer_cells);
  }

  std::uint64_t base;
  job_shape shape;
  std::uint32_t per_cell = shape.units / shape.width;
  std::uint32_t longer_cells = shape.units % shape.width;
  /// The first units of cell 0, which are the caller's without a claim.
  std::uint32_t reserved = claim_size(shape.batch, end(0), end(0));
};

struct unit_range {
  [[nodiscard]] std::uint32_t size() const noexcept { return last - first; }

  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

class job : immovable {
 public:
  explicit job(std::size_t slots) : cells_(slots), expected_(slots) {}

  // The owner's side.

  job_view open(job_shape shape, job_body body, const work_scope* scope) noexcept {
    const job_view view{next_base_, shape};
    next_base_ += shape.units;
    call_ = body.call;
    context_.store(body.context, relaxed);
    scope_ = scope;
    // Release, twice: a reader of this shape sees the last loop closed; one of this stamp sees all.
    shape_.store(pack(shape), release);
    stamp_.store(open_stamp(view), release);
    return view;
  }

  /// Every unit is claimed.
  void close(const job_view& view) noexcept { stamp_.store(closed_stamp(view), relaxed); }

  /// Notes that other threads claimed `units` of a cell.
  void expect(std::size_t cell, std::uint32_t units) noexcept { expected_[cell] += units; }

  [[nodiscard]] bool is_finished(std::size_t cell) const noexcept {
    return cells_[cell].finished.load(acquire) == expected_[cell];  // Acquire: pairs with finish().
  }

  [[nodiscard]] std::exception_ptr take_error() noexcept { return error_.take(); }

  // Any thread.

  /// Changes with every loop. Its low bit says whether units may be left.
  [[nodiscard]] std::uint64_t stamp() const noexcept { return stamp_.load(relaxed); }
  [[nodiscard]] bool is_open(const job_view& view) const noexcept {
    return stamp() == open_stamp(view);
  }

  [[nodiscard]] std::optional<job_view> view() const noexcept {
    const std::uint64_t stamp = stamp_.load(acquire);  // Acquire, twice: pairs with open().
    if ((stamp & 1U) == 0) return std::nullopt;
    const std::uint64_t shape = shape_.load(acquire);
    if (stamp_.load(relaxed) != stamp) return std::nullopt;
    prefetch(context_.load(relaxed));  // It arrives while the claim is being made.
    prefetch(context_.load(relaxed), cache_line);
    return job_view{stamp >> 1U, unpack(shape)};
  }

  /// For a helper that found nothing more for a newcomer to claim.
  void close_if_current(const job_view& view) noexcept {
    std::uint64_t stamp = open_stamp(view);
    if (is_open(view)) stamp_.compare_exchange_strong(stamp, closed_stamp(view), relaxed, relaxed);
  }

  /// Claims up to `batch` units of a cell; none if it is used up. After a failure it claims all,
  /// since they are only skipped.
  [[nodiscard]] unit_range claim(const job_view& view, std::size_t cell,
                                 std::uint32_t batch) noexcept {
    const std::uint32_t begin = view.begin(cell);
    const std::uint32_t length = view.end(cell) - begin;
    if (length == 0) return {};
    const unit_range got = draw(cells_[cell].claimed, view, length, [&](std::uint32_t left) {
      return error_.is_set() ? left : claim_size(batch, cell == 0 ? view.end(0) : length, left);
    });
    return {begin + got.first, begin + got.last};
  }

  /// Whether the calling helper may take part in an exclusive loop.
  [[nodiscard]] bool take_seat(const job_view& view) noexcept {
    const auto one = [](std::uint32_t /*left*/) { return 1U; };
    return draw(seats_.value, view, view.shape.width - 1U, one).size() != 0;
  }

  /// Fetches a cell for writing, which saves a first claim the step through a shared copy.
  void prepare_claim(std::size_t cell) const noexcept { prefetch_for_write(&cells_[cell]); }

  // A thread that holds a claim.

  [[nodiscard]] const work_scope* scope() const noexcept { return scope_; }

  void run(unit_range units, std::size_t slot) noexcept {
    if (error_.is_set()) return;
    if (std::exception_ptr error = capture_exception(
            [&] { call_(context_.load(relaxed), units.first, units.last, slot); })) {
      error_.report(std::move(error));
    }
  }

  void finish(std::size_t cell, std::uint32_t units) noexcept {
    cells_[cell].finished.fetch_add(units, release);  // Release: pairs with is_finished().
  }

  /// The record for loops nested inside this one, once there has been one.
  atomic<job*>& inner() noexcept { return inner_; }

 private:
  struct alignas(false_sharing_range) cell_state {
    atomic<std::uint64_t> claimed{0};
    atomic<std::uint32_t> finished{0};  ///< Units that helpers have finished, over all loops.
  };

  /// Takes portion(left) of this loop's first `length` tickets from a counter, if any are left.
  template <class Portion>
  static unit_range draw(atomic<std::uint64_t>& counter, const job_view& view, std::uint32_t length,
                         Portion portion) noexcept {
    std::uint64_t ticket = counter.load(relaxed);
    for (;;) {
      const std::uint64_t taken = std::max(ticket, view.base) - view.base;
      if (taken >= length) return {};
      const auto first = static_cast<std::uint32_t>(taken);
      const std::uint32_t last = first + portion(length - first);
      if (counter.compare_exchange_weak(ticket, view.base + last, relaxed, relaxed))
        return {first, last};
    }
  }

  static std::uint64_t closed_stamp(const job_view& view) noexcept { return view.base << 1U; }
  static std::uint64_t open_stamp(const job_view& view) noexcept { return closed_stamp(view) | 1U; }

  static std::uint64_t pack(job_shape shape) noexcept {
    return std::bit_cast<std::uint64_t>(shape);
  }
  static job_shape unpack(std::uint64_t bits) noexcept { return std::bit_cast<job_shape>(bits); }

  // The line that idle workers watch: one miss tells them all they need.
  alignas(false_sharing_range) atomic<std::uint64_t> stamp_{0};
  atomic<std::uint64_t> shape_{0};
  decltype(job_body::call) call_ = nullptr;
  atomic<const void*> context_{nullptr};
  const work_scope* scope_ = nullptr;

  // Rarely written.
  alignas(false_sharing_range) first_error error_;
  std::vector<cell_state> cells_;
  atomic<job*> inner_{nullptr};

  padded<atomic<std::uint64_t>> seats_;

  // The owner's.
  alignas(false_sharing_range) std::uint64_t next_base_ = 1;
  std::vector<std::uint32_t> expected_;
};

}  // namespace bobbin::detail
