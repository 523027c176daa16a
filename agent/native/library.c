#include "agent/native/library.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "agent/os/safe_read.h"

enum { SMALLEST_PAGE = 4096 };

static bool read_path(const struct library *library, char path[PATH_MAX]) {
  for (size_t size = 0; size < PATH_MAX;) {
    uintptr_t at = library->layout.path + size;
    size_t piece = SMALLEST_PAGE - at % SMALLEST_PAGE;
    if (piece > PATH_MAX - size) piece = PATH_MAX - size;
    if (!safe_read_bytes(path + size, at, piece)) return false;
    if (memchr(path + size, '\0', piece)) return true;
    size += piece;
  }
  return false;
}

// A relative path may since have come to mean another file.
static uint64_t stamp_at(const struct library *library, const char *path) {
  return !library->image.has_build_id && path[0] == '/' ? file_stamp_at(path) : 0;
}

bool library_describe(struct library *library, uintptr_t link, uintptr_t segments,
                      size_t segment_count) {
  char path[PATH_MAX];
  *library = (struct library){0};
  if (!image_describe(link, segments, segment_count, &library->image, &library->layout) ||
      !read_path(library, path)) {
    return false;
  }
  library->stamp = stamp_at(library, path);
  // The loader leaves the program's own path empty.
  if (!path[0] && !file_mapped_at(library->image.begin, path)) {
    const char *program = (const char *)getauxval(AT_EXECFN);
    snprintf(path, sizeof path, "%s", program ? program : "program");
  }
  snprintf(library->name, sizeof library->name, "%.*s", NAME_MAX, basename(path));

  // The loader's lock is not held, so another library may have taken its place halfway through.
  struct image again;
  struct image_layout layout;
  return image_describe(link, segments, segment_count, &again, &layout) &&
         again.fingerprint == library->image.fingerprint && again.begin == library->image.begin &&
         again.end == library->image.end && again.eh_frame_hdr == library->image.eh_frame_hdr;
}

bool library_is_loaded(const struct library *library) {
  if (library->image.permanent) return true;
  if (!image_is_loaded(&library->image)) return false;
  char path[PATH_MAX];
  if (!library->stamp || !read_path(library, path)) return true;
  uint64_t stamp = stamp_at(library, path);
  if (stamp == library->stamp) return true;
  // Another file has its path. Only if that is the file now mapped has it been loaded again.
  return !file_mapped_at(library->image.begin, path) || file_stamp_at(path) != stamp;
}

static bool file_matches_memory(const struct file *file, const struct library *library) {
  Elf64_Ehdr on_disk;
  Elf64_Ehdr in_memory;
  return (!library->stamp || file->stamp == library->stamp) &&
         file_read(file, 0, &on_disk, sizeof on_disk) &&
         safe_read_bytes(&in_memory, library->layout.header, sizeof in_memory) &&
         memcmp(&on_disk, &in_memory, sizeof on_disk) == 0;
}

static bool find_own_symtab(const struct library *library, struct symbol_table *table) {
  char path[PATH_MAX];
  struct file file;
  if (!file_mapped_at(library->image.begin, path) || !file_open(&file, path)) return false;
  // Without a stamp to go by, make sure that it was not replaced just before it was opened.
  if (file_matches_memory(&file, library) &&
      (library->stamp || file_mapped_at(library->image.begin, path))) {
    return symbol_table_of_file(file, table);
  }
  file_close(&file);
  return false;
}

static bool find_debug_symtab(const struct library *library, struct symbol_table *table) {
  if (!library->image.has_build_id) return false;
  char path[PATH_MAX] = "/usr/lib/debug/.build-id/";
  size_t size = strlen(path);
  for (uint32_t i = 0; i < library->image.witness_size; i++) {
    size += (size_t)snprintf(path + size, sizeof path - size, i == 0 ? "%02x/" : "%02x",
                             safe_read_u8(library->image.witness + i));
  }
  snprintf(path + size, sizeof path - size, ".debug");
  struct file file;
  return file_open(&file, path) && symbol_table_of_file(file, table);
}

static bool find_dynsym(const struct library *library, struct symbol_table *table) {
  return symbol_table_of_memory(&library->layout, table);
}

void library_seek_symbols(struct library *library, struct allowance *allowance) {
  static bool (*const SOURCES[])(const struct library *, struct symbol_table *) = {
      find_own_symtab, find_debug_symtab, find_dynsym};
  const struct image *image = &library->image;
  if (library->symbols_were_sought || library->state != LIBRARY_LOADED ||
      !library_is_loaded(library)) {
    return;
  }
  for (size_t i = 0; i < sizeof SOURCES / sizeof *SOURCES; i++) {
    struct symbol_table table;
    if (SOURCES[i](library, &table) &&
        symbols_load(&library->symbols, table, image->begin - library->layout.bias,
                     (uint32_t)(image->end - image->begin), allowance)) {
      break;
    }
  }
  library->symbols_were_sought = library_is_loaded(library);
  if (!library->symbols_were_sought) symbols_release(&library->symbols, allowance);
}
