#include "tools/dunlin/formats/packing.h"

enum { LEAST_ROOM = 1 << 14, GZIP_WINDOW = 16 + MAX_WBITS, DEFAULT_MEMORY_LEVEL = 8 };

void pack_into(struct builder *out, const ProtobufCMessage *message) {
  size_t size = protobuf_c_message_get_packed_size(message);
  out->bytes = reserve(out->bytes, &out->capacity, out->size + size, 1);
  out->size += protobuf_c_message_pack(message, (uint8_t *)out->bytes + out->size);
}

void gzip_start(z_stream *gzip) {
  *gzip = (z_stream){0};
  if (deflateInit2(gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    out_of_memory();
  }
}

void gzip_into(struct builder *out, z_stream *gzip, struct text bytes, int flush) {
  gzip->next_in = (Bytef *)bytes.bytes;
  gzip->avail_in = (uInt)bytes.size;
  do {
    out->bytes = reserve(out->bytes, &out->capacity, out->size + LEAST_ROOM, 1);
    gzip->next_out = (Bytef *)out->bytes + out->size;
    gzip->avail_out = LEAST_ROOM;
    deflate(gzip, flush);
    out->size += LEAST_ROOM - gzip->avail_out;
  } while (gzip->avail_out == 0);
}
