// Programs that use the Java API, and what their recordings then hold.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "tests/control/running_jvm.h"

extern "C" {
#include "agent/recording/reader.h"
}

namespace {

using Counts = std::map<std::string, double>;
using Names = std::set<std::string>;
using namespace std::string_literals;

std::string string_of(text borrowed) {
  return {borrowed.bytes, borrowed.size};
}

struct Request {
  span record;
  std::string name, thread;
  Names labels;
};

// One run's recording.
class Recorded {
 public:
  explicit Recorded(const Recording &recording) {
    for (const std::string &path : files_in(recording.folder)) {
      segment *part = nullptr;
      read_error error;
      if (segment_read(path.c_str(), &part, &error) != READ_OK) throw std::runtime_error(path);
      for (span each; segment_next_span(part, &each);) add(*part, each);
      for (sample each; segment_next_sample(part, &each);) add(*part, each);
      segment_free(part);
    }
  }

  const Request &only(const std::string &name) const {
    auto named = [&](const auto &each) { return each.second.name == name; };
    if (std::ranges::count_if(requests, named) != 1) throw std::runtime_error("not one " + name);
    return std::ranges::find_if(requests, named)->second;
  }

  std::string name_of(uint64_t id) const {
    return id == 0 ? "" : requests.at(id).name;
  }

  // A span that no sample fell in can lose its parent to a flush between their ends.
  void expect(const std::string &name, const std::string &parent, const Names &labels = {}) const {
    const span &record = only(name).record;
    EXPECT_EQ(only(name).labels, labels) << name;
    if (record.parent == 0 && !sampled_spans_.contains(record.id)) return;
    EXPECT_EQ(name_of(record.parent), parent) << name;
  }

  Names spans_sampled_in(const std::string &method) {
    Names names;
    for (uint64_t id : sampled[method]) names.insert(name_of(id));
    return names;
  }

  std::map<uint64_t, Request> requests;
  std::map<std::string, std::set<uint64_t>> sampled;  // the spans of each method's CPU samples
  Counts ended, counters;

 private:
  static std::string frame_name(const segment &part, uint32_t frame, const char *between = ".") {
    const function &named = part.functions[part.frames[frame].function];
    return string_of(named.holder) + (named.holder.size > 0 ? between : "") + string_of(named.name);
  }

  // Innermost first.
  static Strings frames(const segment &part, uint32_t context, const char *between = ".") {
    Strings names;
    for (; context != CONTEXT_ROOT; context = part.contexts[context].parent) {
      names.push_back(frame_name(part, part.contexts[context].frame, between));
    }
    return names;
  }

  void add(const segment &part, const span &each) {
    if (each.is_open && requests.contains(each.id)) return;
    Strings labels = frames(part, each.labels, "=");
    requests[each.id] = {each,
                         frame_name(part, each.name),
                         string_of(part.threads[each.thread].name),
                         {labels.begin(), labels.end()}};
  }

  void add(const segment &part, const sample &each) {
    Strings stack = frames(part, each.context);
    auto amount = static_cast<double>(each.values[0]);
    if (each.event == EVENT_SPAN) ended[stack.at(0)] += amount;
    if (each.event == EVENT_COUNTER) counters[stack.at(0)] += amount;
    if (each.event != EVENT_CPU) return;
    for (const std::string &method : stack) sampled[method].insert(each.span);
    sampled_spans_.insert(each.span);
  }

  std::set<uint64_t> sampled_spans_;
};

double total(const Counts &counts, const std::string &start) {
  double sum = 0;
  for (const auto &[name, count] : counts) sum += name.starts_with(start) ? count : 0;
  return sum;
}

std::string api_jar() {
  return runfile("tools/api/dunlin-api.jar");
}

class Api : public JdkTest {
 protected:
  // In as strict a JVM as the JDK offers. The jar has no permission at all.
  Start caller(Strings flags, bool as_module) const {
    std::string programs = std::filesystem::canonical(runfile("tests/api/programs.jar"));
    flags.insert(flags.end(), {"-Xcheck:jni", "-XX:+UseSerialGC"});
    if (jdk() >= 21) flags.emplace_back("-XX:+EnableDynamicAgentLoading");
    if (jdk() >= 24) {
      flags.emplace_back("--illegal-native-access=deny");
    } else {
      std::string policy = scratch_folder() + "/policy";
      write_file(policy, "grant codeBase \"file:" + programs +
                             "\" { permission java.security.AllPermission; };");
      flags.insert(flags.end(), {"-Djava.security.manager", "-Djava.security.policy=" + policy});
    }
    if (as_module) flags.insert(flags.end(), {"-p", api_jar(), "--add-modules=dunlin.api"});
    return {.jdk = jdk(),
            .flags = flags,
            .class_path = as_module ? programs : programs + ":" + api_jar(),
            .main_class = "Caller"};
  }

  Outcome finish_quietly(RunningJvm &jvm) const {
    Outcome outcome = jvm.process.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
    for (const std::string &line : split(outcome.err, '\n')) {
      EXPECT_TRUE(line.contains("Security Manager") || (jdk() == 8 && line.contains("JDK 11")))
          << line;
    }
    for (const std::string &line : split(outcome.out, '\n')) {
      EXPECT_TRUE(line == "ready" || line.starts_with("pid ") || line.starts_with("order") ||
                  line.starts_with("detached_"))
          << line;
    }
    return outcome;
  }
};
ON_EVERY_JDK(Api);

void expect_nesting_and_ids(Recorded &run) {
  run.expect("outer", "", {"back=", "plan=gold", "zone=eu"});
  EXPECT_STREQ(run.only("outer").record.trace, "4bf92f3577b34da6a3ce929d0e0e4736");
  EXPECT_EQ(run.only("outer").record.id_in_trace, 0xf0f067aa0ba902b7);
  run.expect("inner", "outer");
  EXPECT_STREQ(run.only("inner").record.trace, "order 17");
  EXPECT_EQ(run.only("inner").record.id_in_trace, UINT64_MAX - 1);
  EXPECT_EQ(run.spans_sampled_in("Requests.burnInInner"), Names{"inner"});

  run.expect("Requests.handle", "", {"still open="});
  EXPECT_STREQ(run.only("Requests.handle").record.trace, "from a method");
  run.expect("in a method", "Requests.handle");
}

void expect_handing_over(Recorded &run, const Outcome &jvm) {
  EXPECT_EQ(run.spans_sampled_in("Requests.burnInRunnable"), Names{"handed"});
  EXPECT_EQ(run.spans_sampled_in("Requests.burnInCallable"), Names{"handed"});
  EXPECT_EQ(run.spans_sampled_in("Requests.burnInDetached"), Names{"detached"});
  EXPECT_EQ(run.spans_sampled_in("Requests.burnOutside"), Names{""});
  run.expect("around", "", {"moved has ended=", "not detached="});
  run.expect("detached", "around");
  run.expect("moved", "around");
  run.expect("helper's own", "", {"back="});
  EXPECT_EQ(run.only("moved").thread, "helper");
  EXPECT_GT(run.only("detached").record.duration_ns, 0.95 * jvm.fact("detached_least"));
  EXPECT_LT(run.only("detached").record.duration_ns, 1.05 * jvm.fact("detached_most"));
}

void expect_misuse_to_be_harmless(Recorded &run) {
  run.expect("first", "", {"third closed="});
  run.expect("second", "first");
  EXPECT_EQ(run.only("third").labels, Names{"second closed="});
  run.expect("fourth", "first", {"closed twice=", "entered an ended one="});
  for (const char *name : {"first", "second", "third", "fourth", "moved", "Requests.handle"}) {
    EXPECT_EQ(run.ended[name], 1) << name;
  }
  EXPECT_STREQ(run.only("second").record.trace, "");
  EXPECT_STREQ(run.only("fourth").record.trace, "");
  run.expect("home", "", {"back=", "out of order="});
  run.expect("entered", "", {"inside="});
  run.expect("a", "home", {"deep="});
  run.expect("b", "home", {"closed elsewhere=", "closed twice=", "stale scope="});
}

void expect_odd_text_to_stay_text(Recorded &run) {
  std::string cut;
  while (cut.size() + 3 <= 128) cut += "€";
  for (const auto &[name, times] :
       Counts{{"(no name)", 2}, {cut, 1}, {"a;\n\0中😀"s, 1}, {"\ufffd\ufffd\ufffd", 1}}) {
    EXPECT_EQ(run.ended[name], times) << name;
    EXPECT_EQ(run.counters[name], times) << name;
  }
  EXPECT_EQ(run.only("odd").labels, (Names{cut + "=" + cut, "\0=\n"s}));
  EXPECT_EQ(run.only("odd").record.trace, "tab?" + std::string(60, 'x'));
  EXPECT_EQ(run.only("odd").record.id_in_trace, 0);
  EXPECT_EQ(std::ranges::count_if(run.requests,
                                  [](const auto &each) {
                                    const span &record = each.second.record;
                                    return record.trace == "kept"s && record.id_in_trace == 0;
                                  }),
            5);
  run.expect("many labels", "", {"k0=", "k1=", "k2=", "k3=", "k4=", "k5=", "k6=", "k7="});
}

void expect_counts(Recorded &run, const Recording &recording) {
  EXPECT_EQ(run.counters["hits"], 40001);
  EXPECT_EQ(run.counters["bytes"], (1L << 40) + 5);
  for (int i = 0; i < 32; i++) {
    std::string name = "same hash BB";
    for (int bit = 16; bit > 0; bit /= 2) name += (i & bit) != 0 ? "BB" : "Aa";
    EXPECT_EQ(run.counters[name], 2 * (i + 1)) << name;
  }
  EXPECT_EQ(recording.ask("export", {"--format=collapsed", "--event=counters", "--thread=helper"}),
            "Application counters;hits 20000\n");
}

void expect_overflow(Recorded &run, double names) {
  EXPECT_EQ(run.counters.size(), 1024 + 1);
  EXPECT_EQ(total(run.counters, "flood ") + run.counters["[overflow]"], 2 * names);
  EXPECT_EQ(run.ended.size(), 1024 + 2) << "with the overflow and a method";
  EXPECT_EQ(total(run.ended, "flood ") + run.ended["[overflow]"], names);
  EXPECT_TRUE(run.only("flooded").labels.contains("plan=gold"));
  EXPECT_TRUE(run.only("flooded").labels.contains("[overflow]=[overflow]"));
}

TEST_P(Api, RecordsWhatTheProgramSays) {
  const int names = 4200;
  Recording recording;
  RunningJvm jvm(caller({agent_flag(recording, "cpu=1ms,span=Requests.handle")}, false));
  jvm.status();  // so that the first count comes after a flush
  jvm.obey("requests", 0);
  jvm.obey("copy", 2);
  EXPECT_EQ(jvm.obey("unload", 0), 0);
  jvm.status();  // so that the flood finds the agent's buffers empty
  jvm.obey("flood", names);
  Outcome outcome = finish_quietly(jvm);

  Recorded run(recording);
  expect_overflow(run, names);
  expect_nesting_and_ids(run);
  expect_handing_over(run, outcome);
  expect_misuse_to_be_harmless(run);
  expect_odd_text_to_stay_text(run);
  expect_counts(run, recording);
  EXPECT_FALSE(recording.ask("report", {"--event", "counters"}).contains("was off"));
  EXPECT_EQ(run.ended["copy"], 3);
  EXPECT_EQ(run.counters["copy"], 3);
  if (jdk() < 21) return;
  EXPECT_EQ(run.counters["virtual"], 20);
  EXPECT_EQ(run.spans_sampled_in("Requests.burnInVirtualThread"), Names{"fan-out"});
  for (int i = 0; i < 20; i++) {
    std::string name = "virtual " + std::to_string(i);
    run.expect(name, "fan-out", {name + "="});
  }
}

// With -Xbatch the program waits for each compilation, so what it allocates does not depend on
// time.
TEST_P(Api, FindsAnAgentThatComesAndGoes) {
  RunningJvm jvm(caller(
      {"-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Caller::notInlined"},
      jdk() >= 9));
  jvm.obey("requests", 0);
  EXPECT_EQ(jvm.obey("allocate", 5000), 0) << "without an agent";
  jvm.obey("copy", 2);
  jvm.obey("churn", 2);

  Recording first, second, third;
  jvm.control("attach", {"--out", first.folder});
  jvm.obey("serve", 7);
  jvm.obey("copy", 1);
  EXPECT_EQ(jvm.obey("unload", 0), 0);
  jvm.obey("hold", 0);
  jvm.control("stop");
  jvm.obey("serve", 100);

  jvm.control("attach", {"--out", second.folder, "--counters"});
  jvm.obey("release", 0);
  jvm.obey("serve", 11);
  jvm.control("set", {"--counters=off"});
  jvm.obey("serve", 2);
  jvm.control("stop");

  jvm.control("attach", {"--out", third.folder});
  EXPECT_EQ(jvm.obey("allocate", 5000), 0) << "while recording";
  finish_quietly(jvm);

  Recorded early(first), late(second);
  for (Counts Recorded::*counts : {&Recorded::ended, &Recorded::counters}) {
    EXPECT_EQ((early.*counts)["served"], 7);
    EXPECT_EQ((early.*counts)["copy"], 3 + 2);
    EXPECT_EQ((late.*counts)["served"], 13);
  }
  EXPECT_FALSE(early.counters.contains("hits"));
  EXPECT_FALSE(late.ended.contains("held"));
  late.expect("fresh", "", {"after="});
  EXPECT_STREQ(late.only("fresh").record.trace, "");
  EXPECT_TRUE(second.ask("report", {"--event", "counters"}).contains("Application counters"));
}

TEST_P(Api, CarriesOpenTelemetrysIds) {
  std::string class_path = api_jar();
  for (const std::string &jar : files_in(runfile("examples/opentelemetry")))
    class_path += ":" + jar;
  Recording recording = profile({.options = "cpu=1ms",
                                 .flags = {"-XX:TieredStopAtLevel=1", "-cp", class_path},
                                 .program = {"TracedShop"},
                                 .jar = "tools/api/dunlin-api.jar"});
  std::map<uint64_t, std::string> exported;  // by span id
  Names slow_traces;
  for (const std::string &line : split(recording.jvm.out, '\n')) {
    Strings words = split(line, ' ');
    exported[std::stoull(words.at(1), nullptr, 16)] = line;
    if (line.contains("order=") && line.contains("00}")) slow_traces.insert(words[0]);
  }
  ASSERT_EQ(slow_traces.size(), 3);

  Recorded run(recording);
  EXPECT_EQ(run.ended, (Counts{{"POST /checkout", 300}, {"price", 300}}));
  for (const auto &[id, request] : run.requests) {
    if (request.record.is_open) continue;
    const std::string &line = exported[request.record.id_in_trace];
    EXPECT_TRUE(line.starts_with(request.record.trace + " "s) && line.contains(request.name))
        << request.name << " " << request.record.trace << ": " << line;
  }
  Names traces;
  for (uint64_t id : run.sampled["TracedShop.rebuildPriceList"]) {
    ASSERT_EQ(run.name_of(id), "price");
    const Request &request = run.requests.at(run.requests.at(id).record.parent);
    EXPECT_EQ(request.name, "POST /checkout");
    traces.insert(request.record.trace);
  }
  EXPECT_EQ(traces, slow_traces);
}

}  // namespace
