// Big-endian input and output. A failure sticks and makes later steps harmless, so callers check
// once, at the end.
#ifndef DUNLIN_AGENT_BYTECODE_BYTES_H
#define DUNLIN_AGENT_BYTECODE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint16_t u2_at(const uint8_t *at) {
  return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t u4_at(const uint8_t *at) {
  return (uint32_t)u2_at(at) << 16 | u2_at(at + 2);
}

struct input {
  const uint8_t *at;
  size_t left;
  bool has_failed;
};

// NULL past the end, where the numbers below are 0.
static inline const uint8_t *take(struct input *in, size_t size) {
  if (in->has_failed || size > in->left) {
    in->has_failed = true;
    return NULL;
  }
  in->at += size;
  in->left -= size;
  return in->at - size;
}

static inline uint8_t take_u1(struct input *in) {
  const uint8_t *at = take(in, 1);
  return at ? *at : 0;
}

static inline uint16_t take_u2(struct input *in) {
  const uint8_t *at = take(in, 2);
  return at ? u2_at(at) : 0;
}

static inline uint32_t take_u4(struct input *in) {
  const uint8_t *at = take(in, 4);
  return at ? u4_at(at) : 0;
}

static inline bool is_used_up(const struct input *in) {
  return !in->has_failed && !in->left;
}

// Starts as zeros. Lowering `size` drops the tail. The owner frees `bytes`, which come from malloc:
// a struct buffer would map and unmap pages for every class, and so interrupt every core.
struct output {
  uint8_t *bytes;
  size_t size;
  size_t capacity;
  bool has_failed;
};

void put(struct output *out, const void *bytes, size_t size);
void put_u1(struct output *out, uint32_t value);
void put_u2(struct output *out, uint32_t value);
void put_u4(struct output *out, uint32_t value);

// These overwrite what was put at `position`.
void patch_u2(struct output *out, size_t position, uint32_t value);
void patch_u4(struct output *out, size_t position, uint32_t value);

#endif
