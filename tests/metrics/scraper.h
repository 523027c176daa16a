// Follows a folder by a clock of its own, and reads the metrics back.
#ifndef DUNLIN_TESTS_METRICS_SCRAPER_H
#define DUNLIN_TESTS_METRICS_SCRAPER_H

#include "tests/command/fixture.h"
#include "tests/metrics/scrape.h"

#undef FAIL  // the command has its own
extern "C" {
#include "tools/dunlin/metrics/metrics.h"
}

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

#endif
