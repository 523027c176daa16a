// What requests add to the format: spans, and the span of a sample.
#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

extern "C" {
#include "agent/recording/excerpt.h"
}

namespace {

// The id comes first.
using Span = std::tuple<std::array<uint64_t, 7>, std::array<std::string, 4>>;
using Spans = std::set<Span>;

Span Spelled(const span &of, const std::string &thread, const std::string &name,
             const std::string &label) {
  return {{of.id, of.parent, of.end_ns, of.duration_ns, of.paused_ns, of.is_open, of.id_in_trace},
          {thread, name, label, of.trace}};
}

Span Add(TestRun &run, span added, const std::string &name, const std::string &label = "") {
  added.thread = recorder_thread(run.get(), 1, Text("t"));
  added.name = run.Frame(name);
  added.labels = label.empty() ? uint32_t{CONTEXT_ROOT} : run.Context({label});
  recorder_add_span(run.get(), &added);
  return Spelled(added, "t", name, label);
}

span Lasting(uint64_t id, uint64_t end_ns, uint64_t duration_ns) {
  span made = {};
  made.id = id, made.end_ns = end_ns, made.duration_ns = duration_ns;
  return made;
}

Spans Read(const std::vector<Segment> &segments) {
  Spans all;
  for (const Segment &from : segments) {
    auto name = [&](uint32_t frame) {
      return Str(from->functions[from->frames[frame].function].name);
    };
    for (span next; segment_next_span(from.get(), &next);) {
      all.insert(Spelled(next, Str(from->threads[next.thread].name), name(next.name),
                         next.labels ? name(from->contexts[next.labels].frame) : ""));
    }
  }
  return all;
}

TEST(Spans, ComeBackWithTheSamplesThatFellInThem) {
  TestRun run(NewPath(), {.memory_bytes = 2 << 20});
  std::mt19937_64 random(1);
  auto any = [&](int most_bits) { return random() >> (64 - most_bits) >> random() % most_bits; };
  Spans added;
  std::vector<uint64_t> of_samples, read;
  for (uint64_t i = 1; i <= 5000; i++) {
    span next = Lasting(i + any(62), run.now_ns - 1000 * any(30), any(50));
    next.parent = any(62);
    next.paused_ns = next.duration_ns >> random() % 64;
    next.is_open = random() % 2;
    next.id_in_trace = any(64);
    std::generate_n(next.trace, i % (SPAN_TRACE_BYTES + 1), [&] { return ' ' + random() % 95; });
    added.insert(
        Add(run, next, "n" + std::to_string(i % 50), i % 3 ? "" : "l" + std::to_string(i)));
    of_samples.push_back(i % 1500 < 1200 && random() % 2 ? next.id : 0);
    sample wall = {run.now_ns, 2, run.Context({"a"}), EVENT_WALL, {1, i, 2}, of_samples.back()};
    recorder_add(run.get(), &wall);
    if (recorder_is_crowded(run.get()) || i % 1500 == 1250 || i % 1500 == 1400) run.Flush();
  }
  run.Flush(true);
  std::vector<Segment> segments = ReadAll(run.folder);
  EXPECT_TRUE(Read(segments) == added);
  for (const Segment &from : segments) {
    for (sample next; segment_next_sample(from.get(), &next);) read.push_back(next.span);
  }
  EXPECT_TRUE(read == of_samples);
  EXPECT_FALSE(Facts(run).contains("lost.unwritten_spans"));
}

TEST(Spans, ThatDoNotFitOrCannotBeWrittenAreCounted) {
  TestRun run(NewPath(), {.memory_bytes = 1 << 20});
  for (uint64_t i = 1; i <= 5000; i++) Add(run, Lasting(i, run.now_ns, 5), "n");
  EXPECT_LE(recorder_memory(run.get()), 1U << 20);
  run.Flush();
  std::vector<Segment> segments = ReadAll(run.folder);
  size_t kept = Read(segments).size();
  EXPECT_GT(kept, 500U);
  EXPECT_EQ(Counter(segments.back(), "lost.unwritten_spans"), 5000 - kept);

  fs::remove_all(run.folder);
  WriteFile(run.folder, "in the way");
  Add(run, Lasting(1, run.now_ns, 5), "n");
  run.Flush();
  EXPECT_EQ(Facts(run)["lost.unwritten_spans"], "5001");
}

TEST(Spans, ThatReachIntoAnExcerptAreKept) {
  TestRun run;
  Add(run, Lasting(1, kStart + kSecond, kSecond), "before");
  Add(run, Lasting(2, kStart + 9 * kSecond, kSecond), "after");
  Spans reaching = {Add(run, Lasting(3, kStart + 3 * kSecond, 2 * kSecond), "ends", "label"),
                    Add(run, Lasting(4, kStart + 9 * kSecond, 9 * kSecond), "covers")};
  run.Flush();
  const bool threads[] = {true, true, true};
  excerpt chosen = {kStart + 2 * kSecond, kStart + 4 * kSecond, threads, nullptr, nullptr};
  fs::path copy = NewPath();
  int fd = open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  EXPECT_EQ(excerpt_write(ReadAll(run.folder).at(0).get(), &chosen, fd), 0);
  close(fd);
  EXPECT_EQ(Read(ReadAll(copy)), reaching);
}

TEST(Spans, ThatAreMalformedAreDamageAndTheirTextIsPrintable) {
  auto span_of = [](uint64_t id, uint64_t duration, const std::string &trace) {
    std::string zero = Column({0});
    return Record(RECORD_SPANS, Numbers({1}) + Column({2 * id}) + zero + Column({2}) +
                                    Column({duration}) + zero + Column({18}) + Column({18}) + zero +
                                    zero + zero + Part(Part(trace)));
  };
  for (const std::string &bad :
       {span_of(0, 1, ""), span_of(1, 1001, ""), span_of(1, 1, std::string(65, 'a'))}) {
    Segment read = Parse(SegmentHeader() + Block(bad + span_of(7, 1000, "a\x1b\xff")));
    EXPECT_EQ(read->damage_count, 1U);
    EXPECT_EQ(Read({read}),
              (Spans{{{7, 0, 1000, 1000, 0, 0, 0}, {kDamaged, kDamaged, "", "a??"}}}));
  }
}

}  // namespace
