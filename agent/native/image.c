#include "agent/native/image.h"

#include <elf.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/os/safe_read.h"

enum {
  PIECE_SIZE = 192,
  SMALLEST_PAGE = 4096,
  MOST_LINKS = 4096,
  MOST_SEGMENTS = 64,
  MOST_NOTES = 16,
  LONGEST_BUILD_ID = 64,
  WITNESS_WITHOUT_BUILD_ID = 2048,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

// Adds `size` bytes to the hash, or only those before a zero byte if `is_string`.
static bool hash_memory(uint64_t *hash, uintptr_t at, size_t size, bool is_string) {
  char piece[PIECE_SIZE];
  while (size > 0) {
    size_t fetched = smaller(smaller(size, sizeof piece), SMALLEST_PAGE - at % SMALLEST_PAGE);
    if (!safe_read_bytes(piece, at, fetched)) return false;
    size_t used = is_string ? strnlen(piece, fetched) : fetched;
    *hash = XXH64(piece, used, *hash);
    if (used < fetched) break;
    at += fetched;
    size -= fetched;
  }
  return true;
}

// A freed link_map may keep its contents, but its neighbour no longer points at it.
static bool read_link(uintptr_t link, struct link_map *map) {
  if (!safe_read_bytes(map, link, sizeof *map)) return false;
  if (!map->l_prev) return link == (uintptr_t)_r_debug.r_map;
  return safe_read_u64((uintptr_t)map->l_prev + offsetof(struct link_map, l_next)) == link;
}

static bool take_fingerprint(const struct image *image, uint64_t *fingerprint) {
  struct link_map map;
  if (!read_link(image->link, &map)) return false;
  *fingerprint = (uintptr_t)map.l_ld;
  return hash_memory(fingerprint, (uintptr_t)map.l_name, PATH_MAX, true) &&
         hash_memory(fingerprint, image->witness, image->witness_size, false);
}

bool image_is_loaded(const struct image *image) {
  uint64_t fingerprint;
  return take_fingerprint(image, &fingerprint) && fingerprint == image->fingerprint;
}

static void find_build_id(uintptr_t notes, const Elf64_Phdr *segment, struct image *image) {
  uint64_t padding = segment->p_align == 8 ? 7 : 3;
  uint64_t offset = 0;
  for (unsigned i = 0; i < MOST_NOTES && offset < segment->p_filesz; i++) {
    struct {
      Elf64_Nhdr header;
      char owner[sizeof ELF_NOTE_GNU];
    } note;
    if (!safe_read_bytes(&note, notes + offset, sizeof note)) return;
    offset = (offset + sizeof note.header + note.header.n_namesz + padding) & ~padding;
    if (note.header.n_type == NT_GNU_BUILD_ID && note.header.n_descsz > 1 &&
        note.header.n_descsz <= LONGEST_BUILD_ID &&
        memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0) {
      image->witness = notes + offset;
      image->witness_size = note.header.n_descsz;
      image->has_build_id = true;
      return;
    }
    offset = (offset + note.header.n_descsz + padding) & ~padding;
  }
}

static void add_loaded_segment(uintptr_t at, const Elf64_Phdr *segment, struct image *image,
                               struct image_layout *layout) {
  if (segment->p_flags & PF_X) {
    if (!image->begin) image->begin = at;
    image->end = at + segment->p_memsz;
  }
  if (layout->header || segment->p_offset != 0) return;
  layout->header = at;
  if (image->has_build_id) return;
  image->witness = at;
  image->witness_size = segment->p_flags & PF_W
                            ? sizeof(Elf64_Ehdr)
                            : (uint32_t)smaller(segment->p_filesz, WITNESS_WITHOUT_BUILD_ID);
}

static bool read_segments(uintptr_t segments, size_t count, struct image *image,
                          struct image_layout *layout) {
  for (size_t i = 0; i < smaller(count, MOST_SEGMENTS); i++) {
    Elf64_Phdr segment;
    if (!safe_read_bytes(&segment, segments + i * sizeof segment, sizeof segment)) return false;
    uintptr_t at = layout->bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) add_loaded_segment(at, &segment, image, layout);
    if (segment.p_type == PT_NOTE) find_build_id(at, &segment, image);
    if (segment.p_type == PT_DYNAMIC) layout->dynamic = at;
    if (segment.p_type == PT_GNU_EH_FRAME) image->eh_frame_hdr = at;
  }
  return image->begin < image->end && image->end - image->begin <= UINT32_MAX;
}

bool image_describe(uintptr_t link, uintptr_t segments, size_t segment_count, struct image *image,
                    struct image_layout *layout) {
  struct link_map map;
  if (!read_link(link, &map)) return false;
  *image = (struct image){.link = link};
  *layout = (struct image_layout){.bias = map.l_addr, .path = (uintptr_t)map.l_name};
  if (!read_segments(segments, segment_count, image, layout) ||
      layout->dynamic != (uintptr_t)map.l_ld || !take_fingerprint(image, &image->fingerprint)) {
    return false;
  }
  image->origin = image_unlisted_origin(image);
  return true;
}

// The link_map of the library that starts nearest below `address`, or 0.
static uintptr_t nearest_link(uintptr_t address, uintptr_t *bias) {
  uintptr_t nearest = 0;
  uintptr_t link = (uintptr_t)_r_debug.r_map;
  struct link_map map;
  *bias = 0;
  for (unsigned i = 0; i < MOST_LINKS && link && safe_read_bytes(&map, link, sizeof map); i++) {
    if (map.l_addr <= address && map.l_addr > *bias) {
      nearest = link;
      *bias = map.l_addr;
    }
    link = (uintptr_t)map.l_next;
  }
  return nearest;
}

// Linkers put a shared library's ELF header at its address 0.
bool image_find_unlisted(uintptr_t address, struct image *image) {
  uintptr_t bias;
  uintptr_t link = nearest_link(address, &bias);
  if (!link) return false;
  uintptr_t segments = bias + safe_read_u64(bias + offsetof(Elf64_Ehdr, e_phoff));
  size_t count = safe_read_u16(bias + offsetof(Elf64_Ehdr, e_phnum));
  struct image_layout layout;
  return image_describe(link, segments, count, image, &layout) && image_holds(image, address);
}
