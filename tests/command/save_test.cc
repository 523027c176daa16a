#include <sys/stat.h>

#include <filesystem>
#include <random>

#include "tests/command/fixture.h"

namespace {

namespace fs = std::filesystem;

class Save : public CommandTest {
 protected:
  Outcome SaveWith(Strings flags = {}) const {
    flags.insert(flags.end(), {"-o", copy_});
    return Ask("save", flags);
  }

  // Every answer that the copy must give as the selection did.
  Strings Answers(const Strings &selectors) const {
    auto with = [&](Strings flags) {
      flags.insert(flags.end(), selectors.begin(), selectors.end());
      return flags;
    };
    Strings answers = Collapsed(with({"--by", "thread", "--lines", "--kinds", "--signatures"}));
    for (const std::string &line : Collapsed(with({"--event", "alloc", "--by", "minute"}))) {
      answers.push_back(line);
    }
    std::string report = Answer("report", with({"--json"}));
    for (const char *path : {"from", "to", "jvms", "interval", "value", "total_values"}) {
      answers.push_back(JsonAt(report, path));
    }
    std::string info = Answer("info", with({"--json"}));
    for (const char *key : {"events.cpu.total", "events.cpu.selected", "events.alloc.selected",
                            "counters", "labels", "started", "timeline"}) {
      answers.push_back(JsonAt(info, std::string("jvms.0.") + key));
    }
    return answers;
  }

  void ExpectSameAnswers(const Strings &selectors) {
    SCOPED_TRACE(testing::PrintToString(selectors));
    Outcome saved = SaveWith(selectors);
    ASSERT_EQ(saved.status, 0) << saved;
    Strings expected = Answers(selectors);
    std::swap(folder_, copy_);
    EXPECT_EQ(Answers({}), expected);
    std::swap(folder_, copy_);
    fs::remove_all(copy_);
  }

  std::string copy_ = scratch_folder() + "/kept/incident";
};

TEST_F(Save, ACopyAnswersAsItsSelectionDid) {
  std::mt19937 random(1);
  for (const char *pid : {"41", "8"}) {
    Jvm jvm(folder_, {{"pid", pid}, {"label.pod", pid}});
    for (uint64_t second = 0; second < 12'000; second += 100) {
      Stack stack = Calls("A.main B.m" + std::to_string(random() % 20));
      jvm.At(second).On(random() % 2 ? "main" : "東京").Count("process.cpu_ns", second);
      if (second % 1700 == 500) jvm.Set("cpu.interval_ns", std::to_string(second * 1000));
      jvm.Cpu(stack + Frame{"C", "c", FRAME_INLINED, 7, "(I)V"}, random() % 5).Cpu({}, 1);
      jvm.Alloc(stack, "int[]", random(), 3);
    }
  }
  ExpectSameAnswers({});
  ExpectSameAnswers({"--jvm", "8", "--last", "90m"});
  ExpectSameAnswers({"--label", "pod:41", "--thread", "東*"});
  for (int round = 0; round < 6; round++) {
    uint64_t from = random() % 100 * 100;
    ExpectSameAnswers({"--jvm", "41", "--from", "+" + std::to_string(from) + "s", "--to",
                       "+" + std::to_string(from + 100 + random() % 100 * 50) + "s"});
  }
}

TEST_F(Save, TakesExactlyTheRangeOfALiveRecordingAndIsPrivate) {
  Jvm jvm(folder_);
  jvm.Cpu(Calls("A.before"), 1)
      .At(1)
      .Cpu(Calls("A.during"), 2)
      .At(2)
      .Cpu(Calls("A.after"), 4)
      .At(3);
  mode_t mask = umask(0);
  EXPECT_THAT(SaveWith({"--from", "+1s", "--to", "+2s"}).err,
              HasSubstr("saved 2026-03-01 03:00:01 to 03:00:02 UTC"));
  umask(mask);
  EXPECT_EQ(fs::status(copy_).permissions(), fs::perms::owner_all);
  ASSERT_EQ(files_in(copy_).size(), 1U);
  EXPECT_EQ(fs::status(files_in(copy_)[0]).permissions(), fs::perms(0600));
  folder_ = copy_;
  EXPECT_THAT(Collapsed(), ElementsAre("A.during 2"));
}

TEST_F(Save, JoinsSeveralRangesOfEachRun) {
  for (const char *pid : {"41", "8"}) {
    Jvm jvm(folder_, {{"pid", pid}});
    for (uint64_t second = 0; second < 6; second++) {
      jvm.At(second).Cpu(Calls("A.at" + std::to_string(second)), 1);
    }
  }
  ASSERT_EQ(SaveWith({"--range", "..+1s", "--range", "+2s..+3s", "--range", "+5s.."}).status, 0);
  folder_ = copy_;
  EXPECT_THAT(Collapsed(), ElementsAre("A.at0 2", "A.at2 2", "A.at5 2"));
  EXPECT_EQ(Ask("report", {}).err, "");
}

TEST_F(Save, RefusesRangesThatWouldCountTwice) {
  Jvm(folder_).Cpu(Calls("A.a"), 1).At(5);
  for (const Strings &flags : {Strings{"--range", "..+2s", "--range", "+1s..+3s"},
                               {"--range", "+2s..+1s"},
                               {"--range", "+2s"},
                               {"--range", "soon.."},
                               {"--range", "..+2s", "--last", "1s"}}) {
    Outcome outcome = SaveWith(flags);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_TRUE(!fs::exists(copy_) || fs::is_empty(copy_)) << outcome;
  }
}

TEST_F(Save, KeepsASpanWhoseRecordIsInTheNextSegment) {
  Frame name = {"", "checkout", FRAME_LABEL};
  uint64_t second = 0;
  {
    Jvm jvm(folder_, {{"span.enabled", "1"}});
    jvm.In(1).Cpu(Calls("A.during"), 2).In(0);
    while (files_in(folder_).size() < 2) jvm.At(second += 100).Cpu(Calls("A.later"), 1);
    jvm.At(++second).On("other").Span({.id = 2, .name = name, .ns = kSecond, .trace = "outside"});
    jvm.Span(
        {.id = 1, .name = name, .ns = second * kSecond, .trace = "t1", .labels = {{"a", "b"}}});
  }
  ASSERT_EQ(SaveWith({"--to", "+1s"}).status, 0);
  EXPECT_EQ(files_in(copy_).size(), 1U);
  folder_ = copy_;
  EXPECT_THAT(Collapsed({"--trace", "t1", "--span-label", "a:b"}), ElementsAre("A.during 2"));
}

TEST_F(Save, LeavesOutATornEnd) {
  Jvm(folder_).Cpu(Calls("A.a"), 1).At(1).Cpu(Calls("A.a"), 2);
  fs::resize_file(files_in(folder_)[0], fs::file_size(files_in(folder_)[0]) - 3);
  EXPECT_THAT(SaveWith().err, HasSubstr("torn"));
  folder_ = copy_;
  EXPECT_THAT(Collapsed(), ElementsAre("A.a 1"));
  EXPECT_EQ(Ask("info").err, "");
}

TEST_F(Save, AnAgentNeverPrunesACopy) {
  Jvm(folder_).Cpu(Calls("A.a"), 1);
  ASSERT_EQ(SaveWith().status, 0);
  Strings saved = files_in(copy_);
  Jvm(copy_).At(2'000'000'000);
  EXPECT_THAT(files_in(copy_), testing::IsSupersetOf(saved));
}

TEST_F(Save, HarmsNothingInTheDestination) {
  Jvm(folder_).Cpu(Calls("A.a"), 1);
  fs::create_directories(copy_);
  write_file(copy_ + "/README", "mine");
  std::string taken = fs::path(files_in(folder_)[0]).stem().string() + ".saved.dunlin";
  write_file(copy_ + "/" + taken, "also mine");
  EXPECT_THAT(SaveWith().err, HasSubstr("File exists"));
  EXPECT_EQ(read_file(copy_ + "/" + taken), "also mine");
  fs::remove(copy_ + "/" + taken);
  EXPECT_THAT(files_in(copy_), ElementsAre(copy_ + "/README"));

  EXPECT_EQ(SaveWith().status, 0);
  for (const std::string &full : {copy_, folder_}) {
    Outcome refused = Ask("save", {"-o", full});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("already holds a recording"));
  }
  EXPECT_THAT(Ask("save", {"-o", copy_ + "/README"}).err, HasSubstr("not a folder"));
  EXPECT_EQ(read_file(copy_ + "/README"), "mine");
}

TEST_F(Save, AFailedWriteLeavesNoPartOfTheCopy) {
  {
    Jvm jvm(folder_);
    jvm.Cpu(Calls("A.a"), 1).At(4000);
    for (int i = 0; i < 3000; i++) jvm.Cpu(Calls("A.m" + std::to_string(i * 7919)), i);
  }
  Outcome outcome = run(Command{.arguments = {"/bin/sh", "-c", "ulimit -f 4; exec \"$@\"", "sh",
                                              DunlinPath(), "save", folder_, "-o", copy_}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
  EXPECT_TRUE(fs::is_empty(copy_));
}

TEST_F(Save, NeedsADestinationAndSomethingToSave) {
  Jvm(folder_).Cpu(Calls("A.a"), 1);
  EXPECT_EQ(Ask("save").status, 2);
  EXPECT_EQ(SaveWith({"--from", "2027-01-01T00:00"}).status, 1);
  EXPECT_EQ(SaveWith({"--jvm", "7"}).status, 1);
  EXPECT_FALSE(fs::exists(copy_));
}

}  // namespace
