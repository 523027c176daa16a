// Reads each input as a file, and as the payload of a block whose checksums are right.
#include <cstdlib>

#include "tests/recording/crafted_segment.h"

extern "C" {
#include "agent/recording/reader.h"
#include "lockfree/log_buckets.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
}

namespace {

void Require(bool holds) {
  if (!holds) abort();
}

void CheckText(text value) {
  Require(value.bytes[value.size] == '\0');
}

void CheckTables(const segment &read) {
  for (size_t i = 0; i < read.function_count; i++) {
    const function &row = read.functions[i];
    for (text part : {row.holder, row.name, row.signature, row.file}) CheckText(part);
  }
  for (size_t i = 0; i < read.frame_count; i++) {
    Require(read.frames[i].function < read.function_count);
    Require(read.frames[i].kind < FRAME_KIND_COUNT);
  }
  for (size_t i = 1; i < read.context_count; i++) {
    Require(read.contexts[i].parent < i && read.contexts[i].frame < read.frame_count);
  }
  for (size_t i = 0; i < read.thread_count; i++) CheckText(read.threads[i].name);
  for (size_t i = 0; i < read.property_count; i++) CheckText(read.properties[i].value);
  for (size_t i = 0; i < read.list_count; i++) CheckText(read.lists[i].value);
  for (size_t i = 0; i < read.counter_count; i++) CheckText(read.counters[i].name);
}

void CheckLedger(const segment &read) {
  Require(read.ledger_count <= MAX_LEDGER_ENTRIES);
  for (uint32_t id = 0; id < read.ledger_count; id++) {
    ledger_entry entry;
    if (!segment_ledger_entry(&read, id, &entry)) continue;
    Require(entry.book < BOOK_COUNT && entry.name.size <= LONGEST_LEDGER_NAME);
    format_hash(entry.cells, book_cells(entry.book) * sizeof *entry.cells + entry.name.size, 0);
  }
}

void Check(const std::string &bytes) {
  segment *read = nullptr;
  read_error error;
  if (segment_parse("fuzz", bytes.data(), bytes.size(), &read, &error) != READ_OK) return;
  CheckTables(*read);
  CheckLedger(*read);
  for (size_t i = 0; i < read->damage_count; i++) {
    Require(read->damages[i].offset + read->damages[i].bytes <= bytes.size());
  }
  for (sample next; segment_next_sample(read, &next);) {
    Require(next.context < read->context_count && next.thread < read->thread_count);
    Require(next.event < EVENT_KIND_COUNT);
    Require(next.time_ns >= read->identity.start_ns && next.time_ns <= read->identity.end_ns);
  }
  for (histogram next; segment_next_histogram(read, &next);) {
    Require(next.frame < read->frame_count && next.thread < read->thread_count);
    Require(next.time_ns >= read->identity.start_ns && next.time_ns <= read->identity.end_ns);
    for (size_t i = 0; i < next.bucket_count; i++) {
      Require(next.buckets[i].bucket < LOG_BUCKETS);
      Require(i == 0 || next.buckets[i - 1].bucket < next.buckets[i].bucket);
    }
  }
  for (span next; segment_next_span(read, &next);) {
    Require(next.name < read->frame_count && next.thread < read->thread_count);
    Require(next.labels < read->context_count && strlen(next.trace) <= SPAN_TRACE_BYTES);
    Require(next.paused_ns <= next.duration_ns && next.duration_ns <= next.end_ns);
  }
  segment_free(read);
}

// The records of a segment's first block; empty when there is none.
std::string FirstPayload(const std::string &file) {
  const size_t start = sizeof(segment_header) + sizeof(block_header);
  std::vector<size_t> ends = BlockEnds(file);
  if (ends.empty() || ends[0] > file.size()) return "";
  std::string payload(1 << 16, 0);
  size_t size = ZSTD_decompress(payload.data(), payload.size(), &file[start], ends[0] - start);
  return ZSTD_isError(size) ? "" : payload.substr(0, size);
}

}  // namespace

// Now and then a segment is swapped for its records, which mutations could never reach through the
// compression.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::string payload = seed % 2 ? FirstPayload(std::string(data, data + size)) : "";
  if (payload.empty() || payload.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::copy(payload.begin(), payload.end(), data);
  return payload.size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string input(data, data + size);
  Check(input);
  Check(SegmentHeader() + Block(input));
  return 0;
}
