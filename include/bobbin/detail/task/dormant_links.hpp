// The links of `then` chains that wait for their predecessors, kept so that cancel_pending() can
// find them. Each worker has a list for those that it adds, and threads outside share one.
#pragma once

#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "bobbin/alignment.hpp"
#include "bobbin/detail/intrusive_list.hpp"
#include "bobbin/detail/sync/spin_lock.hpp"
#include "bobbin/detail/task/chain.hpp"

namespace bobbin::detail {

class dormant_links {
 public:
  explicit dormant_links(std::size_t slots) : lists_(slots) {}

  /// `slot` is the calling thread's. False, with nothing added, if the link's predecessor is ready.
  [[nodiscard]] bool add(chain_link& link, std::size_t slot) noexcept {
    link.added_by = slot;
    locked_list& list = lists_[slot];
    const std::lock_guard hold(list.lock);
    if (!link.predecessor().attach(link)) return false;
    list.links.push_back(link);
    return true;
  }

  /// For a link that has been told that its predecessor is ready.
  void remove(chain_link& link) noexcept {
    locked_list& list = lists_[link.added_by];
    const std::lock_guard hold(list.lock);
    list.links.remove(link);
  }

  /// Dooms every link, and returns how many were not doomed already. Those that their predecessors
  /// will now never tell move to `detached`.
  std::size_t doom_all(intrusive_list<chain_link>& detached) noexcept {
    std::size_t count = 0;
    for (locked_list& list : lists_) {
      const std::lock_guard hold(list.lock);
      for (chain_link* next = list.links.front(); next != nullptr;) {
        chain_link& link = *std::exchange(next, intrusive_list<chain_link>::after(*next));
        if (!std::exchange(link.self().is_doomed, true)) ++count;
        if (!link.predecessor().detach()) continue;  // remove() is waiting for this lock.
        list.links.remove(link);
        detached.push_back(link);
      }
    }
    return count;
  }

 private:
  struct alignas(false_sharing_range) locked_list {
    spin_lock lock;
    intrusive_list<chain_link> links;
  };

  std::vector<locked_list> lists_;
};

}  // namespace bobbin::detail
