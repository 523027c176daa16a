#include "tools/dunlin/leaks/replay.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/recording/level_state.h"
#include "tools/dunlin/query/runs.h"

// No machine has this much, and the sum of all levels then fits its type.
static const uint64_t LARGEST_AMOUNT = UINT64_C(1) << 42;

// How long a sample may wait for its flush.
static const uint64_t LATEST_SAMPLE_NS = NS_PER_MINUTE;

// The least time that two flushes take.
static const uint64_t TWO_FLUSHES_NS = 1800 * NS_PER_MS;

struct level_entry {
  uint32_t segment;  // the latest that stated it; 0 when it is not there
  enum event_kind event;
  struct holding holding;
  // What it adds to the split.
  int64_t *total;
  int64_t bytes, blocks;
};

struct playing {
  struct replay *replay;
  struct segment *segment;
  struct places places;
  bool *threads;
};

void replay_start(struct replay *replay, const struct recording *recording,
                  const struct query *query, struct range range,
                  const struct range followed[SIDES]) {
  *replay = (struct replay){
      recording,
      query,
      range,
      {sites_create(EVENT_LIVE, followed[SIDE_HEAP]),
       sites_create(EVENT_NATIVE_LIVE, followed[SIDE_NATIVE])},
      .split = {range, .has_native = followed[SIDE_NATIVE].to_ns == range.to_ns},
      .level_ids = map_create(),
  };
}

// Sites that were followed to some earlier time stay as they were then.
static bool is_following(const struct replay *replay, enum side side, uint64_t time_ns) {
  uint64_t end_ns = replay->sites[side].range.to_ns;
  return time_ns < end_ns || end_ns == replay->range.to_ns;
}

static void update_site(struct replay *replay, struct level_entry *level, struct site *site,
                        const uint64_t *values, uint64_t time_ns) {
  enum side side = level->event == EVENT_LIVE ? SIDE_HEAP : SIDE_NATIVE;
  if (level->event != EVENT_FOOTPRINT && is_following(replay, side, time_ns)) {
    sites_update(&replay->sites[side], &level->holding, site, values, time_ns);
  }
}

static void update_split(struct replay *replay, struct level_entry *level, int64_t *total,
                         uint64_t bytes, uint64_t blocks) {
  replay->split.native_blocks += (int64_t)blocks - level->blocks;
  if (level->total != NULL) *level->total -= level->bytes;
  if (total != NULL) *total += (int64_t)bytes;
  level->total = total;
  level->bytes = (int64_t)bytes;
  level->blocks = (int64_t)blocks;
}

static void end_level(struct replay *replay, struct level_entry *level, uint64_t time_ns) {
  if (level->segment == 0) return;
  update_site(replay, level, NULL, (uint64_t[LEVEL_VALUES]){0}, time_ns);
  update_split(replay, level, NULL, 0, 0);
  level->segment = 0;
}

// A segment starts with all the levels that hold, so the others have ended.
static void end_unstated_levels(struct replay *replay, uint64_t time_ns) {
  for (size_t i = 0; i < replay->level_count; i++) {
    if (replay->levels[i].segment != replay->segments) {
      end_level(replay, &replay->levels[i], time_ns);
    }
  }
}

static void finish_reading(struct replay *replay) {
  if (replay->reading_ns != 0) split_take_reading(&replay->split, replay->reading_ns);
  replay->reading_ns = 0;
}

static void play_footprint(struct playing *playing, struct level_entry *level,
                           const struct sample *sample) {
  const struct segment *segment = playing->segment;
  struct replay *replay = playing->replay;
  const struct frame *frame = &segment->frames[segment->contexts[sample->context].frame];
  struct text label = segment->functions[frame->function].name;
  int part = 0;
  while (part < FOOTPRINT_PARTS && !text_equal(label, text_of(footprint_label(part)))) part++;
  // The recorder may have had no room for the label, but the level is the same.
  int64_t *total = part < FOOTPRINT_PARTS ? &replay->split.parts[part] : level->total;
  update_split(replay, level, total, sample->values[FOOTPRINT_BYTES], 0);
  if (total != &replay->split.parts[FOOTPRINT_PROCESS]) return;
  replay->split.old_collections = sample->values[FOOTPRINT_OLD_COLLECTIONS];
  // A new segment repeats the latest reading, while the native sites have moved on.
  if (sample->values[FOOTPRINT_READING] != replay->reading) replay->reading_ns = sample->time_ns;
  replay->reading = sample->values[FOOTPRINT_READING];
}

static void play_site(struct playing *playing, struct level_entry *level,
                      const struct sample *sample) {
  struct replay *replay = playing->replay;
  enum side side = sample->event == EVENT_LIVE ? SIDE_HEAP : SIDE_NATIVE;
  struct place place = place_of(&playing->places, sample->context);
  if (side == SIDE_HEAP) {
    place.owner = OWNER_APPLICATION;
  } else {
    update_split(replay, level, &replay->split.native[place.owner],
                 sample->values[NATIVE_RESIDENT_BYTES],
                 place.is_mapping ? 0 : sample->values[NATIVE_LIVE_BLOCKS]);
  }
  if (!is_following(replay, side, sample->time_ns)) return;
  bool counts = place.is_chosen && playing->threads[sample->thread];
  update_site(replay, level,
              counts ? sites_find(&replay->sites[side], &place, sample->context) : NULL,
              sample->values, sample->time_ns);
}

static void play_allocation(struct playing *playing, const struct sample *sample) {
  struct sites *sites = &playing->replay->sites[SIDE_HEAP];
  if (sites->count == 0 || sample->time_ns < sites->range.from_ns ||
      sample->time_ns >= sites->range.to_ns || !playing->threads[sample->thread]) {
    return;
  }
  struct place place = place_of(&playing->places, sample->context);
  if (place.is_chosen) sites_note_allocation(sites, &place, sample->values[ALLOC_BYTES]);
}

static struct level_entry *level_for(struct replay *replay, uint64_t key) {
  uint32_t id = id_map_get(&replay->level_ids, key);
  if (id != 0) return &replay->levels[id - 1];
  size_t count = ++replay->level_count;
  replay->levels = reserve(replay->levels, &replay->level_capacity, count, sizeof *replay->levels);
  replay->levels[count - 1] = (struct level_entry){0};
  map_put(&replay->level_ids, key, (uint32_t)count);
  return &replay->levels[count - 1];
}

static void play(struct playing *playing, struct sample *sample) {
  struct replay *replay = playing->replay;
  // A flush writes the footprint after the sites.
  if (sample->event != EVENT_FOOTPRINT || sample->time_ns > replay->reading_ns) {
    finish_reading(replay);
  }
  struct level_entry *level = level_for(replay, sample->values[LEVEL_KEY]);
  bool ends = level_has_ended(sample);
  if (ends || level->event != sample->event) end_level(replay, level, sample->time_ns);
  if (ends) return;
  if (level->event != sample->event) *level = (struct level_entry){.event = sample->event};
  level->segment = replay->segments;
  for (int i = 0; i < event_amount_count(sample->event); i++) {
    sample->values[i] = MIN(sample->values[i], LARGEST_AMOUNT);
  }
  (sample->event == EVENT_FOOTPRINT ? play_footprint : play_site)(playing, level, sample);
}

static bool is_level(const struct sample *sample) {
  return event_is_level(sample->event) && sample->values[LEVEL_KEY] != 0;
}

// A segment's first flush repeats the levels that hold, among its new ones, and dates them at the
// flush before. Both are 0 when it has no levels.
struct opening {
  uint64_t repeated_ns, flush_ns;
};

static struct opening opening_of(struct segment *segment) {
  struct opening opening = {0};
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    uint64_t time_ns = sample.time_ns;
    if (!is_level(&sample) || time_ns == opening.repeated_ns || time_ns == opening.flush_ns)
      continue;
    if (opening.repeated_ns != opening.flush_ns) break;
    opening.repeated_ns = opening.flush_ns == 0 ? time_ns : MIN(opening.flush_ns, time_ns);
    opening.flush_ns = MAX(opening.flush_ns, time_ns);
  }
  segment_rewind(segment);
  return opening;
}

void replay_segment(struct replay *replay, const char *path, struct segment *segment) {
  struct opening opening = opening_of(segment);
  // When the disk is full, a segment may have its totals and nothing else.
  if (opening.flush_ns == 0 || opening.repeated_ns >= replay->recording->wanted.to_ns) return;
  struct playing playing = {replay,
                            segment,
                            {segment, replay->query, NULL, NULL},
                            scope_choose_threads(replay->recording->scope, segment)};
  replay->split.is_glibc =
      text_equal(run_property(segment, "footprint.allocator"), text_of("glibc"));
  replay->split.allocator_is_low = run_counter(segment, "footprint.cut_short") > 0;
  uint64_t start_ns = segment->identity.start_ns;
  bool repeats =
      segment->identity.sequence > 1 && opening.repeated_ns - start_ns < LATEST_SAMPLE_NS;
  // Late samples may start a segment before its levels, which were there all the same.
  bool starts_midway = replay->segments++ == 0 && repeats;
  for (int side = 0; side < SIDES; side++) {
    if (is_following(replay, side, opening.repeated_ns)) replay->last_paths[side] = path;
  }
  // The repeated levels have the values of the first flush, so its new ones are of the same moment.
  // Without new ones its time is not written, but flushes are about a second apart.
  uint64_t gap_ns = opening.flush_ns - opening.repeated_ns;
  bool is_dated = !repeats || (gap_ns > 0 && gap_ns < TWO_FLUSHES_NS);
  uint64_t opened_ns = repeats && is_dated ? opening.flush_ns : opening.repeated_ns;
  uint64_t true_ns = MIN(opened_ns + (is_dated ? 0 : NS_PER_SECOND), segment->identity.end_ns);
  bool is_opening = true;
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event == EVENT_ALLOC) play_allocation(&playing, &sample);
    if (!is_level(&sample) || sample.time_ns >= replay->recording->wanted.to_ns) continue;
    if (is_opening && sample.time_ns > opening.flush_ns) {
      end_unstated_levels(replay, true_ns);
      is_opening = false;
    }
    if (sample.time_ns <= opened_ns) sample.time_ns = starts_midway ? start_ns : true_ns;
    play(&playing, &sample);
  }
  if (is_opening) end_unstated_levels(replay, true_ns);
  finish_reading(replay);
  places_release(&playing.places);
  free(playing.threads);
}

void replay_each_object(const struct replay *replay,
                        void (*visit)(void *state, const struct holding *holding), void *state) {
  for (size_t i = 0; i < replay->level_count; i++) {
    const struct level_entry *level = &replay->levels[i];
    if (level->event == EVENT_LIVE && level->holding.site != NULL) visit(state, &level->holding);
  }
}

void replay_release(struct replay *replay) {
  for (int side = 0; side < SIDES; side++) sites_release(&replay->sites[side]);
  free(replay->levels);
  id_map_release(&replay->level_ids);
}
