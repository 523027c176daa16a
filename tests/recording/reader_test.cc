#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

namespace {

// One thread in one method, with `more` after each record's last column.
std::string Dictionary(uint64_t frame_kind = FRAME_C1, const std::string &more = "") {
  return Record(RECORD_STRINGS, Numbers({2, 2}) + Column({3, 0}) + Part("run") + more) +
         Record(RECORD_FUNCTIONS,
                Numbers({2, 1}) + Column({6}) + Column({4}) + Column({6}) + Column({6}) + more) +
         Record(RECORD_FRAMES,
                Numbers({2, 1}) + Column({4}) + Column({frame_kind}) + Column({9}) + more) +
         Record(RECORD_CONTEXTS,
                Numbers({2, 1}) + Column({1}) + Column({0}) + Column({4}) + Column({0}) + more) +
         Record(RECORD_THREADS, Numbers({2, 1}) + Column({42}) + Column({4}) + more);
}

// At 5 ms, with the values 1, 2, 3 and so on.
std::string OneSample(uint64_t event = EVENT_CPU, uint64_t values = 2,
                      const std::string &more = "") {
  std::string body =
      Numbers({event, 1, values}) + Column({10}) + Column({4}) + Column({4}) + Column({0});
  for (uint64_t v = 1; v <= values; v++) body += Column({2 * v});
  return Record(RECORD_SAMPLES, body + more);
}

const std::vector<Sample> kOneSample = {{{"run"}, 1, 2, EVENT_CPU, "run", 5 * kMs}};

std::string Refusal(const std::string &bytes) {
  try {
    Parse(bytes, "x");
  } catch (const std::runtime_error &error) {
    return error.what();
  }
  return "accepted";
}

TEST(Reader, SkipsWhatALaterReleaseAdds) {
  std::string more = Column({1, 2, 3});
  Segment read = Parse(SegmentHeader() +
                       Block(Record(1000, "histogram") + Dictionary(99, more) + OneSample(77) +
                             OneSample(EVENT_CPU, 4, more) + Record(RECORD_TOTALS, Numbers({77})) +
                             Record(RECORD_TOTALS, Numbers({0, 3, 9, 1, 2, 3, 8, 4, 5, 6, 77}))));
  EXPECT_EQ(Samples({read}), kOneSample);
  EXPECT_EQ(read->frames[2].kind, FRAME_STUB);
  EXPECT_EQ(read->skipped_records, 3U);
  EXPECT_EQ(read->damage_count, 0U);
  EXPECT_EQ(read->totals[EVENT_CPU].values[1], 2U);
  EXPECT_EQ(read->totals[EVENT_CPU].unwritten_records, 8U);
  EXPECT_EQ(read->totals[EVENT_CPU].unwritten[1], 5U);
}

TEST(Reader, RefusesANewerFormatAndOtherFiles) {
  EXPECT_EQ(Refusal(SegmentHeader(2) + Block("")),
            "cannot read x: it is in format version 2, and this release reads up to 1; use a "
            "newer Dunlin");
  EXPECT_EQ(Refusal(std::string(100, 'x')), "cannot read x: it is not a Dunlin segment");
  EXPECT_EQ(Refusal(""), "cannot read x: it is not a Dunlin segment");
}

TEST(Reader, AMalformedRecordCostsOnlyItself) {
  std::string none = Column({});
  const std::string records[] = {
      // A context that is its own parent, and one whose parent comes later.
      Record(RECORD_CONTEXTS, Numbers({3, 1}) + Column({3}) + Column({3}) + none + none),
      Record(RECORD_CONTEXTS, Numbers({3, 2}) + Column({3, 2}) + Column({4}) + none + none),
      // Ids that are taken, or beyond the limit.
      Record(RECORD_THREADS, Numbers({2, 1}) + Column({1}) + Column({6})),
      Record(RECORD_THREADS, Numbers({MAX_THREADS, 1}) + Column({1}) + Column({6})),
      Record(RECORD_FRAMES, Numbers({UINT64_MAX, 1}) + none + none + none),
      // Counts and sizes that the bytes do not bear out.
      Record(RECORD_STRINGS, Numbers({4, 1}) + Column({UINT64_MAX}) + Part("x")),
      Record(RECORD_SAMPLES, Numbers({0, UINT32_MAX, 2})),
      Record(RECORD_SAMPLES, Numbers({0, 1, 0}) + Column({0}) + Column({4}) + none + Column({0})),
      Record(RECORD_TOTALS, Numbers({0, UINT64_MAX, 1})),
      Record(RECORD_PROPERTIES, Part(Part("a key without a value"))),
      Record(RECORD_COUNTERS, Column({MAX_COUNTERS, 1})),
      // A time before 1970, and values that repeat a row which is not there.
      Record(RECORD_SAMPLES,
             Numbers({0, 1, 0}) + Column({1}) + Column({4}) + Column({4}) + Column({0})),
      Record(RECORD_SAMPLES,
             Numbers({0, 1, 0}) + Column({0}) + Column({4}) + Column({4}) + Column({1})),
  };
  for (const std::string &record : records) {
    SCOPED_TRACE(&record - records);
    Segment read = Parse(SegmentHeader() + Block(Dictionary() + record + OneSample()));
    ASSERT_EQ(read->damage_count, 1U);
    EXPECT_STREQ(read->damages[0].cause, "a block has a malformed record");
    EXPECT_EQ(Samples({read}), kOneSample);
  }
}

TEST(Reader, AHostileBlockCostsOnlyItself) {
  const std::pair<std::string, const char *> blocks[] = {
      {BlockHeader(0, UINT32_MAX, 1, 0), "a block is larger than 4 MiB"},
      {BlockHeader(0, 1, UINT32_MAX, 0) + "x", "a block is larger than 4 MiB"},
      {BlockHeader(0, 100000, 1, 0), "a block is cut short"},
      {BlockHeader(0, 1, 1, format_hash("x", 1, 0)) + "x", "a block does not decompress"},
  };
  for (const auto &[block, cause] : blocks) {
    Segment read = Parse(SegmentHeader() + block + Block(Dictionary() + OneSample(), 1));
    ASSERT_EQ(read->damage_count, 1U);
    EXPECT_STREQ(read->damages[0].cause, cause);
    EXPECT_EQ(Samples({read}), kOneSample);
  }
}

TEST(Reader, StopsDecompressingAtTheLimit) {
  std::string payload = Record(1000, std::string(MAX_BLOCK_BYTES - 16, 0));
  std::string bytes = SegmentHeader();
  for (uint32_t number = 0; number < 70; number++) bytes += Block(payload, number);
  Segment read = Parse(bytes);
  EXPECT_EQ(read->skipped_records, 64U);
  ASSERT_EQ(read->damage_count, 1U);
  EXPECT_STREQ(read->damages[0].cause, "the segment holds more than 256 MiB");
}

TEST(Reader, TellsAPrunedSegmentFromAnUnreadableOne) {
  fs::path path = NewPath();
  segment *read = nullptr;
  read_error error;
  EXPECT_EQ(segment_read(path.c_str(), &read, &error), READ_GONE);
  WriteFile(path, SegmentHeader());
  fs::resize_file(path, MAX_SEGMENT_BYTES + 1);
  EXPECT_EQ(segment_read(path.c_str(), &read, &error), READ_FAILED);
  EXPECT_EQ(error.message,
            "cannot read " + path.string() + ": it is larger than 256 MiB, which no segment is");
}

}  // namespace
