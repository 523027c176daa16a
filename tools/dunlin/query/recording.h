// The part of a recording that a scope chooses, read one segment at a time.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_RECORDING_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_RECORDING_H

#include "tools/dunlin/query/events.h"
#include "tools/dunlin/query/scope.h"
#include "tools/dunlin/query/stack_file.h"
#include "tools/dunlin/support/json.h"

struct recording {
  const struct scope *scope;
  struct segment_list list;  // the whole folder
  bool *chosen;              // for each entry, whether its run is in scope
  size_t chosen_count;
  struct range recorded;    // what the chosen runs cover
  struct range wanted;      // samples count from its start to just before its end
  json_t *damage;           // an array of what the last visit could not read
  bool was_visited;         // so its damage has been told
  struct stack_file *file;  // NULL unless it is a collapsed file in disguise
};

// Release it whatever the result. Lists the folder, and may find nothing in scope.
bool recording_list(struct recording *recording, const struct scope *scope,
                    struct read_error *error);

// The same, but says why, and fails, unless there is something to read.
enum status recording_open(struct recording *recording, const struct scope *scope);

// The same for a path that may also be a collapsed file, whose event the settled query names.
enum status recording_open_any(struct recording *recording, const struct scope *scope,
                               struct query *query);

// The time that is both recorded and wanted, or the wanted time if there is none.
struct range recording_range(const struct recording *recording);

// Whether any run in scope had this event on.
bool recording_has_event(const struct recording *recording, const struct event *event);

typedef void segment_visitor(void *state, const struct segment_entry *entry,
                             struct segment *segment);

// Visits each readable segment in scope, run by run, and says on standard error what is damaged.
// Fails when none could be read.
enum status recording_visit(struct recording *recording, segment_visitor *visit, void *state);

// The same for the entries that are `needed`, whether or not they are in range.
enum status recording_visit_some(struct recording *recording, const bool *needed,
                                 segment_visitor *visit, void *state);

// How much such a visit reads. `needed` is NULL for the entries in range.
uint64_t recording_bytes(const struct recording *recording, const bool *needed);

// An entry's segment, to be freed, or NULL. It says nothing of damage, which a visit does.
struct segment *recording_peek(const struct recording *recording, size_t index);

// Whether the last visit found damage other than a torn last block, as a running JVM may have.
bool recording_has_lost_data(const struct recording *recording);

// The entry after the last of the run that starts at `first`.
size_t recording_run_end(const struct recording *recording, size_t first);

// Whether the entry's run is in scope, and part of its time in range.
bool recording_wants_entry(const struct recording *recording, size_t index);

static inline bool recording_wants_time(const struct recording *recording, uint64_t time_ns) {
  return time_ns >= recording->wanted.from_ns && time_ns < recording->wanted.to_ns;
}

static inline bool recording_wants(const struct recording *recording, const struct sample *sample) {
  return recording_wants_time(recording, sample->time_ns);
}

void recording_release(struct recording *recording);

#endif
