#include "tools/dunlin/query/span_names.h"

#include <stdlib.h>

#include "tools/dunlin/query/groups.h"
#include "tools/dunlin/query/naming.h"

struct span_names span_names_create(const struct query *query, const struct scope *scope,
                                    struct symbols *symbols) {
  struct span_names names = {query, scope, symbols, .count = 1, .ids = map_create()};
  names.items = reserve(NULL, &names.capacity, 1, sizeof *names.items);
  names.items[0] = (struct span_name){0};
  return names;
}

void span_names_release(struct span_names *names) {
  free(names->items);
  id_map_release(&names->ids);
}

struct span_namer span_namer_create(struct span_names *names, const struct segment *segment) {
  return (struct span_namer){
      names, segment, allocate(segment->frame_count, sizeof(uint32_t)),
      .threads = allocate(segment->thread_count, sizeof(struct named_thread))};
}

// For the span event a name is also the whole stack, which --include and --exclude go by.
static bool is_chosen(struct span_namer *namer, const struct frame *frame) {
  const struct query *query = namer->names->query;
  const struct function *function = &namer->segment->functions[frame->function];
  const struct patterns *names = &query->spans.names;
  if (names->count > 0 && !frame_matches(function, frame, names, &namer->scratch)) return false;
  if (query->event != &events[EVENT_SPAN]) return true;
  return (query->includes.count == 0 ||
          frame_matches(function, frame, &query->includes, &namer->scratch)) &&
         !frame_matches(function, frame, &query->excludes, &namer->scratch);
}

uint32_t span_namer_name(struct span_namer *namer, uint32_t frame_id) {
  if (namer->frames[frame_id] != 0) return namer->frames[frame_id];
  struct span_names *names = namer->names;
  const struct query plain = {.signatures = names->query->signatures};
  struct frame frame = frame_simplify(namer->segment->frames[frame_id], &plain);
  struct symbol symbol =
      frame_symbol(&namer->segment->functions[frame.function], &frame, &plain, &namer->scratch);
  struct span_name name = {.symbol = symbols_add(names->symbols, &symbol)};
  name.is_chosen = is_chosen(namer, &frame);
  name.threshold.ns = names->query->spans.least_ns;
  uint64_t key = (uint64_t)name.symbol << 1 | name.is_chosen;
  uint32_t id = id_map_get(&names->ids, key);
  if (id == 0) {
    id = (uint32_t)names->count++;
    names->items = reserve(names->items, &names->capacity, names->count, sizeof name);
    names->items[id] = name;
    map_put(&names->ids, key, id);
  }
  return namer->frames[frame_id] = id;
}

struct named_thread span_namer_thread(struct span_namer *namer, uint32_t id) {
  const struct thread *thread = &namer->segment->threads[id];
  if (namer->threads[id].symbol == 0) {
    namer->threads[id] = (struct named_thread){group_of_thread(namer->names->symbols, thread),
                                               scope_has_thread(namer->names->scope, thread)};
  }
  return namer->threads[id];
}

void span_namer_release(struct span_namer *namer) {
  free(namer->frames);
  free(namer->threads);
  free(namer->scratch.bytes);
}
