#include <gtest/gtest.h>

#include <random>

extern "C" {
#include "agent/options/units.h"
}

namespace {

constexpr uint64_t kSecond = 1'000'000'000;

uint64_t Parse(quantity kind, const char *typed, quantity_status expected = QUANTITY_OK) {
  uint64_t value = 0;
  EXPECT_EQ(quantity_parse(kind, text_of(typed), &value), expected) << typed;
  return value;
}

TEST(Units, ReadsDurationsAsTyped) {
  const std::pair<const char *, uint64_t> cases[] = {
      {"10ms", 10'000'000},
      {"10MS", 10'000'000},
      {" 10 ms ", 10'000'000},
      {"0.5s", kSecond / 2},
      {".5s", kSecond / 2},
      {"5.s", 5 * kSecond},
      {"200us", 200'000},
      {"200\u00b5s", 200'000},
      {"200\u03bcs", 200'000},
      {"0.1ms", 100'000},
      {"15m", 900 * kSecond},
      {"1h30m", 5400 * kSecond},
      {"1h 30min", 5400 * kSecond},
      {"2 Days", 172'800 * kSecond},
      {"+7ns", 7},
      {"0.33333333333333333333333333s", 333'333'333},
  };
  for (auto [typed, value] : cases) EXPECT_EQ(Parse(QUANTITY_DURATION, typed), value) << typed;
}

TEST(Units, ReadsSizesAsTyped) {
  const std::pair<const char *, uint64_t> cases[] = {
      {"512k", 524'288},   {"512KB", 524'288}, {"512 kib", 524'288},
      {"64MiB", 64 << 20}, {"64Mi", 64 << 20}, {"1.5g", 3U << 29},
      {"4096", 4096},      {"1B", 1},          {"2T", 2ULL << 40},
  };
  for (auto [typed, value] : cases) EXPECT_EQ(Parse(QUANTITY_SIZE, typed), value) << typed;
}

TEST(Units, TellsWhatIsWrong) {
  EXPECT_EQ(Parse(QUANTITY_DURATION, "10", QUANTITY_NO_UNIT), 10U);
  EXPECT_EQ(Parse(QUANTITY_DURATION, "10mss", QUANTITY_BAD_UNIT), 10'000'000U);
  EXPECT_EQ(Parse(QUANTITY_SIZE, "64mbb", QUANTITY_BAD_UNIT), 64U << 20);
  for (const char *typed : {"", "ms", "-1s", ".s"}) {
    Parse(QUANTITY_DURATION, typed, QUANTITY_NO_NUMBER);
  }
  for (const char *typed : {"1,5s", "1e3ms", "1h30", "1s1s", "1.2.3s"}) {
    Parse(QUANTITY_DURATION, typed, QUANTITY_BAD_UNIT);
  }
  for (const char *typed : {"1k1", "0x10", "1,024"}) Parse(QUANTITY_SIZE, typed, QUANTITY_BAD_UNIT);
  Parse(QUANTITY_COUNT, "2.048", QUANTITY_BAD_UNIT);
}

TEST(Units, SaturatesInsteadOfWrapping) {
  EXPECT_EQ(Parse(QUANTITY_COUNT, "18446744073709551617"), UINT64_MAX);
  EXPECT_EQ(Parse(QUANTITY_SIZE, "16777216t"), UINT64_MAX);
  EXPECT_EQ(Parse(QUANTITY_DURATION, "999999999999999999999.9d 5s"), UINT64_MAX);
}

TEST(Units, ReadsBackWhatItWrites) {
  std::mt19937_64 random(1);
  const uint64_t factors[] = {1, 1000, 1024, 1 << 20, kSecond, 3600 * kSecond};
  for (int i = 0; i < 2000; i++) {
    uint64_t value = (random() >> (random() % 64)) * factors[random() % std::size(factors)];
    auto kind = static_cast<quantity>(i % 3);
    char typed[QUANTITY_MAX_TEXT];
    ASSERT_EQ(Parse(kind, quantity_format(kind, value, typed)), value) << typed;
  }
}

}  // namespace
