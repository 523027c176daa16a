#include <gtest/gtest.h>
#include <sched.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/ring.h"
}

namespace {

using Times = std::vector<uint64_t>;

bool Push(ring *queue, pool *blocks, uint64_t time, uint64_t subject = 0) {
  ring_event event = {.time = time, .subject = subject, .values = {time + 1, ~time}, .span = 0};
  return ring_push(queue, blocks, &event);
}

bool Drain(ring *queue, pool *blocks, std::function<void(const ring_event &)> visit) {
  auto check_and_visit = [](void *context, const ring_event *event) {
    EXPECT_TRUE(event->values[0] == event->time + 1 && event->values[1] == ~event->time);
    (*static_cast<decltype(visit) *>(context))(*event);
  };
  return ring_drain(queue, blocks, check_and_visit, &visit);
}

Times Below(uint64_t end) {
  Times times(end);
  std::iota(times.begin(), times.end(), 0);
  return times;
}

class Ring : public testing::Test {
 protected:
  bool PushNext() {
    if (!Push(&queue, blocks.get(), pushed)) return false;
    pushed++;
    return true;
  }

  bool DrainNow() {
    return Drain(&queue, blocks.get(),
                 [&](const ring_event &event) { seen.push_back(event.time); });
  }

  void ExpectDrainsAll() {
    EXPECT_TRUE(DrainNow());
    EXPECT_EQ(seen, Below(pushed));
    EXPECT_EQ(pool_in_use(blocks.get()), 0U);
  }

  Pool blocks = MakePool(RING_BLOCK_SIZE, 4);
  ring queue = {};
  uint64_t pushed = 0;
  Times seen;
};

TEST_F(Ring, KeepsOrderAcrossBlocksAndHoldsNoneWhenDrained) {
  for (int count = 0; count < 100; count++) {
    for (int i = 0; i < count; i++) ASSERT_TRUE(PushNext());
    ExpectDrainsAll();
    PoisonFreeBlocks(blocks.get(), RING_BLOCK_SIZE);
  }
}

TEST_F(Ring, RefusesEventsOnlyWhileThePoolIsEmpty) {
  while (PushNext()) {
  }
  EXPECT_EQ(pool_in_use(blocks.get()), 4U);
  ExpectDrainsAll();
  EXPECT_TRUE(PushNext());
  ExpectDrainsAll();
}

TEST_F(Ring, RefusesAPushThatInterruptsAnother) {
  InRaceWindow(0, [&] { EXPECT_FALSE(Push(&queue, blocks.get(), 99)); });
  EXPECT_TRUE(PushNext());
  ExpectDrainsAll();
}

// Evicting sites relies on this: a stalled producer must not hide the events that it has pushed.
TEST_F(Ring, ADrainDuringAPushVisitsAllEarlierEvents) {
  for (int window : {0, 1}) {
    for (int earlier = 0; earlier < 70; earlier++) {
      for (int i = 0; i < earlier; i++) ASSERT_TRUE(PushNext());
      InRaceWindow(window, [&] {
        EXPECT_FALSE(DrainNow());
        EXPECT_GE(seen.size(), pushed);
      });
      ASSERT_TRUE(PushNext());
      ExpectDrainsAll();
    }
  }
}

TEST_F(Ring, PushesJustBeforeTheHandOverAreKept) {
  for (int late : {1, 40}) {
    ASSERT_TRUE(PushNext());
    InRaceWindow(0, [&] {
      for (int i = 0; i < late; i++) EXPECT_TRUE(PushNext());
    });
    EXPECT_EQ(DrainNow(), late == 1);
    ExpectDrainsAll();
  }
}

TEST_F(Ring, ADrainEndsThoughTheProducerKeepsUp) {
  for (int i = 0; i < 40; i++) ASSERT_TRUE(PushNext());
  Drain(&queue, blocks.get(), [&](const ring_event &event) {
    seen.push_back(event.time);
    EXPECT_TRUE(PushNext());
  });
  EXPECT_EQ(seen, Below(40));
  ExpectDrainsAll();
}

// A thread and its signal handler push to the same queue, each numbering its own events.
TEST(RingStress, EachEventIsVisitedOnceInOrder) {
  enum Source { kThread, kHandler };
  struct Producer {
    ring queue;
    uint64_t pushed[2], visited[2];
  } producers[3] = {};
  Pool blocks = MakePool(RING_BLOCK_SIZE, 24);  // few enough to run out
  auto push = [&](Producer &producer, Source source) {
    bool pushed = Push(&producer.queue, blocks.get(), producer.pushed[source], source);
    if (pushed) producer.pushed[source]++;
    return pushed;
  };
  auto work = [&](size_t thread) {
    while (producers[thread].pushed[kThread] < 30000) {
      if (!push(producers[thread], kThread)) sched_yield();
    }
  };
  auto collect = [&] {
    for (Producer &producer : producers) {
      Drain(&producer.queue, blocks.get(), [&](const ring_event &event) {
        ASSERT_LE(event.subject, kHandler);
        ASSERT_EQ(event.time, producer.visited[event.subject]++);
      });
    }
    PoisonFreeBlocks(blocks.get(), RING_BLOCK_SIZE);
  };
  RunStress({.threads = std::size(producers),
             .work = work,
             .handler = [&](size_t thread) { push(producers[thread], kHandler); },
             .collect = collect});
  collect();
  uint64_t from_handlers = 0;
  for (const Producer &producer : producers) {
    EXPECT_EQ(producer.visited[kThread], producer.pushed[kThread]);
    EXPECT_EQ(producer.visited[kHandler], producer.pushed[kHandler]);
    from_handlers += producer.pushed[kHandler];
  }
  EXPECT_GT(from_handlers, 0U);
  EXPECT_EQ(pool_in_use(blocks.get()), 0U);
}

}  // namespace
