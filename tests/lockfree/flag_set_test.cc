#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/flag_set.h"
}

namespace {

using Indexes = std::vector<size_t>;

class FlagSet : public testing::Test {
 protected:
  static constexpr size_t kCapacity = 1024;

  ~FlagSet() override {
    flag_set_destroy(set);
  }

  void Drain(std::function<void(size_t)> visit) {
    flag_set_drain(
        set, [](void *context, size_t index) { (*static_cast<decltype(visit) *>(context))(index); },
        &visit);
  }

  Indexes Drain() {
    Indexes visited;
    Drain([&](size_t index) { visited.push_back(index); });
    return visited;
  }

  flag_set *set = flag_set_create(kCapacity);
};

TEST_F(FlagSet, VisitsEachRaisedFlagOnce) {
  for (size_t index : {1023, 0, 64, 63, 64}) flag_set_raise(set, index);
  EXPECT_EQ(Drain(), (Indexes{0, 63, 64, 1023}));
  EXPECT_EQ(Drain(), Indexes{});
}

TEST_F(FlagSet, AFlagRaisedByItsVisitWaitsForTheNextDrain) {
  flag_set_raise(set, 7);
  int visits = 0;
  Drain([&](size_t index) {
    visits++;
    flag_set_raise(set, index);
  });
  EXPECT_EQ(visits, 1);
  EXPECT_EQ(Drain(), Indexes{7});
}

TEST_F(FlagSet, AFlagRaisedWhileItsNeighbourIsLoweredIsKept) {
  flag_set_raise(set, 1);
  InRaceWindow(0, [&] { flag_set_raise(set, 2); });
  EXPECT_EQ(Drain(), (Indexes{1, 2}));
}

// Each flag guards a mailbox of plain memory, which is filled only when the drainer has emptied it.
// A lost raise leaves a mailbox full, and a second visit finds it empty.
TEST_F(FlagSet, StressEachRaiseIsVisitedOnceWithItsWrites) {
  constexpr size_t kThreads = 4;
  constexpr size_t kWriters = 2 * kThreads;  // a thread and its handler
  struct Mailbox {
    std::atomic<bool> full;
    size_t sent, letter, received;
  };
  std::vector<Mailbox> mailboxes(kCapacity);
  auto send = [&](size_t writer) {
    for (size_t index = writer; index < kCapacity; index += kWriters) {
      Mailbox &mailbox = mailboxes[index];
      if (mailbox.full.exchange(true, std::memory_order_acquire)) continue;
      mailbox.letter = ++mailbox.sent;
      flag_set_raise(set, index);
    }
  };
  auto receive = [&](size_t index) {
    Mailbox &mailbox = mailboxes[index];
    EXPECT_EQ(mailbox.letter, ++mailbox.received);
    mailbox.full.store(false, std::memory_order_release);
  };
  auto work = [&](size_t thread) {
    for (int i = 0; i < 300; i++) {
      send(thread);
      sched_yield();
    }
  };
  RunStress({.threads = kThreads,
             .work = work,
             .handler = [&](size_t thread) { send(kThreads + thread); },
             .collect = [&] { Drain(receive); }});
  Drain(receive);
  for (const Mailbox &mailbox : mailboxes) {
    ASSERT_GT(mailbox.sent, 0U);
    ASSERT_EQ(mailbox.received, mailbox.sent);
  }
}

}  // namespace
