#include <gtest/gtest.h>

#include <thread>

extern "C" {
#include "agent/jvm/pause_log.h"
}

TEST(PauseLog, APauseIsReadWholeOrNotAtAll) {
  constexpr int64_t kPauses = 200000;
  pause_log_end(1);  // of one that began before the agent was loaded
  std::jthread collector([] {
    for (int64_t number = 1; number <= kPauses; number++) {
      pause_log_begin(10 * number);
      pause_log_end(10 * number + 3);
    }
  });
  struct pause read;
  for (int64_t latest = 0; latest < kPauses;) {
    latest = static_cast<int64_t>(pause_log_latest());
    for (int64_t number : {latest, latest - PAUSES_KEPT + 1, latest - PAUSES_KEPT + 2}) {
      if (!pause_log_read(number, &read)) continue;
      ASSERT_TRUE(read.start == 10 * number && read.end == read.start + 3 &&
                  read.total_ns == 3 * number);
    }
  }
  EXPECT_EQ(pause_log_total_until(10 * kPauses - 9), 3 * (kPauses - 2) + 1);
  EXPECT_EQ(pause_log_total_until(10 * kPauses - 1), 3 * (kPauses - 1));
  EXPECT_EQ(pause_log_total_until(0), 3 * (kPauses - PAUSES_KEPT));
  EXPECT_TRUE(pause_log_read(kPauses - PAUSES_KEPT + 1, &read));
  EXPECT_FALSE(pause_log_read(kPauses - PAUSES_KEPT, &read) || pause_log_read(kPauses + 1, &read));
}
