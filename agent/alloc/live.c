#include "agent/alloc/live.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/weight.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/pause_log.h"
#include "agent/os/safe_read.h"
#include "lockfree/pages.h"

struct object {
  tether reference;
  uint64_t bytes;
  uint32_t objects, generation;
  uint32_t level;
  bool has_survived;
};

// The JVM keeps two words for each reference.
enum { MEMORY_PER_OBJECT = sizeof(struct object) + RECORDER_LEVEL_MEMORY + 16 };
enum { FEWEST_OBJECTS = 256, MOST_OBJECTS = 1 << 18, SHARE_OF_SPARE = 6 };

static _Atomic(uint64_t) threshold;  // 0 while off

static struct table {
  struct object *objects;
  size_t count, capacity, most_used;
  struct quota *spare;
  bool pauses_collect;               // otherwise a pause is only a step of a concurrent collection
  uintptr_t collection_counters[2];  // the JVM's, young and full
  uint64_t swept_at_pause, swept_at_collection;
  bool needs_sweep;
  uint32_t passed_over_before;  // older generations have been through a collection
  uint64_t thinnings, random;
} table;

static void set_threshold(uint64_t bytes) {
  atomic_store_explicit(&threshold, bytes, memory_order_relaxed);
}

static uint64_t threshold_now(void) {
  return atomic_load_explicit(&threshold, memory_order_relaxed);
}

bool live_is_on(void) {
  return threshold_now() != 0;
}

struct site_totals live_admit(struct site_totals weight, uint64_t *random) {
  uint64_t least = threshold_now();
  return least ? weight_thinned(weight, least, random) : (struct site_totals){0};
}

bool live_start(struct quota *spare) {
  if (table.objects) return true;
  size_t capacity = MIN(spare->limit / SHARE_OF_SPARE, quota_left(spare)) / MEMORY_PER_OBJECT;
  capacity = MAX(FEWEST_OBJECTS, MIN(capacity, MOST_OBJECTS));
  if (!quota_take(spare, capacity * MEMORY_PER_OBJECT)) return false;
  table = (struct table){
      .objects = pages_reserve(capacity * sizeof(struct object)),
      .capacity = capacity,
      .spare = spare,
      .pauses_collect = !vm_flag_is_on("UseZGC") && !vm_flag_is_on("UseShenandoahGC"),
      .collection_counters = {perf_counter_find("sun.gc.collector.0.invocations"),
                              perf_counter_find("sun.gc.collector.1.invocations")},
      .random = (uint64_t)clock_now(),
  };
  if (!table.objects) quota_give(spare, capacity * MEMORY_PER_OBJECT);
  set_threshold(table.objects != NULL);
  return live_is_on();
}

static void record(const struct object *object) {
  aggregator_set_level(
      object->level, (uint64_t[]){[LIVE_BYTES] = object->bytes,
                                  [LIVE_OBJECTS] = object->objects,
                                  [LIVE_SURVIVED_BYTES] = object->has_survived ? object->bytes : 0,
                                  [LIVE_GENERATION] = object->generation});
}

static void forget(JNIEnv *jni, struct object *object) {
  tether_release(jni, object->reference);
  aggregator_close_level(object->level);
  *object = table.objects[--table.count];
}

// The pauses of G1's marking leave young objects alone. Gives a pause that is not after the latest
// one that did not.
static uint32_t latest_collection(uint64_t pause) {
  if (!table.collection_counters[0]) return (uint32_t)pause;
  uint64_t all =
      safe_read_u64(table.collection_counters[0]) + safe_read_u64(table.collection_counters[1]);
  uint64_t collections = all - table.swept_at_collection;
  table.swept_at_collection = all;
  if (!collections) return table.passed_over_before;
  return (uint32_t)MIN(pause, table.swept_at_pause + collections);
}

// ZGC clears weak references only in its major collections, of which JVMTI does not tell. But one
// object's end shows that all older ones have been looked at.
static void sweep(JNIEnv *jni) {
  uint64_t pause = pause_log_latest();
  if (table.pauses_collect && pause == table.swept_at_pause && !table.needs_sweep) return;
  uint32_t before = table.pauses_collect ? latest_collection(pause) : table.passed_over_before;
  table.swept_at_pause = pause;
  table.needs_sweep = false;
  for (size_t i = table.count; i--;) {
    if (!tether_is_cut(jni, table.objects[i].reference)) continue;
    if (!table.pauses_collect) before = MAX(before, table.objects[i].generation + 1);
    forget(jni, &table.objects[i]);
  }
  table.passed_over_before = before;
  for (struct object *each = table.objects; each < table.objects + table.count; each++) {
    if (each->has_survived || each->generation >= before) continue;
    each->has_survived = true;
    record(each);
  }
}

static void thin(JNIEnv *jni) {
  uint64_t lightest = UINT64_MAX;
  for (size_t i = 0; i < table.count; i++) lightest = MIN(lightest, table.objects[i].bytes);
  set_threshold(2 * MAX(lightest, threshold_now()));
  table.thinnings++;
  for (size_t i = table.count; i--;) {
    struct object *object = &table.objects[i];
    struct site_totals weight =
        live_admit((struct site_totals){object->bytes, object->objects}, &table.random);
    object->bytes = weight.bytes;
    object->objects = (uint32_t)MIN(weight.objects, UINT32_MAX);
    record(object);
    if (!weight.bytes) forget(jni, object);
  }
}

static void make_room(void) {
  JNIEnv *jni = jvm_enter();
  if (!jni) return;
  sweep(jni);
  while (table.count > table.capacity / 4 * 3) thin(jni);
  jvm_leave(jni);
}

static void drop(tether reference) {
  JNIEnv *jni = jvm_enter();
  if (!jni) return;
  tether_release(jni, reference);
  jvm_leave(jni);
}

void live_add(tether reference, struct site_totals weight, uint32_t latest_pause, uint32_t thread,
              uint32_t context) {
  if (table.objects && table.count == table.capacity) make_room();
  weight = live_admit(weight, &table.random);
  if (!weight.bytes || table.count == table.capacity) {
    drop(reference);
    return;
  }
  struct object *object = &table.objects[table.count++];
  *object =
      (struct object){reference, weight.bytes, (uint32_t)MIN(weight.objects, UINT32_MAX),
                      latest_pause, .level = aggregator_open_level(EVENT_LIVE, thread, context)};
  record(object);
  table.most_used = MAX(table.most_used, table.count);
  // It may have been collected before the latest sweep.
  table.needs_sweep |= latest_pause < table.swept_at_pause;
}

void live_publish(void) {
  if (!table.objects) return;
  JNIEnv *jni = jvm_enter();
  if (jni) {
    sweep(jni);
    jvm_leave(jni);
  }
  if (table.count < table.capacity / 4) set_threshold(MAX(1, threshold_now() / 2));
  aggregator_set_counter("live.followed", table.count);
  aggregator_set_counter("live.thinnings", table.thinnings);
  aggregator_set_counter("live.threshold_bytes", threshold_now());
}

void live_stop(bool has_recording) {
  if (!table.objects) return;
  set_threshold(0);
  JNIEnv *jni = jvm_enter();
  for (size_t i = 0; i < table.count; i++) {
    if (jni) tether_release(jni, table.objects[i].reference);
    if (has_recording) aggregator_close_level(table.objects[i].level);
  }
  if (jni) jvm_leave(jni);
  pages_release(table.objects, table.capacity * sizeof(struct object));
  quota_give(table.spare, table.capacity * MEMORY_PER_OBJECT);
  table = (struct table){0};
}

size_t live_memory(void) {
  return table.most_used * sizeof(struct object);
}
