// What the numbers of spans' names and labels stand for.
#ifndef DUNLIN_AGENT_SPANS_NAMES_H
#define DUNLIN_AGENT_SPANS_NAMES_H

#include "agent/spans/name_table.h"

// These two are set up by span_api_prepare.
extern struct name_table span_names, span_labels;

// From the run's first `span` pattern to its end, and else NULL.
extern struct methods *span_methods;

// The rest is for the background thread.
struct method *span_name_method(uint32_t name);  // NULL unless it is a method's
uint32_t span_name_frame(uint32_t name);
uint32_t span_labels_context(const uint16_t labels[SPAN_LABELS]);

#endif
