#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

namespace {

// Four blocks. Each sample's first value is its number, and there are three to a block.
class Damage : public testing::Test {
 protected:
  Damage() {
    recorder_set_property(run.get(), "service", "shop");
    for (int block = 0; block < 4; block++) {
      std::string fresh = "new" + std::to_string(block);
      std::string previous = "new" + std::to_string(block - 1);
      run.Add({{"main", "serve"}, run.added.size()});
      run.Add({{"main", "serve", fresh, "parse"}, run.added.size(), 0, EVENT_ALLOC, fresh});
      run.Add({{fresh, "serve", previous, "parse"}, run.added.size()});
      run.Flush(block == 3);
    }
    name = Files(run.folder).at(0);
    bytes = ReadFile(name);
    ends = BlockEnds(bytes);
  }

  size_t BlocksBefore(size_t offset) const {
    return std::ranges::upper_bound(ends, offset) - ends.begin();
  }

  // Each name is the true one or the mark. A stack may lose its root end, under the mark.
  static void ExpectTrueOrMarked(const Sample &read, Sample truth) {
    ASSERT_LE(read.stack.size(), truth.stack.size());
    ASSERT_TRUE(read.stack.size() == truth.stack.size() || read.stack.at(0) == kDamaged);
    truth.stack.erase(truth.stack.begin(), truth.stack.end() - std::ssize(read.stack));
    for (size_t i = 0; i < read.stack.size(); i++) {
      if (read.stack[i] == kDamaged) truth.stack[i] = kDamaged;
    }
    if (read.thread == kDamaged) truth.thread = kDamaged;
    EXPECT_EQ(read, truth);
  }

  TestRun run;
  std::string name;
  std::string bytes;
  std::vector<size_t> ends;
};

TEST_F(Damage, TruncationAtEveryOffsetKeepsTheWholeBlocks) {
  for (size_t size = 0; size < bytes.size(); size++) {
    SCOPED_TRACE(size);
    Segment read = Parse(bytes.substr(0, size), name);
    size_t blocks = BlocksBefore(size);
    size_t header = size < sizeof(segment_header) ? 0 : sizeof(segment_header);
    ASSERT_EQ(Samples({read}), Sorted({run.added.begin(), run.added.begin() + 3 * blocks}));
    ASSERT_EQ(read->unfinished_bytes, size - (blocks ? ends[blocks - 1] : header));
    ASSERT_EQ(read->damage_count, 0U);
    ASSERT_FALSE(read->ended_cleanly);
  }
}

TEST_F(Damage, CorruptionAtEveryOffsetCostsOneBlock) {
  uint64_t run_id = Parse(bytes)->identity.run_id;
  for (size_t offset = 0; offset < bytes.size(); offset++) {
    SCOPED_TRACE(offset);
    std::string corrupt = bytes;
    corrupt[offset] ^= static_cast<char>(1 << offset % 8);
    Segment read = Parse(corrupt, name);
    bool in_header = offset < sizeof(segment_header);
    size_t block = BlocksBefore(offset);
    size_t start = block ? ends[block - 1] : sizeof(segment_header);
    ASSERT_EQ(read->damage_count, 1U);
    ASSERT_EQ(read->damages[0].offset, in_header ? 0 : start);
    ASSERT_EQ(read->damages[0].bytes, in_header ? start : ends[block] - start);
    ASSERT_EQ(read->identity.run_id, run_id);
    ASSERT_EQ(Str(segment_property(read.get(), "service")->value), "shop");

    std::vector<Sample> samples = Samples({read});
    ASSERT_EQ(samples.size(), in_header ? 12U : 9U);
    for (const Sample &sample : samples) {
      if (in_header || sample.first / 3 < block) {
        ASSERT_EQ(sample, run.added.at(sample.first));
      }
      ExpectTrueOrMarked(sample, run.added.at(sample.first));
    }
  }
}

TEST_F(Damage, LaterSamplesKeepTheNamesThatSurvive) {
  bytes[ends[1] - 1] ^= 1;
  Segment read = Parse(bytes);
  EXPECT_STREQ(read->damages[0].cause, "a block's checksum is wrong");
  std::map<uint64_t, std::vector<std::string>> stacks;
  for (const Sample &sample : Samples({read})) stacks[sample.first] = sample.stack;
  EXPECT_EQ(stacks[7], run.added[7].stack);
  EXPECT_EQ(stacks[8], (std::vector<std::string>{"new2", "serve", kDamaged, kDamaged}));
  EXPECT_EQ(stacks[11], run.added[11].stack);
}

TEST_F(Damage, BytesRemovedOrAddedInTheMiddle) {
  struct {
    std::string bytes;
    size_t samples;
    const char *cause;
  } cases[] = {
      {bytes.substr(0, ends[0]) + bytes.substr(ends[1]), 9, "blocks are missing"},
      {bytes.substr(0, ends[1] - 9) + bytes.substr(ends[1]), 9, "a block's checksum is wrong"},
      {bytes.substr(0, ends[1]) + bytes.substr(ends[0]), 12, "a block is repeated"},
      {bytes + std::string(4096, 0), 12, "a block's marker is wrong"},
      {bytes + Block("", 4), 12, "a block is from another segment"},
  };
  for (const auto &changed : cases) {
    Segment read = Parse(changed.bytes);
    ASSERT_EQ(read->damage_count, 1U);
    EXPECT_STREQ(read->damages[0].cause, changed.cause);
    EXPECT_EQ(Samples({read}).size(), changed.samples);
  }
}

}  // namespace
