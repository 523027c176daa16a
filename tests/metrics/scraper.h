// Follows a folder by a clock of its own, and reads the metrics back.
#ifndef DUNLIN_TESTS_METRICS_SCRAPER_H
#define DUNLIN_TESTS_METRICS_SCRAPER_H

#include "tests/command/fixture.h"

#undef FAIL  // the command has its own
extern "C" {
#include "tools/dunlin/metrics/metrics.h"
}

using Labels = std::map<std::string, std::string>;

struct Scrape {
  // Throws when a series is there twice.
  explicit Scrape(const std::string &document);

  // The sum of the series that have these labels. Throws when there is none.
  double operator()(const std::string &name, const Labels &labels = {}) const;
  size_t Count(const std::string &name, const Labels &labels = {}) const;

  std::string text;
  std::map<std::pair<std::string, Labels>, double> series;
};

class Scraper {
 public:
  explicit Scraper(std::string folder, const scope &served = {});
  Scraper(const Scraper &) = delete;
  ~Scraper();

  // Catches up, so many seconds after kStart.
  Scrape At(uint64_t seconds);

 private:
  std::string folder_;
  scope served_;
  roster roster_ = {};
  metrics *metrics_;
};

// What `promtool check metrics` has against it.
std::string Complaints(const std::string &document);

#endif
