// A key is a head word, the frames, and the class's signature, padded with zeros.
#include "agent/alloc/exact.h"

#include "agent/alloc/creator.h"
#include "agent/alloc/missed.h"
#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/pause_log.h"
#include "agent/threads/registry.h"

enum { WORD = sizeof(uint64_t), LONGEST_NAME = (LONGEST_COUNT_KEY - 1 - CREATOR_WORDS) * WORD - 2 };

union head {
  uint64_t word;
  struct {
    uint32_t latest_pause;
    uint16_t frame_words, signature_size;
  };
};

// Gives its size, or 0 when it is too long. An array's name is a signature already.
static size_t put_signature(uint64_t *words, struct text name) {
  if (name.size > LONGEST_NAME) return 0;
  bool is_signature = name.bytes[0] == '[' || name.bytes[name.size - 1] == ';';
  size_t size = is_signature ? name.size : name.size + 2;
  words[(size - 1) / WORD] = 0;
  char *bytes = (char *)words;
  bytes[0] = 'L';
  bytes[size - 1] = ';';
  memcpy(bytes + !is_signature, name.bytes, name.size);
  return size;
}

static size_t put_class(uint64_t *words, jclass type) {
  struct text name = heap_class_name(type);
  if (name.size > 0) return put_signature(words, name);
  char *signature = NULL;
  (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL);
  size_t size = signature ? put_signature(words, text_of(signature)) : 0;
  jvm_free(signature);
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
