// A key is a head word, the frames, and the class's signature, padded with zeros.
#include "agent/alloc/exact.h"

#include "agent/alloc/creator.h"
#include "agent/alloc/missed.h"
#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/pause_log.h"
#include "agent/threads/registry.h"

enum {
  WORD = sizeof(uint64_t),
  LONGEST_SIGNATURE = (LONGEST_COUNT_KEY - 1 - CREATOR_WORDS) * WORD
};

union head {
  uint64_t word;
  struct {
    uint32_t latest_pause;
    uint16_t frame_words, signature_size;
  };
};

static size_t copy_from_jvmti(jclass type, char *into) {
  char *signature = NULL;
  (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL);
  struct text text = text_of(signature ? signature : "");
  size_t size = text.size <= LONGEST_SIGNATURE ? text.size : 0;
  memcpy(into, text.bytes, size);
  jvm_free(signature);
  return size;
}

// Gives the signature's size, or 0 when it is too long.
static size_t put_class(uint64_t *words, jclass type) {
  char *bytes = (char *)words;
  size_t size = heap_class_signature(type, bytes, LONGEST_SIGNATURE);
  if (!size) size = copy_from_jvmti(type, bytes);
  memset(bytes + size, 0, -size % WORD);
  return size;
}

void exact_count(const struct allocation *allocation, const struct source_setting *setting) {
  struct thread *thread = allocation->thread;
  uint64_t missed = missed_before(thread, allocation->jni, allocation->size);
  if (missed) {
    atomic_fetch_add_explicit(&thread->alloc.missed.bytes, missed, memory_order_relaxed);
    registry_flag(thread);
  }

  uint64_t words[LONGEST_COUNT_KEY];
  union head head = {.latest_pause = (uint32_t)pause_log_latest()};
  head.frame_words = (uint16_t)creator_capture(allocation->jni, words + 1);
  head.signature_size = (uint16_t)put_class(words + 1 + head.frame_words, allocation->type);
  words[0] = head.word;
  struct count_key key = {words, 1 + head.frame_words + (head.signature_size + WORD - 1) / WORD};
  enum count_result result =
      head.signature_size
          ? count_table_add(&thread->alloc.counts, setting->blocks, key, allocation->size)
          : COUNT_REFUSED;
  if (result == COUNT_OF_NEW_KEY) {
    registry_flag(thread);
    source_wake_if_crowded(setting);
  } else if (result == COUNT_REFUSED) {
    capturing_store(allocation, words + 1, head.frame_words,
                    (struct site_totals){allocation->size, 1}, (struct site_totals){0});
  }
}

struct site_key exact_site_of(struct count_key key, uint64_t *latest_pause) {
  union head head = {key.words[0]};
  *latest_pause = head.latest_pause;
  return (struct site_key){(const char *)(key.words + 1 + head.frame_words), head.signature_size,
                           key.words + 1, head.frame_words};
}
