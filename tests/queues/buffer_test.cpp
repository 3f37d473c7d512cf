#include <gtest/gtest.h>

#include <bobbin/spsc_buffer.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <vector>

#include "support/allocations.hpp"
#include "support/threads.hpp"

namespace bobbin::test {
namespace {

using buffer = spsc_buffer<std::size_t>;

template <class T>
std::size_t length(const std::array<std::span<T>, 2>& region) {
  return region[0].size() + region[1].size();
}

/// Writes 0, 1, 2 ... through either kind of call. Each returns how many items it sent.
struct writer {
  std::size_t lend(std::size_t wanted, std::size_t most) {
    const auto region = target.prepare(wanted);
    std::size_t value = sent;
    for (const auto part : region) {
      for (std::size_t& slot : part) slot = value++;
    }
    const std::size_t count = std::min(most, length(region));
    return advance(target.commit(count) ? count : 0);
  }

  std::size_t copy(std::size_t count, bool waits) {
    std::vector<std::size_t> values(count);
    for (std::size_t index = 0; index < count; ++index) values[index] = sent + index;
    return advance(waits ? target.push_all(values) : target.try_push_some(values));
  }

  std::size_t advance(std::size_t count) {
    sent += count;
    return count;
  }

  buffer& target;
  std::size_t sent = 0;
};

/// Expects 0, 1, 2 ... through either kind of call. Each returns how many items it received.
struct reader {
  std::size_t borrow(std::size_t most) {
    std::size_t count = 0;
    // Either all of a bounded loan, or the start of a whole one.
    for (const auto part : most % 2 == 0 ? source.data(most) : source.data())
      count += check(part.first(std::min(part.size(), most - count)));
    source.consume(count);
    return count;
  }

  std::size_t copy(std::size_t most, bool waits) {
    std::vector<std::size_t> values(most);
    values.resize(waits ? source.pop_some(values) : source.try_pop_some(values));
    return check(values);
  }

  std::size_t check(std::span<const std::size_t> values) {
    for (const std::size_t value : values) EXPECT_EQ(value, received++);
    return values.size();
  }

  buffer& source;
  std::size_t received = 0;
};

std::size_t below(std::mt19937& random, std::size_t bound) {
  return static_cast<std::size_t>(random() % bound);
}

TEST(SpscBuffer, RefusesImpossibleCapacities) {
  EXPECT_THROW(buffer(0), std::invalid_argument);
  EXPECT_THROW(buffer(SIZE_MAX), std::length_error);
  EXPECT_THROW(buffer(SIZE_MAX / sizeof(std::size_t) + 1), std::length_error);
}

TEST(SpscBuffer, LendsItsOwnStorageInTwoSpansWhereItWraps) {
  buffer ring(5);
  const auto whole = ring.prepare(SIZE_MAX);
  EXPECT_EQ(whole[0].size(), 5U);
  EXPECT_TRUE(whole[1].empty());
  EXPECT_TRUE(ring.commit(3));
  ring.consume(length(ring.data()));

  const auto room = ring.prepare(4);
  EXPECT_EQ(room[0].size(), 2U);
  EXPECT_EQ(room[1].size(), 2U);
  EXPECT_EQ(room[1].data(), whole[0].data());
  EXPECT_EQ(length(ring.data()), 0U);
  EXPECT_TRUE(ring.commit(4));
  EXPECT_EQ(ring.data()[0].data(), room[0].data());
  EXPECT_EQ(ring.data()[1].data(), room[1].data());
}

TEST(SpscBuffer, LendsItemsThatArrivedSinceTheLastLoan) {
  buffer ring(8);
  writer in{ring};
  EXPECT_EQ(in.copy(3, false), 3U);
  EXPECT_EQ(length(ring.data(2)), 2U);
  EXPECT_EQ(in.copy(2, false), 2U);
  EXPECT_EQ(length(ring.data(4)), 4U);
  EXPECT_EQ(in.copy(1, false), 1U);
  EXPECT_EQ(length(ring.data()), 6U);
  EXPECT_EQ(length(ring.data(0)), 0U);
}

TEST(SpscBuffer, RefusesToCommitOrConsumeMoreThanWasLent) {
  buffer ring(4);
  EXPECT_EQ(length(ring.prepare(9)), 4U);
  EXPECT_THROW(static_cast<void>(ring.commit(5)), std::out_of_range);
  EXPECT_EQ(length(ring.prepare(2)), 2U);
  EXPECT_THROW(static_cast<void>(ring.commit(3)), std::out_of_range);
  EXPECT_TRUE(ring.commit(2));
  EXPECT_THROW(ring.consume(3), std::out_of_range);
  EXPECT_EQ(ring.size(), 2U);
}

TEST(SpscBuffer, ACommitAfterClosePublishesNothing) {
  buffer ring(4);
  EXPECT_EQ(writer{ring}.lend(1, 1), 1U);
  EXPECT_EQ(length(ring.prepare(2)), 2U);
  ring.close();
  EXPECT_FALSE(ring.commit(2));
  EXPECT_FALSE(ring.is_drained());
  EXPECT_EQ(reader{ring}.borrow(4), 1U);
  EXPECT_TRUE(ring.is_drained());
}

TEST(SpscBuffer, LoansNeverAllocate) {
  buffer ring(7);
  writer in{ring};
  reader out{ring};
  const allocation_counter counter;
  for (int lap = 0; lap < 50; ++lap) {
    EXPECT_EQ(in.lend(5, 5), 5U);
    EXPECT_EQ(out.borrow(7), 5U);
  }
  EXPECT_EQ(counter.on_this_thread(), 0U);
}

TEST(SpscBuffer, MovesExactlyWhatFitsOnRandomCalls) {
  for (const std::size_t capacity : {1U, 2U, 3U, 7U, 64U}) {
    std::mt19937 random(static_cast<unsigned>(capacity));
    buffer ring(capacity);
    writer in{ring};
    reader out{ring};
    for (int step = 0; step < 3000 && !HasFailure(); ++step) {
      const std::size_t held = in.sent - out.received;
      const std::size_t count = below(random, capacity + 2);
      EXPECT_EQ(ring.size(), held);
      const bool in_place = below(random, 2) == 0;
      if (below(random, 2) == 0) {
        EXPECT_EQ(in_place ? in.lend(count + below(random, 3), count) : in.copy(count, false),
                  std::min(count, capacity - held));
      } else {
        EXPECT_EQ(in_place ? out.borrow(count) : out.copy(count, false), std::min(count, held));
      }
    }
  }
}

TEST(SpscBuffer, CommitAndConsumeWakeTheOtherSide) {
  buffer ring(2);
  writer in{ring};
  reader out{ring};
  {
    const test_thread consumer([&] { EXPECT_EQ(out.copy(5, true), 2U); });
    consumer.wait_until_asleep();
    EXPECT_EQ(in.lend(2, 2), 2U);
  }
  const test_thread producer([&] { EXPECT_EQ(in.copy(3, true), 3U); });
  yield_until([&] { return ring.full(); });
  producer.wait_until_asleep();
  EXPECT_EQ(out.borrow(1), 1U);
}

TEST(SpscBuffer, EveryCommitThatBeatsARacingCloseIsRead) {
  for (unsigned round = 0; round < 60; ++round) {
    buffer ring(round % 2 == 0 ? 5 : 300);
    writer in{ring};
    reader out{ring};
    test_thread producer([&] {
      for (std::mt19937 random(round); !ring.is_closed();) {
        if (in.lend(below(random, 40), 30) == 0) in.copy(3, true);
      }
    });
    for (std::mt19937 random(round); !ring.is_drained();) {
      if (out.received >= std::size_t{round} * 20) ring.close();
      if (out.borrow(below(random, 40)) == 0) out.copy(3, true);
    }
    producer.join();
    ASSERT_EQ(out.received, in.sent);
  }
}

}  // namespace
}  // namespace bobbin::test
