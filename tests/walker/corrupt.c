// Probe.corrupt walks from damaged registers over a damaged stack, and decodes whatever comes out.
#include <jni.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/method_details.h"
#include "agent/hotspot/scopes.h"
#include "agent/hotspot/stub_names.h"
#include "agent/native/native.h"

// The program keeps at least STACK_WORDS of Java frames above the call.
enum { DEPTH = 64, STACK_WORDS = 256, MOST_DAMAGE = 6, WALKS = 200 };
static const uint64_t CANARY = 0xdeadbeefcafef00d;

static uint64_t seed = 1;

static uint64_t next(uint64_t bound) {
  seed = seed * 6364136223846793005U + 1442695040888963407U;
  return (seed >> 20) % bound;
}

// Mostly values that nearly make sense, since the walker turns plain noise away at once.
static uint64_t bad_value(const uint64_t *stack) {
  switch (next(8)) {
    case 0:
      return layout.interpreter_low + next(layout.interpreter_high - layout.interpreter_low);
    case 1:
      return layout.heaps[next(layout.heap_count)].low + next(1 << 20);
    case 2:
      return (uintptr_t)&stack[next(STACK_WORDS)];
    case 3:
      return stack[next(STACK_WORDS)];
    case 4:
      return stack[next(STACK_WORDS)] + next(64) - 32;
    case 5:
      return layout.call_stub_return;
    case 6:
      return next(3) - 1;
    default:
      return seed >> next(24);
  }
}

static void decode(const struct raw_stack *stack) {
  static struct java_names names;
  for (const uint64_t *word = stack->words; word < stack->words + stack->size; word++) {
    enum raw_tag tag = raw_tag_of(*word);
    if (tag == RAW_NATIVE) native_name_of(raw_payload(*word), &(struct native_name){0});
    if (tag == RAW_STUB) stub_name_of(code_word_pc(*word), (char[STUB_NAME_SIZE]){0});
    if (tag != RAW_COMPILED && tag != RAW_COMPILED_EDGE && tag != RAW_INTERPRETED) continue;
    struct scope scopes[MAX_SCOPES];
    for (size_t i = scopes_of(word, scopes); i-- > 0;) {
      method_line(scopes[i].method, scopes[i].bci);
      if (method_read_names(scopes[i].method, &names)) java_names_as_function(&names);
    }
  }
}

// The damage is to this thread's real frames, and is undone before anything returns through them.
// No collection runs meanwhile, because no other thread of the program allocates.
static bool walk_once(uint64_t *java_frames, const ucontext_t *sound) {
  uint64_t saved[STACK_WORDS];
  memcpy(saved, java_frames, sizeof saved);
  ucontext_t context = *sound;
  const int registers[] = {REG_RIP, REG_RIP, REG_RSP, REG_RBP, REG_RAX, REG_RBX, REG_RDX, REG_R13};
  for (uint64_t count = next(MOST_DAMAGE); count > 0; count--) {
    context.uc_mcontext.gregs[registers[next(8)]] = (greg_t)bad_value(java_frames);
  }
  for (uint64_t count = next(MOST_DAMAGE); count > 0; count--) {
    java_frames[next(STACK_WORDS)] = bad_value(java_frames);
  }
  static uint64_t words[(DEPTH + 2) * RAW_WORDS_PER_FRAME + 1];
  words[raw_stack_capacity(DEPTH)] = CANARY;
  struct raw_stack stack = {.words = words, .frames_left = DEPTH + 1};
  hotspot_walk_interrupted(&context, &stack);
  memcpy(java_frames, saved, sizeof saved);
  if (words[raw_stack_capacity(DEPTH)] != CANARY) abort();
  bool broken = raw_stack_is_broken(&stack);
  decode(&stack);
  // A method's identity with bits flipped stands for metadata that was freed and written over.
  for (size_t i = 0; i < stack.size; i++) words[i] ^= (uint64_t)1 << next(RAW_TAG_SHIFT);
  decode(&stack);
  return broken;
}

// Gives how many walks ended in a mark, or -1 when the signal mask has changed.
JNIEXPORT jint JNICALL Java_Probe_corrupt(JNIEnv *jni, jclass probe) {
  ucontext_t sound = {0};
  getcontext(&sound);
  uint64_t *java_frames = (uint64_t *)__builtin_frame_address(0);
  int broken = 0;
  for (int i = 0; i < WALKS; i++) broken += walk_once(java_frames, &sound);
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  return memcmp(&mask, &sound.uc_sigmask, sizeof(uint64_t)) == 0 ? broken : -1;
}
