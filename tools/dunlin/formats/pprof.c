// Gzipped pprof, packed in small parts, so that a file is never held whole.
#include "tools/dunlin/formats/pprof.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/formats/packing.h"
#include "tools/dunlin/formats/pprof.pb-c.h"
#include "tools/dunlin/formats/splitting.h"

enum { CHUNK = 1 << 16, MAPPING_ID = 1 };
static const uint64_t ADDRESS_LIMIT = UINT64_C(1) << 52;

struct writer {
  struct encoder encoder;
  const struct profile *profile;
  struct legend legend;
  struct room room;
  struct builder packed;
  struct builder scratch;
  int64_t string_count;
  int64_t group_key;
  uint32_t *names;  // by symbol: its string, or 0 before it has been written
  uint64_t *locations;
  size_t location_capacity;
};

static int64_t write_text(struct writer *writer, struct text text, size_t longest) {
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_string_table = 1;
  part.string_table = (char *[]){legend_spell(&writer->scratch, text, longest)};
  pack_into(&writer->packed, &part.base);
  return writer->string_count++;
}

static int64_t write_word(struct writer *writer, const char *word) {
  return write_text(writer, text_of(word), SIZE_MAX);
}

static Pprof__ValueType value_type(struct writer *writer, struct quantity_type type) {
  Pprof__ValueType result = PPROF__VALUE_TYPE__INIT;
  result.type = write_word(writer, type.name);
  result.unit = write_word(writer, type.unit);
  return result;
}

// It tells readers that there is nothing to look up at the addresses.
static void write_mapping(struct writer *writer) {
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = MAPPING_ID;
  mapping.memory_limit = ADDRESS_LIMIT;
  mapping.filename = write_word(writer, "jvm");
  mapping.has_functions = true;
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_mapping = 1;
  part.mapping = (Pprof__Mapping *[]){&mapping};
  pack_into(&writer->packed, &part.base);
}

static void write_head(struct writer *writer) {
  const struct profile *profile = writer->profile;
  const struct query *query = profile->query;
  const struct legend *legend = &writer->legend;
  Pprof__Profile head = PPROF__PROFILE__INIT;
  write_word(writer, "");
  Pprof__ValueType types[ROW_VALUES], *type_list[ROW_VALUES];
  for (int place = 0; place < legend->count; place++) {
    types[place] = value_type(writer, legend->types[place]);
    type_list[place] = &types[place];
    if (legend->shown_first != NULL && strcmp(legend->shown_first, legend->types[place].name) == 0)
      head.default_sample_type = types[place].type;
  }
  Pprof__ValueType period = value_type(writer, legend->period_type);
  int64_t comment = legend->comment != NULL ? write_word(writer, legend->comment) : 0;
  head.n_comment = legend->comment != NULL;
  head.comment = &comment;
  head.n_sample_type = legend->count;
  head.sample_type = type_list;
  if (!query->is_of_file) {
    head.period_type = &period;
    head.period = legend->period;
    head.time_nanos = (int64_t)profile->range.from_ns;
    head.duration_nanos = (int64_t)(profile->range.to_ns - profile->range.from_ns);
  }
  pack_into(&writer->packed, &head.base);
  if (legend->has_addresses) write_mapping(writer);
  const char *grouping = grouping_names[query->grouping];
  if (grouping != NULL) writer->group_key = write_word(writer, grouping);
}

// Each symbol is one function and one location, with the symbol's id.
static void write_symbol(struct writer *writer, uint32_t id) {
  if (id == 0 || writer->names[id] != 0) return;
  struct symbol symbol = legend_symbol(writer->profile, id);
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = id;
  function.name = write_text(writer, symbol.name, writer->room.name);
  writer->names[id] = (uint32_t)function.name;
  if (symbol.file.size > 0) function.filename = write_text(writer, symbol.file, writer->room.name);
  Pprof__Line line = PPROF__LINE__INIT;
  line.function_id = id;
  line.line = symbol.line;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = id;
  if (writer->legend.has_addresses) {
    location.mapping_id = MAPPING_ID;
    location.address = XXH3_64bits(symbol.name.bytes, symbol.name.size) % ADDRESS_LIMIT;
  }
  location.n_line = 1;
  location.line = (Pprof__Line *[]){&line};
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_function = part.n_location = 1;
  part.function = (Pprof__Function *[]){&function};
  part.location = (Pprof__Location *[]){&location};
  pack_into(&writer->packed, &part.base);
}

// Its symbols have been written. A group is a label as well as a frame.
static void write_sample(struct writer *writer, const struct stack *stack) {
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  writer->locations =
      reserve(writer->locations, &writer->location_capacity, stack->depth, sizeof(uint64_t));
  for (uint32_t i = 0; i < stack->depth; i++) writer->locations[i] = stack->symbols[i];
  sample.location_id = writer->locations;
  sample.n_location_id = stack->depth;
  int64_t values[ROW_VALUES];
  sample.n_value = writer->legend.count;
  for (int place = 0; place < (int)sample.n_value; place++) {
    values[place] = (int64_t)stack->values[writer->legend.values[place]];
  }
  sample.value = values;
  Pprof__Label label = PPROF__LABEL__INIT;
  label.key = writer->group_key;
  label.str = writer->names[stack->group];
  sample.n_label = stack->group != 0;
  sample.label = (Pprof__Label *[]){&label};
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_sample = 1;
  part.sample = (Pprof__Sample *[]){&sample};
  pack_into(&writer->packed, &part.base);
}

static void start_message(struct encoder *encoder) {
  struct writer *writer = (struct writer *)encoder;
  writer->packed.size = 0;
  writer->string_count = 0;
  memset(writer->names, 0, (writer->profile->symbols.count + 1) * sizeof *writer->names);
  write_head(writer);
}

static bool add_stack(struct encoder *encoder, const struct stack *stack) {
  struct writer *writer = (struct writer *)encoder;
  size_t size_before = writer->packed.size;
  write_symbol(writer, stack->group);
  for (uint32_t i = stack->depth; i-- > 0 && writer->packed.size <= writer->room.message;) {
    write_symbol(writer, stack->symbols[i]);
  }
  write_sample(writer, stack);
  if (writer->packed.size <= writer->room.message) return true;
  writer->packed.size = size_before;
  return false;
}

static struct text finish_message(struct encoder *encoder) {
  return builder_text(&((struct writer *)encoder)->packed);
}

static struct writer writer_create(const struct profile *profile, struct legend legend,
                                   const struct message_limits *limits) {
  return (struct writer){
      .encoder = {start_message, add_stack, finish_message},
      .profile = profile,
      .legend = legend,
      .room = room_for(profile, 1, limits),
      .names = allocate(profile->symbols.count + 1, sizeof(uint32_t)),
  };
}

static void writer_release(struct writer *writer) {
  free(writer->packed.bytes);
  free(writer->scratch.bytes);
  free(writer->names);
  free(writer->locations);
}

bool pprof_messages(const struct profile *profile, const struct message_limits *limits,
                    message_sink *sink, void *state) {
  struct writer writer = writer_create(profile, legend_of(profile), limits);
  bool is_done = split_into_messages(profile, 1, &writer.encoder, limits, sink, state);
  writer_release(&writer);
  return is_done;
}

static void drain(struct writer *writer, z_stream *gzip, int flush, FILE *out) {
  writer->scratch.size = 0;
  gzip_into(&writer->scratch, gzip, builder_text(&writer->packed), flush);
  fwrite(writer->scratch.bytes, 1, writer->scratch.size, out);
  writer->packed.size = 0;
}

void pprof_write(FILE *out, const struct profile *profile, const struct legend *legend) {
  struct writer writer = writer_create(profile, *legend, &(struct message_limits){0});
  struct stack stack = {0};
  z_stream gzip;
  gzip_start(&gzip);
  write_head(&writer);
  for (struct walk walk = {.tree = &profile->tree}; walk_next(&walk) && !ferror(out);) {
    const struct node *node = &profile->tree.nodes[walk.node];
    write_symbol(&writer, node->symbol);
    if (values_any(node->self)) {
      stack_take(&stack, profile, &walk);
      write_sample(&writer, &stack);
    }
    if (writer.packed.size >= CHUNK) drain(&writer, &gzip, Z_NO_FLUSH, out);
  }
  drain(&writer, &gzip, Z_FINISH, out);
  deflateEnd(&gzip);
  free(stack.symbols);
  writer_release(&writer);
}

static void write_pprof(FILE *out, const struct inquiry *inquiry) {
  struct legend legend = legend_of(&inquiry->profiles[0]);
  pprof_write(out, &inquiry->profiles[0], &legend);
}

const struct format pprof_format = {
    .name = "pprof",
    .file_patterns = {"*.pprof", "*.pb.gz", "*.pprof.gz"},
    .is_binary = true,
    .has_pause_frames = true,
    .check = check_sums,
    .write = write_pprof,
};
