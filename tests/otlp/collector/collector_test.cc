// A real OpenTelemetry Collector receives what `dunlin push` sends of a real JVM.
#include <arpa/inet.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstring>

#include "dunlin_paths.h"
#include "tests/jvm/harness/jvm.h"
#include "tests/otlp/decoded.h"

namespace {

// It writes each request that it accepts to a file. Its own metrics would open another port.
class Collector {
 public:
  Collector()
      : process_({{DUNLIN_CACHE "/otel/collector", "--feature-gates=service.profilesSupport",
                   "--config", WriteSettings()}}) {}

  std::string Url() const {
    const std::string before_port = R"("endpoint": "127.0.0.1:)";
    std::string log;
    if (!eventually(
            [&] { return (log = process_.so_far().err).contains("Everything is ready"); })) {
      throw std::runtime_error("the Collector did not start: " + log);
    }
    int port = std::stoi(log.substr(log.find(before_port) + before_port.size()));
    return "http://127.0.0.1:" + std::to_string(port);
  }

  // In the file, each message follows its length.
  Decoded Finish() {
    process_.signal(SIGTERM);
    Outcome outcome = process_.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
    std::string file = read_file(folder_ + "/received");
    Strings messages;
    for (size_t at = 0; at + sizeof(uint32_t) <= file.size(); at += messages.back().size()) {
      uint32_t length;
      memcpy(&length, file.data() + at, sizeof length);
      at += sizeof length;
      messages.push_back(file.substr(at, ntohl(length)));
    }
    return Decode("otlp", messages);
  }

 private:
  std::string WriteSettings() const {
    write_file(folder_ + "/settings.yaml", R"(
receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
service:
  telemetry: {metrics: {level: none}}
  pipelines: {profiles: {receivers: [otlp], exporters: [file]}}
exporters: {file: {format: proto, path: ")" + folder_ +
                                               "/received\"}}\n");
    return folder_ + "/settings.yaml";
  }

  std::string folder_ = scratch_folder();
  Process process_;
};

Sums Collapsed(const Recording &recording, const std::string &event, const std::string &value) {
  Sums stacks;
  std::string lines =
      recording.ask("export", {"--format", "collapsed", "--event", event, "--value", value});
  for (const std::string &line : split(lines, '\n')) {
    size_t space = line.rfind(' ');
    stacks[line.substr(0, space)] += std::stoull(line.substr(space));
  }
  return stacks;
}

class Pushed : public JdkTest {};
ON_JDKS_FROM(11, Pushed);

TEST_P(Pushed, ProfilesReachTheCollectorWithEveryStack) {
  Collector collector;
  Recording recording =
      profile({.options = "cpu=2ms,alloc=256k,wall=10ms,service=shop,label=env:prod",
               .program = {"Steps", "burn worker 300", "wander rover 100"}});
  recording.ask("push",
                {"--to", collector.Url(), "--format", "otlp", "--once", "--max-stacks", "20"});
  Decoded received = collector.Finish();

  ASSERT_GT(received.size(), 1);
  for (const DecodedResource &resource : received) {
    EXPECT_THAT(resource.attributes,
                testing::IsSupersetOf(Strings{"service.name=shop", "env=prod",
                                              "process.pid:" + recording.property("pid")}));
  }
  EXPECT_GT(TotalsOf(received)["cpu/nanoseconds"], 100'000'000);
  for (const Strings &each : {Strings{"samples/count", "cpu", "samples"},
                              {"cpu/nanoseconds", "cpu", "ns"},
                              {"alloc_space/bytes", "alloc", "bytes"},
                              {"alloc_objects/count", "alloc", "objects"},
                              {"wall/nanoseconds", "wall", "ns"}}) {
    Sums recorded = Collapsed(recording, each[1], each[2]);
    EXPECT_FALSE(recorded.empty()) << each[0];
    EXPECT_EQ(StacksOf(received, each[0]), recorded) << each[0];
  }
  Decoded exported = Decode("otlp", {recording.ask("export", {"--format", "otlp"})});
  EXPECT_EQ(TotalsOf(received), TotalsOf(exported));
}

}  // namespace
