// Real JVMs, followed while they run by a push that is killed now and then.
#include <csignal>

#include "tests/jvm/harness/jvm.h"
#include "tests/push/backend.h"

namespace {

class Fleet : public JdkTest {};
ON_JDKS_FROM(11, Fleet);

Amounts Exported(const Recording &recording, const std::string &event, const std::string &value) {
  Amounts stacks;
  Strings flags = {"--format", "collapsed", "--event", event, "--value", value};
  for (const std::string &line : split(recording.ask("export", flags), '\n')) {
    stacks[line.substr(0, line.rfind(' '))] = std::stoull(line.substr(line.rfind(' ')));
  }
  EXPECT_FALSE(stacks.empty()) << event;
  return stacks;
}

TEST_P(Fleet, BothBackEndsGetWhatTheRecordingHas) {
  const std::string cpu = "process_cpu:cpu/nanoseconds";
  Recording recording;
  Backend backend;
  Command pyroscope = {
      {dunlin_path(), "push", recording.folder, "--to", backend.server.url, "--window", "1s"}};
  Command otlp = pyroscope;
  otlp.arguments.emplace_back("--format=otlp");
  Process steady(otlp);
  Launch launch = {.options = "cpu=2ms,wall=20ms,live,depth=900,service=shop,label=env:prod",
                   .program = {"Steps"}};
  Process first(command(launch, recording));
  const long kills = sized(2, 20);
  for (long i = 0; i < kills; i++) {
    Process doomed(pyroscope);
    size_t before = backend.Accepted(cpu).size();
    ASSERT_TRUE(eventually([&] {
      take_step(first, "wander", "worker", 20);
      return backend.Accepted(cpu).size() > before;
    }));
    doomed.signal(SIGKILL);
    doomed.finish();
  }
  launch.program = {"Steps", "burn later 100"};
  ASSERT_EQ(run(command(launch, recording)).status, 0);
  ASSERT_EQ(first.finish().status, 0);
  pyroscope.arguments.emplace_back("--once");
  output_of(pyroscope.arguments);
  Amounts time = Exported(recording, "cpu", "ns"), bytes = Exported(recording, "alloc", "bytes");
  EXPECT_TRUE(eventually([&] { return backend.Stacks("cpu/nanoseconds") == time; }));
  steady.signal(SIGTERM);
  EXPECT_EQ(steady.finish().status, 0);

  EXPECT_EQ(backend.Stacks(cpu), time);
  EXPECT_EQ(backend.Stacks("memory:alloc_space/bytes"), bytes);
  EXPECT_EQ(backend.Stacks("alloc_space/bytes"), bytes);
  EXPECT_EQ(backend.Stacks("wall:wall/nanoseconds"), Exported(recording, "wall", "ns"));
  EXPECT_GT(backend.Total("memory:inuse_space/bytes"), 0);
  EXPECT_LE(backend.Copies(cpu), kills);
  EXPECT_EQ(backend.Copies("cpu/nanoseconds"), 0);
  EXPECT_EQ(backend.Accepted(cpu).at(0).labels.at("env"), "prod");
}

}  // namespace
