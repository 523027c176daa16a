#include <gtest/gtest.h>

#include <thread>

extern "C" {
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"
}

namespace {

// The sanitizers see any use of a run's counter after it is freed.
TEST(Gate, LetsEachRunsMemoryBeFreedWithNothingLost) {
  const thread_hooks hooks = {[](thread *) {}, [](thread *) {}};
  ASSERT_TRUE(registry_start(1 << 20, &hooks));
  std::atomic<long> *of_run = nullptr;
  std::atomic<long> entered = 0;
  std::atomic<bool> done = false;
  auto sample = [&] {
    thread *self = registry_self();
    for (int turn = 0; !done; turn++) {
      if (turn % 8 == 0) std::this_thread::yield();
      if (!gate_enter(self)) continue;
      if (turn % 16 == 1) std::this_thread::yield();
      (*of_run)++;
      entered++;
      gate_leave(self);
    }
  };
  std::thread first(sample);
  std::thread second(sample);
  long collected = 0;
  for (int run = 0; run < 300; run++) {
    of_run = new std::atomic<long>(0);
    gate_open();
    while (*of_run == 0) std::this_thread::yield();
    EXPECT_TRUE(gate_close(INT64_MAX));
    collected += *of_run;
    delete of_run;
  }
  done = true;
  first.join();
  second.join();
  EXPECT_EQ(collected, entered);
}

}  // namespace
