#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>
#include <vector>

extern "C" {
#include "agent/threads/registry.h"
}

namespace {

constexpr int kStarters = 3;
constexpr int kThreadsEach = 1500;

std::atomic<int> exits = 0;
std::atomic<int> wrong_records = 0;
uint64_t counted = 0;

// Its count shows whether a record was announced twice, or came dirty from the pool.
void on_added(thread *record) {
  if (record->counts[COUNT_CPU_STACKS]++ != 0) wrong_records++;
}

void on_exiting(thread *) {
  exits++;
}

void attend(thread *record) {
  bool exited = thread_is(record, THREAD_EXITED);
  counted += record->counts[COUNT_ALLOC_SAMPLES].exchange(0);
  if (!exited) return;
  if (registry_read_clock(record) < 0) {
    registry_remove(record);
  } else {
    registry_flag(record);
  }
}

void live_briefly(int number) {
  if (number % 2 == 0) std::this_thread::yield();  // gives discovery a chance to come first
  thread *self = registry_known_self();
  if (self) wrong_records++;
  while ((self = registry_self()) == nullptr) std::this_thread::yield();
  if (registry_find(gettid()) != self || thread_tid(self) != static_cast<uint32_t>(gettid())) {
    wrong_records++;
  }
  if (registry_known_self() != self) wrong_records++;
  thread_count(self, COUNT_ALLOC_SAMPLES, 1);
  registry_flag(self);
}

// The registry is small, so that buckets collide and records are reused all the time.
TEST(Registry, GivesEachThreadOneRecordWhileDiscoveryRacesWithIt) {
  const thread_hooks hooks = {on_added, on_exiting};
  ASSERT_TRUE(registry_start(32 * sizeof(thread), &hooks));
  registry_discover();
  std::atomic<int> running = kStarters;
  std::vector<std::thread> starters;
  starters.reserve(kStarters);
  for (int i = 0; i < kStarters; i++) {
    starters.emplace_back([&] {
      for (int number = 0; number < kThreadsEach; number++)
        std::thread(live_briefly, number).join();
      running--;
    });
  }
  while (running > 0 || registry_size() != tasks_count() || counted < kStarters * kThreadsEach) {
    registry_discover();
    registry_each_flagged(attend);
    std::this_thread::yield();
  }
  for (std::thread &starter : starters) starter.join();

  EXPECT_EQ(wrong_records, 0);
  EXPECT_EQ(exits, kStarters * kThreadsEach);
  EXPECT_EQ(counted, kStarters * kThreadsEach);
  // Besides those: the starters, this thread, and perhaps a sanitizer's.
  EXPECT_LE(registry_added(), kStarters * kThreadsEach + kStarters + 2);
}

}  // namespace
