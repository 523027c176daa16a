// Which JVMs are listed, and for how long.
#include <filesystem>

#include "tests/metrics/scraper.h"

extern "C" {
#include "agent/recording/format.h"
}

namespace {

namespace fs = std::filesystem;

constexpr char kRunning[] = "dunlin_jvm_running";
constexpr char kSpans[] = "dunlin_span_duration_seconds_count";

Jvm &Serve(Jvm &jvm, uint64_t requests) {
  return jvm.Took({"a.A", "serve"}, {{1000, requests}}, EVENT_SPAN);
}

// A copy has no lock on it, like the files of a JVM that was killed.
std::string AsIfKilled(const std::string &folder) {
  std::string copy = scratch_folder();
  for (const fs::path file : files_in(folder)) {
    fs::copy(file, copy);
    fs::last_write_time(copy / file.filename(), fs::last_write_time(file));
  }
  return copy;
}

using Runs = CommandTest;

TEST_F(Runs, AnEmptyOrMissingFolderHasOnlyTheCountOfRuns) {
  for (const std::string &folder : {folder_, folder_ + "/missing"}) {
    Scrape got = Scraper(folder).At(0);
    EXPECT_EQ(got.series.size(), got.Count("dunlin_runs"));
    EXPECT_EQ(got("dunlin_runs"), 0);
    EXPECT_EQ(Complaints(got.text), "");
  }
}

TEST_F(Runs, AJvmThatEndsStaysListedForFiveMinutes) {
  Scraper scraper(folder_);
  scraper.At(0);
  {
    Jvm jvm(folder_);
    Serve(jvm, 3).At(9);
    EXPECT_EQ(scraper.At(9)(kRunning), 1);
    Serve(jvm, 4);
  }
  for (uint64_t now : {10, 70, 310}) {
    Scrape got = scraper.At(now);
    EXPECT_EQ(got(kRunning), 0);
    EXPECT_EQ(got(kSpans), 7);
    EXPECT_EQ(Scraper(folder_).At(now).text, got.text);
  }
  for (const Scrape &got : {scraper.At(311), Scraper(folder_).At(311)}) {
    EXPECT_EQ(got.series.size(), got.Count("dunlin_runs"));
    EXPECT_EQ(got("dunlin_runs", {{"state", "over"}}), 1);
  }
}

TEST_F(Runs, SoDoesOneThatWasKilledOrWhoseFilesAreGone) {
  Jvm jvm(folder_);
  Serve(jvm, 3).At(10);
  for (bool is_deleted : {false, true}) {
    std::string killed = AsIfKilled(folder_);
    Scraper scraper(killed);
    EXPECT_EQ(scraper.At(20)(kRunning), 0);
    if (is_deleted) fs::remove_all(killed);
    EXPECT_EQ(scraper.At(310)(kSpans), 3);
    EXPECT_EQ(scraper.At(311).Count(kRunning), 0U);
  }
}

TEST_F(Runs, AJvmThatIsSilentButHoldsItsSegmentStillRuns) {
  Jvm jvm(folder_);
  Serve(jvm, 3).At(10);
  EXPECT_EQ(Scraper(folder_).At(5000)(kRunning), 1);
}

TEST_F(Runs, OneThatSeemedOverComesBackWithItsValues) {
  Jvm jvm(folder_);
  Serve(jvm, 3).At(300);  // which ends the segment, and lets go of its lock
  Scraper scraper(folder_);
  EXPECT_EQ(scraper.At(700).Count(kRunning), 0U);
  Serve(jvm, 4).At(701);
  EXPECT_EQ(scraper.At(701)(kSpans), 7);
}

TEST_F(Runs, DeletingTheLiveSegmentLosesNothing) {
  Jvm jvm(folder_);
  Serve(jvm, 3).At(1);
  Scraper scraper(folder_);
  scraper.At(1);
  std::string file = files_in(folder_).at(0), away = scratch_folder() + "/away";
  fs::rename(file, away);
  EXPECT_EQ(scraper.At(2)(kRunning), 1);
  Serve(jvm, 4).At(300).At(301);
  EXPECT_EQ(scraper.At(301)(kSpans), 7);
}

TEST_F(Runs, ANewestSegmentThatIsCutOrDamagedNeverLowersAValue) {
  Jvm jvm(folder_);
  Serve(jvm, 3).At(300);
  Serve(jvm, 4).At(301);
  Serve(jvm, 5).At(302);
  std::string killed = AsIfKilled(folder_), newest = files_in(killed).back();
  std::string whole = read_file(newest);
  for (size_t at = 0; at < whole.size(); at += 5) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    for (const std::string &bytes : {whole.substr(0, at), damaged}) {
      write_file(newest, bytes);
      ASSERT_THAT(Scraper(killed).At(303)(kSpans), testing::AnyOf(3, 7, 12)) << at;
    }
  }
}

TEST_F(Runs, OnlyTheNewestSegmentIsRead) {
  Jvm jvm(folder_);
  for (uint64_t now = 300; now <= 3000; now += 300) Serve(jvm, 1).At(now);
  Strings files = files_in(folder_);
  files.pop_back();
  for (const std::string &file : files) {
    segment_header later = {};
    later.version = FORMAT_VERSION + 1;
    segment_header_seal(&later);
    write_file(file, {reinterpret_cast<const char *>(&later), sizeof later});
  }
  Scrape got = Scraper(folder_).At(3000);
  EXPECT_EQ(got(kSpans), 10);
  EXPECT_EQ(got("dunlin_runs", {{"state", "unreadable"}}), 0);

  fs::remove(files_in(folder_).back());
  EXPECT_EQ(Scraper(folder_).At(3000)("dunlin_runs", {{"state", "unreadable"}}), 1);
}

TEST_F(Runs, JvmsWithOnePidStayApartAndTheScopeChooses) {
  Jvm first(folder_, {{"pid", "1"}}), second(folder_, {{"pid", "1"}});
  Jvm other(folder_, {{"pid", "1"}, {"service", "bank"}});
  Serve(first, 1).At(1);
  Serve(second, 2).At(1);
  Serve(other, 4).At(1);
  EXPECT_EQ(Scraper(folder_).At(1).Count(kSpans), 3U);
  const char *services[] = {"sh*"};
  scope served = {};
  served.services.items = services;
  served.services.count = 1;
  Scrape got = Scraper(folder_, served).At(1);
  EXPECT_EQ(got(kSpans), 3);
  EXPECT_EQ(got("dunlin_runs"), 2);
}

TEST_F(Runs, BeyondTheLimitThoseThatEndedFirstGiveWay) {
  for (int i = 0; i < 502; i++) {
    std::string own = scratch_folder();
    { Jvm ended(own, {{"pid", std::to_string(i)}}, i < 3 ? 0 : 10); }
    fs::path file = files_in(own).at(0);
    fs::rename(file, folder_ / file.filename());
  }
  Jvm running(folder_, {{"pid", "999"}});
  running.At(1);
  Scrape got = Scraper(folder_).At(20);
  EXPECT_EQ(got.Count(kRunning), 500U);
  EXPECT_EQ(got(kRunning), 1);
  EXPECT_EQ(got("dunlin_runs", {{"state", "beyond_limit"}}), 3);
  for (const char *pid : {"0", "1", "2"}) EXPECT_EQ(got.Count(kRunning, {{"pid", pid}}), 0U);
}

}  // namespace
