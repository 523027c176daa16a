#include "agent/bytecode/constants.h"

#include <stdlib.h>

#include "agent/bytecode/probe_class.h"

struct known_text {
  const char *bytes;
  uint16_t size;
  uint16_t index;
  uint16_t class_index;  // of the class with this name, or 0
};

// A text that finds no place within the longest search is added again at each use, which is legal.
// So colliding names cannot make the time grow, and the table never has to.
enum { LONGEST_SEARCH = 32, SPARE_TEXTS = 64 };

static struct known_text *place_of(struct constants *constants, struct text text) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < text.size; i++) hash = (hash ^ (uint8_t)text.bytes[i]) * 16777619U;
  for (uint32_t step = 0; step < LONGEST_SEARCH; step++) {
    struct known_text *known = &constants->texts[(hash + step) % constants->text_capacity];
    if (!known->index || text_equal((struct text){known->bytes, known->size}, text)) return known;
  }
  return NULL;
}

static bool learn_texts(struct constants *constants) {
  const struct class_file *file = constants->file;
  uint16_t *class_named = calloc(file->constant_count, sizeof *class_named);
  constants->text_capacity = 2 * file->constant_count + SPARE_TEXTS;
  if (class_named) constants->texts = calloc(constants->text_capacity, sizeof *constants->texts);
  for (uint16_t index = 1; constants->texts && index < file->constant_count; index++) {
    const uint8_t *at = class_file_constant(file, index, CONSTANT_CLASS);
    if (at && u2_at(at) < file->constant_count) class_named[u2_at(at)] = index;
  }
  for (uint16_t index = 1; constants->texts && index < file->constant_count; index++) {
    struct text text = class_file_text(file, index);
    struct known_text *known = text.size ? place_of(constants, text) : NULL;
    if (known) *known = (struct known_text){text.bytes, text.size, index, class_named[index]};
  }
  free(class_named);
  if (!constants->texts) constants->added.has_failed = true;
  return constants->texts != NULL;
}

static uint16_t add(struct constants *constants, enum constant_tag tag, uint16_t first_field) {
  uint32_t index = constants->file->constant_count + constants->added_count;
  if (index >= UINT16_MAX) return 0;
  constants->added_count++;
  put_u1(&constants->added, tag);
  put_u2(&constants->added, first_field);
  return (uint16_t)index;
}

static uint16_t add_pair(struct constants *constants, enum constant_tag tag, uint16_t first,
                         uint16_t second) {
  uint16_t index = first && second ? add(constants, tag, first) : 0;
  if (index) put_u2(&constants->added, second);
  return index;
}

static struct known_text *find_or_add(struct constants *constants, struct text text,
                                      struct known_text *spare) {
  if (!constants->texts && (constants->added.has_failed || !learn_texts(constants))) return spare;
  struct known_text *known = place_of(constants, text);
  if (!known) known = spare;
  if (!known->index) {
    *known =
        (struct known_text){text.bytes, text.size, add(constants, CONSTANT_UTF8, text.size), 0};
    if (known->index) put(&constants->added, text.bytes, text.size);
  }
  return known;
}

uint16_t constants_text(struct constants *constants, struct text text) {
  struct known_text spare = {0};
  return find_or_add(constants, text, &spare)->index;
}

uint16_t constants_class(struct constants *constants, struct text name) {
  struct known_text spare = {0};
  struct known_text *known = find_or_add(constants, name, &spare);
  if (known->index && !known->class_index) {
    known->class_index = add(constants, CONSTANT_CLASS, known->index);
  }
  return known->class_index;
}

uint16_t constants_probe(struct constants *constants, enum probe probe) {
  static const struct {
    const char *holder, *name, *descriptor;
  } methods[PROBE_COUNT] = {
      [ENTER] = {PROBE_CLASS, PROBE_ENTER, PROBE_ENTER_DESCRIPTOR},
      [EXIT] = {PROBE_CLASS, PROBE_EXIT, PROBE_TOKEN_DESCRIPTOR},
      [THROWN] = {PROBE_CLASS, PROBE_THROWN, PROBE_TOKEN_DESCRIPTOR},
      [DELEGATING] = {PROBE_CLASS, PROBE_DELEGATING, PROBE_TOKEN_DESCRIPTOR},
      [RESUMED] = {PROBE_CLASS, PROBE_RESUMED, PROBE_TOKEN_DESCRIPTOR},
      [CREATED] = {COUNTER_CLASS, COUNTER_CREATED, COUNTER_CREATED_DESCRIPTOR},
      [BEGIN] = {LOCK_CLASS, LOCK_BEGIN, LOCK_BEGIN_DESCRIPTOR},
      [END] = {LOCK_CLASS, LOCK_END, PROBE_TOKEN_DESCRIPTOR},
      [ABANDONED] = {LOCK_CLASS, LOCK_ABANDONED, "J"},
  };
  if (constants->probes[probe]) return constants->probes[probe];
  uint16_t holder = constants_class(constants, text_of(methods[probe].holder));
  uint16_t name = constants_text(constants, text_of(methods[probe].name));
  uint16_t descriptor = constants_text(constants, text_of(methods[probe].descriptor));
  uint16_t pair = add_pair(constants, CONSTANT_NAME_AND_TYPE, name, descriptor);
  enum constant_tag tag = probe == ABANDONED ? CONSTANT_FIELD : CONSTANT_METHOD;
  return constants->probes[probe] = add_pair(constants, tag, holder, pair);
}

void constants_release(struct constants *constants) {
  free(constants->added.bytes);
  free(constants->texts);
}
