#include "tools/dunlin/query/recording.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/dunlin/query/coverage.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/progress.h"

enum { MOST_WARNINGS = 10, GLANCE_BYTES = 1 << 16 };

// Properties are in a segment's first block, so its beginning nearly always shows them.
static enum read_status glance_at(const char *path, struct segment **segment,
                                  struct read_error *error) {
  FILE *file = fopen(path, "re");
  if (file == NULL) return READ_FAILED;
  char beginning[GLANCE_BYTES];
  size_t size = fread(beginning, 1, sizeof beginning, file);
  fclose(file);
  return segment_parse(path, beginning, size, segment, error);
}

enum verdict { UNTOLD, IN_SCOPE, OUT_OF_SCOPE };

static enum verdict judge_run(__typeof__(segment_read) *read, const char *path,
                              const struct scope *scope) {
  struct segment *segment;
  struct read_error error;
  if (read(path, &segment, &error) != READ_OK) return UNTOLD;
  enum verdict verdict = scope_has_run(scope, segment) ? IN_SCOPE : OUT_OF_SCOPE;
  if (segment->property_count == 0) verdict = UNTOLD;
  segment_free(segment);
  return verdict;
}

// The newest segment that still tells who wrote it speaks for the run.
static bool is_run_in_scope(const struct recording *recording, size_t first, size_t end) {
  enum verdict verdict = scope_chooses_runs(recording->scope) ? UNTOLD : IN_SCOPE;
  for (size_t i = end; i-- > first && verdict == UNTOLD;) {
    const char *path = recording->list.entries[i].path;
    verdict = judge_run(glance_at, path, recording->scope);
    if (verdict == UNTOLD) verdict = judge_run(segment_read, path, recording->scope);
  }
  return verdict == IN_SCOPE;
}

static void choose(struct recording *recording, size_t index) {
  const struct segment_identity *identity = &recording->list.entries[index].identity;
  struct range *recorded = &recording->recorded;
  recording->chosen[index] = true;
  recording->chosen_count++;
  if (recorded->from_ns == 0 || identity->start_ns < recorded->from_ns) {
    recorded->from_ns = identity->start_ns;
  }
  if (identity->end_ns > recorded->to_ns) recorded->to_ns = identity->end_ns;
}

size_t recording_run_end(const struct recording *recording, size_t first) {
  const struct segment_entry *entries = recording->list.entries;
  size_t end = first;
  while (end < recording->list.count &&
         entries[end].identity.run_id == entries[first].identity.run_id)
    end++;
  return end;
}

static void choose_runs(struct recording *recording) {
  size_t count = recording->list.count;
  recording->chosen = allocate(count, sizeof *recording->chosen);
  for (size_t first = 0, end = 0; first < count; first = end) {
    end = recording_run_end(recording, first);
    if (!is_run_in_scope(recording, first, end)) continue;
    for (size_t i = first; i < end; i++) choose(recording, i);
  }
}

static uint64_t earlier(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

bool recording_list(struct recording *recording, const struct scope *scope,
                    struct read_error *error) {
  *recording = (struct recording){.scope = scope, .damage = json_array()};
  if (!segment_list_load(&recording->list, scope->path, error)) return false;
  choose_runs(recording);
  recording->wanted = moments_resolve(&scope->from, &scope->to, recording->recorded);
  if (scope->last_ns != 0) {
    uint64_t end =
        scope->to.kind == MOMENT_UNSET ? recording->recorded.to_ns : recording->wanted.to_ns;
    recording->wanted.from_ns = end - earlier(end, scope->last_ns);
  }
  return true;
}

static bool overlaps(struct range wanted, uint64_t start_ns, uint64_t end_ns) {
  return start_ns < wanted.to_ns && end_ns >= wanted.from_ns;
}

enum status recording_open(struct recording *recording, const struct scope *scope) {
  struct read_error error;
  if (!recording_list(recording, scope, &error)) return FAIL("%s", error.message);
  if (recording->list.count == 0)
    return FAIL("%s holds no recording: it has no *.dunlin files", scope->path);
  if (recording->chosen_count == 0) {
    return FAIL("no JVM matches --jvm, --service and --label; 'dunlin info %s' lists them all%s",
                scope->path,
                scope->labels.count > 0 ? ". --span-label is for the labels of spans" : "");
  }
  struct range wanted = recording->wanted;
  struct range recorded = recording->recorded;
  if (wanted.from_ns > wanted.to_ns) {
    return BAD_USAGE("the range ends at %s, before it starts at %s",
                     human_instant(wanted.to_ns).text, human_instant(wanted.from_ns).text);
  }
  if (!overlaps(wanted, recorded.from_ns, recorded.to_ns)) {
    say("the range lies outside the recording, which covers %s",
        human_range(recorded.from_ns, recorded.to_ns).text);
  }
  return STATUS_DONE;
}

enum status recording_open_any(struct recording *recording, const struct scope *scope,
                               struct query *query) {
  if (!is_stack_file(scope->path)) return recording_open(recording, scope);
  *recording = (struct recording){.scope = scope,
                                  .wanted = {0, UINT64_MAX},
                                  .damage = json_array(),
                                  .file = allocate(1, sizeof *recording->file)};
  enum status status = stack_file_open(recording->file, scope, query);
  if (status != STATUS_DONE) return status;
  struct segment_entry *entry = allocate(1, sizeof *entry);
  *entry = (struct segment_entry){strdup(scope->path),
                                  .identity = recording->file->parsed.tables.identity};
  if (entry->path == NULL) out_of_memory();
  recording->list = (struct segment_list){entry, 1};
  choose_runs(recording);
  return STATUS_DONE;
}

struct range recording_range(const struct recording *recording) {
  struct range wanted = recording->wanted;
  struct range recorded = recording->recorded;
  if (overlaps(wanted, recorded.from_ns, recorded.to_ns)) {
    return (struct range){wanted.from_ns > recorded.from_ns ? wanted.from_ns : recorded.from_ns,
                          earlier(wanted.to_ns, recorded.to_ns)};
  }
  if (wanted.from_ns == 0) wanted.from_ns = wanted.to_ns;
  if (wanted.to_ns == UINT64_MAX) wanted.to_ns = wanted.from_ns;
  return wanted;
}

static bool same_run(const struct segment_list *list, size_t a, size_t b) {
  return a < list->count && b < list->count &&
         list->entries[a].identity.run_id == list->entries[b].identity.run_id;
}

static bool finds_event(__typeof__(segment_read) *read, const char *path,
                        const struct event *event) {
  struct segment *segment;
  struct read_error error;
  if (read(path, &segment, &error) != READ_OK) return false;
  bool found = segment_records(segment, event) || segment->totals[event - events].records > 0;
  segment_free(segment);
  return found;
}

bool recording_has_event(const struct recording *recording, const struct event *event) {
  if (recording->file != NULL) return segment_records(&recording->file->parsed.tables, event);
  for (size_t i = recording->list.count; i-- > 0;) {
    if (!recording->chosen[i]) continue;
    const char *path = recording->list.entries[i].path;
    bool ends_run = !same_run(&recording->list, i, i + 1);
    if (finds_event(glance_at, path, event)) return true;
    if (ends_run && finds_event(segment_read, path, event)) return true;
  }
  return false;
}

static void add_damage(struct recording *recording, const char *path, const struct damage *damage,
                       const char *message) {
  json_array_append_new(
      recording->damage,
      json_pack("{so so so so so}", "path", json_from_text(text_of(path)), "offset",
                json_from_count(damage->offset), "bytes", json_from_count(damage->bytes), "cause",
                json_from_text(text_of(damage->cause)), "message",
                json_from_text(text_of(message))));
  if (!recording->was_visited && json_array_size(recording->damage) <= MOST_WARNINGS)
    say("%s", message);
}

static void add_skipped(struct recording *recording, const char *path, struct damage damage) {
  struct builder message = {0};
  builder_format(&message, "%s is damaged: skipped %s at offset %" PRIu64 ", where %s", path,
                 human_counted(damage.bytes, "byte").text, damage.offset, damage.cause);
  add_damage(recording, path, &damage, builder_text(&message).bytes);
  free(message.bytes);
}

static const char STILL_WRITTEN[] =
    "its last block is torn (the JVM was killed, or is still writing it)";

bool recording_has_lost_data(const struct recording *recording) {
  for (size_t i = 0; i < json_array_size(recording->damage); i++) {
    struct text cause = text_at(json_array_get(recording->damage, i), "cause");
    if (!text_equal(cause, text_of(STILL_WRITTEN))) return true;
  }
  return false;
}

static void check_segment(struct recording *recording, size_t index,
                          const struct segment *segment) {
  const struct segment_entry *entry = &recording->list.entries[index];
  for (size_t i = 0; i < segment->damage_count; i++) {
    add_skipped(recording, entry->path, segment->damages[i]);
  }
  uint64_t torn = segment->unfinished_bytes;
  if (torn == 0) return;
  bool is_last = !same_run(&recording->list, index, index + 1);
  const char *cause = is_last ? STILL_WRITTEN : "its last block is torn";
  add_skipped(recording, entry->path,
              (struct damage){entry->bytes - earlier(entry->bytes, torn), torn, cause});
}

// Pruning takes a run's oldest segments, so a hole after them has another cause.
static void check_sequence(struct recording *recording, size_t index) {
  if (!same_run(&recording->list, index - 1, index)) return;
  const struct segment_entry *entry = &recording->list.entries[index];
  const struct segment_identity *before = &entry[-1].identity;
  if (entry->identity.sequence - before->sequence <= 1) return;
  if (!overlaps(recording->wanted, before->end_ns, entry->identity.start_ns)) return;
  struct builder message = {0};
  builder_format(&message, "%s missing before %s: nothing is known of %s",
                 human_counted(entry->identity.sequence - before->sequence - 1, "segment").text,
                 entry->path, human_range(before->end_ns, entry->identity.start_ns).text);
  add_damage(recording, entry->path, &(struct damage){.cause = "earlier segments are missing"},
             builder_text(&message).bytes);
  free(message.bytes);
}

static void finish_warnings(struct recording *recording, uint64_t unknown_records) {
  if (recording->was_visited) return;
  recording->was_visited = true;
  size_t damages = json_array_size(recording->damage);
  if (damages > MOST_WARNINGS) {
    say("and %zu more damaged places, which 'dunlin info' lists", damages - MOST_WARNINGS);
  }
  if (unknown_records > 0) {
    say("skipped %s that only a later version of Dunlin can read",
        human_counted(unknown_records, "record").text);
  }
}

bool recording_wants_entry(const struct recording *recording, size_t index) {
  const struct segment_identity *identity = &recording->list.entries[index].identity;
  return recording->chosen[index] &&
         overlaps(recording->wanted, identity->start_ns, identity->end_ns);
}

static enum read_status read_entry(const struct recording *recording, size_t index,
                                   struct segment **segment, struct read_error *error) {
  if (recording->file == NULL)
    return segment_read(recording->list.entries[index].path, segment, error);
  *segment = stack_file_segment(recording->file);
  return READ_OK;
}

static bool is_needed(const struct recording *recording, const bool *needed, size_t index) {
  return recording->chosen[index] &&
         (needed != NULL ? needed[index] : recording_wants_entry(recording, index));
}

uint64_t recording_bytes(const struct recording *recording, const bool *needed) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < recording->list.count; i++) {
    if (is_needed(recording, needed, i)) bytes += recording->list.entries[i].bytes;
  }
  return bytes;
}

enum status recording_visit(struct recording *recording, segment_visitor *visit, void *state) {
  return recording_visit_some(recording, NULL, visit, state);
}

enum status recording_visit_some(struct recording *recording, const bool *needed,
                                 segment_visitor *visit, void *state) {
  size_t read = 0, failed = 0;
  uint64_t unknown_records = 0;
  uint64_t done = 0, total = recording_bytes(recording, needed);
  json_array_clear(recording->damage);
  for (size_t i = 0; i < recording->list.count; i++) {
    if (!recording->chosen[i]) continue;
    if (needed == NULL) check_sequence(recording, i);
    const struct segment_entry *entry = &recording->list.entries[i];
    if (!is_needed(recording, needed, i)) continue;
    if (total > 0) progress_show("Reading", done, total);
    done += entry->bytes;
    struct segment *segment;
    struct read_error error;
    enum read_status status = read_entry(recording, i, &segment, &error);
    if (status == READ_FAILED) {
      failed++;
      add_damage(recording, entry->path, &(struct damage){0, entry->bytes, "it cannot be read"},
                 error.message);
    }
    if (status != READ_OK) continue;
    read++;
    unknown_records += segment->skipped_records;
    check_segment(recording, i, segment);
    visit(state, entry, segment);
    segment_free(segment);
  }
  progress_clear();
  finish_warnings(recording, unknown_records);
  if (read == 0 && failed > 0) return FAIL("nothing in %s could be read", recording->scope->path);
  return STATUS_DONE;
}

struct segment *recording_peek(const struct recording *recording, size_t index) {
  struct segment *segment;
  struct read_error error;
  return read_entry(recording, index, &segment, &error) == READ_OK ? segment : NULL;
}

void recording_release(struct recording *recording) {
  segment_list_release(&recording->list);
  if (recording->file != NULL) stack_file_release(recording->file);
  free(recording->file);
  free(recording->chosen);
  json_decref(recording->damage);
}
