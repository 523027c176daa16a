#include "tools/dunlin/leaks/verdict.h"

#include <math.h>
#include <stdlib.h>

// Three rises take three flushes, which come about a second apart.
static const uint64_t SHORTEST_NS = 2500 * NS_PER_MS;

// Beyond this, a straight line foretells nothing.
static const double FARTHEST_FORECAST_NS = 30.0 * 24 * 60 * NS_PER_MINUTE;

static const char *const options[SIDES] = {"live", "nativemem"};

static struct phrase bytes(double amount) {
  return human_bytes((uint64_t)fabs(amount));
}

#define NOTE(notes, ...)                                               \
  do {                                                                 \
    struct builder note = {0};                                         \
    builder_format(&note, __VA_ARGS__);                                \
    json_array_append_new(notes, json_from_text(builder_text(&note))); \
    free(note.bytes);                                                  \
  } while (false)

static bool is_leaf_row(enum row row) {
  return row > ROW_PROCESS && row <= ROW_UNEXPLAINED && row != ROW_JVM;
}

static bool anything_grows(const struct split *split) {
  for (enum row row = ROW_PROCESS; row <= ROW_UNEXPLAINED; row++) {
    if (split_is_growing(split, row)) return true;
  }
  return false;
}

static double growth_of_suspects_in(const struct study *study, enum row row) {
  double growth = 0;
  for (size_t i = 0; i < study->suspects.count; i++) {
    const struct suspect *suspect = &study->suspects.items[i];
    bool is_heap = suspect->sites->event == EVENT_LIVE;
    if ((is_heap ? ROW_HEAP : row_of_owner(suspect->site->owner)) == row) {
      growth += suspect->trend.growth;
    }
  }
  return growth;
}

static bool grows_without_sites(const struct study *study, enum row row) {
  const struct split *split = &study->replay.split;
  return split_is_growing(split, row) &&
         growth_of_suspects_in(study, row) < (double)split_late_growth(split, row) / 2;
}

// Without a collection in the second half, garbage cannot be told from a leak.
static bool is_heap_unknown(const struct study *study) {
  const struct sites *sites = &study->replay.sites[SIDE_HEAP];
  return study_follows(study, SIDE_HEAP) && step_at(sites->range, sites->known_to_ns, 2) == 0;
}

static double uncollected_bytes(const struct sites *sites) {
  double total = 0;
  for (size_t i = 0; i < sites->count; i++) {
    const struct site *site = sites->items[i];
    if (site->origin != NULL) total += (double)(site->bytes - site->series.amount);
  }
  return total;
}

static double late_growth_of_objects(const struct sites *sites) {
  double total = 0;
  for (size_t i = 0; i < sites->count; i++) {
    const struct series *series = &sites->items[i]->series;
    if (sites->items[i]->origin == NULL || series->floors == NULL) continue;
    total += (double)series->amount - series->floors[0][STEPS / 2];
  }
  return total;
}

static bool may_be_garbage(const struct study *study) {
  return growth_of_suspects_in(study, ROW_HEAP) > 0 &&
         split_lacks_old_collection(&study->replay.split);
}

static void note_heap(json_t *notes, const struct study *study) {
  const struct sites *sites = &study->replay.sites[SIDE_HEAP];
  const struct split *split = &study->replay.split;
  if (!study_follows(study, SIDE_HEAP)) {
    if (!split_is_growing(split, ROW_HEAP)) return;
    NOTE(notes,
         "The Java heap grows, which may be a leak or just the collector using the room that -Xmx "
         "gives it. Turn on the option live to tell which, and to see the sites.");
    return;
  }
  if (study->unconfirmed.count > 0) {
    NOTE(notes,
         "%s piled up in the old generation from %s whose other objects die. It was not collected "
         "in the second half, so that may be garbage. 'jcmd PID GC.run' settles it, and --all "
         "shows where it was made.",
         bytes(suspects_growth(&study->unconfirmed)).text,
         human_counted(study->unconfirmed.count, "site").text);
  } else if (is_heap_unknown(study) && uncollected_bytes(sites) > 0) {
    NOTE(notes,
         "No collection looked at the heap's objects of the second half (under ZGC only major ones "
         "do), so %s may be garbage or a leak. Record for longer, or force collections with 'jcmd "
         "PID GC.run'.",
         bytes(uncollected_bytes(sites)).text);
  } else if (grows_without_sites(study, ROW_HEAP) &&
             late_growth_of_objects(sites) > (double)split_late_growth(split, ROW_HEAP) / 2) {
    NOTE(notes,
         "Live objects grow, but not steadily at any one site. 'dunlin report --event live' shows "
         "who made them.");
  } else if (grows_without_sites(study, ROW_HEAP)) {
    NOTE(notes,
         "The Java heap grows more than its live objects do: the collector is using the room that "
         "-Xmx gives it.");
  }
  if (may_be_garbage(study) && study->unconfirmed.count == 0) {
    NOTE(
        notes,
        "The old generation was not collected in the second half, so objects that died there still "
        "count as live. 'jcmd PID GC.run' settles it.");
  }
}

static void note_parts(json_t *notes, const struct study *study) {
  static const char *const causes[ROWS] = {
      [ROW_METASPACE] =
          "Metaspace grows: classes are loaded and not unloaded. The option counters shows by "
          "which "
          "loaders.",
      [ROW_STACKS] =
          "Thread stacks grow: threads are started and do not end. 'jcmd PID Thread.print' lists "
          "them.",
      [ROW_NATIVE] =
          "Tracked native memory grows, but not steadily at any one site. 'dunlin report --event "
          "nativemem --value live-bytes' shows who holds it.",
      [ROW_FILES] =
          "Mapped files grow. The kernel can drop those pages when memory is short, and 'pmap -x "
          "PID' shows the files.",
      [ROW_SWAP] =
          "The system is swapping the process out, which makes the other parts look smaller.",
      [ROW_DUNLIN] = "Dunlin's own memory grows, up to the cap that the option memory sets.",
  };
  const struct split *split = &study->replay.split;
  for (enum row row = 0; row < ROWS; row++) {
    if (causes[row] != NULL && grows_without_sites(study, row)) NOTE(notes, "%s", causes[row]);
  }
  if (split_is_growing(split, ROW_ALLOCATOR)) {
    NOTE(notes, "malloc keeps more and more memory that has been freed. %s",
         split->is_glibc ? "Try MALLOC_ARENA_MAX=2, or 'jcmd PID System.trim_native_heap'."
                         : "Try MALLOC_CONF=background_thread:true.");
  }
  if (split->allocator_is_low) {
    NOTE(notes,
         "malloc has too many free blocks to count them all, so the allocator holds some of what "
         "is unexplained.");
  }
  if (!split_is_growing(split, ROW_UNEXPLAINED)) return;
  if (split->has_native) {
    NOTE(
        notes,
        "Unexplained memory grows. It may be shared memory, come from a library's own allocator or "
        "system calls, or have been reserved before nativemem was on. 'pmap -x PID' shows where.");
  } else {
    NOTE(notes,
         "Unexplained memory grows. Turn on the option nativemem to see which native code or part "
         "of the JVM allocates it.");
  }
}

static void note_following(json_t *notes, struct study *study, enum side side) {
  struct range range = study->replay.sites[side].range;
  struct builder *reason = &study->following[side].note;
  if (reason->size > 0) NOTE(notes, "%s", builder_text(reason).bytes);
  if (!study_follows(study, side) || length_of(range) == length_of(study->replay.range)) return;
  NOTE(notes, "The option %s was on only from %s, so its sites are judged on that time%s.",
       options[side], human_range(range.from_ns, range.to_ns).text,
       length_of(range) < SHORTEST_NS ? ", which is too short to tell" : "");
}

static void note_limit(json_t *notes, const struct split *split) {
  double limit = (double)split->parts[FOOTPRINT_CGROUP_LIMIT];
  if (limit == 0 || !split_is_growing(split, ROW_PROCESS)) return;
  double left_ns = (limit - (double)split_end(split, ROW_PROCESS)) *
                   ((double)length_of(split->range) / 2) /
                   (double)split_late_growth(split, ROW_PROCESS);
  if (left_ns <= 0 || left_ns > FARTHEST_FORECAST_NS) return;
  NOTE(notes, "At this rate the process alone reaches its cgroup's limit of %s in %s.",
       bytes(limit).text, human_duration((uint64_t)left_ns).text);
}

static json_t *notes_of(struct study *study) {
  json_t *notes = json_array();
  const struct suspects *suspects = &study->suspects;
  note_heap(notes, study);
  note_parts(notes, study);
  note_limit(notes, &study->replay.split);
  if (suspects->levelled > 0) {
    NOTE(notes, "%s grew by %s, but not steadily to the end, as with start-up or a cache.",
         human_counted(suspects->levelled, suspects->count > 0 ? "other site" : "site").text,
         bytes(suspects->levelled_bytes).text);
  }
  for (int side = 0; side < SIDES; side++) note_following(notes, study, side);
  return notes;
}

static void add_process(struct builder *summary, const struct split *split) {
  if (split->readings == 0) {
    builder_add_string(summary, "The process's memory was not recorded.");
    return;
  }
  double end = (double)split_end(split, ROW_PROCESS);
  double growth = end - (double)split->first[ROW_PROCESS];
  if (fabs(growth) <= end / 200) {
    builder_format(summary, "The process stayed at %s.", bytes(end).text);
  } else {
    builder_format(summary, "The process %s by %s, to %s.", growth > 0 ? "grew" : "shrank",
                   bytes(growth).text, bytes(end).text);
  }
}

static void add_growing_part(struct builder *summary, const struct split *split) {
  enum row most = ROW_HEAP;
  for (enum row row = 0; row < ROWS; row++) {
    if (is_leaf_row(row) && split_late_growth(split, row) > split_late_growth(split, most)) {
      most = row;
    }
  }
  builder_format(summary, "Memory keeps growing, most of all in \"%s\": by %s in the second half. ",
                 row_title(most), bytes((double)split_late_growth(split, most)).text);
}

static const char *judge(const struct study *study, struct builder *summary) {
  const struct split *split = &study->replay.split;
  size_t count = study->suspects.count;
  bool follows_any = study_follows(study, SIDE_HEAP) || study_follows(study, SIDE_NATIVE);
  if (count > 0) {
    builder_format(
        summary, "%s keep%s growing, by %s%s%s. ", human_counted(count, "site").text,
        count == 1 ? "s" : "", bytes(suspects_growth(&study->suspects)).text,
        count == 1 ? "" : " in all",
        may_be_garbage(study) ? ", though on the heap it may be uncollected garbage" : "");
    return "leaking";
  }
  if (split->readings == 0 && !follows_any) {
    builder_add_string(summary, "There is nothing to judge: record with live and nativemem. ");
    return "unknown";
  }
  if (length_of(split->range) < SHORTEST_NS) {
    builder_add_string(summary, "The recording is too short to tell a leak from start-up. ");
    return "too_short";
  }
  if (anything_grows(split)) {
    add_growing_part(summary, split);
    return "growing";
  }
  builder_add_string(summary, is_heap_unknown(study) || study->unconfirmed.count > 0
                                  ? "Nothing that could be judged keeps growing. "
                                  : "Nothing keeps growing. ");
  return "steady";
}

json_t *verdict_of(struct study *study) {
  struct builder summary = {0};
  const char *verdict = judge(study, &summary);
  add_process(&summary, &study->replay.split);
  bool is_growing = strcmp(verdict, "growing") == 0, is_steady = strcmp(verdict, "steady") == 0;
  bool can_tell = is_growing || is_steady || study->suspects.count > 0;
  json_t *notes = can_tell ? notes_of(study) : json_array();
  if (is_growing && split_is_brief(&study->replay.split)) {
    NOTE(notes, "In so short a time, growth may still be the JVM's warming up.");
  }
  if (is_steady && !study_follows(study, SIDE_HEAP)) {
    NOTE(notes,
         "A leak within the room that the Java heap already has shows only with the option live.");
  }
  json_t *result = json_pack("{ss so so}", "verdict", verdict, "summary",
                             json_from_text(builder_text(&summary)), "notes", notes);
  free(summary.bytes);
  return result;
}
