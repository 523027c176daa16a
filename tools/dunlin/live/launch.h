// What a JVM was told at its launch, through any of its variables, arguments and option files.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_LAUNCH_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_LAUNCH_H

#include <limits.h>
#include <stdbool.h>

#include "tools/dunlin/support/memory.h"

struct launch_input {
  struct text arguments;    // each ends with NUL, and another NUL follows the text
  struct text environment;  // likewise
  bool is_jdk_8;
  struct builder (*read_file)(const void *context, const char *path);  // empty on failure
  const void *context;
};

struct launch {
  bool attach_disabled;
  char
      program[PATH_MAX];  // the main class, module or jar; never its arguments, which may be secret
};

void launch_parse(struct launch *launch, const struct launch_input *input);

#endif
