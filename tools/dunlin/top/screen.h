// What `top` shows, and how it is laid out.
#ifndef DUNLIN_TOOLS_DUNLIN_TOP_SCREEN_H
#define DUNLIN_TOOLS_DUNLIN_TOP_SCREEN_H

#include "tools/dunlin/top/ranking.h"
#include "tools/dunlin/top/vitals.h"

struct top {
  struct feed feed;
  struct query query;
  int order;  // a measure
  bool is_paused;
  bool shows_help;
  long first_row;

  struct vitals vitals;
  struct ranking ranking;
};

// How many rows of the ranking fit.
int screen_page_rows(void);

void screen_draw(const struct top *top);

// Takes over the terminal until the user quits or a signal comes. Set the feed, query and order.
enum status top_run(struct top *top);

#endif
