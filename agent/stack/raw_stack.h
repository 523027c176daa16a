// A stack as it is captured: tagged 64-bit words, leaf first, that the background thread decodes.
// No word keeps anything alive, and none ever comes to mean another frame.
// Everything here may run in a signal handler.
#ifndef DUNLIN_AGENT_STACK_RAW_STACK_H
#define DUNLIN_AGENT_STACK_RAW_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum raw_tag {
  RAW_MARK,           // an enum mark
  RAW_NATIVE,         // a native_site
  RAW_STUB,           // an offset in the code cache
  RAW_COMPILED,       // a compile id, and an offset in the code cache
  RAW_COMPILED_EDGE,  // the same in a prologue or epilogue, where nothing is inlined
  RAW_INTERPRETED,    // a class and a bytecode index; a RAW_METHOD_CHECK follows
  RAW_METHOD_CHECK,   // which of that class's methods, and a fingerprint of their names
  RAW_METHOD_ID,      // a bytecode index; a RAW_METHOD_CHECK follows with the jmethodID
};

enum mark {
  MARK_TRUNCATED,
  MARK_OVERFLOW,
  MARK_NOT_SAMPLED,
  MARK_UNLOADED,
  MARK_CALLER,
  MARK_NATIVE_CODE,
  MARK_SUSPENDED_FRAMES,
  MARK_UNFINISHED_FRAME,
  MARK_NO_JAVA_FRAME,
  MARK_NOT_COUNTED,
  MARK_CREATOR,  // not a frame: it ends the few that were taken to find an object's creator
  MARK_COUNT
};

enum { RAW_TAG_SHIFT = 60, RAW_WORDS_PER_FRAME = 2, RAW_NO_BCI = 0xffff };

struct raw_stack {
  uint64_t *words;  // room for raw_stack_capacity(depth)
  size_t size;
  size_t frames_left;  // starts at the depth limit
};

// Two frames more than the limit: one to notice that it was passed, and one for the mark.
static inline size_t raw_stack_capacity(size_t depth) {
  return (depth + 2) * RAW_WORDS_PER_FRAME;
}

static inline uint64_t raw_word(enum raw_tag tag, uint64_t payload) {
  return (uint64_t)tag << RAW_TAG_SHIFT | (payload & (((uint64_t)1 << RAW_TAG_SHIFT) - 1));
}

static inline enum raw_tag raw_tag_of(uint64_t word) {
  return (enum raw_tag)(word >> RAW_TAG_SHIFT);
}

static inline uint64_t raw_payload(uint64_t word) {
  return raw_word(RAW_MARK, word);
}

// An 8-byte aligned pointer and a bytecode index share a word.
static inline uint64_t raw_pointer_word(enum raw_tag tag, uintptr_t pointer, uint16_t bci) {
  return raw_word(tag, (uint64_t)pointer >> 3 << 16 | bci);
}

static inline uintptr_t raw_pointer(uint64_t word) {
  return (uintptr_t)(raw_payload(word) >> 16 << 3);
}

static inline uint16_t raw_bci(uint64_t word) {
  return (uint16_t)word;
}

// False at the depth limit.
static inline bool raw_stack_push(struct raw_stack *stack, uint64_t word) {
  if (stack->frames_left == 0) return false;
  stack->frames_left--;
  stack->words[stack->size++] = word;
  return true;
}

// Gives the stack a mark for its root. At most once.
static inline void raw_stack_end_with(struct raw_stack *stack, enum mark mark) {
  stack->words[stack->size++] = raw_word(RAW_MARK, mark);
}

// Whether the walk failed before it reached the root or the depth limit.
static inline bool raw_stack_is_broken(const struct raw_stack *stack) {
  uint64_t root = stack->size ? stack->words[stack->size - 1] : raw_word(RAW_MARK, MARK_CALLER);
  return raw_tag_of(root) == RAW_MARK && root != raw_word(RAW_MARK, MARK_TRUNCATED);
}

#endif
