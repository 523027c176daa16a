// Protobuf and gzip, into a builder.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_PACKING_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_PACKING_H

#include <protobuf-c/protobuf-c.h>
#include <zlib.h>

#include "tools/dunlin/support/memory.h"

// The most that a field's number and length take.
enum { FIELD_HEAD_BYTES = 6 };

static inline ProtobufCBinaryData packed_bytes(struct text text) {
  return (ProtobufCBinaryData){text.size, (uint8_t *)text.bytes};
}

// Messages of one type that follow each other read as one, so a large one can be packed in parts.
void pack_into(struct builder *out, const ProtobufCMessage *message);

// Release it with deflateEnd.
void gzip_start(z_stream *gzip);

// `flush` is deflate's.
void gzip_into(struct builder *out, z_stream *gzip, struct text bytes, int flush);

#endif
