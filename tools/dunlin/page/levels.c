#include "tools/dunlin/page/levels.h"

enum change { TAKEN_AWAY, ADDED };

static void change(struct placer *placer, struct layer *layer, const struct sample *level,
                   enum change direction, uint64_t time_ns) {
  if (level->time_ns == 0 || &events[level->event] != query_levels(&layer->query)) return;
  if (!placer_chooses(placer, level)) return;
  uint64_t values[ROW_VALUES] = {0};
  values_add_sample(values, first_level_value(layer->query.event), level);
  for (int i = 0; direction == TAKEN_AWAY && i < ROW_VALUES; i++) values[i] = -values[i];
  struct cell_key key = {placer_node(placer, layer, false, level),
                         placer_thread(placer, level->thread),
                         timeline_bucket(&placer->page->timeline, time_ns)};
  sheet_add(&layer->stacks, key, values);
}

static struct sample level_at(const struct level_state *state, uint64_t key) {
  return key > 0 && key <= state->count ? state->levels[key - 1] : (struct sample){0};
}

// The start of its run's next segment, if that follows directly, so that no gap shows.
static uint64_t end_of(const struct recording *recording, size_t index) {
  const struct segment_entry *entry = &recording->list.entries[index];
  bool is_continued = index + 1 < recording->list.count &&
                      entry[1].identity.run_id == entry->identity.run_id &&
                      entry[1].identity.sequence == entry->identity.sequence + 1;
  return is_continued ? entry[1].identity.start_ns : entry->identity.end_ns;
}

void levels_add_segment(struct placer *placer, struct layer *layer, const struct census *census,
                        const struct recording *recording, size_t entry, struct segment *segment) {
  bool remains = census->until_ns[entry] != 0;
  uint64_t until_ns = remains ? census->until_ns[entry] : recording->wanted.to_ns;
  struct level_state state = {0};
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (!event_is_level(sample.event) || sample.time_ns >= until_ns) continue;
    struct sample before = level_at(&state, sample.values[LEVEL_KEY]);
    if (!level_state_update(&state, &sample)) out_of_memory();
    struct sample after = level_at(&state, sample.values[LEVEL_KEY]);
    change(placer, layer, &before, TAKEN_AWAY, sample.time_ns);
    change(placer, layer, &after, ADDED, sample.time_ns);
  }
  for (size_t i = 0; !remains && i < state.count; i++) {
    change(placer, layer, &state.levels[i], TAKEN_AWAY, end_of(recording, entry));
  }
  level_state_release(&state);
  segment_rewind(segment);
}
