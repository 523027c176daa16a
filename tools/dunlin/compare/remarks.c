#include "tools/dunlin/compare/remarks.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

// Real counts of samples have some that are small.
enum { LEAST_ODD_COUNT = 10000 };

void remark(struct sides *sides, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sentence;
  if (vasprintf(&sentence, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  json_array_append_new(sides->notes, json_from_text(text_of(sentence)));
  free(sentence);
}

static bool has_only_large_counts(const struct collapsed_file *file) {
  size_t large = 0;
  for (size_t i = 0; i < file->stack_count; i++) large += file->stacks[i].count >= LEAST_ODD_COUNT;
  return large > file->stack_count * 3 / 4;
}

static void remark_on_side(struct sides *sides, const struct side *side, const char *letter) {
  const struct profile *profile = &side->profile;
  if (side_total(side) == 0) remark(sides, "%s is empty", letter);
  if (side->query.is_of_file) {
    bool counts_samples = side->query.event->measure > side->query.value;
    if (sides->query.value_name == NULL && counts_samples &&
        has_only_large_counts(&side->recording.file->parsed)) {
      remark(sides,
             "the counts of %s are taken for samples; if they are ns or bytes, say so with "
             "--value, or noise will pass for change",
             letter);
    }
    return;
  }
  if (sides->per == PER_TIME && json_object_size(profile->processes) > 1) {
    remark(sides, "%s has %s, so its rates are those of an average one", letter,
           human_counted(json_object_size(profile->processes), "JVM").text);
  }
  if (sides->per == PER_RUN && !query_is_of_state(&side->query) && profile->coverage.off_ns > 0) {
    remark(sides, "%s was off for %s of %s", side->query.event->name,
           human_duration(profile->coverage.off_ns).text, letter);
  }
  if (profile_is_skewed(profile)) {
    remark(sides, "the interval varies in %s, which skews shares of samples", letter);
  }
  struct builder line = {0};
  for (int i = 0; i < STATE_REMARKS && query_is_of_state(&side->query); i++) {
    line.size = 0;
    profile_remark_on_state(profile, i, &line);
    if (line.size > 0) remark(sides, "in %s, %s", letter, builder_text(&line).bytes);
  }
  line.size = 0;
  profile_describe_exactness(profile, &line);
  if (line.size > 0) remark(sides, "the counts of %s are %s", letter, builder_text(&line).bytes);
  free(line.bytes);
  if (profile->has_losses || profile->damage_count > 0) {
    remark(sides, "some data of %s was %s; 'dunlin info' says how much", letter,
           profile->damage_count > 0 ? "damaged" : "lost");
  }
}

// The same job run faster has higher rates, and has not got worse.
static void remark_on_pace(struct sides *sides) {
  const struct side *a = &sides->each[SIDE_A], *b = &sides->each[SIDE_B];
  if (sides->per != PER_TIME || side_total(a) == 0 || sides_are_spans(sides)) return;
  bool have_ranges = a->recording.wanted.from_ns > 0 || b->recording.wanted.from_ns > 0;
  double pace = fabs(b->exposure / a->exposure - 1);
  if (have_ranges || pace < 0.05) return;
  remark(sides,
         "the sides lasted for different times; if each did the same job, --per run compares what "
         "it took");
}

void remark_on_sides(struct sides *sides) {
  for (int i = 0; i < SIDES; i++) remark_on_side(sides, &sides->each[i], side_letter(i));
  const struct profile *a = &sides->each[SIDE_A].profile, *b = &sides->each[SIDE_B].profile;
  if (a->query->is_of_file || b->query->is_of_file) return;
  remark_on_pace(sides);
  if (a->lock_threshold_ns != b->lock_threshold_ns) {
    remark(sides, "A has the waits of %s or more, and B those of %s or more",
           human_duration(a->lock_threshold_ns).text, human_duration(b->lock_threshold_ns).text);
  }
  if (sides->query.event == &events[EVENT_ALLOC] &&
      a->exactness.was_counting != b->exactness.was_counting) {
    remark(sides, "stacks under alloc=exact hold only the creating method, so its callers differ");
  }
  if (!json_equal(a->timing.patterns, b->timing.patterns)) {
    remark(sides, "the sides timed different methods, which moves self time between them");
  }
  if (sides_are_spans(sides) && selects_by_tags(&sides->query.spans)) {
    remark(sides, "only kept spans have traces and labels, and the slow ones are kept more often");
  }
}
