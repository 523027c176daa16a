// HotSpot's variable-length integers, read fault-safely from the JVM's memory.
#ifndef DUNLIN_AGENT_HOTSPOT_COMPRESSED_STREAM_H
#define DUNLIN_AGENT_HOTSPOT_COMPRESSED_STREAM_H

#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"

// Up to five bytes, each worth 64 times the one before; a byte under 192 is the last.
// Since JDK 20 the zero byte is never used, and every byte is one higher.
static inline uint32_t compressed_read_unsigned(uintptr_t *position) {
  uint32_t excluded = layout.release >= 20;
  uint32_t value = 0;
  for (int shift = 0; shift < 30; shift += 6) {
    uint32_t byte = safe_read_u8((*position)++);
    value += (byte - excluded) << shift;
    if (byte < 192) break;
  }
  return value;
}

static inline int32_t compressed_read_signed(uintptr_t *position) {
  uint32_t zigzag = compressed_read_unsigned(position);
  return (int32_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

#endif
