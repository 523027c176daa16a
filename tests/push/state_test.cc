// The place that is kept, through stops, kills and changes to the folder.
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <random>

#include "tests/push/push_fixture.h"

namespace {

using State = PushTest;

// Root too then keeps to a folder's mode.
void HeedModes() {
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
}

TEST_F(State, EachPushGoesOnWhereTheLastStopped) {
  {
    Jvm jvm(folder_);
    Work(jvm, 0, 13);
    Deliver();
    EXPECT_EQ(backend_.Total(kSamples), 13);
    url_ += "/ingest/";
    EXPECT_THAT(Deliver().err, HasSubstr("sent 0 windows"));
    Work(jvm, 13, 40);
  }
  std::string moved = home_ + "/moved";
  fs::rename(folder_, moved);
  folder_ = moved;
  Deliver({"--window", "7s"});
  ExpectAllOnce(backend_);
}

TEST_F(State, EachDestinationHasItsOwnPlace) {
  Record(0, 5);
  Deliver();
  Deliver({}, {"DUNLIN_PUSH_TENANT=other"});
  Deliver({"--format", "otlp"});
  Deliver({"--format", "pprof"}, {"DUNLIN_PUSH_TOKEN=new"});
  EXPECT_EQ(backend_.Accepted(kSamples).size(), 2);
  EXPECT_EQ(backend_.Accepted("cpu/nanoseconds").size(), 1);
}

TEST_F(State, AKillRepeatsOneRequestAtMost) {
  const int seconds = static_cast<int>(sized(200, 1500));
  for (int i = 0; i < 3; i++) Record(i, seconds);
  std::mt19937 random(1);
  size_t kills = 0;
  for (; kills < static_cast<size_t>(sized(25, 200)); kills++) {
    std::atomic<int> left = 1 + static_cast<int>(random() % 8);
    backend_.SetGate([&](int, const HttpRequest &) {
      left--;
      return std::nullopt;
    });
    // The window's length may change while one is half sent.
    Process push(Push({"--window", kills % 2 == 0 ? "2s" : "3s"}));
    for (int i = 0; i < 600'000 && left > 0; i++) usleep(100);
    usleep(random() % 1000);
    push.signal(SIGKILL);
    push.finish();
    backend_.SetGate({});
    ASSERT_LE(left, 0);
    if (backend_.Total(kSamples) > 2U * seconds) break;
  }
  Deliver();
  size_t copies = backend_.Copies(kSamples) + backend_.Copies(kAllocated);
  EXPECT_LE(copies, kills + 1);
  EXPECT_EQ(backend_.Stacks(kSamples), Exported());
  EXPECT_EQ(backend_.Stacks(kAllocated), Exported({"--event", "alloc"}));
}

TEST_F(State, AShortWindowThatWasBegunIsFinishedAsItWas) {
  Jvm jvm(folder_);
  Work(jvm, 0, 4);
  backend_.SetGate(OnlyAt(1, {401}));
  EXPECT_EQ(Once().status, 1);
  Work(jvm, 4, 9);
  Deliver();
  ExpectAllOnce(backend_);
}

TEST_F(State, FollowsAFolderAndJvmsThatComeLaterAndSendsTheRestOnSigterm) {
  folder_ += "/later";
  EXPECT_THAT(Once().err, HasSubstr("No such file"));
  Process push(Push());
  ASSERT_TRUE(Says(push, "waiting for the folder"));
  Jvm first(folder_);
  Work(first, 0, 13);
  ASSERT_TRUE(Reaches(10));
  Record(5, 9);
  Work(first, 13, 24);
  ASSERT_TRUE(Reaches(24));
  push.signal(SIGTERM);
  Outcome outcome = push.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("sent 4 windows; up to date"));
  ExpectAllOnce(backend_);
}

TEST_F(State, ASecondPushIsRefusedAndADeletedFileIsWrittenAgain) {
  Record(0, 5);
  Process push(Push());
  ASSERT_TRUE(Says(push, "up to date"));
  Outcome second = Once();
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another push"));
  fs::remove(FilesEndingIn(".state").at(0));
  ASSERT_TRUE(eventually([&] { return FilesEndingIn(".state").size() == 1; }));
  push.signal(SIGINT);
  EXPECT_EQ(push.finish().status, 0);
  Deliver();
  ExpectAllOnce(backend_);
}

TEST_F(State, ADamagedFileIsNamedAndLeftAlone) {
  Record(0, 5);
  Deliver();
  std::string path = FilesEndingIn(".state").at(0), good = read_file(path), flipped = good;
  flipped[good.size() - 20] ^= 1;
  for (const std::string &bad : {flipped, good.substr(0, good.size() / 2), std::string("{}\n")}) {
    write_file(path, bad);
    Outcome outcome = Once();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(path + " is damaged"));
    EXPECT_EQ(read_file(path), bad);
  }
  ExpectAllOnce(backend_);
}

TEST_F(State, TheFileFollowsTheFolderAndNotItsHistory) {
  for (int round = 0; round < 6; round++) {
    for (const std::string &file : FilesEndingIn(".dunlin")) fs::remove(file);
    for (int i = 0; i < 3; i++) Record(round, round + 1);
    Deliver();
  }
  EXPECT_EQ(backend_.Total(kSamples), 18);
  EXPECT_LE(fs::file_size(FilesEndingIn(".state").at(0)), 7 * 64);
}

TEST_F(State, AReadOnlyFolderHasItsPlaceElsewhere) {
  Record(0, 5);
  fs::permissions(folder_, fs::perms::owner_write, fs::perm_options::remove);
  Command push = Push({"--once"}), homeless = Push({"--once"}, {"XDG_STATE_HOME=", "HOME="});
  push.before_exec = homeless.before_exec = HeedModes;
  EXPECT_THAT(run(homeless).err, HasSubstr("give --state"));
  EXPECT_THAT(run(push).err, HasSubstr("the place is kept in " + home_ + "/dunlin"));
  fs::permissions(folder_, fs::perms::owner_write, fs::perm_options::add);
  Deliver();
  ExpectAllOnce(backend_);
  EXPECT_TRUE(FilesEndingIn(".state").empty());
}

TEST_F(State, FoldersCanShareAStateFolder) {
  for (int i = 0; i < 2; i++) {
    folder_ = scratch_folder();
    Record(0, 5);
    Deliver({"--state", home_ + "/new/state"});
    EXPECT_TRUE(FilesEndingIn(".state").empty());
  }
  EXPECT_EQ(files_in(home_).size(), 2);
  EXPECT_EQ(backend_.Total(kSamples), 10);
}

TEST_F(State, AMovingStartHoldsOnlyForTheFirstPush) {
  Record(0, 20);
  Jvm jvm(folder_);
  Work(jvm, 0, 400);
  Deliver({"--from", "-30s"});
  EXPECT_EQ(backend_.Total(kSamples), 30);
  Work(jvm, 400, 500);
  Deliver({"--from", "now"});
  EXPECT_EQ(backend_.Total(kSamples), 130);
  Work(jvm, 500, 550);
  Deliver({"--from", "2026-03-01T03:09:00Z"});
  EXPECT_EQ(backend_.Total(kSamples), 140);
}

}  // namespace
