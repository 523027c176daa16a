#include <sys/stat.h>
#include <sys/wait.h>

#include <random>

#include "tests/recording/support.h"

namespace {

Sample RandomSample(std::mt19937_64 &random, uint64_t now_ns) {
  Sample sample;
  for (size_t depth = random() % 12; depth > 0; depth--) {
    sample.stack.push_back("m" + std::to_string(random() % (random() % 16 ? 3 : 400)));
  }
  sample.first = random() % 2 ? random() % 3 : random() >> random() % 64;
  sample.second = random() % 2 ? sample.first : UINT64_MAX - random() % 2;
  sample.event = random() % 2 ? EVENT_CPU : EVENT_ALLOC;
  sample.thread = "t" + std::to_string(random() % 9);
  sample.time_ns = now_ns + random() % 9000 * kMs - 4 * kSecond;
  return sample;
}

TEST(Recorder, RandomProfilesReadBackExactly) {
  for (uint64_t seed = 0; seed < 8; seed++) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    TestRun run(NewPath(), {.keep_ns = (seed % 2 ? 24 : 9000) * kSecond});
    for (int flush = 0; flush < 10; flush++) {
      size_t count = seed < 2 && flush == 4 ? 6000 : random() % 100;
      while (count--) run.Add(RandomSample(random, run.now_ns));
      run.Flush(flush == 9);
    }
    std::vector<Segment> segments = ReadAll(run.folder);
    ASSERT_EQ(segments.size(), seed % 2 ? 4U : 1U);
    std::vector<Sample> read = Samples(segments);
    ASSERT_EQ(read, Sorted(run.added));
    ExpectTotalsReconcile(segments.back(), run.added, read);
    for (const Segment &segment : segments) {
      EXPECT_EQ(segment->damage_count + segment->unfinished_bytes + segment->skipped_records, 0U);
      EXPECT_EQ(segment->ended_cleanly, segment == segments.back());
      EXPECT_EQ(segment->run_start_ns, kStart);
    }
    EXPECT_TRUE(TestRun::warnings.empty());
  }
}

TEST(Recorder, EqualArgumentsGiveEqualIdsAndOthersDoNot) {
  TestRun run;
  std::mt19937_64 random(1);
  std::map<std::vector<std::string>, uint32_t> ids;
  std::set<uint32_t> distinct;
  for (int i = 0; i < 5000; i++) {
    std::vector<std::string> stack = RandomSample(random, 0).stack;
    uint32_t id = run.Context(stack);
    ASSERT_EQ(ids.try_emplace(stack, id).first->second, id);
    distinct.insert(id);
  }
  EXPECT_EQ(distinct.size(), ids.size());
  EXPECT_NE(recorder_thread(run.get(), 1, text_of("a")),
            recorder_thread(run.get(), 1, text_of("b")));
}

TEST(Recorder, OddTextSurvives) {
  TestRun run;
  std::vector<std::string> names = {"", std::string("a\0b", 3), "漢字𝒳;\n\x1b</script>",
                                    std::string(65535, 'x'), std::string(60000, 'y')};
  std::string noise(65535, 0);
  std::mt19937 random(1);
  for (char &byte : noise) byte = static_cast<char>(random() % 128);
  names.push_back(noise);
  run.Add({.stack = names, .thread = names[2]});
  run.Flush();
  EXPECT_EQ(Samples(ReadAll(run.folder)), run.added);
}

TEST(Recorder, BadTextIsRepairedAndLongTextIsCutBetweenCharacters) {
  TestRun run;
  run.Add({{"a\xff\xc0\x80z\xe6\xbc", std::string(65534, 'x') + "漢字"}});
  run.Flush();
  EXPECT_EQ(Samples(ReadAll(run.folder)).at(0).stack,
            (std::vector<std::string>{"a���z��", std::string(65534, 'x')}));
}

TEST(Recorder, EachSegmentHasTheLatestFactsAndTotals) {
  TestRun run(NewPath(), {.keep_ns = 16 * kSecond});
  recorder_set_property(run.get(), "service", "old");
  recorder_set_property(run.get(), "command", std::string(100000, 'c').c_str());
  recorder_set_counter(run.get(), "steady", 5);
  for (uint64_t second = 1; second <= 6; second++) {
    if (second == 2) recorder_set_property(run.get(), "service", "new");
    if (second >= 2) recorder_set_counter(run.get(), "rising", second);
    run.Add({{"a"}});
    run.Flush();
  }
  EXPECT_EQ(recorder_generation(run.get()), 4U);
  std::vector<Segment> segments = ReadAll(run.folder);
  ASSERT_EQ(segments.size(), 3U);
  for (uint64_t i = 0; i < 3; i++) {
    EXPECT_EQ(segments[i]->property_count, 2U);
    EXPECT_EQ(Str(segment_property(segments[i].get(), "service")->value), "new");
    EXPECT_EQ(segment_property(segments[i].get(), "command")->value.size, 8192U);
    EXPECT_EQ(Counter(segments[i], "steady"), 5U);
    EXPECT_EQ(Counter(segments[i], "rising"), 2 * i + 2);
    EXPECT_EQ(segments[i]->totals[EVENT_CPU].values[0], 2 * i + 2);
  }
}

TEST(Recorder, IdsThatDoNotExistBecomeOverflow) {
  TestRun run;
  uint32_t context = recorder_context(run.get(), 9999, run.Frame("a"));
  EXPECT_EQ(recorder_context(run.get(), CONTEXT_ROOT, 9999), context);
  sample stale = {kStart, 9999, 9999, EVENT_CPU, {1, 2}, 0};
  recorder_add(run.get(), &stale);
  run.Flush();
  EXPECT_EQ(Samples(ReadAll(run.folder)),
            (std::vector<Sample>{{{"[overflow]"}, 1, 2, EVENT_CPU, "[overflow]", kStart}}));
}

TEST(Recorder, TouchesNothingBeforeTheFirstFlush) {
  TestRun run;
  run.Add({{"a"}});
  EXPECT_FALSE(fs::exists(run.folder));
}

int Mode(const fs::path &path) {
  return static_cast<int>(fs::status(path).permissions() & fs::perms::all);
}

TEST(Recorder, ModesHoldWhateverTheUmask) {
  for (mode_t mask : {0, 077, 0277}) {
    for (bool share : {false, true}) {
      TestRun run(NewPath() / "inner", {.share_with_group = share});
      mode_t old_mask = umask(mask);
      run.Flush();
      umask(old_mask);
      EXPECT_EQ(Mode(run.folder.parent_path()), share ? 0750 : 0700);
      EXPECT_EQ(Mode(run.folder), share ? 0750 : 0700);
      EXPECT_EQ(Mode(Files(run.folder).at(0)), share ? 0640 : 0600);
    }
  }
}

TEST(Recorder, AnExistingFolderKeepsItsMode) {
  TestRun run;
  fs::create_directory(run.folder);
  fs::permissions(run.folder, static_cast<fs::perms>(0775));
  run.Flush();
  EXPECT_EQ(Mode(run.folder), 0775);
}

TEST(Recorder, AForkedChildKeepsNoDescriptorAndTheParentWritesOn) {
  TestRun run;
  size_t descriptors = Files("/proc/self/fd").size();
  run.Flush();
  ASSERT_EQ(Files("/proc/self/fd").size(), descriptors + 1);
  pid_t child = fork();
  if (child == 0) {
    recorder_close_in_child(run.get());
    _exit(Files("/proc/self/fd").size() == descriptors ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  run.Add({{"a"}});
  run.Flush();
  EXPECT_EQ(Samples(ReadAll(run.folder)), run.added);
}

}  // namespace
