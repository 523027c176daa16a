#include "tools/dunlin/query/stack_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "agent/recording/level_state.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/support/progress.h"

enum { BLOCK_BYTES = 1 << 16 };

// Not 0, which in many places means no time.
#define ANY_TIME_NS NS_PER_MS

// One that cannot be opened is left to the reader of recordings, which says why.
static bool is_segment(const char *path) {
  FILE *file = fopen(path, "re");
  if (file == NULL) return true;
  char beginning[BLOCK_BYTES];
  size_t size = fread(beginning, 1, sizeof beginning, file);
  fclose(file);
  return segment_recognize(path, beginning, size);
}

bool is_stack_file(const char *path) {
  struct stat file;
  if (strcmp(path, "-") == 0) return true;
  if (stat(path, &file) != 0 || S_ISDIR(file.st_mode)) return false;
  return !S_ISREG(file.st_mode) || !is_segment(path);
}

static enum status lacks(const struct stack_file *file, const char *what, const char *flags) {
  return BAD_USAGE("%s holds collapsed stacks, which have no %s; leave out %s", file->name, what,
                   flags);
}

static enum status check_selectors(const struct stack_file *file, const struct scope *scope,
                                   const struct query *query) {
  if (scope->from.kind != MOMENT_UNSET || scope->to.kind != MOMENT_UNSET || scope->last_ns != 0) {
    return lacks(file, "times", scope->last_ns != 0 ? "--last" : "the range");
  }
  if (query->grouping == BY_MINUTE) return lacks(file, "times", "--by minute");
  if (query->grouping == BY_JVM) return lacks(file, "JVMs", "--by jvm");
  if (scope_chooses_runs(scope)) return lacks(file, "JVMs", "--jvm, --service and --label");
  if (query_chooses_spans(query)) return lacks(file, "spans", span_selectors_given(&query->spans));
  if (query->event->default_view == NULL || query->event == &events[EVENT_COUNTER]) {
    return BAD_USAGE(
        "%s holds collapsed stacks, which can be of cpu, wall, alloc, live, nativemem, lock or "
        "time, but not of %s",
        file->name, query->event->name);
  }
  return STATUS_DONE;
}

// zlib passes on what is not compressed as it is.
static enum status parse(struct stack_file *file, gzFile input, uint64_t total_bytes) {
  struct collapsed_file *parsed = &file->parsed;
  char block[BLOCK_BYTES];
  bool is_good = true;
  progress_show("Reading", 0, total_bytes);
  for (int size; is_good && (size = gzread(input, block, sizeof block)) > 0;) {
    is_good = lines_feed(&parsed->lines, (struct text){block, (size_t)size});
    progress_show("Reading", (uint64_t)(total_bytes > 0 ? gzoffset(input) : gztell(input)),
                  total_bytes);
  }
  progress_clear();
  int error;
  gzerror(input, &error);
  if (is_good && error != Z_OK) {
    return FAIL("cannot read %s: %s", file->name,
                error == Z_ERRNO       ? strerror(errno)
                : error == Z_BUF_ERROR ? "its gzip data is cut short"
                                       : "its gzip data is damaged");
  }
  if (is_good && collapsed_file_finish(parsed)) return STATUS_DONE;
  return FAIL("%s, line %" PRIu64 ": %s", file->name, parsed->lines.number,
              builder_text(&parsed->error).bytes);
}

static enum status read_stacks(struct stack_file *file, const char *path) {
  int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FAIL("cannot read %s: %s", file->name, strerror(errno));
  struct stat facts;
  bool has_size = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
  gzFile input = gzdopen(descriptor, "r");
  if (input == NULL) out_of_memory();
  enum status status = parse(file, input, has_size ? (uint64_t)facts.st_size : 0);
  gzclose(input);
  return status;
}

// The reverse of values_add_sample.
static struct sample sample_of(const struct collapsed_stack *stack, const struct query *query) {
  struct sample sample = {ANY_TIME_NS, stack->thread, stack->context,
                          .event = kind_of(query->event)};
  int value = query->value;
  if (query_is_of_state(query)) {
    sample.event = kind_of(query_levels(query));
    value -= first_level_value(query->event);
  } else if (sample.event == EVENT_WALL && value > WALL_NS) {
    sample.values[WALL_STATE] = (uint64_t)(value - WALL_ROW_RUNNING);
    value = WALL_NS;
  }
  sample.values[value] = stack->count;
  return sample;
}

static void disguise(struct stack_file *file, const struct query *query) {
  const struct collapsed_file *parsed = &file->parsed;
  file->samples = allocate(parsed->stack_count, sizeof *file->samples);
  for (size_t i = 0; i < parsed->stack_count; i++) {
    file->samples[i] = sample_of(&parsed->stacks[i], query);
    if (query_is_of_state(query)) file->samples[i].values[LEVEL_KEY] = i + 1;
  }
  printable_add(&file->service, text_of(file->name), "");
  file->properties[0] = (struct property){text_of("service"), builder_text(&file->service)};
  file->properties[1] = (struct property){text_of(query->event->interval_property), text_of("1")};
  file->revision = (struct revision){0, UINT64_MAX, file->properties, 2};
  struct segment *tables = &file->parsed.tables;
  tables->identity = (struct segment_identity){0, 1, ANY_TIME_NS, ANY_TIME_NS};
  tables->run_start_ns = ANY_TIME_NS;
  tables->properties = file->properties;
  tables->property_count = file->revision.property_count;
  tables->revisions = &file->revision;
  tables->revision_count = 1;
  tables->ended_cleanly = true;
}

enum status stack_file_open(struct stack_file *file, const struct scope *scope,
                            struct query *query) {
  *file = (struct stack_file){.name = strcmp(scope->path, "-") ? scope->path : "standard input"};
  query->is_of_file = true;
  query->has_unknown_unit = query->event == NULL;
  if (query->event == NULL) query->event = &events[EVENT_CPU];
  enum event_kind kind = kind_of(query->event);
  const struct collapsed_file *parsed = &file->parsed;
  collapsed_file_init(&file->parsed,
                      kind == EVENT_ALLOC || kind == EVENT_LIVE || kind == EVENT_LOCK);
  enum status status = check_selectors(file, scope, query);
  if (status == STATUS_DONE) status = read_stacks(file, scope->path);
  if (status != STATUS_DONE) return status;
  if (!parsed->has_threads && (scope->threads.count > 0 || query->grouping == BY_THREAD)) {
    return BAD_USAGE(
        "%s has no threads: no stack starts with a frame like [main tid=1]; leave out %s",
        file->name, scope->threads.count > 0 ? "--thread" : "--by thread");
  }
  if (query_is_of_state(query) && parsed->stack_count > level_state_limit()) {
    return FAIL(
        "%s has more than %s stacks, the most for live memory; leave out --event and --value",
        file->name, human_count(level_state_limit()).text);
  }
  if (parsed->stack_lines > 1 && parsed->two_count_lines == parsed->stack_lines) {
    say("every line of %s ends in two numbers, as in a comparison; the first is read as part of "
        "the last frame",
        file->name);
  }
  disguise(file, query);
  return STATUS_DONE;
}

struct segment *stack_file_segment(const struct stack_file *file) {
  struct segment *segment =
      segment_assemble(&file->parsed.tables, file->samples, file->parsed.stack_count);
  if (segment == NULL) out_of_memory();
  return segment;
}

void stack_file_release(struct stack_file *file) {
  collapsed_file_release(&file->parsed);
  free(file->samples);
  free(file->service.bytes);
}
