#include <gtest/gtest.h>

extern "C" {
#include "tools/dunlin/query/moment.h"
#include "tools/dunlin/support/human.h"
}

namespace {

class Moments : public testing::Test {
 protected:
  void SetUp() override {
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
  }

  static moment Parse(const char *typed) {
    moment parsed{};
    refusal why{};
    EXPECT_TRUE(*typed == '\0' || moment_parse(typed, &parsed, &why)) << typed;
    return parsed;
  }

  static range Resolve(const char *from, const char *to, const char *start, const char *end) {
    moment first = Parse(from), last = Parse(to);
    return moments_resolve(&first, &last, {Parse(start).ns, Parse(end).ns});
  }

  static std::string From(const char *typed, const char *start, const char *end) {
    return human_minute(Resolve(typed, "", start, end).from_ns).text;
  }
};

TEST_F(Moments, ReadsIsoTimesAsTyped) {
  for (const char *typed :
       {"2026-03-01T03:00:00Z", "2026-03-01t03:00z", "2026-03-01 03:00:00 UTC", "2026-03-01T04:00",
        " 2026-3-1 4:00 ", "20260301T030000Z", "2026-03-01T08:30+0530",
        "2026-02-28T22:00:00.000-05:00", "2026-02-28T24:00-03"}) {
    EXPECT_EQ(Parse(typed).ns, 1'772'334'000 * NS_PER_SECOND) << typed;
  }
  EXPECT_EQ(Parse("1970-01-01T00:00:01,25Z").ns, 1'250'000'000U);
  EXPECT_STREQ(human_instant(Parse("2026-07-01").ns).text, "2026-07-01T00:00:00.000+02:00");
}

TEST_F(Moments, RefusesWhatIsWrongOrAmbiguous) {
  for (const char *typed :
       {"", "15", "-15", "0310", "25:00", "03:60", "3:1", "2026-02-30", "2026-13-01", "01/02/2026",
        "2026-03-01T03:00 CST", "03:10pm", "9999-01-01", "1772334000"}) {
    moment parsed{};
    refusal why{};
    EXPECT_FALSE(moment_parse(typed, &parsed, &why)) << typed;
  }
}

TEST_F(Moments, ATimeOfDayIsTheLatestInTheRecordingOrElseTheNearest) {
  EXPECT_EQ(From("03:10", "2026-03-01", "2026-03-04 12:00"), "2026-03-04T03:10+01:00");
  EXPECT_EQ(From("13:00", "2026-03-01", "2026-03-04 12:00"), "2026-03-03T13:00+01:00");
  EXPECT_EQ(From("03:00", "2026-03-01 03:05", "2026-03-01 03:15"), "2026-03-01T03:00+01:00");
  EXPECT_EQ(From("03:20", "2026-03-01 03:05", "2026-03-01 03:15"), "2026-03-01T03:20+01:00");
  EXPECT_EQ(From("03:10Z", "2026-03-01", "2026-03-01 12:00"), "2026-03-01T04:10+01:00");
}

TEST_F(Moments, TheNightThatClocksGoBackHasItsHourTwice) {
  EXPECT_EQ(From("02:30", "2026-10-25", "2026-10-25 12:00"), "2026-10-25T02:30+01:00");
  EXPECT_EQ(From("02:30", "2026-10-25", "2026-10-25 02:10+01"), "2026-10-25T02:30+02:00");
}

TEST_F(Moments, ARangeMayCrossMidnightOrTheRecordingsEnd) {
  range night = Resolve("23:50", "00:10", "2026-03-01", "2026-03-04 23:55");
  EXPECT_STREQ(human_range(night.from_ns, night.to_ns).text,
               "2026-03-04 23:50:00 to 2026-03-05 00:10:00 +01:00 CET (20m 00s)");
}

TEST_F(Moments, OffsetsCountFromTheRecordingsEdgesWithoutWrapping) {
  EXPECT_EQ(From("-1h30m", "2026-03-01", "2026-03-01 12:00"), "2026-03-01T10:30+01:00");
  EXPECT_EQ(From("+5m", "2026-03-01", "2026-03-01 12:00"), "2026-03-01T00:05+01:00");
  range all = Resolve("-999999d", "+999999d", "2026-03-01", "2026-03-02");
  EXPECT_EQ(all.from_ns, 0U);
  EXPECT_EQ(all.to_ns, UINT64_MAX);
}

TEST_F(Moments, ReadsBackWhatItWrites) {
  for (uint64_t ms = 1'000'000; ms < 4'000'000'000'000; ms += 3'987'654'321) {
    ASSERT_EQ(Parse(human_instant(ms * NS_PER_MS).text).ns, ms * NS_PER_MS);
  }
}

}  // namespace
