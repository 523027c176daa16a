// speedscope's JSON: a sampled profile for each group, with each stack once and its value as its
// weight. It is written as the tree is walked, and never held.
#include <inttypes.h>
#include <stdlib.h>

#include "agent/options/version.h"
#include "tools/dunlin/formats/format.h"

struct writer {
  FILE *out;
  const struct profile *profile;
  uint32_t *frames;  // by symbol: its place among the file's frames, from 1
};

static const char *unit_of(const struct query *query) {
  const char *unit = query_value_type(query, query->value)->pprof_unit;
  return strcmp(unit, "count") == 0 ? "none" : unit;
}

// `CPU (samples)`, since speedscope shows a count as a bare number.
static void add_title(struct builder *title, const struct query *query) {
  const char *event = query->has_unknown_unit ? "Stacks"
                      : query->is_estimate    ? "Time, estimated from CPU"
                                              : query->event->title;
  builder_format(title, "%s (%s)", event, query_value_type(query, query->value)->name);
}

static void write_string(FILE *out, struct text text) {
  json_write(out, json_from_text(text), JSON_ENCODE_ANY);
}

static void write_frame(FILE *out, const struct symbol *symbol) {
  json_t *frame = json_pack("{so}", "name", json_from_text(symbol->name));
  if (symbol->file.size > 0) json_object_set_new(frame, "file", json_from_text(symbol->file));
  if (symbol->line > 0) json_object_set_new(frame, "line", json_from_count(symbol->line));
  json_write(out, frame, JSON_COMPACT);
}

static void write_frames(const struct writer *writer) {
  const struct profile *profile = writer->profile;
  uint32_t count = 0;
  for (struct walk walk = {.tree = &profile->tree}; walk_next(&walk) && !ferror(writer->out);) {
    uint32_t *frame = &writer->frames[profile->tree.nodes[walk.node].symbol];
    if (walk.depth == 1 || *frame != 0 || profile_total(profile, walk.node) == 0) continue;
    fputs(count > 0 ? ",\n" : "\n", writer->out);
    write_frame(writer->out, profile_symbol(profile, walk.node));
    *frame = ++count;
  }
}

static void write_stacks(const struct writer *writer, uint32_t group) {
  const struct profile *profile = writer->profile;
  struct builder stack = {0};
  size_t *ends = NULL;  // of the stack's text, by depth
  size_t capacity = 0;
  const char *opening = "\n[";
  for (struct walk walk = {.tree = &profile->tree, .top = group};
       walk_next(&walk) && !ferror(writer->out);) {
    if (profile_total(profile, walk.node) == 0) continue;
    ends = reserve(ends, &capacity, walk.depth + 1, sizeof *ends);
    stack.size = walk.depth > 1 ? ends[walk.depth - 1] : 0;
    builder_format(&stack, "%s%u", walk.depth > 1 ? "," : "",
                   writer->frames[profile->tree.nodes[walk.node].symbol] - 1);
    ends[walk.depth] = stack.size;
    if (profile_self(profile, walk.node) == 0) continue;
    fprintf(writer->out, "%s%s]", opening, builder_text(&stack).bytes);
    opening = ",\n[";
  }
  free(ends);
  free(stack.bytes);
}

// Gives their sum, which a cutoff makes less than the group's total.
static uint64_t write_weights(const struct writer *writer, uint32_t group) {
  uint64_t sum = 0;
  for (struct walk walk = {.tree = &writer->profile->tree, .top = group}; walk_next(&walk);) {
    uint64_t self = profile_self(writer->profile, walk.node);
    if (self == 0) continue;
    fprintf(writer->out, "%s%" PRIu64, sum > 0 ? "," : "", self);
    sum += self;
  }
  return sum;
}

// With NO_NODE it is empty.
static void write_profile(const struct writer *writer, uint32_t group, struct text name) {
  FILE *out = writer->out;
  fputs("\n{\"type\":\"sampled\",\"name\":", out);
  write_string(out, name);
  fprintf(out, ",\"unit\":\"%s\",\"samples\":[", unit_of(writer->profile->query));
  if (group != NO_NODE) write_stacks(writer, group);
  fputs("],\n\"weights\":[", out);
  uint64_t sum = group != NO_NODE ? write_weights(writer, group) : 0;
  fprintf(out, "],\"startValue\":0,\"endValue\":%" PRIu64 "}", sum);
}

static void write_profiles(const struct writer *writer, struct text title) {
  const struct profile *profile = writer->profile;
  const struct node *nodes = profile->tree.nodes;
  bool has_any = false;
  for (uint32_t group = nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = nodes[group].next_sibling) {
    if (profile_total(profile, group) == 0) continue;
    if (has_any) fputc(',', writer->out);
    has_any = true;
    bool has_name = profile->query->grouping != BY_NOTHING;
    write_profile(writer, group, has_name ? profile_symbol(profile, group)->name : title);
  }
  // speedscope opens no file without a profile.
  if (!has_any) write_profile(writer, NO_NODE, title);
}

static void write_speedscope(FILE *out, const struct inquiry *inquiry) {
  const struct profile *profile = &inquiry->profiles[0];
  struct writer writer = {out, profile, allocate(profile->symbols.count, sizeof *writer.frames)};
  struct builder title = {0};
  add_title(&title, profile->query);
  fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",", out);
  fputs("\"exporter\":\"dunlin@" DUNLIN_VERSION "\",\"name\":", out);
  write_string(out, builder_text(&title));
  fputs(",\"shared\":{\"frames\":[", out);
  write_frames(&writer);
  fputs("]},\"profiles\":[", out);
  write_profiles(&writer, builder_text(&title));
  fputs("]}\n", out);
  free(title.bytes);
  free(writer.frames);
}

const struct format speedscope_format = {
    .name = "speedscope",
    .file_patterns = {"*.speedscope.json", "*.speedscope"},
    .has_pause_frames = true,
    .write = write_speedscope,
};
