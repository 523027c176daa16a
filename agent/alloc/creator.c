#include "agent/alloc/creator.h"

#include <stdatomic.h>

#include "agent/aggregate/aggregator.h"
#include "agent/capture/capture.h"
#include "agent/jvm/jvm.h"
#include "agent/stack/go_betweens.h"

enum { VERDICT_BITS = 13 };

// A hash of the top frame, whose lowest bit says whether its callers are needed.
static _Atomic(uint64_t) verdicts[1 << VERDICT_BITS];

static bool ask_whether_in_go_between(JNIEnv *jni) {
  jmethodID method;
  jlocation location;
  jclass holder;
  if ((*jvmti)->GetFrameLocation(jvmti, NULL, 0, &method, &location) ||
      (*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder)) {
    return true;
  }
  char *type = NULL, *name = NULL;
  (*jvmti)->GetClassSignature(jvmti, holder, &type, NULL);
  (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
  (*jni)->DeleteLocalRef(jni, holder);
  for (char *slash = type; slash && (slash = strchr(slash, '/'));) *slash = '.';
  bool is_one = !type || !name || is_go_between(text_of(type + 1), text_of(name));
  jvm_free(type);
  jvm_free(name);
  return is_one;
}

static bool needs_callers(JNIEnv *jni, const uint64_t *top, size_t size) {
  uint64_t hash = (top[0] ^ (size > 1 ? top[1] * 0x6a09e667f3bcc909U : 0)) * 0x9e3779b97f4a7c15U;
  _Atomic(uint64_t) *place = &verdicts[hash >> (64 - VERDICT_BITS)];
  uint64_t verdict = atomic_load_explicit(place, memory_order_relaxed);
  if (verdict >> 1 != hash >> 1) {
    verdict = hash >> 1 << 1 | ask_whether_in_go_between(jni);
    atomic_store_explicit(place, verdict, memory_order_relaxed);
  }
  return verdict & 1;
}

static size_t capture_frames(uint64_t *words, size_t frames) {
  struct raw_stack stack = {.words = words, .frames_left = frames};
  capture_top_of_caller(&stack);
  bool has_mark = stack.size > 1 && raw_tag_of(words[stack.size - 1]) == RAW_MARK;
  return stack.size - has_mark;
}

size_t creator_capture(JNIEnv *jni, uint64_t words[CREATOR_WORDS]) {
  size_t size = capture_innermost(jni, words);
  if (!size) size = capture_frames(words, 1);
  if (size && needs_callers(jni, words, size)) size = capture_frames(words, CREATOR_FRAMES);
  words[size] = raw_word(RAW_MARK, MARK_CREATOR);
  return size + 1;
}

uint32_t creator_context(const uint64_t *words, size_t size) {
  return aggregator_first_frame(words, size - 1, is_go_between);
}
