#include "tests/recording/support.h"

#include <fstream>
#include <sstream>

void PrintTo(const Sample &sample, std::ostream *out) {
  *out << testing::PrintToString(sample.stack) << " " << sample.first << " " << sample.second
       << " event " << sample.event << " on " << sample.thread << " at " << sample.time_ns;
}

fs::path NewPath() {
  std::string parent = testing::TempDir() + "recording-XXXXXX";
  if (!mkdtemp(parent.data())) throw std::runtime_error("cannot make " + parent);
  return fs::path(parent) / "rec";
}

std::string ReadFile(const fs::path &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void WriteFile(const fs::path &path, const std::string &bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::vector<fs::path> Files(const fs::path &folder) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::sort(files.begin(), files.end());
  return files;
}

TestRun::TestRun(fs::path path, const Limits &limits)
    : folder(std::move(path)), now_ns(limits.start_ns), recorder_(nullptr, recorder_destroy) {
  warnings.clear();
  recorder_config config = {folder.c_str(),
                            limits.start_ns,
                            limits.disk_bytes,
                            limits.keep_ns,
                            limits.memory_bytes,
                            limits.share_with_group,
                            [](const char *message) { warnings.emplace_back(message); }};
  recorder_.reset(recorder_create(&config));
}

uint32_t TestRun::Frame(const std::string &name) const {
  function method = {text_of("app.Main"), Text(name), text_of("()V"), text_of("Main.java")};
  return recorder_frame(get(), recorder_function(get(), &method), FRAME_C2, name.size());
}

uint32_t TestRun::Context(const std::vector<std::string> &stack) const {
  uint32_t context = CONTEXT_ROOT;
  for (const std::string &name : stack) context = recorder_context(get(), context, Frame(name));
  return context;
}

void TestRun::Add(Sample spelled) {
  if (!spelled.time_ns) spelled.time_ns = now_ns;
  sample added_sample = {spelled.time_ns,
                         recorder_thread(get(), 42, Text(spelled.thread)),
                         Context(spelled.stack),
                         spelled.event,
                         {spelled.first, spelled.second},
                         0};
  recorder_add(get(), &added_sample);
  added.push_back(std::move(spelled));
}

void TestRun::Flush(bool last) {
  now_ns += kSecond;
  recorder_flush(get(), now_ns, last);
}

Segment Parse(const std::string &bytes, const std::string &name) {
  segment *parsed = nullptr;
  read_error error;
  if (segment_parse(name.c_str(), bytes.data(), bytes.size(), &parsed, &error) != READ_OK) {
    throw std::runtime_error(error.message);
  }
  return {parsed, segment_free};
}

static std::shared_ptr<segment_list> Load(const fs::path &path) {
  std::shared_ptr<segment_list> list(new segment_list{}, [](segment_list *loaded) {
    segment_list_release(loaded);
    delete loaded;
  });
  read_error error;
  if (!segment_list_load(list.get(), path.c_str(), &error)) throw std::runtime_error(error.message);
  return list;
}

std::vector<segment_identity> List(const fs::path &path) {
  auto list = Load(path);
  std::vector<segment_identity> identities;
  for (size_t i = 0; i < list->count; i++) identities.push_back(list->entries[i].identity);
  return identities;
}

std::vector<Segment> ReadAll(const fs::path &path) {
  auto list = Load(path);
  std::vector<Segment> segments;
  for (size_t i = 0; i < list->count; i++) {
    segment *read = nullptr;
    read_error error;
    if (segment_read(list->entries[i].path, &read, &error) != READ_OK) {
      throw std::runtime_error(error.message);
    }
    segments.emplace_back(read, segment_free);
  }
  return segments;
}

static Sample Spell(const segment &from, const sample &read) {
  Sample spelled = {
      {},          read.values[0], read.values[1], read.event, Str(from.threads[read.thread].name),
      read.time_ns};
  for (uint32_t id = read.context; id != CONTEXT_ROOT; id = from.contexts[id].parent) {
    spelled.stack.push_back(
        Str(from.functions[from.frames[from.contexts[id].frame].function].name));
  }
  std::reverse(spelled.stack.begin(), spelled.stack.end());
  return spelled;
}

std::vector<Sample> Samples(const std::vector<Segment> &segments) {
  std::vector<Sample> samples;
  for (const Segment &from : segments) {
    for (sample read; segment_next_sample(from.get(), &read);)
      samples.push_back(Spell(*from, read));
  }
  return Sorted(std::move(samples));
}

std::vector<Sample> Sorted(std::vector<Sample> samples) {
  std::sort(samples.begin(), samples.end());
  return samples;
}

Notes NotesOf(const std::vector<Segment> &segments) {
  Notes notes;
  for (const Segment &from : segments) {
    for (size_t i = 0; i < from->note_count; i++) {
      notes.emplace_back(from->notes[i].time_ns, Str(from->notes[i].text));
    }
  }
  return notes;
}

std::map<std::string, std::string> Facts(const TestRun &run) {
  static std::map<std::string, std::string> facts;
  facts.clear();
  recorder_each_fact(run.get(), [](const char *key, const char *value) { facts[key] = value; });
  return facts;
}

Book BookOf(const Segment &segment, book wanted) {
  Book entries;
  for (uint32_t id = 0; id < segment->ledger_count; id++) {
    ledger_entry entry;
    if (!segment_ledger_entry(segment.get(), id, &entry) || entry.book != wanted) continue;
    entries[Str(entry.name)].assign(entry.cells, entry.cells + book_cells(wanted));
  }
  return entries;
}

uint64_t Counter(const Segment &segment, const char *name) {
  const counter *found = segment_counter(segment.get(), name);
  if (!found) throw std::runtime_error(std::string("no counter ") + name);
  return found->value;
}

static std::array<uint64_t, 3> Sum(const std::vector<Sample> &samples, int event) {
  std::array<uint64_t, 3> sum = {};
  for (const Sample &sample : samples) {
    if (sample.event == event) sum = {sum[0] + sample.first, sum[1] + sample.second, sum[2] + 1};
  }
  return sum;
}

void ExpectTotalsReconcile(const Segment &last, const std::vector<Sample> &added,
                           const std::vector<Sample> &read) {
  uint64_t unwritten = 0;
  for (int event = 0; event < EVENT_KIND_COUNT; event++) {
    const event_totals &totals = last->totals[event];
    for (int v = 0; v < 2; v++) {
      EXPECT_EQ(totals.values[v], Sum(added, event)[v]);
      EXPECT_EQ(totals.values[v] - totals.unwritten[v], Sum(read, event)[v]);
    }
    EXPECT_EQ(totals.records - totals.unwritten_records, Sum(read, event)[2]);
    unwritten += totals.unwritten_records;
  }
  EXPECT_EQ(Counter(last, "lost.unwritten"), unwritten);
}
