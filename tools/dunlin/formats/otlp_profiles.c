#include "tools/dunlin/formats/otlp_profiles.h"

#include <stdlib.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/formats/otlp.pb-c.h"

// What closing adds to a profile: its id, and its own length.
enum { CLOSING_BYTES = FIELD_HEAD_BYTES + sizeof(XXH128_canonical_t) + FIELD_HEAD_BYTES };

void otlp_profiles_open(struct otlp_profiles *profiles, const struct profile *source) {
  profiles->source = source;
  profiles->legend = legend_of(source);
  profiles->locations = allocate(source->symbols.count + 1, sizeof *profiles->locations);
}

static char *spell(struct otlp_profiles *profiles, struct text text) {
  return legend_spell(&profiles->scratch, text, profiles->room.name);
}

static int32_t attribute_of(struct otlp_profiles *profiles, const char *key, struct text text) {
  Otlp__AnyValue value = OTLP__ANY_VALUE__INIT;
  value.value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
  value.string_value = spell(profiles, text);
  Otlp__Attribute attribute = OTLP__ATTRIBUTE__INIT;
  attribute.key_strindex = otlp_dictionary_string(profiles->dictionary, key);
  attribute.value = &value;
  return otlp_dictionary_entry(profiles->dictionary, OTLP_ATTRIBUTES, &attribute.base);
}

// 0 for what is not code.
static int32_t frame_type_of(struct otlp_profiles *profiles, enum frame_kind kind) {
  bool is_native = kind == FRAME_JVM || kind == FRAME_NATIVE;
  if (!is_native && !frame_is_java(kind) && kind != FRAME_STUB) return 0;
  int32_t *known = &profiles->frame_types[is_native];
  if (*known == 0) {
    *known = attribute_of(profiles, "profile.frame.type", text_of(is_native ? "native" : "jvm"));
  }
  return *known;
}

static int32_t add_location(struct otlp_profiles *profiles, uint32_t id) {
  struct otlp_dictionary *dictionary = profiles->dictionary;
  struct symbol symbol = legend_symbol(profiles->source, id);
  // A function must have a name.
  if (symbol.name.size == 0) symbol.name = text_of("[unknown]");
  Otlp__Function function = OTLP__FUNCTION__INIT;
  function.name_strindex = otlp_dictionary_string(dictionary, spell(profiles, symbol.name));
  function.filename_strindex = otlp_dictionary_string(dictionary, spell(profiles, symbol.file));
  Otlp__Line line = OTLP__LINE__INIT;
  line.function_index = otlp_dictionary_entry(dictionary, OTLP_FUNCTIONS, &function.base);
  line.line = symbol.line;
  int32_t type = frame_type_of(profiles, symbol.kind);
  Otlp__Location location = OTLP__LOCATION__INIT;
  location.n_lines = 1;
  location.lines = (Otlp__Line *[]){&line};
  location.n_attribute_indices = type != 0;
  location.attribute_indices = &type;
  return otlp_dictionary_entry(dictionary, OTLP_LOCATIONS, &location.base);
}

// Gives up once the dictionary alone is past `room`.
static int32_t add_stack(struct otlp_profiles *profiles, const struct stack *stack, size_t room) {
  profiles->indexes = reserve(profiles->indexes, &profiles->index_capacity, stack->depth,
                              sizeof *profiles->indexes);
  for (uint32_t i = stack->depth; i-- > 0;) {
    int32_t *location = &profiles->locations[stack->symbols[i]];
    if (*location == 0) {
      if (otlp_dictionary_size(profiles->dictionary) > room) return 0;
      *location = add_location(profiles, stack->symbols[i]);
    }
    profiles->indexes[i] = *location;
  }
  Otlp__Stack entry = OTLP__STACK__INIT;
  entry.n_location_indices = stack->depth;
  entry.location_indices = profiles->indexes;
  return otlp_dictionary_entry(profiles->dictionary, OTLP_STACKS, &entry.base);
}

// Events share a message, so a type that means something else in pprof's other files is set apart.
static const char *prefix_of(const struct query *query, int value) {
  if (query->event == &events[EVENT_NATIVE]) return "native_";
  if (query->event == &events[EVENT_TIME]) return "timed_";
  return query->event == &events[EVENT_WALL] && value == WALL_SAMPLES ? "wall_" : "";
}

static Otlp__ValueType value_type(struct otlp_profiles *profiles, const char *prefix,
                                  struct quantity_type type) {
  struct phrase name;
  snprintf(name.text, sizeof name.text, "%s%s", prefix, type.name);
  Otlp__ValueType result = OTLP__VALUE_TYPE__INIT;
  result.type_strindex = otlp_dictionary_string(profiles->dictionary, name.text);
  result.unit_strindex = otlp_dictionary_string(profiles->dictionary, type.unit);
  return result;
}

// Pyroscope refuses a profile without a period, and multiplies CPU samples by it.
static int64_t period_of(const struct otlp_profiles *profiles) {
  const struct profile *source = profiles->source;
  const struct event *event = source->query->event;
  uint64_t samples = source->totals[0], ns = source->totals[event->measure];
  if (event == &events[EVENT_CPU] && samples > 0 && ns >= samples) {
    return (int64_t)((ns + samples / 2) / samples);
  }
  return MAX(profiles->legend.period, 1);
}

static void add_head(struct otlp_profiles *profiles, int place) {
  const struct profile *source = profiles->source;
  const struct legend *legend = &profiles->legend;
  Otlp__ValueType sample_type =
      value_type(profiles, prefix_of(source->query, legend->values[place]), legend->types[place]);
  Otlp__ValueType period_type = value_type(profiles, "", legend->period_type);
  Otlp__Profile head = OTLP__PROFILE__INIT;
  head.sample_type = &sample_type;
  head.period_type = &period_type;
  head.period = period_of(profiles);
  if (!source->query->is_of_file) {
    head.time_unix_nano = source->range.from_ns;
    head.duration_nano = source->range.to_ns - source->range.from_ns;
  }
  pack_into(&profiles->packed[place], &head.base);
}

static void add_samples(struct otlp_profiles *profiles, const struct stack *stack, size_t room) {
  enum grouping grouping = profiles->source->query->grouping;
  int32_t group = 0;
  if (stack->group != 0) {
    group = attribute_of(profiles, grouping == BY_THREAD ? "thread.name" : grouping_names[grouping],
                         legend_symbol(profiles->source, stack->group).name);
  }
  Otlp__Sample sample = OTLP__SAMPLE__INIT;
  sample.stack_index = add_stack(profiles, stack, room);
  sample.n_attribute_indices = group != 0;
  sample.attribute_indices = &group;
  int64_t value;
  sample.n_values = 1;
  sample.values = &value;
  Otlp__Profile part = OTLP__PROFILE__INIT;
  part.n_samples = 1;
  part.samples = (Otlp__Sample *[]){&sample};
  for (int place = 0; place < profiles->legend.count; place++) {
    value = (int64_t)stack->values[profiles->legend.values[place]];
    if (value == 0) continue;
    if (profiles->packed[place].size == 0) add_head(profiles, place);
    pack_into(&profiles->packed[place], &part.base);
  }
}

bool otlp_profiles_add(struct otlp_profiles *profiles, const struct stack *stack, size_t room) {
  struct otlp_entries *tables = profiles->dictionary->tables;
  size_t table_sizes[OTLP_TABLES], sizes[ROW_VALUES];
  for (int i = 0; i < OTLP_TABLES; i++) table_sizes[i] = tables[i].packed.size;
  for (int i = 0; i < ROW_VALUES; i++) sizes[i] = profiles->packed[i].size;
  add_samples(profiles, stack, room);
  size_t size = otlp_dictionary_size(profiles->dictionary);
  for (int i = 0; i < profiles->legend.count; i++) size += profiles->packed[i].size + CLOSING_BYTES;
  if (size <= room) return true;
  for (int i = 0; i < OTLP_TABLES; i++) tables[i].packed.size = table_sizes[i];
  for (int i = 0; i < ROW_VALUES; i++) profiles->packed[i].size = sizes[i];
  return false;
}

static void close_one(struct builder *packed, uint64_t seed, struct builder *out) {
  if (packed->size == 0) return;
  XXH128_canonical_t id;
  XXH128_canonicalFromHash(&id, XXH3_128bits_withSeed(packed->bytes, packed->size, seed));
  Otlp__Profile tail = OTLP__PROFILE__INIT;
  tail.profile_id = (ProtobufCBinaryData){sizeof id.digest, id.digest};
  pack_into(packed, &tail.base);
  Otlp__ScopeProfiles part = OTLP__SCOPE_PROFILES__INIT;
  part.n_profiles = 1;
  part.profiles = (ProtobufCBinaryData[]){packed_bytes(builder_text(packed))};
  pack_into(out, &part.base);
  packed->size = 0;
}

void otlp_profiles_close(struct otlp_profiles *profiles, uint64_t seed, struct builder *out) {
  if (profiles->source == NULL) return;
  const struct legend *legend = &profiles->legend;
  seed += profiles->dictionary->digest;
  // Viewers show the first.
  for (int place = 0; place < legend->count; place++) {
    if (legend->values[place] != profiles->source->query->value) continue;
    close_one(&profiles->packed[place], seed, out);
  }
  for (int place = 0; place < legend->count; place++)
    close_one(&profiles->packed[place], seed, out);
  free(profiles->locations);
  profiles->source = NULL;
  memset(profiles->frame_types, 0, sizeof profiles->frame_types);
}

void otlp_profiles_release(struct otlp_profiles *profiles) {
  if (profiles->source != NULL) free(profiles->locations);
  for (int i = 0; i < ROW_VALUES; i++) free(profiles->packed[i].bytes);
  free(profiles->indexes);
  free(profiles->scratch.bytes);
}
