#include "tests/metrics/scraper.h"

static uint64_t now_ns;

Scraper::Scraper(std::string folder, const scope &served)
    : folder_(std::move(folder)), served_(served), metrics_(metrics_create(&served_)) {
  roster_.folder = folder_.c_str();
  metrics_set_clock(metrics_, [] { return now_ns; });
}

Scraper::~Scraper() {
  metrics_free(metrics_);
  roster_release(&roster_);
}

Scrape Scraper::At(uint64_t seconds) {
  now_ns = kStart + seconds * kSecond;
  roster_refresh(&roster_);
  while (metrics_follow(metrics_, &roster_)) {
  }
  char *bytes = nullptr;
  size_t size = 0;
  FILE *out = open_memstream(&bytes, &size);
  metrics_write(metrics_, out);
  fclose(out);
  std::string document(bytes, size);
  free(bytes);
  return Scrape(document);
}
