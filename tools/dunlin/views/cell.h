// One right-aligned entry of a table.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_CELL_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_CELL_H

#include <stdio.h>
#include <string.h>

#include "tools/dunlin/support/human.h"

enum { SHARE_WIDTH = 6, DURATION_WIDTH = 7, CELL_GAP = 2 };

// printf pads by bytes, and the µ of a short duration has two.
static inline void cell_write_last(FILE *out, int width, const char *text) {
  for (const char *at = text; *at != '\0'; at++) width += (*at & 0xc0) == 0x80;
  fprintf(out, "%*s", width, text);
}

static inline void cell_write(FILE *out, int width, const char *text) {
  cell_write_last(out, width, text);
  fprintf(out, "%*s", CELL_GAP, "");
}

static inline int cell_width_of_count(uint64_t largest) {
  int width = (int)strlen(human_count(largest).text);
  return width > DURATION_WIDTH ? width : DURATION_WIDTH;
}

// Beside nanoseconds, `0 s` would look coarse.
static inline struct phrase cell_duration(uint64_t ns) {
  return ns > 0 ? human_duration(ns) : (struct phrase){"0 ns"};
}

#endif
