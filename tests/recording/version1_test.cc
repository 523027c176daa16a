// data/version1 is a recording as it was first released. It must stay readable: never rewrite it.
#include <span>
#include <sstream>

#include "tests/recording/support.h"

namespace {

std::string Describe(const segment &read, uint32_t context) {
  if (context == CONTEXT_ROOT) return "";
  const frame &at = read.frames[read.contexts[context].frame];
  const function &in = read.functions[at.function];
  std::ostringstream out;
  out << Describe(read, read.contexts[context].parent) << "\n  " << at.kind << " " << Str(in.holder)
      << "|" << Str(in.name) << "|" << Str(in.signature) << "|" << Str(in.file) << ":" << at.line;
  return out.str();
}

std::string Describe(segment &read) {
  std::ostringstream out;
  out << "\nsegment " << read.identity.sequence << " " << read.identity.start_ns / kMs << ".."
      << read.identity.end_ns / kMs << (read.ended_cleanly ? " ended" : "") << "\n";
  for (const property &fact : std::span(read.properties, read.property_count)) {
    out << Str(fact.key) << "=" << Str(fact.value) << "\n";
  }
  for (const counter &fact : std::span(read.counters, read.counter_count)) {
    out << Str(fact.name) << "=" << fact.value << "\n";
  }
  for (const event_totals &totals : std::span(read.totals, EVENT_TIME)) {
    out << "totals " << totals.records << " " << totals.values[0] << " " << totals.values[1]
        << " unwritten " << totals.unwritten_records << " " << totals.unwritten[0] << " "
        << totals.unwritten[1] << "\n";
  }
  for (sample next; segment_next_sample(&read, &next);) {
    const thread &on = read.threads[next.thread];
    out << "event " << next.event << " at " << next.time_ns / kMs << " on " << on.tid << " "
        << Str(on.name) << ": " << next.values[0] << " " << next.values[1]
        << Describe(read, next.context) << "\n";
  }
  return out.str();
}

TEST(Version1, ReadsExactlyAsItWasWritten) {
  std::string described;
  for (const Segment &read : ReadAll("tests/recording/data/version1")) {
    EXPECT_EQ(read->identity.run_id, 0x88607c3d81da5317U);
    EXPECT_EQ(read->run_start_ns, kStart);
    EXPECT_EQ(read->damage_count + read->unfinished_bytes + read->skipped_records, 0U);
    described += Describe(*read);
  }
  EXPECT_EQ(described, R"(
segment 1 1700000000000..1700000002000
service=shop
label.zone=東京
lost.unwritten=0
process.cpu_ns=45000000
totals 3 4 40000000 unwritten 0 0 0
totals 1 524300 21845 unwritten 0 0 0
event 0 at 1700000000010 on 101 main: 1 10000000
  2 shop.Main|main|([Ljava/lang/String;)V|Main.java:12
  4 shop.Cart|total|()J|Cart.java:300
event 0 at 1700000000005 on 102 worker: 1 10000000
  0 |[truncated]||:0
  2 shop.Main|main|([Ljava/lang/String;)V|Main.java:12
  4 shop.Cart|total|()J|Cart.java:300
  9 libc.so.6|memcpy||:0
event 1 at 1700000000900 on 101 main: 524300 21845
  2 shop.Main|main|([Ljava/lang/String;)V|Main.java:12
  10 byte[]|||:0
event 0 at 1700000001500 on 0 [overflow]: 2 20000000
  0 |[overflow]||:0

segment 2 1700000003000..1700000004000 ended
service=shop
label.zone=東京
lost.unwritten=1
process.cpu_ns=70000000
totals 5 6 60000000 unwritten 1 1 10000000
totals 1 524300 21845 unwritten 0 0 0
event 0 at 1700000003250 on 101 main: 1 10000000
  2 shop.Main|main|([Ljava/lang/String;)V|Main.java:12
)");
}

TEST(Version1, KeepsNotesAndWhenPropertiesChanged) {
  std::vector<Segment> segments = ReadAll("tests/recording/data/version1/changes");
  uint64_t change_ns = kStart + 1250 * kMs;
  EXPECT_EQ(NotesOf(segments), (Notes{{change_ns, "cpu: 10ms → 1ms"}}));
  ASSERT_EQ(segments.at(0)->revision_count, 2U);
  const revision *revisions = segments[0]->revisions;
  EXPECT_EQ(Str(revision_property(&revisions[0], "cpu.interval_ns")->value), "10000000");
  EXPECT_EQ(Str(revision_property(&revisions[1], "cpu.interval_ns")->value), "1000000");
  EXPECT_EQ(revisions[0].to_ns, change_ns);
  EXPECT_EQ(revisions[1].from_ns, change_ns);
}

// From a real JVM. Only its last flush has every entry whole, so it is also read without that.
TEST(Version1, KeepsTheLedger) {
  std::string whole = ReadFile(Files("tests/recording/data/version1/ledger").at(0));
  Segment read = Parse(whole);
  EXPECT_EQ(read->damage_count + read->skipped_records, 0U);
  EXPECT_EQ(BookOf(read, BOOK_COUNTERS), (Book{{"items \"sold\"", {60}}, {"views", {71}}}));
  EXPECT_EQ(BookOf(read, BOOK_CLASSES).at("bootstrap")[0], 581U);
  EXPECT_EQ(BookOf(read, BOOK_THREADS).size(), 4U);
  EXPECT_EQ(BookOf(read, BOOK_COMPILATIONS).at("whole methods")[0], 23U);
  EXPECT_EQ(BookOf(read, BOOK_PAUSES).at("")[CELL_NS], read->totals[EVENT_GC].values[GC_NS]);
  for (const Segment &each : {read, Parse(whole.substr(0, whole.size() - 1))}) {
    EXPECT_EQ(BookOf(each, BOOK_EXCEPTIONS).at("Shop$SoldOut")[0], 20U);
    EXPECT_EQ(BookOf(each, BOOK_METHODS).at("Shop.price")[CELL_CALLS], 1000U);
    std::vector<uint64_t> checkout = BookOf(each, BOOK_SPANS).at("Shop.checkout");
    EXPECT_EQ(checkout[CELL_COUNT], 20U);
    EXPECT_EQ(checkout[CELL_FIRST_EDGE + 18], 19U);  // over 25 ms, and up to 35
  }
}

}  // namespace
