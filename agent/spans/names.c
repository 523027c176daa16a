#include "agent/spans/names.h"

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"
#include "agent/spans/store.h"

struct name_table span_names, span_labels;
struct methods *span_methods;

static uint32_t frame_in(const struct name_table *table, uint32_t number) {
  struct name_pair pair;
  return name_table_read(table, number, &pair) ? frames_pair(pair.key, pair.value) : 0;
}

struct method *span_name_method(uint32_t name) {
  if (!span_methods || name < FIRST_METHOD_NAME) return NULL;
  return methods_at(span_methods, name - FIRST_METHOD_NAME + 1);
}

static uint32_t method_frame(struct method *method) {
  if (!method) return 0;
  if (method->generation != aggregator_generation()) {
    struct method_names names = method_names_of(method);
    struct function spelled = {names.holder, names.name, names.descriptor, names.source_file};
    method->frame = frames_method(&spelled, PEEK(method->first_line));
    method->generation = aggregator_generation();
  }
  return method->frame;
}

uint32_t span_name_frame(uint32_t name) {
  uint32_t frame = name >= FIRST_METHOD_NAME ? method_frame(span_name_method(name))
                                             : frame_in(&span_names, name);
  return frame ? frame : frames_mark(MARK_OVERFLOW);
}

uint32_t span_labels_context(const uint16_t labels[SPAN_LABELS]) {
  uint32_t context = CONTEXT_ROOT;
  for (int i = 0; i < SPAN_LABELS && labels[i]; i++) {
    uint32_t frame = frame_in(&span_labels, labels[i]);
    if (!frame) frame = frames_pair(text_of("[overflow]"), text_of("[overflow]"));
    context = aggregator_callee(context, frame);
  }
  return context;
}
