// Where results go. Writers use `stream` freely, and closing it reports the first failure.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_OUTPUT_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "tools/dunlin/support/messages.h"

struct output {
  FILE *stream;
  const char *path;  // NULL for standard output
  int descriptor;
  int error;
  bool is_file;  // and not a terminal, or a pipe that may lead to one
  size_t written;
};

// NULL or `-` means standard output, which always opens. `output` must not move until it is closed.
enum status output_open(struct output *output, const char *path);

// 0 unless it is a terminal.
int output_screen_width(int descriptor);

// Leaves no half-written file. A reader that stops early, as `head` does, is no failure.
enum status output_close(struct output *output);

// Closes it after a failure that has been told, and removes the file. Gives STATUS_FAILED.
enum status output_discard(struct output *output);

#endif
