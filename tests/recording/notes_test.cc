#include "tests/recording/support.h"

namespace {

TEST(Notes, ComeBackInOrderAcrossSegments) {
  TestRun run(NewPath(), {.keep_ns = 800 * kSecond});
  Notes made;
  for (int i = 0; i < 250; i++) {
    made.emplace_back(run.now_ns + 5 * kMs, "東京 " + std::to_string(i));
    recorder_note(run.get(), made.back().first, made.back().second.c_str());
    run.Flush();
  }
  EXPECT_EQ(Files(run.folder).size(), 3U);
  EXPECT_EQ(NotesOf(ReadAll(run.folder)), made);
}

TEST(Notes, ABurstAsksForAFlushAndLosesNone) {
  TestRun run;
  for (int i = 0; i < 1000; i++) {
    recorder_note(run.get(), run.now_ns, std::string(500, 'x').c_str());
    if (recorder_is_crowded(run.get())) run.Flush();
  }
  run.Flush(true);
  EXPECT_EQ(NotesOf(ReadAll(run.folder)).size(), 1000U);
}

TEST(Notes, ALongOneIsCutBetweenCharactersAndAnEarlyOneIsCovered) {
  TestRun run;
  recorder_note(run.get(), kStart - kSecond, (std::string(499, 'x') + "é").c_str());
  run.Flush();
  EXPECT_EQ(NotesOf(ReadAll(run.folder)), (Notes{{kStart - kSecond, std::string(499, 'x')}}));
  EXPECT_EQ(List(run.folder).at(0).start_ns, kStart - kSecond);
}

TEST(Facts, AreVisitedWithTheirLatestValues) {
  TestRun run;
  recorder_set_property(run.get(), "service", "old");
  recorder_set_property(run.get(), "service", "shop");
  recorder_set_counter(run.get(), "most", UINT64_MAX);
  std::map<std::string, std::string> expected = {
      {"service", "shop"}, {"most", "18446744073709551615"}, {"lost.unwritten", "0"}};
  EXPECT_EQ(Facts(run), expected);
}

}  // namespace
