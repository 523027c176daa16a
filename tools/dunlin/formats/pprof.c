// Gzipped pprof. Protobuf messages that follow each other read as one, so the profile is written as
// many small ones and never held whole.
#include <stdlib.h>
#include <zlib.h>

#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/formats/pprof.pb-c.h"
#include "tools/dunlin/support/printable.h"

enum { CHUNK = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS, DEFAULT_MEMORY_LEVEL = 8 };

struct writer {
  ProtobufCBuffer sink;  // first, so that protobuf-c's callback can find the rest
  FILE *out;
  const struct profile *profile;
  z_stream gzip;
  struct builder pending;
  int values[ROW_VALUES];  // the event's, in the order of the sample types
  int value_count;
  int64_t string_count;
  int64_t *names;  // by symbol: its string, or 0 before it has been written
  uint64_t *stack;
  size_t stack_capacity;
};

static void compress_pending(struct writer *writer, int flush) {
  writer->gzip.next_in = (Bytef *)writer->pending.bytes;
  writer->gzip.avail_in = (uInt)writer->pending.size;
  do {
    Bytef chunk[CHUNK];
    writer->gzip.next_out = chunk;
    writer->gzip.avail_out = sizeof chunk;
    deflate(&writer->gzip, flush);
    fwrite(chunk, 1, sizeof chunk - writer->gzip.avail_out, writer->out);
  } while (writer->gzip.avail_out == 0);
  writer->pending.size = 0;
}

static void append(ProtobufCBuffer *sink, size_t size, const uint8_t *bytes) {
  struct writer *writer = (struct writer *)sink;
  builder_add(&writer->pending, (struct text){(const char *)bytes, size});
  if (writer->pending.size >= CHUNK) compress_pending(writer, Z_NO_FLUSH);
}

static void write_part(struct writer *writer, const Pprof__Profile *part) {
  pprof__profile__pack_to_buffer(part, &writer->sink);
}

// pprof prints names as they are, so they are made safe for a terminal here.
static int64_t write_text(struct writer *writer, struct text text) {
  struct builder safe = {0};
  printable_add(&safe, text, "");
  builder_text(&safe);
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_string_table = 1;
  part.string_table = &safe.bytes;
  write_part(writer, &part);
  free(safe.bytes);
  return writer->string_count++;
}

static Pprof__ValueType value_type(struct writer *writer, const char *type, const char *unit) {
  Pprof__ValueType result = PPROF__VALUE_TYPE__INIT;
  result.type = write_text(writer, text_of(type));
  result.unit = write_text(writer, text_of(unit));
  return result;
}

// By pprof's custom the count comes first and the measure last.
static void choose_values(struct writer *writer) {
  const struct query *query = writer->profile->query;
  if (query->event == &events[EVENT_WALL] && !query->is_of_file) {
    // The states would only repeat the time, so one is there only when it is asked for.
    writer->values[writer->value_count++] = WALL_SAMPLES;
    if (query->value > WALL_NS) writer->values[writer->value_count++] = query->value;
    writer->values[writer->value_count++] = WALL_NS;
    return;
  }
  for (int place = 0; place < values_of(query->event); place++) {
    int value = (query->event->measure + 1 + place) % values_of(query->event);
    bool is_unread = query_is_exact_time(query) && value == TIME_CPU_NS &&
                     !(writer->profile->timing.clocks & CLOCKS_BOTH);
    if (!is_unread && query_has_value(query, value)) writer->values[writer->value_count++] = value;
  }
}

static void write_head(struct writer *writer) {
  const struct profile *profile = writer->profile;
  const struct query *query = profile->query;
  const struct event *event = query->event;
  Pprof__Profile head = PPROF__PROFILE__INIT;
  write_text(writer, text_of(""));
  Pprof__ValueType types[ROW_VALUES], *type_list[ROW_VALUES];
  for (int place = 0; place < writer->value_count; place++) {
    int value = writer->values[place];
    bool is_estimate = query->is_estimate && value == event->measure;
    const struct value_type *type = query_value_type(query, value);
    types[place] =
        value_type(writer, is_estimate ? "estimated_time" : type->pprof_type, type->pprof_unit);
    type_list[place] = &types[place];
    if (query->value_name != NULL && value == query->value)
      head.default_sample_type = types[place].type;
  }
  // Each wait, request or pause is counted.
  bool counts_each = event == &events[EVENT_LOCK] || event == &events[EVENT_SPAN] ||
                     event_is_of_process(kind_of(event));
  Pprof__ValueType period =
      value_type(writer, event->pprof_period_type,
                 counts_each ? "count" : event->values[event->measure].pprof_unit);
  int64_t comment;
  if (event == &events[EVENT_NATIVE] && query_has_value(query, NATIVE_ROW_PEAK_BYTES)) {
    comment =
        write_text(writer, text_of("peak_space adds up each site's own peak: an upper bound."));
    head.n_comment = 1;
    head.comment = &comment;
  }
  if (query->is_estimate) {
    comment = write_text(writer, text_of("An estimate from CPU samples: nothing here was timed."));
    head.n_comment = 1;
    head.comment = &comment;
  }
  head.n_sample_type = writer->value_count;
  head.sample_type = type_list;
  if (!query->is_of_file) {
    head.period_type = &period;
    head.period = counts_each ? 1 : (int64_t)profile->coverage.shortest_interval;
    head.time_nanos = (int64_t)profile->range.from_ns;
    head.duration_nanos = (int64_t)(profile->range.to_ns - profile->range.from_ns);
  }
  write_part(writer, &head);
}

// Each symbol is one function and one location, with the symbol's id.
static void write_symbol(struct writer *writer, uint32_t id) {
  const struct symbol *symbol = &writer->profile->symbols.items[id];
  struct text name = symbol->name;
  if (!writer->profile->query->kinds) name.size = symbol->function_size;
  // Pauses and stalls have only the mark of a missing stack.
  const struct event *event = writer->profile->query->event;
  if (event_is_of_process(kind_of(event)) && symbol->kind == FRAME_MARK) {
    name = text_of(event->title);
  }
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = id;
  function.name = writer->names[id] = write_text(writer, name);
  if (symbol->file.size > 0) function.filename = write_text(writer, symbol->file);
  Pprof__Line line = PPROF__LINE__INIT;
  line.function_id = id;
  line.line = symbol->line;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = id;
  location.n_line = 1;
  location.line = (Pprof__Line *[]){&line};
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_function = part.n_location = 1;
  part.function = (Pprof__Function *[]){&function};
  part.location = (Pprof__Location *[]){&location};
  write_part(writer, &part);
}

// `label` is NULL without groups. With them, the group is a label and also the root frame.
static void write_sample(struct writer *writer, const struct walk *walk, Pprof__Label *label) {
  const struct node *nodes = writer->profile->tree.nodes;
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  writer->stack = reserve(writer->stack, &writer->stack_capacity, walk->depth, sizeof(uint64_t));
  sample.location_id = writer->stack;
  sample.n_location_id = walk->depth - (label == NULL);
  for (uint32_t i = 0, node = walk->node; i < sample.n_location_id;
       i++, node = nodes[node].parent) {
    writer->stack[i] = nodes[node].symbol;
  }
  int64_t values[ROW_VALUES];
  sample.n_value = writer->value_count;
  for (int place = 0; place < (int)sample.n_value; place++) {
    values[place] = (int64_t)nodes[walk->node].self[writer->values[place]];
  }
  sample.value = values;
  sample.n_label = label != NULL;
  sample.label = &label;
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_sample = 1;
  part.sample = (Pprof__Sample *[]){&sample};
  write_part(writer, &part);
}

static void write_stacks(struct writer *writer) {
  const struct profile *profile = writer->profile;
  const char *grouping = grouping_names[profile->query->grouping];
  Pprof__Label label = PPROF__LABEL__INIT;
  if (grouping != NULL) label.key = write_text(writer, text_of(grouping));
  for (struct walk walk = {.tree = &profile->tree}; walk_next(&walk) && !ferror(writer->out);) {
    const struct node *node = &profile->tree.nodes[walk.node];
    if (node->symbol != 0 && writer->names[node->symbol] == 0) write_symbol(writer, node->symbol);
    if (walk.depth == 1) label.str = writer->names[node->symbol];
    if (values_any(node->self)) write_sample(writer, &walk, grouping != NULL ? &label : NULL);
  }
}

static void write_pprof(FILE *out, const struct inquiry *inquiry) {
  const struct profile *profile = &inquiry->profiles[0];
  struct writer writer = {
      .sink = {append},
      .out = out,
      .profile = profile,
      .names = allocate(profile->symbols.count, sizeof *writer.names),
  };
  if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    out_of_memory();
  }
  choose_values(&writer);
  write_head(&writer);
  write_stacks(&writer);
  compress_pending(&writer, Z_FINISH);
  deflateEnd(&writer.gzip);
  free(writer.pending.bytes);
  free(writer.names);
  free(writer.stack);
}

static enum status check_pprof(const struct query *query) {
  bool is_of_process = query->event != NULL && event_is_of_process(kind_of(query->event));
  if (!is_of_process || query->grouping != BY_THREAD) return STATUS_DONE;
  return BAD_USAGE("--event %s belongs to no thread; try --by jvm or --by minute",
                   query->event->name);
}

const struct format pprof_format = {
    .name = "pprof",
    .file_patterns = {"*.pprof", "*.pb.gz", "*.pprof.gz"},
    .is_binary = true,
    .has_pause_frames = true,
    .check = check_pprof,
    .write = write_pprof,
};
