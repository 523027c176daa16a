#include "tools/dunlin/formats/jfr_waits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/support/scale.h"

// The agent reports a wait once it has lasted half a second, and then each second.
static const uint64_t LONGEST_PIECE_NS = 3 * NS_PER_SECOND / 2;

struct held_wait {
  struct jfr_place place;  // first, so that waits compare as places
  enum jfr_type type;
  uint64_t end_ns, ns;
  bool was_prolonged;
};

void jfr_waits_add(struct jfr_waits *waits, const struct sample *sample) {
  waits->samples =
      reserve(waits->samples, &waits->capacity, waits->count + 1, sizeof *waits->samples);
  waits->samples[waits->count++] = *sample;
}

static int ascending(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int compare_sites(const struct sample *a, const struct sample *b) {
  return a->thread != b->thread ? ascending(a->thread, b->thread)
                                : ascending(a->context, b->context);
}

static int compare_samples(const void *left, const void *right) {
  const struct sample *a = left, *b = right;
  int order = compare_sites(a, b);
  if (order == 0) order = ascending(a->time_ns, b->time_ns);
  return order != 0 ? order : ascending(b->values[LOCK_WAITS], a->values[LOCK_WAITS]);
}

static int compare_places(const void *left, const void *right) {
  return memcmp(left, right, sizeof(struct jfr_place));
}

// Its pieces may be those of any number of waits.
static bool is_of_many_threads(const struct jfr_waits *waits, const struct sample *sample) {
  return waits->constants->segment->threads[sample->thread].tid == 0;
}

// Afterwards only the first sample of a single thread and a stack can have no count.
static void join_pieces(struct jfr_waits *waits) {
  if (waits->count == 0) return;
  qsort(waits->samples, waits->count, sizeof *waits->samples, compare_samples);
  struct sample *last = waits->samples;
  for (const struct sample *next = last + 1; next < waits->samples + waits->count; next++) {
    if (next->values[LOCK_WAITS] == 0 && compare_sites(last, next) == 0 &&
        !is_of_many_threads(waits, next)) {
      last->values[LOCK_NS] += next->values[LOCK_NS];
      last->time_ns = next->time_ns;
    } else {
      *++last = *next;
    }
  }
  waits->count = (size_t)(last - waits->samples) + 1;
}

static void write_wait(struct jfr_file *file, const struct held_wait *wait) {
  const uint64_t owner = 0, address = 0;
  JFR_PUT(&file->draft, jfr_ticks(file, wait->end_ns - wait->ns), wait->ns, wait->place.thread,
          wait->place.stack, wait->place.type);
  if (wait->type == JFR_THREAD_PARK) {
    JFR_PUT(&file->draft, JFR_UNKNOWN, JFR_UNKNOWN, address);
  } else {
    JFR_PUT(&file->draft, owner, address);
  }
  jfr_add_event(file, wait->type);
}

void jfr_waits_settle_held(struct jfr_waits *waits) {
  join_pieces(waits);
  if (waits->held_count == 0) return;
  qsort(waits->held, waits->held_count, sizeof *waits->held, compare_places);
  for (struct sample *piece = waits->samples; piece < waits->samples + waits->count; piece++) {
    if (piece->values[LOCK_WAITS] > 0 || is_of_many_threads(waits, piece)) continue;
    struct jfr_place place = jfr_place_of(waits->constants, piece);
    struct held_wait *start =
        bsearch(&place, waits->held, waits->held_count, sizeof *waits->held, compare_places);
    if (start == NULL || start->was_prolonged) continue;
    piece->values[LOCK_NS] += start->ns;
    start->was_prolonged = true;
  }
  for (size_t i = 0; i < waits->held_count; i++) {
    if (!waits->held[i].was_prolonged) write_wait(waits->constants->file, &waits->held[i]);
  }
  waits->held_count = 0;
}

// Its class, or the method that takes it, tells a lock of java.util.concurrent from a monitor.
static enum jfr_type type_of(const struct segment *segment, uint32_t context) {
  for (int depth = 0; depth < 2 && context != CONTEXT_ROOT; depth++) {
    const struct frame *frame = &segment->frames[segment->contexts[context].frame];
    struct text holder = segment->functions[frame->function].holder;
    if (text_starts_with(holder, "java.util.concurrent.locks.")) return JFR_THREAD_PARK;
    context = segment->contexts[context].parent;
  }
  return JFR_MONITOR_ENTER;
}

// A piece whose start was not chosen is a wait of its own.
static uint64_t waits_in(const struct jfr_waits *waits, const struct sample *sample) {
  uint64_t pieces =
      is_of_many_threads(waits, sample) ? sample->values[LOCK_NS] / LONGEST_PIECE_NS : 0;
  return MAX(sample->values[LOCK_WAITS], pieces + 1);
}

// A sample's waits lie end to end, but they all ended within its last second.
static struct held_wait wait_of(struct jfr_waits *waits, const struct sample *sample,
                                uint64_t index) {
  uint64_t ns = sample->values[LOCK_NS], count = waits_in(waits, sample);
  uint64_t before = scale(ns, index, count), through = scale(ns, index + 1, count);
  return (struct held_wait){
      .place = jfr_place_of(waits->constants, sample),
      .type = type_of(waits->constants->segment, sample->context),
      .end_ns = sample->time_ns - scale(MIN(ns, NS_PER_SECOND), count - index - 1, count),
      .ns = through - before,
  };
}

static bool is_last_of_site(const struct jfr_waits *waits, size_t i) {
  return i + 1 == waits->count || compare_sites(&waits->samples[i], &waits->samples[i + 1]) != 0;
}

void jfr_waits_write(struct jfr_waits *waits) {
  struct jfr_file *file = waits->constants->file;
  for (size_t i = 0; i < waits->count; i++) {
    const struct sample *sample = &waits->samples[i];
    uint64_t count = waits_in(waits, sample) - is_last_of_site(waits, i);
    for (uint64_t index = 0; index < count && !ferror(file->out); index++) {
      waits->make_room(waits->state, sample->time_ns);
      struct held_wait wait = wait_of(waits, sample, index);
      write_wait(file, &wait);
    }
  }
  // These come last, since their keys must stay good.
  for (size_t i = 0; i < waits->count; i++) {
    if (!is_last_of_site(waits, i)) continue;
    const struct sample *sample = &waits->samples[i];
    waits->held =
        reserve(waits->held, &waits->held_capacity, waits->held_count + 1, sizeof *waits->held);
    waits->held[waits->held_count++] = wait_of(waits, sample, waits_in(waits, sample) - 1);
  }
  waits->count = 0;
}

void jfr_waits_release(struct jfr_waits *waits) {
  free(waits->samples);
  free(waits->held);
}
