#include "tests/metrics/scrape.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "dunlin_paths.h"
#include "tests/jvm/harness/process.h"

namespace {

// From just after the opening brace to just after the closing one.
Labels TakeLabels(const std::string &line, size_t &at) {
  Labels labels;
  while (line.at(at - 1) != '}') {
    size_t equals = line.find("=\"", at);
    std::string name = line.substr(at, equals - at), value;
    for (at = equals + 2; line.at(at) != '"'; at++) {
      bool is_escape = line[at] == '\\';
      at += is_escape;
      value += is_escape && line[at] == 'n' ? '\n' : line[at];
    }
    at += 2;
    if (!labels.emplace(name, value).second) throw std::runtime_error("a label twice: " + line);
  }
  return labels;
}

}  // namespace

Scrape::Scrape(const std::string &document) : text(document) {
  for (const std::string &line : split(document, '\n')) {
    if (line.empty() || line[0] == '#') continue;
    size_t at = line.find('{') + 1;
    std::string name = line.substr(0, at - 1);
    Labels labels = TakeLabels(line, at);
    if (!series.emplace(std::pair(name, labels), std::stod(line.substr(at))).second) {
      throw std::runtime_error("a series twice: " + line);
    }
  }
}

double Scrape::operator()(const std::string &name, const Labels &labels) const {
  if (Count(name, labels) == 0) {
    throw std::runtime_error("no " + name + testing::PrintToString(labels));
  }
  double sum = 0;
  for (auto at = series.lower_bound({name, {}}); at != series.end() && at->first.first == name;
       ++at) {
    if (std::ranges::includes(at->first.second, labels)) sum += at->second;
  }
  return sum;
}

size_t Scrape::Count(const std::string &name, const Labels &labels) const {
  size_t count = 0;
  for (auto at = series.lower_bound({name, {}}); at != series.end() && at->first.first == name;
       ++at) {
    count += std::ranges::includes(at->first.second, labels);
  }
  return count;
}

std::string Complaints(const std::string &document) {
  std::string path = scratch_folder() + "/metrics";
  write_file(path, document);
  Outcome outcome = run(Strings{"/bin/sh", "-c", R"(exec "$0" check metrics <"$1")",
                                DUNLIN_CACHE "/prometheus/promtool", path});
  return outcome.out + outcome.err +
         (outcome.status == 0 ? "" : "status " + std::to_string(outcome.status));
}
