// A loaded program or library, as far as its own memory and the loader's list describe it.
// Any thread or signal handler: the list is read like any memory that may vanish, with no lock.
#ifndef DUNLIN_AGENT_NATIVE_IMAGE_H
#define DUNLIN_AGENT_NATIVE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
  uintptr_t begin;  // of its code
  uintptr_t end;
  uint64_t origin;              // the site of `begin`
  uintptr_t eh_frame_hdr;       // 0 without one
  struct frame_map *frame_map;  // NULL without one
  uintptr_t link;               // the loader's link_map
  // Bytes that tell this build from others: its build id, or else the start of the file, where the
  // sizes of its parts and its exported names lie.
  uintptr_t witness;
  uint64_t fingerprint;  // of its path, its address and its witness
  uint32_t witness_size;
  uint16_t slot;  // its place among the listed libraries
  bool has_build_id;
  bool permanent;  // it cannot be unloaded
};

// What only naming needs.
struct image_layout {
  uintptr_t bias;  // an address in memory less the address in the file
  uintptr_t header;
  uintptr_t dynamic;
  uintptr_t path;
};

// A listed library's sites are a range of their own below 2^SITE_LISTED_BITS, never given out
// again. A library that a walk meets before it is listed has sites made of SITE_UNLISTED, a part of
// its fingerprint and an offset. Site 0 is in no library.
enum { SITE_LISTED_BITS = 52, SITE_UNLISTED_OFFSET_BITS = 28 };
#define SITE_UNLISTED (UINT64_C(1) << 59)

static inline uint64_t image_unlisted_origin(const struct image *image) {
  return SITE_UNLISTED | ((image->fingerprint << SITE_UNLISTED_OFFSET_BITS) & (SITE_UNLISTED - 1));
}

static inline bool image_holds(const struct image *image, uintptr_t address) {
  return address - image->begin < image->end - image->begin;
}

// Describes the library with this link_map and these program headers as an unlisted one.
bool image_describe(uintptr_t link, uintptr_t segments, size_t segment_count, struct image *image,
                    struct image_layout *layout);

// Whether the same build is still loaded from the same path at the same address.
bool image_is_loaded(const struct image *image);

// Searches the loader's own list. Slow.
bool image_find_unlisted(uintptr_t address, struct image *image);

#endif
