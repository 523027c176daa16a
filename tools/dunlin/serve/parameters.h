// What a request asks for in its query and its headers.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_PARAMETERS_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_PARAMETERS_H

#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/support/memory.h"

enum { MOST_PARAMETERS = 200, MOST_SECONDS = 3600 };

// Start from zero. It owns the texts that the selectors point to.
struct parameters {
  struct inquiry inquiry;
  uint64_t length_ns;  // `seconds`, or 0

  char *values[MOST_PARAMETERS];
  size_t count;
};

// Each takes a URL's query, which may be NULL, or writes what is wrong with it to `fault`.

// The selectors of `dunlin view`, and `follow`, which is for the page itself.
bool parameters_read_for_page(struct parameters *parameters, const char *query,
                              struct builder *fault);

// `seconds`, `jvm`, `service` and `label`. Go's handlers have more, which are passed over.
bool parameters_read_for_profile(struct parameters *parameters, const char *query,
                                 struct builder *fault);

void parameters_release(struct parameters *parameters);

// `--jvm`, `--service` and `--label`.
struct flag_set jvm_flags(struct scope *scope);

// Takes an Accept-Encoding header, or NULL.
bool accepts_gzip(const char *encodings);

#endif
