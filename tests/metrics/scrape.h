// Reads what `/metrics` gave.
#ifndef DUNLIN_TESTS_METRICS_SCRAPE_H
#define DUNLIN_TESTS_METRICS_SCRAPE_H

#include <map>
#include <string>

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

// What `promtool check metrics` has against it.
std::string Complaints(const std::string &document);

#endif
