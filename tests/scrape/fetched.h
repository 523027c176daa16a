// A profile as `go tool pprof` fetched it from `dunlin serve`.
#ifndef DUNLIN_TESTS_SCRAPE_FETCHED_H
#define DUNLIN_TESTS_SCRAPE_FETCHED_H

#include "tests/serve/served.h"

using Values = std::vector<int64_t>;

struct Fetched {
  // `path` follows /debug/pprof/. Throws when pprof fails.
  Fetched(const Served &served, const std::string &path);

  // Over the stacks that contain `part`.
  int64_t total(size_t value, const std::string &part = "") const;

  std::string text;                           // as `pprof -raw` prints it
  std::string types;                          // "samples/count cpu/nanoseconds"
  std::map<std::string, Values> stacks;       // root first, with `;` between frames
  std::map<std::string, uint64_t> addresses;  // by frame
};

#endif
