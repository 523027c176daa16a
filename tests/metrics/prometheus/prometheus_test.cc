// Debian's Prometheus scrapes `dunlin serve` of real JVMs.
#include <algorithm>
#include <csignal>
#include <regex>

#include "dunlin_paths.h"
#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"
#include "tests/metrics/scrape.h"
#include "tests/serve/served.h"

namespace {

std::string Replaced(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

class Prometheus {
 public:
  explicit Prometheus(int target_port) : process_(Start(target_port)) {
    const std::regex listening("Listening on.*127.0.0.1:([1-9][0-9]*)\\s");
    std::string log;
    std::smatch port;
    if (!eventually([&] {
          log = process_.so_far().err;
          return log.contains("Server is ready") && std::regex_search(log, port, listening);
        })) {
      throw std::runtime_error("Prometheus did not start: " + log);
    }
    port_ = std::stoi(port[1]);
  }

  // One for each series. Throws when the query is refused.
  std::vector<double> Values(const std::string &query) const {
    Json result(output_of({DUNLIN_CACHE "/prometheus/promtool", "query", "instant", "--format=json",
                           "http://127.0.0.1:" + std::to_string(port_), query}));
    std::vector<double> values(result.size());
    for (int i = 0; i < result.size(); i++) values[i] = std::stod(result[i]["value"][1].text());
    return values;
  }

  bool Gives(const std::string &query, double value) const {
    return eventually([&] { return Values(query) == std::vector{value}; });
  }

 private:
  static Command Start(int target_port) {
    std::string folder = scratch_folder();
    write_file(folder + "/config.yml",
               "scrape_configs: [{job_name: dunlin, scrape_interval: 1s, static_configs: "
               "[{targets: ['127.0.0.1:" +
                   std::to_string(target_port) + "']}]}]\n");
    return {{DUNLIN_CACHE "/prometheus/prometheus", "--config.file=" + folder + "/config.yml",
             "--storage.tsdb.path=" + folder + "/data", "--web.listen-address=127.0.0.1:0"}};
  }

  Process process_;
  int port_;
};

void ExpectKnownValues(const Prometheus &prometheus) {
  const std::pair<const char *, double> known[] = {
      {R"(dunlin_span_duration_seconds_count{JVM,span="Shop.checkout"})", 20},
      {R"(dunlin_span_duration_seconds_bucket{JVM,span="Shop.checkout",le="0.025"})", 0},
      {R"(dunlin_span_duration_seconds_bucket{JVM,span="Shop.checkout",le="100"})", 20},
      {R"(dunlin_span_duration_seconds_sum{JVM,span="Shop.checkout"} > bool 0.5)", 1},
      {R"(dunlin_method_calls_total{JVM,method="Shop.price"})", 1000},
      {R"(dunlin_method_seconds_total{JVM,method="Shop.checkout"} > bool 0.49)", 1},
      {R"(dunlin_counts_total{JVM,counter="items \"sold\""})", 60},
      {R"(dunlin_exceptions_total{JVM,exception="Shop$SoldOut"})", 20},
      {R"(dunlin_gc_pause_seconds_count{JVM} > bool 0)", 1},
      {R"(dunlin_allocated_bytes_total{JVM} > bool 2 ^ 20)", 1},
      {R"(dunlin_jvm_running{JVM})", 1},
  };
  for (auto [pattern, value] : known) {
    std::string query = Replaced(pattern, "JVM", R"(service="shop",env="prod")");
    ASSERT_TRUE(prometheus.Gives(query, value))
        << query << ": " << testing::PrintToString(prometheus.Values(query));
  }
}

void ExpectEveryPanelHasData(const Prometheus &prometheus) {
  Json panels = Json(read_file(runfile("examples/grafana/dunlin.json")))["panels"];
  int queries = 0;
  for (int i = 0; i < panels.size(); i++) {
    if (panels[i]["type"].text() == "row") continue;
    for (int t = 0; t < panels[i]["targets"].size(); t++, queries++) {
      std::string query = Replaced(panels[i]["targets"][t]["expr"].text(), "$service", "shop");
      query = Replaced(query, "$__rate_interval", "1m");
      ASSERT_TRUE(eventually([&] {
        return std::ranges::any_of(prometheus.Values(query), [](double v) { return v >= 0; });
      })) << query;
    }
  }
  EXPECT_GE(queries, 18);
}

class RealPrometheus : public JdkTest {};
ON_JDKS_FROM(11, RealPrometheus);

TEST_P(RealPrometheus, ItsQueriesGiveTheKnownValuesOfAPrunedRecording) {
  Recording recording;
  Launch launch = {
      .options =
          "service=shop,label=env:prod,keep=1s,counters,lock,"
          "span=Shop.checkout,time=Shop.*",
      .flags = {"-XX:+UseSerialGC", "-XX:+UsePerfData", "-XX:+PerfDisableSharedMem", "-cp",
                runfile("tests/metrics/prometheus/programs.jar") + ":" +
                    runfile("tools/api/dunlin-api.jar")},
      .program = {"Shop"},
      .jar = "tests/metrics/prometheus/programs.jar"};
  Process shop(command(launch, recording));
  shop.await_output("ready");
  Strings early;
  ASSERT_TRUE(eventually([&] { return !(early = files_in(recording.folder)).empty(); }));
  ASSERT_TRUE(eventually([&] {
    Strings files = files_in(recording.folder);
    return !files.empty() && files.front() > early.back();
  }));

  Served served(recording.folder);
  Prometheus prometheus(served.port);
  launch.options = "service=doomed";
  Process doomed(command(launch, recording));
  ASSERT_TRUE(eventually([&] {
    return Scrape(served.get("/metrics").body)
               .Count("dunlin_counts_total", {{"counter", "views"}}) == 2;
  }));
  doomed.signal(SIGKILL);

  ASSERT_NO_FATAL_FAILURE(ExpectKnownValues(prometheus));
  ASSERT_NO_FATAL_FAILURE(ExpectEveryPanelHasData(prometheus));
  EXPECT_EQ(Complaints(served.get("/metrics").body), "");
  shop.send("stop");
  EXPECT_EQ(shop.finish().status, 0);
  EXPECT_TRUE(prometheus.Gives("count(dunlin_jvm_running == 0)", 2));
  EXPECT_TRUE(prometheus.Gives(R"(sum(dunlin_counts_total{counter=~"items.*"}))", 120));
  EXPECT_TRUE(prometheus.Gives(R"(sum(resets(dunlin_counts_total[1h])))", 0));
}

}  // namespace
