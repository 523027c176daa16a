#include "tools/dunlin/page/gzip.h"

#include <zlib.h>

// Higher levels take three times as long, for a page that is a tenth smaller.
enum { COMPRESSION_LEVEL = 2, GZIP_WINDOW = 16 + MAX_WBITS, DEFAULT_MEMORY_LEVEL = 8 };

struct builder gzipped(struct text data) {
  z_stream gzip = {.next_in = (Bytef *)data.bytes, .avail_in = (uInt)data.size};
  if (deflateInit2(&gzip, COMPRESSION_LEVEL, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    out_of_memory();
  }
  struct builder packed = {.capacity = deflateBound(&gzip, data.size)};
  packed.bytes = allocate(packed.capacity, 1);
  gzip.next_out = (Bytef *)packed.bytes;
  gzip.avail_out = (uInt)packed.capacity;
  deflate(&gzip, Z_FINISH);
  packed.size = gzip.total_out;
  deflateEnd(&gzip);
  return packed;
}
