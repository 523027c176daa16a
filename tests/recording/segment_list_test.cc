#include "tests/recording/support.h"

namespace {

TEST(SegmentList, GroupsRunsInTheOrderOfTheirStarts) {
  fs::path folder = NewPath();
  for (uint64_t late : {2, 0, 3, 1}) {
    TestRun run(folder, {.keep_ns = 16 * kSecond, .start_ns = kStart + late * kSecond});
    for (int second = 0; second < 4; second++) run.Flush();
  }
  std::vector<segment_identity> listed = List(folder);
  ASSERT_EQ(listed.size(), 8U);
  for (uint64_t i = 0; i < 8; i++) {
    EXPECT_EQ(listed[i].run_id, listed[i ^ 1].run_id);
    EXPECT_EQ(listed[i].sequence, i % 2 + 1);
    EXPECT_EQ(listed[i].start_ns, kStart + (i / 2 + i % 2 * 2) * kSecond);
    EXPECT_EQ(listed[i].end_ns, listed[i].start_ns + 2 * kSecond);
  }
}

TEST(SegmentList, TheSpanCoversEverySampleDespiteDamageAtBothEnds) {
  TestRun run;
  run.Add({.stack = {"late"}, .time_ns = kStart + 9 * kSecond});
  run.Flush();
  run.Add({.stack = {"early"}, .time_ns = kStart - 5 * kSecond});
  run.Flush();
  fs::path file = Files(run.folder).at(0);
  uint64_t run_id = List(file).at(0).run_id;
  WriteFile(file, "garbage" + ReadFile(file).substr(7) + std::string(100000, 0));
  segment_identity listed = List(run.folder).at(0);
  EXPECT_EQ(listed.run_id, run_id);
  EXPECT_EQ(listed.start_ns, kStart - 5 * kSecond);
  EXPECT_EQ(listed.end_ns, kStart + 9 * kSecond);
}

TEST(SegmentList, IgnoresOtherFilesAndCopiesButTakesARenamedSegment) {
  TestRun run;
  run.Add({{"a"}});
  run.Flush();
  fs::path file = Files(run.folder).at(0);
  fs::copy_file(file, run.folder / "earlier copy.dunlin");
  run.Add({{"b"}});
  run.Flush();
  fs::rename(file, run.folder / "incident.dunlin");
  WriteFile(run.folder / "notes.dunlin", std::string(100, 'x'));
  WriteFile(run.folder / "0000000000000001-000001.dunlin", "");
  fs::create_directory(run.folder / "0000000000000002-000001.dunlin");
  EXPECT_EQ(List(run.folder).size(), 1U);
  EXPECT_EQ(Samples(ReadAll(run.folder)), run.added);
}

TEST(SegmentList, NamesAMissingPathAndAcceptsAnEmptyFolder) {
  fs::path path = NewPath();
  segment_list list;
  read_error error;
  EXPECT_FALSE(segment_list_load(&list, path.c_str(), &error));
  EXPECT_EQ(error.message, "cannot read " + path.string() + ": No such file or directory");
  fs::create_directory(path);
  EXPECT_TRUE(List(path).empty());
}

}  // namespace
