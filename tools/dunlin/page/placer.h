// Finds the nodes and threads of a page that one segment's contexts and threads stand for.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_PLACER_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_PLACER_H

#include "tools/dunlin/page/content.h"

enum { PLACED_SHEETS = 2 * EVENT_KIND_COUNT };

struct placer {
  struct web_page *page;
  const struct query *query;  // of any event
  const struct segment *segment;
  struct builder jvm, scratch;
  bool *is_in_scope;    // for each thread
  uint32_t *threads;    // plus one; 0: not looked up yet
  uint32_t *frames;     // symbols; 0: not named yet
  uint32_t *timed;      // the same, with overloads apart
  uint32_t *functions;  // the symbols of their plainest frames
  uint8_t *matches;     // for each context, if there are patterns
  uint32_t *path;
  struct placed_sheet {
    struct sheet *sheet;
    struct placed_context *contexts;
    struct id_map grouped;  // by group and context, where that is what decides
  } sheets[PLACED_SHEETS];
  struct groups groups;
};

void placer_start(struct placer *placer, struct web_page *page, const struct scope *scope,
                  const struct segment *segment);

// By its thread, --include and --exclude.
bool placer_chooses(const struct placer *placer, const struct sample *sample);

uint32_t placer_thread(struct placer *placer, uint32_t thread);
uint32_t placer_frame(struct placer *placer, uint32_t frame);
uint32_t placer_timed_frame(struct placer *placer, uint32_t frame);

// In the stacks of `layer`, or in those of its requests.
uint32_t placer_node(struct placer *placer, struct layer *layer, bool of_request,
                     const struct sample *sample);

// Tells the nodes how often they were inlined, and releases the placer.
void placer_finish(struct placer *placer);

#endif
