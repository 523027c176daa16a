#include "tests/command/fixture.h"

#include <jansson.h>

#include <algorithm>
#include <memory>

#include "lockfree/log_buckets.h"

namespace {

text View(const std::string &string) {
  return {string.data(), string.size()};
}

std::shared_ptr<json_t> ParseJson(const std::string &document) {
  json_error_t error;
  json_t *root =
      json_loadb(document.data(), document.size(), JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
  if (root == nullptr) throw std::runtime_error(error.text + (" in " + document.substr(0, 500)));
  return {root, json_decref};
}

std::string Show(const json_t *value) {
  if (json_is_string(value)) return {json_string_value(value), json_string_length(value)};
  std::unique_ptr<char, decltype(&free)> dump(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT),
                                              free);
  return dump != nullptr ? dump.get() : "absent";
}

}  // namespace

Stack Calls(const std::string &methods) {
  Stack stack;
  for (const std::string &method : split(methods, ' ')) {
    size_t dot = method.rfind('.');
    stack.push_back({method.substr(0, dot), method.substr(dot + 1)});
  }
  return stack;
}

Stack operator+(Stack stack, const Frame &frame) {
  stack.push_back(frame);
  return stack;
}

std::map<std::string, std::string> Timing(const std::string &clock) {
  return {{"time.enabled", "1"}, {"time.patterns", "a.*"}, {"time.clock", clock}};
}

Jvm::Jvm(const std::string &folder, std::map<std::string, std::string> properties,
         uint64_t start_seconds)
    : now_ns_(kStart + start_seconds * kSecond) {
  recorder_config config = {.folder = folder.c_str(),
                            .start_ns = now_ns_,
                            .disk_bytes = 1 << 30,
                            .keep_ns = 1'000'000'000 * kSecond,
                            .memory_bytes = 32 << 20,
                            .share_with_group = false,
                            .warn = [](const char *message) { ADD_FAILURE() << message; }};
  recorder_ = recorder_create(&config);
  properties.insert({{"pid", "41"},
                     {"host", "till"},
                     {"service", "shop"},
                     {"cpu.interval_ns", std::to_string(kInterval)},
                     {"cpu.engine", "perf"},
                     {"alloc.interval_bytes", "524288"}});
  for (const auto &[key, value] : properties) {
    if (!value.empty()) recorder_set_property(recorder_, key.c_str(), value.c_str());
  }
}

Jvm::~Jvm() {
  recorder_flush(recorder_, now_ns_ + kSecond, true);
  recorder_destroy(recorder_);
}

Jvm &Jvm::At(uint64_t seconds) {
  now_ns_ = kStart + seconds * kSecond;
  recorder_flush(recorder_, now_ns_, false);
  return *this;
}

Jvm &Jvm::AtNs(uint64_t ns) {
  now_ns_ = kStart + ns;
  return *this;
}

Jvm &Jvm::In(uint64_t span) {
  span_ = span;
  return *this;
}

Jvm &Jvm::Span(const Request &request) {
  span added = {request.id, request.parent,        now_ns_,      request.ns,      request.paused_ns,
                ThreadId(), FrameId(request.name), CONTEXT_ROOT, request.is_open, 0,
                ""};
  request.trace.copy(added.trace, SPAN_TRACE_BYTES);
  for (const auto &[key, value] : request.labels) {
    added.labels = Enter(added.labels, {key, value, FRAME_LABEL});
  }
  recorder_add_span(recorder_, &added);
  return *this;
}

Jvm &Jvm::On(const std::string &thread) {
  thread_ = thread;
  return *this;
}

uint32_t Jvm::FrameId(const Frame &frame) {
  bool is_method = frame.kind >= FRAME_JAVA && frame.kind <= FRAME_JAVA_NATIVE;
  function described = {View(frame.holder), View(frame.name),
                        is_method ? View(frame.signature) : text_of(""),
                        text_of(is_method ? "Source.java" : "")};
  uint32_t id = recorder_function(recorder_, &described);
  return recorder_frame(recorder_, id, frame.kind, frame.line);
}

uint32_t Jvm::ThreadId() {
  if (thread_ == "[virtual threads]") return recorder_thread(recorder_, 0, View(thread_));
  uint32_t tid = tids_.emplace(thread_, 100 + tids_.size()).first->second;
  return recorder_thread(recorder_, tid, View(thread_));
}

uint32_t Jvm::Enter(uint32_t context, const Frame &frame) {
  return recorder_context(recorder_, context, FrameId(frame));
}

void Jvm::Add(uint32_t context, event_kind event, uint64_t first, uint64_t second) {
  sample added = {now_ns_, ThreadId(), context, event, {first, second}, span_};
  recorder_add(recorder_, &added);
}

Jvm &Jvm::Cpu(const Stack &stack, uint64_t samples) {
  uint32_t context = CONTEXT_ROOT;
  for (const Frame &frame : stack) context = Enter(context, frame);
  Add(context, EVENT_CPU, samples, samples * interval_ns_);
  return *this;
}

Jvm &Jvm::Alloc(const Stack &stack, const std::string &type, uint64_t bytes, uint64_t objects) {
  uint32_t context = CONTEXT_ROOT;
  for (const Frame &frame : stack + Frame{type, "", FRAME_CLASS}) context = Enter(context, frame);
  Add(context, EVENT_ALLOC, bytes, objects);
  return *this;
}

Jvm &Jvm::Time(const Stack &stack, const Timed &timed) {
  uint32_t context = CONTEXT_ROOT;
  for (const Frame &frame : stack) context = Enter(context, frame);
  sample added = {now_ns_,
                  ThreadId(),
                  context,
                  EVENT_TIME,
                  {timed.ns, timed.calls, timed.cpu_ns, timed.gc_ns, timed.probe_ns},
                  0};
  recorder_add(recorder_, &added);
  return *this;
}

Jvm &Jvm::Took(const Frame &method, const std::map<uint64_t, uint64_t> &durations,
               event_kind event) {
  std::vector<bucket_count> buckets;
  sample sum = {now_ns_, ThreadId(), CONTEXT_ROOT, event, {}, 0};
  for (auto [ns, count] : durations) {
    sum.values[SPAN_COUNT] += count;
    sum.values[SPAN_NS] += count * ns;
    uint32_t bucket = log_bucket_of(ns);
    if (buckets.empty() || buckets.back().bucket != bucket) buckets.push_back({bucket, 0});
    buckets.back().count += count;
  }
  histogram added = {now_ns_, ThreadId(), FrameId(method), event, buckets.data(), buckets.size()};
  recorder_add_histogram(recorder_, &added);
  if (event == EVENT_SPAN) {
    sum.context = Enter(CONTEXT_ROOT, method);
    recorder_add(recorder_, &sum);
  }
  return *this;
}

Jvm &Jvm::Sample(event_kind event, const Stack &stack, const std::vector<uint64_t> &values) {
  sample added = {now_ns_, ThreadId(), CONTEXT_ROOT, event, {}, span_};
  for (const Frame &frame : stack) added.context = Enter(added.context, frame);
  std::copy(values.begin(), values.end(), added.values);
  recorder_add(recorder_, &added);
  return *this;
}

Jvm &Jvm::Level(const std::string &name, event_kind event, const Stack &stack,
                std::vector<uint64_t> values) {
  if (values.empty()) {
    recorder_close_level(recorder_, levels_.at(name));
    levels_.erase(name);
    return *this;
  }
  uint32_t context = CONTEXT_ROOT;
  for (const Frame &frame : stack) context = Enter(context, frame);
  if (!levels_.contains(name))
    levels_[name] = recorder_open_level(recorder_, event, ThreadId(), context);
  values.resize(LEVEL_VALUES);
  recorder_set_level(recorder_, levels_[name], values.data());
  return *this;
}

Jvm &Jvm::Count(const char *counter, uint64_t value) {
  recorder_set_counter(recorder_, counter, value);
  return *this;
}

Jvm &Jvm::Set(const std::string &key, const std::string &value) {
  recorder_set_property(recorder_, key.c_str(), value.c_str());
  recorder_note(recorder_, now_ns_, (key + "=" + value).c_str());
  if (key == "cpu.interval_ns") interval_ns_ = std::stoull(value);
  return *this;
}

void Jvm::Descend(const Stack &frames, int depth, event_kind event) {
  uint32_t context = CONTEXT_ROOT;
  for (int i = 0; i < depth; i++) {
    context = Enter(context, frames[i % frames.size()]);
    Add(context, event, event == EVENT_CPU ? 1 : 1000, event == EVENT_CPU ? kInterval : 1);
  }
}

std::string DunlinPath() {
  return runfile("tools/dunlin/dunlin");
}

std::string KeptRecording(const std::string &name) {
  return runfile("tests/recording/data/version1/" + name);
}

Strings With(Strings flags, const Strings &more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

std::string JsonAt(const std::string &document, const std::string &path) {
  std::shared_ptr<json_t> root = ParseJson(document);
  json_t *value = root.get();
  for (const std::string &step : split(path, '.')) {
    value = json_is_array(value) ? json_array_get(value, std::stoul(step))
                                 : json_object_get(value, step.c_str());
  }
  return Show(value);
}

Outcome CommandTest::Ask(const std::string &command, const Strings &flags) const {
  Strings arguments = {DunlinPath(), command, folder_};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return run(Command{.arguments = arguments, .environment = {"TZ=UTC"}});
}

std::string CommandTest::Answer(const std::string &command, const Strings &flags) const {
  Outcome outcome = Ask(command, flags);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.out;
}

std::string CommandTest::Table(const Strings &flags) const {
  std::string report = Answer("report", flags);
  return report.substr(report.find("\n\n") + 1);
}

Strings CommandTest::Collapsed(Strings flags) const {
  flags.insert(flags.end(), {"--format", "collapsed"});
  Strings lines = split(Answer("export", flags), '\n');
  std::sort(lines.begin(), lines.end());
  return lines;
}

Strings CommandTest::Rows(Strings flags) const {
  flags.emplace_back("--json");
  std::shared_ptr<json_t> report = ParseJson(Answer("report", flags));
  json_t *list = json_object_get(report.get(), "rows");
  Strings rows;
  for (size_t i = 0; i < json_array_size(list); i++) {
    json_t *row = json_array_get(list, i);
    std::string shown(json_integer_value(json_object_get(row, "depth")), '.');
    shown += Show(json_object_get(row, "name"));
    for (const char *key : {"self", "total"}) {
      if (json_t *value = json_object_get(row, key)) shown += " " + Show(value);
    }
    rows.push_back(shown);
  }
  return rows;
}
