#include "tools/dunlin/leaks/places.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/query/naming.h"

struct frame_facts {
  uint64_t hash;  // 0 for a frame that is left out
  struct owner_hint hint;
  bool is_application, is_included, is_excluded;
};

struct context_facts {
  uint64_t stack, method;
  enum owner owner;
  bool is_included, is_excluded;
  bool has_place;
  struct place place;
};

static uint64_t hash_both(uint64_t first, uint64_t second) {
  return XXH3_64bits((uint64_t[]){first, second}, sizeof(uint64_t[2]));
}

static bool matches_any(const char *const *patterns, struct text name) {
  while (*patterns != NULL && !pattern_matches(*patterns, name)) patterns++;
  return *patterns != NULL;
}

static bool is_application(const struct function *function, enum frame_kind kind) {
  static const char *const platform[] = {"java.*", "javax.*", "jdk.*", "sun.*", NULL};
  return frame_is_java(kind) && !matches_any(platform, function->holder);
}

bool is_relay(enum frame_kind kind, struct text class_name) {
  static const char *const relays[] = {"java.lang.invoke.LambdaForm$*", "java.lang.invoke.*$Holder",
                                       "jdk.internal.reflect.*Accessor*", "sun.reflect.*Accessor*",
                                       NULL};
  return kind == FRAME_STUB || (frame_is_java(kind) && matches_any(relays, class_name));
}

static bool is_left_out(const struct segment *segment, const struct frame *frame,
                        const struct query *query) {
  return !query->kinds && is_relay(frame->kind, segment->functions[frame->function].holder);
}

static struct text name_of(const struct segment *segment, const struct query *query, uint32_t id,
                           struct builder *scratch) {
  struct frame frame = frame_simplify(segment->frames[id], query);
  return frame_symbol(&segment->functions[frame.function], &frame, query, scratch).name;
}

static void learn_frames(struct places *places) {
  const struct segment *segment = places->segment;
  const struct query *query = places->query;
  struct builder scratch = {0};
  places->frames = allocate(segment->frame_count, sizeof *places->frames);
  for (uint32_t id = 0; id < segment->frame_count; id++) {
    const struct frame *frame = &segment->frames[id];
    const struct function *function = &segment->functions[frame->function];
    struct frame_facts *facts = &places->frames[id];
    struct text name = name_of(segment, query, id, &scratch);
    facts->hash = is_left_out(segment, frame, query) ? 0 : XXH3_64bits(name.bytes, name.size);
    facts->hint = owner_hint(function, frame->kind);
    facts->is_application = is_application(function, frame->kind);
    facts->is_included = frame_matches(function, frame, &query->includes, &scratch);
    facts->is_excluded = frame_matches(function, frame, &query->excludes, &scratch);
  }
  free(scratch.bytes);
}

static void learn_contexts(struct places *places) {
  const struct segment *segment = places->segment;
  places->contexts = allocate(segment->context_count, sizeof *places->contexts);
  places->contexts[CONTEXT_ROOT].is_included = places->query->includes.count == 0;
  for (size_t id = 1; id < segment->context_count; id++) {
    const struct context_facts *caller = &places->contexts[segment->contexts[id].parent];
    const struct frame_facts *frame = &places->frames[segment->contexts[id].frame];
    places->contexts[id] = (struct context_facts){
        .stack = frame->hash != 0 ? hash_both(caller->stack, frame->hash) : caller->stack,
        .method = frame->is_application ? frame->hash : caller->method,
        .owner = owner_after(caller->owner, frame->hint),
        .is_included = caller->is_included || frame->is_included,
        .is_excluded = caller->is_excluded || frame->is_excluded,
    };
  }
}

static uint64_t hash_of_last_frames(const struct places *places, uint32_t id) {
  const struct context *contexts = places->segment->contexts;
  uint64_t hash = 0;
  for (uint32_t left = places->query->frames; left > 0 && id != CONTEXT_ROOT;
       id = contexts[id].parent) {
    uint64_t frame = places->frames[contexts[id].frame].hash;
    if (frame == 0) continue;
    hash = hash_both(hash, frame);
    left--;
  }
  return hash;
}

static struct place find_place(const struct places *places, uint32_t id) {
  const struct segment *segment = places->segment;
  const struct context *context = &segment->contexts[id];
  const struct context_facts *facts = &places->contexts[id];
  struct text leaf = segment->functions[segment->frames[context->frame].function].name;
  struct place place = {
      .owner = owner_of_site(places->contexts[context->parent].owner, leaf),
      .is_mapping = is_mapping_function(leaf),
      .is_chosen = facts->is_included && !facts->is_excluded,
  };
  bool is_cut = places->query->frames != 0;
  place.stack = hash_both(is_cut ? hash_of_last_frames(places, id) : facts->stack, place.owner);
  uint64_t origin = hash_both(facts->method, places->frames[context->frame].hash);
  place.origin = hash_both(is_cut ? place.stack : origin, OWNERS + place.owner);
  return place;
}

struct place place_of(struct places *places, uint32_t context) {
  if (places->contexts == NULL) {
    learn_frames(places);
    learn_contexts(places);
  }
  struct context_facts *facts = &places->contexts[context];
  if (!facts->has_place) facts->place = find_place(places, context);
  facts->has_place = true;
  return facts->place;
}

void places_release(struct places *places) {
  free(places->frames);
  free(places->contexts);
}

json_t *place_stack(const struct segment *segment, const struct query *query, uint32_t context,
                    bool to_origin) {
  json_t *names = json_array();
  struct builder scratch = {0};
  for (uint32_t id = context; id != CONTEXT_ROOT && id < segment->context_count;
       id = segment->contexts[id].parent) {
    const struct frame *frame = &segment->frames[segment->contexts[id].frame];
    if (is_left_out(segment, frame, query)) continue;
    json_array_append_new(
        names, json_from_text(name_of(segment, query, segment->contexts[id].frame, &scratch)));
    if (json_array_size(names) == query->frames) break;
    if (to_origin && is_application(&segment->functions[frame->function], frame->kind)) break;
  }
  free(scratch.bytes);
  return names;
}

json_t *place_method(const struct segment *segment, const struct query *query, uint32_t context) {
  for (uint32_t id = context; id != CONTEXT_ROOT && id < segment->context_count;
       id = segment->contexts[id].parent) {
    const struct frame *frame = &segment->frames[segment->contexts[id].frame];
    if (!is_application(&segment->functions[frame->function], frame->kind)) continue;
    struct builder scratch = {0};
    json_t *name = json_from_text(name_of(segment, query, segment->contexts[id].frame, &scratch));
    free(scratch.bytes);
    return name;
  }
  return json_null();
}
