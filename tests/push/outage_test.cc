// Servers that fail, in each way that they can.
#include <chrono>
#include <fstream>

#include "tests/push/push_fixture.h"

namespace {

using Clock = std::chrono::steady_clock;
using Outage = PushTest;

TEST_F(Outage, TheQueueWaitsForAServerThatIsDown) {
  Record(0, 25);
  Backend late({.now_ns = kBackendNow, .is_up = false});
  url_ = late.server.url;
  EXPECT_EQ(Once({"--retry-for", "0.2s"}).status, 1);
  Process push(Push());
  ASSERT_TRUE(Says(push, "retrying in"));
  EXPECT_THAT(push.so_far().err,
              testing::ContainsRegex("cannot send: .* behind, with .* of 1 JVM"));
  Record(3, 14);
  late.server.Listen();
  ASSERT_TRUE(eventually([&] { return late.Total(kAllocated) == 3600; }));
  EXPECT_TRUE(Says(push, "up to date"));
  ExpectAllOnce(late);
}

TEST_F(Outage, PassingFailuresLoseAndRepeatNothing) {
  Record(0, 25);
  std::map<int, HttpAnswer> failures = {
      {1, {500}},
      {3, {HttpAnswer::kHangUp}},
      {5, {422, R"({"message":"failed rpc error: code = Unavailable desc = down"})"}}};
  backend_.SetGate([=](int number, const HttpRequest &) {
    return failures.contains(number) ? std::optional(failures.at(number)) : std::nullopt;
  });
  Deliver();
  ExpectAllOnce(backend_);
  EXPECT_EQ(backend_.Requests().size(), 9);
}

TEST_F(Outage, AJvmThatMakesTheServerFailHoldsUpNoOtherAndIsKept) {
  Record(0, 15, {{"service", "poison"}});
  Record(5, 30);
  backend_.SetGate([](int, const HttpRequest &request) {
    return request.query.at("name").starts_with("poison") ? std::optional(HttpAnswer{500})
                                                          : std::nullopt;
  });
  Process push(Push());
  ASSERT_TRUE(eventually([&] { return backend_.Total(kAllocated) == 2500; }));
  backend_.SetGate({});
  ASSERT_TRUE(Says(push, "up to date"));
  ExpectAllOnce(backend_);
}

TEST_F(Outage, ASegmentThatIsPrunedDuringAPushIsPassedOver) {
  Record(0, 700);
  std::string second = FilesEndingIn(".dunlin").at(1);
  backend_.SetGate([&](int number, const HttpRequest &) {
    if (number == 0) fs::remove(second);
    return std::nullopt;
  });
  Outcome outcome = Once({"--window", "5m"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("left 1 gap"));
  EXPECT_EQ(backend_.Total(kSamples), 400);
}

TEST_F(Outage, AServerThatHangsIsDown) {
  Record(0, 15);
  backend_.SetGate(Always({HttpAnswer::kHang}));
  Outcome outcome = Once({"--timeout", "1s", "--retry-for", "0"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("timed out"));
  ASSERT_TRUE(eventually([&] { return !backend_.Requests().empty(); }));
  backend_.SetGate({});
  Deliver();
  ExpectAllOnce(backend_);
}

TEST_F(Outage, AServerThatHangsDoesNotKeepPushFromStopping) {
  Record(0, 5);
  backend_.SetGate(OnlyAt(0, {HttpAnswer::kHang}));
  Process push(Push({"--timeout", "1h"}));
  ASSERT_TRUE(eventually([&] { return !backend_.Requests().empty(); }));
  push.signal(SIGTERM);
  push.signal(SIGINT);
  Outcome outcome = push.finish();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("behind"));
  Deliver();
  ExpectAllOnce(backend_);
}

TEST_F(Outage, RetryAfterIsHonouredInSecondsAndAsADate) {
  Record(0, 5);
  std::vector<Clock::time_point> times;
  backend_.SetGate([&](int number, const HttpRequest &) -> std::optional<HttpAnswer> {
    times.push_back(Clock::now());
    if (number == 0) return HttpAnswer{429, "", "retry-after: 2\r\n"};
    if (number != 2) return std::nullopt;
    return HttpAnswer{503, "",
                      "Retry-After: Sun, 01 Mar 2020 03:00:02 GMT\r\n"
                      "Date: Sun, 01 Mar 2020 03:00:00 GMT\r\n"};
  });
  Deliver({"--retry-for", "1m"});
  ExpectAllOnce(backend_);
  ASSERT_EQ(times.size(), 4);
  EXPECT_GE(times[1] - times[0], std::chrono::seconds(2));
  EXPECT_GE(times[3] - times[2], std::chrono::seconds(2));
}

TEST_F(Outage, ALongRetryAfterIsNeitherBrokenNorSatOut) {
  Record(0, 5);
  backend_.SetGate(Always({429, "", "Retry-After: 99999999999999999999999\r\n"}));
  EXPECT_EQ(Once().status, 1);
  Process push(Push());
  ASSERT_TRUE(Says(push, "retrying in 1h"));
  push.signal(SIGTERM);
  EXPECT_EQ(push.finish().status, 0);
  EXPECT_EQ(backend_.Requests().size(), 2);
}

TEST_F(Outage, WhatConcernsEveryWindowThrowsNoneAway) {
  Record(0, 25);
  Backend elsewhere;
  for (const HttpAnswer &answer :
       std::vector<HttpAnswer>{{401},
                               {403},
                               {404},
                               {405},
                               {415},
                               {307, "", "Location: " + elsewhere.server.url + "/ingest\r\n"},
                               {400, "Client sent an HTTP request to an HTTPS server."},
                               {200, "\n<!DOCTYPE html><title>Log in</title>"}}) {
    backend_.SetGate(Always(answer));
    Outcome outcome = Once();
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("cannot send"));
  }
  EXPECT_EQ(backend_.Requests().size(), 8);
  EXPECT_EQ(elsewhere.server.connections, 0);
  backend_.SetGate({});
  Deliver();
  ExpectAllOnce(backend_);
}

TEST_F(Outage, ARejectedWindowIsReportedAndSkipped) {
  Record(0, 25);
  backend_.SetGate(OnlyAt(2, {400, "no \x1b[2Jgood\r\nat all" + std::string(1 << 20, '!')}));
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex("skipped .*03:00:10.*03:00:20.* of shop .pid 41"));
  EXPECT_THAT(outcome.err, HasSubstr("HTTP 400: no \\u001b[2Jgood at all!!"));
  EXPECT_LT(outcome.err.size(), 2000);
  Deliver();
  EXPECT_EQ(backend_.Total(kSamples), 15);
  EXPECT_EQ(backend_.Total(kAllocated), 2500);
}

TEST_F(Outage, ABacklogThatIsTooOldIsNoFlood) {
  Record(0, 400);
  Backend later({.now_ns = kStart + 3895 * kSecond});
  url_ = later.server.url;
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(CountOf("outside of ingestion window", outcome.err), 20);
  EXPECT_THAT(outcome.err, HasSubstr("skipped 10 more windows"));
  EXPECT_EQ(later.Total(kSamples), 100);
}

TEST_F(Outage, APartialSuccessIsReportedAndNotRetried) {
  Record(0, 15);
  backend_.SetGate(OnlyAt(0, {200, "\x0a\x08\x08\x02\x12\x04nope"}));
  Outcome outcome = Once({"--format", "otlp"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("all but 2 of the profiles: nope"));
  EXPECT_EQ(backend_.Requests().size(), 2);
}

TEST_F(Outage, WhatWasPrunedMeanwhileIsReported) {
  Record(0, 700);
  Strings segments = FilesEndingIn(".dunlin");
  ASSERT_EQ(segments.size(), 3);
  Record(900, 905);
  backend_.SetGate(OnlyAt(2, {401}));
  EXPECT_EQ(Once().status, 1);
  for (const std::string &file : FilesEndingIn(".dunlin")) {
    if (file != segments[2]) fs::remove(file);
  }
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("skipped .*03:00:10.*03:10:00.* pruned"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("skipped whatever run .* pruned"));
  EXPECT_EQ(backend_.Total(kSamples), 110);
  EXPECT_THAT(Deliver().err, Not(HasSubstr("pruned")));
}

TEST_F(Outage, ADamagedBlockIsReportedOnceAndTheRestIsSent) {
  Record(0, 45);
  std::string segment = FilesEndingIn(".dunlin").at(0);
  std::fstream(segment).seekp(static_cast<std::streamoff>(fs::file_size(segment) / 2)) << "xy";
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(CountOf("the recording is damaged", outcome.err), 1) << outcome;
  EXPECT_THAT(backend_.Total(kSamples), testing::AnyOf(43, 44));
  EXPECT_THAT(Deliver().err, Not(HasSubstr("damaged")));
}

TEST_F(Outage, ASegmentThatWasCutShortIsReported) {
  Record(0, 320);
  std::string segment = FilesEndingIn(".dunlin").at(0);
  fs::resize_file(segment, fs::file_size(segment) - 1);
  Outcome outcome = Once({"--window", "5m"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("skipped .*03:04:59.*03:05:00.* damaged"));
  EXPECT_EQ(backend_.Total(kSamples), 319);
}

TEST_F(Outage, PruningWhatWasSentIsNoLoss) {
  Jvm jvm(folder_);
  Work(jvm, 0, 300);
  Deliver();
  Work(jvm, 300, 320);
  fs::remove(FilesEndingIn(".dunlin").at(0));
  EXPECT_THAT(Deliver().err, Not(HasSubstr("pruned")));
  EXPECT_EQ(backend_.Total(kSamples), 320);
  EXPECT_THAT(Deliver({"--state", home_}).err, HasSubstr("what came before was pruned"));
}

TEST_F(Outage, ASegmentThatCannotBeReadHoldsUpOnlyItsRun) {
  Record(0, 5);
  std::string segment = FilesEndingIn(".dunlin").at(0);
  Record(10, 12);
  fs::rename(segment, home_ + "/aside");
  fs::create_symlink(segment, segment);
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot read " + segment));
  EXPECT_EQ(backend_.Total(kSamples), 2);
  fs::rename(home_ + "/aside", segment);
  Deliver();
  ExpectAllOnce(backend_);
}

}  // namespace
