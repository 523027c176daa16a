#include "agent/alloc/capturing.h"

#include "agent/alloc/tether.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/pause_log.h"
#include "agent/spans/sampling.h"
#include "agent/threads/registry.h"

enum { USUAL_SIGNATURE = 256 };

static struct source_setting setting;
static struct site_table *sites;
static atomic_bool dropped_events;

void capturing_start(const struct source_setting *shared, struct site_table *table) {
  setting = *shared;
  sites = table;
}

bool capturing_dropped_events(void) {
  // Acquire: pairs with the release in publish.
  return atomic_exchange_explicit(&dropped_events, false, memory_order_acquire);
}

struct capture {
  struct site_totals counted, followed;
  tether reference;  // until a ring has it
  uint64_t span;
};

static void publish(struct thread *thread, struct site *site, struct capture *capture) {
  uint64_t pause = pause_log_latest();
  struct site_totals counted = capture->counted, followed = capture->followed;
  struct ring_event event = {(uint64_t)clock_now(),
                             (uintptr_t)site,
                             {counted.bytes, objects_and_pause(counted.objects, pause)},
                             capture->span};
  if (site && counted.bytes && !ring_push(&thread->alloc.events, setting.blocks, &event)) {
    thread_count(thread, COUNT_BUFFERS_FULL, 1);
    // Release: pairs with the acquire in capturing_dropped_events.
    atomic_store_explicit(&dropped_events, true, memory_order_release);
  }
  event = (struct ring_event){capture->reference,
                              (uintptr_t)site,
                              {followed.bytes, objects_and_pause(followed.objects, pause)},
                              0};
  if (capture->reference && ring_push(&thread->alloc.followed, setting.blocks, &event)) {
    capture->reference = 0;
  }
  registry_flag(thread);
}

static void store(const struct allocation *allocation, const struct site_key *key,
                  struct capture capture) {
  struct thread *thread = allocation->thread;
  JNIEnv *jni = allocation->jni;
  if (capture.followed.bytes)
    capture.reference = tether_make(jni, allocation->object, allocation->size);
  site_table_join();
  site_table_enter();
  struct site *site =
      key ? site_table_count(sites, key, thread_tid(thread), capture.counted) : NULL;
  if (!site) {
    thread_alloc_add(thread->alloc.overflow, capture.counted.bytes, capture.counted.objects);
    thread_count(thread, key ? COUNT_SITES_FULL : COUNT_BUFFERS_FULL, 1);
  }
  publish(thread, site, &capture);
  site_table_exit();
  if (capture.reference) {
    tether_release(jni, capture.reference);
    thread_count(thread, COUNT_BUFFERS_FULL, 1);
  }
  source_wake_if_crowded(&setting);
  if (site_table_is_crowded(sites)) doorbell_ring(setting.background);
}

static void store_at(const struct allocation *allocation, const uint64_t *frames,
                     size_t frame_count, struct capture capture) {
  char copy[USUAL_SIGNATURE];
  size_t size = heap_class_signature(allocation->type, copy, sizeof copy);
  if (size) {
    store(allocation, &(struct site_key){copy, size, frames, frame_count}, capture);
    return;
  }
  char *name = NULL;
  (*jvmti)->GetClassSignature(jvmti, allocation->type, &name, NULL);
  struct site_key key = {name, name ? strlen(name) : 0, frames, frame_count};
  store(allocation, name ? &key : NULL, capture);
  jvm_free(name);
}

void capturing_store(const struct allocation *allocation, const uint64_t *frames,
                     size_t frame_count, struct site_totals counted, struct site_totals followed) {
  store_at(allocation, frames, frame_count, (struct capture){counted, .followed = followed});
}

void capturing_store_with_stack(const struct allocation *allocation, struct site_totals counted,
                                struct site_totals followed) {
  struct raw_stack stack;
  if (!capture_begin(&stack)) {
    store(allocation, NULL, (struct capture){counted, .followed = followed});
    return;
  }
  capture_caller(&stack);
  uint64_t span = counted.bytes ? span_for_sample(allocation->thread) : 0;
  store_at(allocation, stack.words, stack.size, (struct capture){counted, followed, .span = span});
  capture_end(&stack);
}
