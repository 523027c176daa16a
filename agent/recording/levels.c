#include "agent/recording/levels.h"

#include "agent/recording/sample_queue.h"

struct level {
  uint64_t values[LEVEL_VALUES];
  uint32_t next_free;
  uint8_t event;
  bool is_open, has_changed;
  bool is_on_disk;  // so its key stays taken until its end is written too
};

static struct level *level_at(const struct levels *levels, uint32_t key) {
  return (struct level *)levels->rows.data + key - 1;
}

void levels_init(struct levels *levels) {
  *levels = (struct levels){.allowance.limit = SIZE_MAX / 2};
  levels->rows.allowance = levels->owners.allowance = &levels->allowance;
}

void levels_release(struct levels *levels) {
  buffer_release(&levels->rows);
  buffer_release(&levels->owners);
  levels->first_free = 0;
}

static uint32_t take_key(struct levels *levels) {
  uint32_t key = levels->first_free;
  if (key) {
    levels->first_free = level_at(levels, key)->next_free;
    return key;
  }
  if (levels_count(levels) == MAX_LEVELS || !buffer_extend(&levels->rows, sizeof(struct level)))
    return 0;
  if (buffer_extend(&levels->owners, sizeof(struct dictionary_ids))) {
    return (uint32_t)levels_count(levels);
  }
  levels->rows.size -= sizeof(struct level);
  return 0;
}

static void give_key(struct levels *levels, uint32_t key) {
  *level_at(levels, key) = (struct level){.next_free = levels->first_free};
  levels->first_free = key;
}

uint32_t levels_open(struct levels *levels, enum event_kind event, struct dictionary_ids owner) {
  uint32_t key = take_key(levels);
  if (!key) return 0;
  *level_at(levels, key) = (struct level){.event = (uint8_t)event, .is_open = true};
  *levels_owner(levels, key) = owner;
  return key;
}

void levels_set(struct levels *levels, uint32_t key, const uint64_t values[LEVEL_VALUES]) {
  struct level *level = level_at(levels, key);
  level->has_changed |= memcmp(level->values, values, sizeof level->values) != 0;
  memcpy(level->values, values, sizeof level->values);
}

void levels_close(struct levels *levels, uint32_t key) {
  struct level *level = level_at(levels, key);
  *levels_owner(levels, key) = (struct dictionary_ids){ID_OVERFLOW, CONTEXT_ROOT};
  if (level->is_on_disk) {
    *level = (struct level){.event = level->event, .has_changed = true, .is_on_disk = true};
  } else {
    give_key(levels, key);
  }
}

static void encode_event(const struct levels *levels, enum event_kind event, uint64_t now_ns,
                         const uint64_t *new_segment_ns, struct block_writer *writer) {
  struct sample batch[SAMPLE_BATCH];
  size_t count = 0;
  for (uint32_t key = 1; key <= levels_count(levels); key++) {
    const struct level *level = level_at(levels, key);
    bool is_repeated = new_segment_ns && level->is_on_disk;
    if (level->event != event || !(is_repeated ? level->is_open : level->has_changed)) continue;
    const struct dictionary_ids *owner = levels_owner(levels, key);
    struct sample *sample = &batch[count++];
    *sample = (struct sample){.time_ns = is_repeated ? *new_segment_ns : now_ns,
                              .thread = owner->thread,
                              .context = owner->context,
                              .event = event,
                              .values[LEVEL_KEY] = key};
    memcpy(sample->values, level->values, sizeof level->values);
    if (count < SAMPLE_BATCH) continue;
    samples_encode(batch, count, writer);
    count = 0;
  }
  if (count) samples_encode(batch, count, writer);
}

void levels_encode(const struct levels *levels, uint64_t now_ns, const uint64_t *new_segment_ns,
                   struct block_writer *writer) {
  for (enum event_kind event = 0; event < EVENT_KIND_COUNT; event++) {
    if (event_is_level(event)) encode_event(levels, event, now_ns, new_segment_ns, writer);
  }
}

// Low keys are used first, so that the table can shrink.
void levels_commit(struct levels *levels) {
  uint32_t count = (uint32_t)levels_count(levels);
  while (count && !level_at(levels, count)->is_open) count--;
  buffer_shrink(&levels->rows, count * sizeof(struct level));
  buffer_shrink(&levels->owners, count * sizeof(struct dictionary_ids));
  levels->first_free = 0;
  for (uint32_t key = count; key; key--) {
    struct level *level = level_at(levels, key);
    level->is_on_disk |= level->has_changed;
    level->has_changed = false;
    if (!level->is_open) give_key(levels, key);
  }
}
