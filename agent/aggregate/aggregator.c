#include "agent/aggregate/aggregator.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/aggregate/frames.h"
#include "agent/aggregate/thread_names.h"
#include "agent/base/allowance.h"
#include "agent/os/clock.h"
#include "agent/os/warn.h"

static struct recorder *recorder;
static struct allowance allowance;
static size_t depth_limit;
static size_t work_size;
static uint32_t generation;  // never repeats, from run to run either
static int64_t epoch_offset;
static uint64_t *scratch;
static uint32_t *frames;  // of the stack in hand, leaf first
static size_t frame_count;

// The last stack, root first. The next one mostly starts the same way.
static struct step { uint32_t frame, context; } * path;
static size_t path_size;

static void follow_wall_clock(void) {
  epoch_offset = clock_read(CLOCK_REALTIME) - clock_now();
}

static void begin_generation(void) {
  generation++;
  path_size = 0;
  frames_forget();
}

bool aggregator_start(struct recorder *for_recorder, uint32_t depth, size_t memory) {
  depth_limit = depth;
  allowance.limit = memory;
  size_t scratch_size = raw_stack_capacity(depth) * sizeof *scratch;
  work_size = scratch_size + (depth_limit + 1) * (sizeof *path + sizeof *frames);
  scratch = allowance_resize(&allowance, NULL, 0, work_size);
  if (!scratch) return false;
  path = (struct step *)((char *)scratch + scratch_size);
  frames = (uint32_t *)(path + depth_limit + 1);
  recorder = for_recorder;
  frames_start(recorder, memory - allowance.used);
  follow_wall_clock();
  begin_generation();
  return true;
}

void aggregator_release(void) {
  frames_forget();
  allowance_free(&allowance, scratch, work_size);
  scratch = NULL;
  recorder = NULL;
}

uint32_t aggregator_generation(void) {
  return generation;
}

// Fills `frames`. A virtual thread's stack ends at its own root, without its carrier's frames.
static size_t name_stack(const uint64_t *words, size_t size) {
  size_t count = 0;
  frames_prefetch(words, size);
  for (size_t i = 0; i < size; i++) {
    if (raw_tag_of(words[i]) == RAW_METHOD_CHECK) continue;
    const struct named_frames *named = frames_name(&words[i]);
    if (named->role == ROLE_CARRIER_TOP && i > 0 && raw_tag_of(words[i]) == RAW_METHOD_ID) {
      // AsyncGetCallTrace passes over the frames that are still in the heap.
      frames[count++] = frames_mark(MARK_SUSPENDED_FRAMES);
      break;
    }
    for (size_t inlined = 0; inlined < named->count; inlined++) {
      if (count == depth_limit) {
        frames[count++] = frames_mark(MARK_TRUNCATED);
        return count;
      }
      frames[count++] = named->ids[inlined];
    }
    if (named->role == ROLE_CONTINUATION_ROOT) break;
  }
  return count;
}

static uint32_t context_of(const uint32_t *leaf_first, size_t count) {
  uint32_t context = CONTEXT_ROOT;
  for (size_t level = 0; level < count; level++) {
    uint32_t frame = leaf_first[count - 1 - level];
    if (level >= path_size || path[level].frame != frame) {
      path[level] = (struct step){frame, recorder_context(recorder, context, frame)};
      path_size = level + 1;
    }
    context = path[level].context;
  }
  return count ? context : aggregator_mark(MARK_NO_JAVA_FRAME);
}

uint32_t aggregator_stack(const uint64_t *words, size_t size) {
  frame_count = name_stack(words, size);
  return context_of(frames, frame_count);
}

struct function aggregator_function_at(size_t depth) {
  return depth < frame_count ? recorder_function_of(recorder, frames[depth]) : (struct function){0};
}

uint32_t aggregator_trimmed_stack(const uint64_t *words, size_t size,
                                  bool (*passes_over)(struct text holder, struct text name)) {
  size_t count = frame_count = name_stack(words, size), trimmed = 0;
  for (size_t i = 0; i + 1 < count; i++) {
    struct function function = recorder_function_of(recorder, frames[i]);
    if (!function.holder.size) continue;
    if (!passes_over(function.holder, function.name)) break;
    trimmed = i + 1;
  }
  return context_of(frames + trimmed, count - trimmed);
}

uint32_t aggregator_first_frame(const uint64_t *words, size_t size,
                                bool (*passes_over)(struct text holder, struct text name)) {
  size_t count = name_stack(words, size);
  for (size_t i = 0; i < count; i++) {
    struct function function = recorder_function_of(recorder, frames[i]);
    if (!passes_over(function.holder, function.name)) {
      return aggregator_callee(CONTEXT_ROOT, frames[i]);
    }
  }
  return count ? aggregator_callee(CONTEXT_ROOT, frames[0]) : aggregator_mark(MARK_NO_JAVA_FRAME);
}

uint32_t aggregator_mark(enum mark mark) {
  return recorder_context(recorder, CONTEXT_ROOT, frames_mark(mark));
}

uint32_t aggregator_allocation(uint32_t caller, struct text type_signature) {
  return recorder_context(recorder, caller, frames_class(type_signature));
}

uint32_t aggregator_callee(uint32_t caller, uint32_t frame) {
  return recorder_context(recorder, caller, frame);
}

uint32_t aggregator_thread(struct thread *thread, int64_t time) {
  return thread_names_id(recorder, generation, thread, time);
}

uint32_t aggregator_thread_group(const char *name) {
  return recorder_thread(recorder, 0, text_of(name));
}

uint64_t aggregator_epoch_time(int64_t time) {
  return (uint64_t)(time + epoch_offset);
}

void aggregator_add_sample(const struct sample *sample) {
  recorder_add(recorder, sample);
}

void aggregator_add_histogram(const struct histogram *histogram) {
  recorder_add_histogram(recorder, histogram);
}

void aggregator_add_span(const struct span *span) {
  recorder_add_span(recorder, span);
}

void aggregator_add(struct thread *thread, int64_t time, enum event_kind event, uint32_t context,
                    uint64_t first_value, uint64_t second_value) {
  struct sample sample = {
      .time_ns = aggregator_epoch_time(time),
      .thread = aggregator_thread(thread, time),
      .context = context,
      .event = event,
      .values = {first_value, second_value},
  };
  recorder_add(recorder, &sample);
}

uint32_t aggregator_open_level(enum event_kind event, uint32_t thread, uint32_t context) {
  return recorder_open_level(recorder, event, thread, context);
}

void aggregator_set_level(uint32_t key, const uint64_t values[LEVEL_VALUES]) {
  recorder_set_level(recorder, key, values);
}

void aggregator_close_level(uint32_t key) {
  recorder_close_level(recorder, key);
}

uint32_t aggregator_level_context(uint32_t key) {
  return recorder_level_context(recorder, key);
}

uint64_t *aggregator_scratch(void) {
  return scratch;
}

void aggregator_set_property(const char *key, const char *value) {
  recorder_set_property(recorder, key, value);
}

void aggregator_set_number(const char *key, uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  recorder_set_property(recorder, key, digits);
}

void aggregator_set_counter(const char *name, uint64_t value) {
  recorder_set_counter(recorder, name, value);
}

void aggregator_warn(const char *key, const char *sentence) {
  recorder_set_property(recorder, key, sentence);
  warn_user(sentence);
}

void aggregator_make_room(void) {
  if (recorder && recorder_is_crowded(recorder)) aggregator_flush(false);
}

void aggregator_flush(bool last) {
  uint32_t before = recorder_generation(recorder);
  follow_wall_clock();
  recorder_flush(recorder, aggregator_epoch_time(clock_now()), last);
  if (recorder_generation(recorder) != before) begin_generation();
}

void aggregator_note(const char *sentence) {
  recorder_note(recorder, aggregator_epoch_time(clock_now()), sentence);
}

void aggregator_each_fact(void (*visit)(const char *key, const char *value)) {
  recorder_each_fact(recorder, visit);
}

size_t aggregator_memory(void) {
  return allowance.used + frames_memory() + recorder_memory(recorder);
}
