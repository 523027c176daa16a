#include "tools/dunlin/page/placer.h"

#include <stdlib.h>

#include "tools/dunlin/query/naming.h"
#include "tools/dunlin/query/runs.h"

// Which patterns a frame matches, or any frame of a stack.
enum { INCLUDED = 1, EXCLUDED = 2, KNOWN = 4 };

struct placed_context {
  uint32_t node;  // TREE_ROOT: not placed yet
  uint32_t samples;
};

static uint8_t matches_of(struct placer *placer, const struct frame *frame) {
  const struct function *function = &placer->segment->functions[frame->function];
  const struct query *query = placer->query;
  return KNOWN |
         (frame_matches(function, frame, &query->includes, &placer->scratch) ? INCLUDED : 0) |
         (frame_matches(function, frame, &query->excludes, &placer->scratch) ? EXCLUDED : 0);
}

static void match_contexts(struct placer *placer) {
  const struct segment *segment = placer->segment;
  uint8_t *frames = allocate(segment->frame_count, 1);
  placer->matches = allocate(segment->context_count, 1);
  placer->matches[CONTEXT_ROOT] = placer->query->includes.count == 0 ? INCLUDED : 0;
  for (size_t id = CONTEXT_ROOT + 1; id < segment->context_count; id++) {
    struct context context = segment->contexts[id];
    uint8_t *own = &frames[context.frame];
    if (*own == 0) *own = matches_of(placer, &segment->frames[context.frame]);
    placer->matches[id] = placer->matches[context.parent] | (*own & ~KNOWN);
  }
  free(frames);
}

void placer_start(struct placer *placer, struct web_page *page, const struct scope *scope,
                  const struct segment *segment) {
  const struct query *query = &page->layers[EVENT_CPU].query;
  *placer = (struct placer){
      page,
      query,
      segment,
      .is_in_scope = scope_choose_threads(scope, segment),
      .threads = allocate(segment->thread_count, sizeof *placer->threads),
      .frames = allocate(segment->frame_count, sizeof *placer->frames),
      .timed = allocate(segment->frame_count, sizeof *placer->timed),
      .functions = allocate(segment->function_count, sizeof *placer->functions),
      .path = allocate(segment->context_count, sizeof *placer->path),
      .groups = {&page->frames, .grouping = query->grouping},
  };
  if (page->has_time) run_add_name(&placer->jvm, segment);
  if (query->grouping == BY_JVM) placer->groups.run = group_of_run(&page->frames, segment);
  if (query->includes.count + query->excludes.count > 0) match_contexts(placer);
}

bool placer_chooses(const struct placer *placer, const struct sample *sample) {
  return placer->is_in_scope[sample->thread] &&
         (placer->matches == NULL || placer->matches[sample->context] == INCLUDED);
}

uint32_t placer_thread(struct placer *placer, uint32_t thread) {
  if (placer->threads[thread] == 0) {
    const struct thread *known = &placer->segment->threads[thread];
    placer->scratch.size = 0;
    builder_add(&placer->scratch, known->name);
    if (known->name.size == 0) builder_format(&placer->scratch, "thread %u", known->tid);
    placer->threads[thread] =
        1 + threads_find(&placer->page->threads, builder_text(&placer->scratch),
                         builder_text(&placer->jvm));
  }
  return placer->threads[thread] - 1;
}

static uint32_t name_anew(struct placer *placer, const struct frame *frame,
                          const struct query *query) {
  const struct function *function = &placer->segment->functions[frame->function];
  struct symbol symbol = frame_symbol(function, frame, query, &placer->scratch);
  return symbols_add(&placer->page->frames, &symbol);
}

uint32_t placer_frame(struct placer *placer, uint32_t frame) {
  uint32_t *symbol = &placer->frames[frame];
  if (*symbol != 0) return *symbol;
  struct frame simple = frame_simplify(placer->segment->frames[frame], placer->query);
  if (simple.line != 0 || simple.kind != FRAME_JAVA)
    return *symbol = name_anew(placer, &simple, placer->query);
  uint32_t *shared = &placer->functions[simple.function];
  if (*shared == 0) *shared = name_anew(placer, &simple, placer->query);
  return *symbol = *shared;
}

uint32_t placer_timed_frame(struct placer *placer, uint32_t frame) {
  if (placer->timed[frame] == 0) {
    struct frame simple = frame_simplify(placer->segment->frames[frame], placer->query);
    placer->timed[frame] = name_anew(placer, &simple, &placer->page->layers[EVENT_TIME].query);
  }
  return placer->timed[frame];
}

static void vote(const struct placer *placer, struct sheet_node *node, uint32_t context,
                 uint32_t samples) {
  const struct segment *segment = placer->segment;
  bool is_inlined = segment->frames[segment->contexts[context].frame].kind == FRAME_INLINED;
  node->inlining += is_inlined ? (float)samples : -(float)samples;
}

static uint32_t descend(struct placer *placer, struct sheet *sheet, uint32_t node,
                        uint32_t context) {
  uint32_t frame = placer->segment->contexts[context].frame;
  bool is_timed = sheet == &placer->page->layers[EVENT_TIME].stacks;
  return sheet_child(sheet, node, (is_timed ? placer_timed_frame : placer_frame)(placer, frame));
}

// So that every sample has a node.
static uint32_t place_stackless(struct placer *placer, struct sheet *sheet, uint32_t top) {
  return sheet_child(sheet, top,
                     page_frame(placer->page, text_of("[unknown: no stack]"), FRAME_MARK));
}

// Climbs to a context whose place is known, then places those on the way back down.
static uint32_t place_whole(struct placer *placer, struct placed_sheet *placed, uint32_t leaf) {
  if (leaf == CONTEXT_ROOT) return place_stackless(placer, placed->sheet, TREE_ROOT);
  if (placed->contexts == NULL) {
    placed->contexts = allocate(placer->segment->context_count, sizeof *placed->contexts);
  }
  size_t depth = 0;
  uint32_t context = leaf;
  for (; context != CONTEXT_ROOT && placed->contexts[context].node == TREE_ROOT;
       context = placer->segment->contexts[context].parent) {
    placer->path[depth++] = context;
  }
  uint32_t node = placed->contexts[context].node;
  while (depth > 0) {
    context = placer->path[--depth];
    node = placed->contexts[context].node = descend(placer, placed->sheet, node, context);
  }
  placed->contexts[leaf].samples++;
  return node;
}

// With --by or --frames, a context has no one place.
static uint32_t place_apart(struct placer *placer, struct placed_sheet *placed, uint32_t group,
                            uint32_t leaf) {
  uint64_t key = (uint64_t)group << 32 | leaf;
  uint32_t node = id_map_get(&placed->grouped, key);
  if (node != TREE_ROOT) return node;
  bool is_whole = placer->query->frames == 0;
  size_t depth = 0, most = is_whole ? SIZE_MAX : placer->query->frames;
  for (uint32_t context = leaf; context != CONTEXT_ROOT && depth < most;
       context = placer->segment->contexts[context].parent) {
    if (is_whole) node = id_map_get(&placed->grouped, (uint64_t)group << 32 | context);
    if (node != TREE_ROOT) break;
    placer->path[depth++] = context;
  }
  if (node == TREE_ROOT && group != 0) node = sheet_child(placed->sheet, TREE_ROOT, group);
  if (depth == 0) node = place_stackless(placer, placed->sheet, node);
  while (depth-- > 0) {
    node = descend(placer, placed->sheet, node, placer->path[depth]);
    vote(placer, &placed->sheet->nodes[node], placer->path[depth], 1);
    if (is_whole && depth > 0)
      map_put(&placed->grouped, (uint64_t)group << 32 | placer->path[depth], node);
  }
  map_put(&placed->grouped, key, node);
  return node;
}

// A level is a state, which belongs to no one minute.
static uint32_t group_of(struct placer *placer, const struct layer *layer,
                         const struct sample *sample) {
  enum grouping grouping = placer->query->grouping;
  if (grouping == BY_MINUTE && query_levels(&layer->query) != NULL) return 0;
  uint32_t thread = 0;
  if (grouping == BY_THREAD) {
    thread = group_of_thread(&placer->page->frames, &placer->segment->threads[sample->thread]);
  }
  return groups_find(&placer->groups, thread, sample->time_ns);
}

uint32_t placer_node(struct placer *placer, struct layer *layer, bool of_request,
                     const struct sample *sample) {
  struct placed_sheet *placed = &placer->sheets[2 * kind_of(layer->query.event) + of_request];
  if (placed->sheet == NULL) {
    *placed = (struct placed_sheet){of_request ? &layer->of_requests : &layer->stacks,
                                    .grouped = map_create()};
  }
  if (placer->query->grouping == BY_NOTHING && placer->query->frames == 0) {
    return place_whole(placer, placed, sample->context);
  }
  return place_apart(placer, placed, group_of(placer, layer, sample), sample->context);
}

static void count_inlining(const struct placer *placer, const struct placed_sheet *placed) {
  for (size_t id = placer->segment->context_count - 1; id != CONTEXT_ROOT; id--) {
    struct placed_context context = placed->contexts[id];
    if (context.samples == 0) continue;
    vote(placer, &placed->sheet->nodes[context.node], (uint32_t)id, context.samples);
    placed->contexts[placer->segment->contexts[id].parent].samples += context.samples;
  }
}

void placer_finish(struct placer *placer) {
  for (struct placed_sheet *each = placer->sheets; each < placer->sheets + PLACED_SHEETS; each++) {
    if (each->sheet == NULL) continue;
    if (each->contexts != NULL) count_inlining(placer, each);
    free(each->contexts);
    id_map_release(&each->grouped);
  }
  void *arrays[] = {placer->jvm.bytes, placer->scratch.bytes, placer->is_in_scope,
                    placer->threads,   placer->frames,        placer->timed,
                    placer->functions, placer->matches,       placer->path};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}
