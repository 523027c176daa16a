// What a page holds before it is written.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_CONTENT_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_CONTENT_H

#include "tools/dunlin/page/page.h"
#include "tools/dunlin/page/sheet.h"
#include "tools/dunlin/page/threads.h"
#include "tools/dunlin/page/timeline.h"

// One event. Each sheet is there, and may be empty.
struct layer {
  struct query query;  // the command's, for this event; its value is the one to show first
  bool is_recorded;
  struct sheet stacks;
  struct sheet lengths;      // histograms: a cell's thread is a bin
  struct sheet of_requests;  // a cell's thread is a place among the slowest requests
};

struct web_page {
  struct page_limits limits;
  struct symbols frames;  // the file of a function that is not Java's is its library
  uint32_t folded;        // the frame `[folded]`
  struct threads threads;
  struct timeline timeline;
  bool has_time;  // a collapsed file and a comparison have none
  bool is_comparison;
  uint32_t step;  // of all `stacks`
  struct layer layers[EVENT_KIND_COUNT];

  json_t *head;   // the members of the data that need no columns
  json_t *notes;  // apart from those on what did not fit
};

// No event is recorded in it yet.
struct web_page *page_create(const struct query *query, struct range range,
                             struct page_limits limits);

uint32_t page_frame(struct web_page *page, struct text name, enum frame_kind kind);

// Starts it with a capital, and ends it with a full stop.
void page_add_note(json_t *notes, struct text note);

#endif
