#include <fcntl.h>

#include <random>
#include <set>

#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

extern "C" {
#include "agent/recording/excerpt.h"
}

namespace {

using Cells = std::vector<uint64_t>;

// A timed method's `first` is its self time, and `second` its calls.
Sample Timed(const std::vector<std::string> &stack, uint64_t ns, uint64_t calls) {
  return {stack, ns, calls, EVENT_TIME};
}

TEST(Ledger, MethodsAddUpWhateverTheOrderAndRecursion) {
  TestRun run(NewPath(), {.disk_bytes = 8 << 10});
  std::mt19937 random(1);
  Book expected;
  for (int second = 0; second < 100; second++) {
    for (int i = 0; i < 20; i++) {
      std::vector<std::string> stack(1 + random() % 6);
      for (std::string &name : stack) name = "m" + std::to_string(random() % (2 + second / 4));
      uint64_t ns = random(), calls = random() % 3;
      run.Add(Timed(stack, ns, calls));
      for (const std::string &name : std::set(stack.begin(), stack.end())) {
        Cells &cells = expected.try_emplace("app.Main." + name, METHOD_CELLS).first->second;
        cells[CELL_TOTAL_NS] += ns;
        cells[CELL_SELF_NS] += name == stack.back() ? ns : 0;
        cells[CELL_CALLS] += name == stack.back() ? calls : 0;
      }
    }
    run.Flush();
    ASSERT_EQ(BookOf(ReadAll(run.folder).back(), BOOK_METHODS), expected);
  }
  EXPECT_GT(List(run.folder).front().sequence, 10U);
}

TEST(Ledger, AFloodOfNamesKeepsToTheMemoryAndTheTotalsAndSparesOtherBooks) {
  for (size_t memory : {1 << 20, 32 << 20}) {
    TestRun run(NewPath(), {.memory_bytes = memory});
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 3000; i++) {
        run.Add(Timed({std::string(i * 7 % 400, 'x') + std::to_string(i)}, 5, 1));
        if (recorder_is_crowded(run.get())) run.Flush();
        ASSERT_LE(recorder_memory(run.get()), memory);
      }
    }
    run.Add({{"late"}, 2, 9, EVENT_SPAN});
    run.Flush();
    Segment last = ReadAll(run.folder).back();
    Book methods = BookOf(last, BOOK_METHODS);
    EXPECT_GT(methods.size(), memory > 1 << 20 ? 1000U : 20U);
    EXPECT_LE(methods.size(), 1001U);
    uint64_t others = 3000 - (methods.size() - 1);
    for (const auto &[name, cells] : methods) {
      uint64_t names = name == "[overflow]" ? others : 1;
      ASSERT_EQ(cells, (Cells{2 * names, 10 * names, 10 * names})) << name;
    }
    EXPECT_EQ(BookOf(last, BOOK_SPANS).at("app.Main.late")[CELL_NS], 9U);
  }
}

TEST(Ledger, AnIdleFlushWritesNoneOfIt) {
  TestRun run;
  for (int i = 0; i < 500; i++) run.Add(Timed({std::to_string(i)}, i, 1));
  run.Flush();
  fs::path file = Files(run.folder).at(0);
  uint64_t before = fs::file_size(file);
  run.Flush();
  EXPECT_LT(fs::file_size(file) - before, 100U);
}

TEST(Ledger, DamageCanLowerASumButNeverRaisesOrMisnamesOne) {
  TestRun run;
  for (const char *name : {"a", "b", "a", "b"}) {
    run.Add(Timed({name}, 0, *name == 'a' ? 1 : 100));
    run.Flush();
  }
  std::string whole = ReadFile(Files(run.folder).at(0));
  std::vector<std::string> calls;
  for (size_t end : BlockEnds(whole)) {
    std::string damaged = whole, &seen = calls.emplace_back();
    damaged[end - 1] ^= 1;
    for (const auto &[name, cells] : BookOf(Parse(damaged), BOOK_METHODS)) {
      seen += name.back() + std::to_string(cells[CELL_CALLS]);
    }
  }
  EXPECT_EQ(calls, (std::vector<std::string>{"b200", "a2", "a1b200", "a2b100"}));
}

std::string Entry(uint64_t id, uint64_t book, const std::string &name, const Cells &steps,
                  const Cells &amounts) {
  return Record(RECORD_LEDGER, Numbers({1, 1}) + Column({2 * id}) + Column({steps.size()}) +
                                   Column(steps) + Column(amounts) + Column({book}) +
                                   Part(Part(name)));
}

TEST(Ledger, LaterBooksAndCellsAreSkippedAndMalformedRowsAreDamage) {
  std::string good = Entry(1, BOOK_COUNTERS, "n", {0, 99}, {7, 8}) + Entry(2, 99, "x", {0}, {1});
  for (const std::string &bad :
       {std::string(), Entry(MAX_LEDGER_ENTRIES, BOOK_COUNTERS, "x", {0}, {1}),
        Entry(0, BOOK_COUNTERS, std::string(256, 'x'), {0}, {1}),
        Entry(0, BOOK_COUNTERS, "x", {0}, {}), Record(RECORD_LEDGER, Numbers({2}))}) {
    Segment read = Parse(SegmentHeader() + Block(bad + good));
    EXPECT_EQ(read->damage_count, bad.empty() ? 0U : 1U);
    EXPECT_EQ(BookOf(read, BOOK_COUNTERS), (Book{{"n", {7}}}));
  }
}

TEST(Ledger, AnExcerptHasNoneAndSoNoNameFromOutsideIt) {
  TestRun run;
  run.Add(Timed({"secret"}, 1, 1));
  run.Flush();
  run.Flush();
  const bool threads[] = {true, true, true};
  excerpt chosen = {kStart + kSecond, UINT64_MAX, threads, nullptr, nullptr};
  fs::path copy = NewPath();
  int fd = open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  Segment whole = ReadAll(run.folder).at(0);
  EXPECT_EQ(excerpt_write(whole.get(), &chosen, fd), 0);
  close(fd);
  EXPECT_TRUE(whole->has_ledger);
  EXPECT_FALSE(ReadAll(copy).at(0)->has_ledger);
}

TEST(Ledger, ReadingOnlyFactsGivesItWithoutTheTables) {
  TestRun run;
  run.Add(Timed({"a"}, 3, 2));
  run.Flush();
  int fd = open(Files(run.folder).at(0).c_str(), O_RDONLY | O_CLOEXEC);
  segment *growing = nullptr;
  ASSERT_TRUE(segment_advance(fd, {0, 0, 0, true}, &growing));
  close(fd);
  Segment read(growing, segment_free);
  EXPECT_EQ(BookOf(read, BOOK_METHODS), (Book{{"app.Main.a", {2, 3, 3}}}));
  EXPECT_EQ(read->totals[EVENT_TIME].records, 1U);
  EXPECT_EQ(read->function_count, size_t{ID_FIRST});
  EXPECT_TRUE(Samples({read}).empty());
}

}  // namespace
