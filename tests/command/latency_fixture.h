// Made-up recordings of requests, and questions about them.
#ifndef DUNLIN_TESTS_COMMAND_LATENCY_FIXTURE_H
#define DUNLIN_TESTS_COMMAND_LATENCY_FIXTURE_H

#include "dunlin_paths.h"
#include "tests/command/fixture.h"

using std::to_string;
using testing::IsEmpty;

constexpr uint64_t kMs = 1'000'000;

inline Frame Handle() {
  return {"com.shop.Api", "handle", FRAME_JAVA};
}

inline Frame Named(const std::string &name) {
  return {"", name, FRAME_LABEL};
}

inline Stack Under(const std::string &methods) {
  return Calls("java.lang.Thread.run com.shop.Api.handle " + methods);
}

inline Stack Locking() {
  return Under(
      "com.shop.Stock.take java.util.concurrent.locks.ReentrantLock.lock "
      "jdk.internal.misc.Unsafe.park");
}

inline Frame Lock() {
  return {"java.util.concurrent.locks.ReentrantLock", "", FRAME_CLASS};
}

inline std::map<std::string, std::string> Latency(std::map<std::string, std::string> more = {}) {
  more.insert(
      {{"wall.interval_ns", to_string(kInterval)}, {"lock.enabled", "1"}, {"span.enabled", "1"}});
  return more;
}

inline void Wall(Jvm &jvm, const Stack &stack, wall_state state, uint64_t ticks) {
  jvm.Sample(EVENT_WALL, stack, {ticks, ticks * kInterval, state});
}

// Counts the request, and keeps it.
inline void End(Jvm &jvm, const Request &request) {
  jvm.Span(request).Took(request.name, {{request.ns, 1}}, EVENT_SPAN);
}

// The values at `keys` below `path`, with spaces between them.
inline std::string Fields(const std::string &json, const std::string &path, const Strings &keys) {
  std::string values;
  for (const std::string &key : keys)
    values += (values.empty() ? "" : " ") + JsonAt(json, path + "." + key);
  return values;
}

inline std::string Split(const std::string &json, int place) {
  return Fields(json, "slowest." + to_string(place) + ".split",
                {"cpu_ns", "lock_ns", "gc_ns", "other_ns"});
}

inline std::string Milliseconds(const std::vector<uint64_t> &amounts) {
  std::string text;
  for (uint64_t ms : amounts) text += (text.empty() ? "" : " ") + to_string(ms * kMs);
  return text;
}

inline void ExpectParts(const std::string &text, const Strings &parts) {
  for (const std::string &part : parts) EXPECT_THAT(text, HasSubstr(part));
}

class Slow : public CommandTest {
 protected:
  // In 10 s, 991 requests of 1 ms, and three each that sleep, wait for a lock, and compute.
  void RecordShop() {
    Jvm jvm(folder_, Latency({{"lock.threshold_ns", "10000"}, {"stalls.enabled", "1"}}));
    jvm.On("http-1").Took(Handle(), {{kMs, 990}}, EVENT_SPAN);
    Wall(jvm, Calls("java.lang.Thread.run sun.nio.ch.Net.accept"), WALL_IN_IO, 40);
    Wall(jvm.In(10), Under("com.shop.Cart.add"), WALL_RUNNING, 1);
    End(jvm.Cpu(Under("com.shop.Cart.add"), 1), {10, Handle(), kMs});
    for (uint64_t i = 0; i < 3; i++) {
      jvm.At(1 + 3 * i).In(1 + i);
      Wall(jvm, Under("com.shop.Tax.rate java.lang.Thread.sleep java.lang.Thread.sleep0"),
           WALL_SLEEPING, 10);
      End(jvm, {.id = 1 + i,
                .name = Handle(),
                .ns = (101 + i) * kMs,
                .trace = "ab" + to_string(i),
                .labels = {{"route", "/tax"}}});
      Wall(jvm.At(2 + 3 * i).In(4 + i), Locking(), WALL_BLOCKED, 6);
      End(jvm.Sample(EVENT_LOCK, Locking() + Lock(), {59 * kMs, 1}), {4 + i, Handle(), 60 * kMs});
      Wall(jvm.At(3 + 3 * i).In(7 + i), Under("com.shop.Pdf.draw"), WALL_RUNNING, 4);
      jvm.Cpu(Under("com.shop.Pdf.draw"), 3).Cpu(Under("com.shop.Pdf.draw java.lang.Math.sin"), 1);
      jvm.Alloc(Under("com.shop.Pdf.draw"), "int[]", 100, 1);
      End(jvm, {7 + i, Handle(), 45 * kMs});
    }
  }

  std::string Spans(Strings flags = {}) const {
    flags.insert(flags.end(), {"--event", "span", "--json"});
    return Answer("report", flags);
  }

  std::string Pprof(Strings flags) const {
    std::string file = scratch_folder() + "/x.pb.gz";
    flags.insert(flags.end(), {"-o", file});
    Answer("export", flags);
    return output_of({DUNLIN_PPROF, "-symbolize=none", "-raw", file});
  }

  void ExpectRefusal(const std::string &command, const Strings &flags, int status,
                     const std::string &message) const {
    Outcome outcome = Ask(command, flags);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
};

#endif
