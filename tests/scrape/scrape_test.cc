#include <filesystem>
#include <set>

#include "tests/command/fixture.h"
#include "tests/scrape/fetched.h"

namespace {

using Stacks = std::map<std::string, Values>;

const Frame kMonitor = {"java.lang.Object", "", FRAME_CLASS};
const Frame kBytes = {"byte[]", "", FRAME_CLASS};

// In the fixture's seconds.
uint64_t Now() {
  return time(nullptr) - kStart / kSecond;
}

class Scrape : public CommandTest {
 protected:
  void RemoveOldestSegment() const {
    std::filesystem::remove(files_in(folder_).front());
  }
};

TEST_F(Scrape, AnswersWhatAlloyAndParcaAskForWithGosTypesBeforeAnyJvmRuns) {
  Served served(folder_ + "/later");
  const std::string heap =
      "alloc_objects/count alloc_space/bytes[dflt] inuse_objects/count inuse_space/bytes";
  const std::map<std::string, std::string> types = {
      {"profile?seconds=1", "samples/count cpu/nanoseconds"},
      {"allocs", heap},
      {"heap", heap},
      {"mutex", "contentions/count delay/nanoseconds"},
      {"block", "contentions/count delay/nanoseconds"},
      {"goroutine", "goroutine/count"}};
  for (const auto &[path, expected] : types) {
    Fetched fetched(served, path);
    EXPECT_EQ(fetched.types, expected) << path;
    EXPECT_EQ(fetched.stacks, Stacks{}) << path;
  }
  EXPECT_THAT(Fetched(served, "mutex").text, HasSubstr("the agent option lock"));
}

TEST_F(Scrape, CountsAllocationsAndWaitsFromTheStartThroughPruning) {
  Jvm jvm(folder_, {{"lock.enabled", "1"}});
  jvm.Alloc(Calls("a.A.early"), "byte[]", 1000, 10).At(400);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 200, 2);
  jvm.Sample(EVENT_LOCK, Calls("a.A.main") + kMonitor, {5000, 1}).At(800);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 30, 3).At(801);
  RemoveOldestSegment();
  Served served(folder_);
  Stacks expected = {{"[unknown: not read]", {10, 1000, 0, 0}},
                     {"a.A.main;byte[]", {5, 230, 0, 0}}};
  EXPECT_EQ(Fetched(served, "allocs").stacks, expected);

  RemoveOldestSegment();
  jvm.Alloc(Calls("a.A.main"), "byte[]", 4, 4);
  jvm.Sample(EVENT_LOCK, Calls("a.A.main") + kMonitor, {600, 2}).At(802);
  expected["a.A.main;byte[]"] = {9, 234, 0, 0};
  EXPECT_EQ(Fetched(served, "allocs").stacks, expected);
  EXPECT_EQ(Fetched(served, "mutex").stacks, (Stacks{{"a.A.main;java.lang.Object", {3, 5600}}}));
}

TEST_F(Scrape, ReadsOnlyTheLastPartOfALongPast) {
  Jvm jvm(folder_);
  jvm.Alloc(Calls("a.A.early"), "byte[]", 1000, 10).At(400);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 200, 2).At(800);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 30, 3).At(801);
  std::filesystem::resize_file(files_in(folder_).front(), 9 << 20);
  const Stacks expected = {{"[unknown: not read]", {10, 1000, 0, 0}},
                           {"a.A.main;byte[]", {5, 230, 0, 0}}};
  EXPECT_EQ(Fetched(Served(folder_), "allocs").stacks, expected);
}

TEST_F(Scrape, KeepsTheShareOfAJvmThatHasGoneAndFindsALaterOne) {
  Jvm(folder_).Alloc(Calls("a.A.main"), "byte[]", 100, 1);
  Served served(folder_);
  EXPECT_EQ(Fetched(served, "allocs").total(1), 100);
  RemoveOldestSegment();
  Jvm(folder_, {{"pid", "42"}, {"service", "till"}}).Alloc(Calls("a.A.main"), "byte[]", 20, 1);
  EXPECT_TRUE(eventually([&] { return Fetched(served, "allocs").total(1) == 120; }));
}

TEST_F(Scrape, CountsAJvmOnceThatHadNoSegmentForAWhile) {
  Jvm jvm(folder_);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 100, 1).At(400);
  Served served(folder_);
  EXPECT_EQ(Fetched(served, "allocs").total(1), 100);
  RemoveOldestSegment();
  EXPECT_EQ(Fetched(served, "allocs").total(1), 100);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 20, 1).At(401);
  EXPECT_EQ(Fetched(served, "allocs").stacks, (Stacks{{"a.A.main;byte[]", {2, 120, 0, 0}}}));
}

TEST_F(Scrape, ChoosesJvmsWithinThoseThatAreServed) {
  Jvm(folder_, {{"label.env", "prod"}}).Alloc(Calls("a.A.main"), "byte[]", 1, 1);
  Jvm(folder_, {{"pid", "42"}, {"label.env", "prod"}, {"service", "till"}})
      .Alloc(Calls("a.A.main"), "byte[]", 20, 1);
  Jvm(folder_, {{"pid", "43"}, {"service", "till"}}).Alloc(Calls("a.A.main"), "byte[]", 300, 1);
  Served served(folder_, {"--label", "env:prod"});
  EXPECT_EQ(Fetched(served, "allocs").total(1), 21);
  EXPECT_EQ(Fetched(served, "allocs?service=till").total(1), 20);
  EXPECT_EQ(Fetched(served, "allocs?jvm=41").total(1), 1);
  EXPECT_EQ(Fetched(served, "allocs?jvm=43").total(1), 0);
}

// Alloy tells stacks apart by their addresses alone, from one scrape to the next.
TEST_F(Scrape, GivesEachFrameAnAddressOfItsOwnThatLasts) {
  Jvm jvm(folder_);
  jvm.Alloc(Calls("a.A.main a.B.run"), "byte[]", 1, 1).At(1);
  std::map<std::string, uint64_t> first = Fetched(Served(folder_), "allocs").addresses;
  std::string other = scratch_folder();
  Jvm(other).Alloc(Calls("a.C.new a.B.run a.A.main"), "byte[]", 1, 1);
  std::map<std::string, uint64_t> second = Fetched(Served(other), "allocs").addresses;

  std::set<uint64_t> distinct;
  for (const auto &[name, address] : second) distinct.insert(address);
  EXPECT_EQ(distinct.size(), 4);
  second.erase("a.C.new");
  EXPECT_EQ(first, second);
}

TEST_F(Scrape, GivesWhatIsInUseInTheJvmsThatRun) {
  const std::map<std::string, std::string> live = {{"live.interval_bytes", "524288"}};
  uint64_t now = Now();
  Jvm(folder_, live, now - 60)
      .Level("x", EVENT_LIVE, Calls("a.A.old") + kBytes, {70, 7})
      .At(now - 59);
  Jvm(folder_, live, now - 30)
      .Level("x", EVENT_LIVE, Calls("a.A.last") + kBytes, {80, 8})
      .At(now - 29);
  Served served(folder_);
  Fetched ended(served, "heap");
  EXPECT_EQ(ended.types,
            "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes");
  EXPECT_EQ(ended.stacks, (Stacks{{"a.A.last;byte[]", {0, 0, 8, 80}}}));

  // Its clock is ahead, so it runs for as long as the test takes.
  Jvm jvm(folder_, live, now + 100);
  jvm.Alloc(Calls("a.A.main"), "byte[]", 900, 9);
  jvm.Level("x", EVENT_LIVE, Calls("a.A.main") + kBytes, {500, 5}).At(now + 101);
  jvm.Level("x", EVENT_LIVE, Calls("a.A.main") + kBytes, {400, 4, 400}).At(now + 102);
  const Stacks expected = {{"a.A.main;byte[]", {9, 900, 4, 400}}};
  EXPECT_TRUE(eventually([&] { return Fetched(served, "heap").stacks == expected; }));
}

TEST_F(Scrape, GivesExactlyTheSecondsThatWereAskedFor) {
  uint64_t now = Now();
  Jvm jvm(folder_, {}, now - 10);
  for (uint64_t tenth = 0; tenth < 1200; tenth++) {
    jvm.AtNs((now - 10) * kSecond + tenth * kSecond / 10).Cpu(Calls("a.A.main"), 10);
    jvm.Alloc(Calls("a.A.main"), "byte[]", 100, 1);
  }
  jvm.At(now + 110);
  Served served(folder_);
  Fetched cpu(served, "profile?seconds=2");
  EXPECT_EQ(cpu.stacks, (Stacks{{"a.A.main", {200, 2 * kSecond}}}));
  EXPECT_THAT(cpu.text, HasSubstr("Period: 10000000\n"));
  EXPECT_THAT(cpu.text, HasSubstr("Duration: 2s\n"));
  EXPECT_EQ(Fetched(served, "allocs?seconds=1").total(1), 1000);
}

TEST_F(Scrape, LeavesOutAJvmThatCannotBeReadAndSaysSo) {
  uint64_t now = Now();
  {
    Jvm jvm(folder_, {}, now - 10);
    for (uint64_t second = now - 10; second < now + 110; second++) {
      jvm.AtNs(second * kSecond).Cpu(Calls("a.A.main"), 10);
    }
    jvm.At(now + 110);
  }
  std::string own = files_in(folder_).front(), other = folder_ + "/1111111111111111-000001.dunlin";
  std::filesystem::create_directory(other);
  for (const std::string &path : {own, other}) {
    std::filesystem::last_write_time(
        path, std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  }
  Served served(folder_);
  Fetched cpu(served, "profile?seconds=1");
  EXPECT_EQ(cpu.total(0), 10);
  EXPECT_THAT(cpu.text, HasSubstr("A part is left out: cannot read " + other));
  std::filesystem::remove(own);
  EXPECT_ANY_THROW(Fetched(served, "profile?seconds=1"));
}

}  // namespace
