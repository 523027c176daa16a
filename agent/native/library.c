#include "agent/native/library.h"

#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "agent/os/safe_read.h"

enum { SMALLEST_PAGE = 4096, MOST_ATTEMPTS = 6 };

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
static uint64_t stamp_at(const char *path) {
  return path[0] == '/' ? file_stamp_at(path) : 0;
}

bool library_describe(struct library *library, uintptr_t link, uintptr_t segments,
                      size_t segment_count) {
  char path[PATH_MAX];
  *library = (struct library){0};
  if (!image_describe(link, segments, segment_count, &library->image, &library->layout) ||
      !read_path(library, path)) {
    return false;
  }
  library->stamp = stamp_at(path);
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
  uint64_t stamp = stamp_at(path);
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

static bool load_table(struct library *library, struct symbol_table table,
                       struct allowance *allowance) {
  const struct image *image = &library->image;
  return symbols_load(&library->symbols, table, image->begin - library->layout.bias,
                      (uint32_t)(image->end - image->begin), allowance);
}

// True when the symbols surely are this library's, whatever the loader did meanwhile.
static bool load_best_table(struct library *library, struct allowance *allowance) {
  struct symbol_table table;
  if (find_own_symtab(library, &table) && load_table(library, table, allowance)) {
    return library->stamp != 0;
  }
  if (find_debug_symtab(library, &table) && load_table(library, table, allowance)) return false;
  if (symbol_table_of_memory(&library->layout, &table)) load_table(library, table, allowance);
  return false;
}

static int copy_unload_count(struct dl_phdr_info *info, size_t size, void *count) {
  (void)size;
  *(uint64_t *)count = info->dlpi_subs;
  return 1;
}

static uint64_t unload_count(void) {
  uint64_t count = 0;
  dl_iterate_phdr(copy_unload_count, &count);
  return count;
}

// A library can leave and come back while its symbols are read, so any unload means another try.
// One that is there after every try is taken to be a bystander of other libraries' churn.
void library_seek_symbols(struct library *library, struct allowance *allowance) {
  if (library->symbols_were_sought || library->state != LIBRARY_LOADED) return;
  for (unsigned attempt = 1; library_is_loaded(library); attempt++) {
    uint64_t unloads = unload_count();
    bool is_sure = load_best_table(library, allowance) || library->image.permanent;
    if (is_sure ||
        (library_is_loaded(library) && (unload_count() == unloads || attempt == MOST_ATTEMPTS))) {
      library->symbols_were_sought = true;
      return;
    }
    symbols_release(&library->symbols, allowance);
    if (attempt == MOST_ATTEMPTS) return;
  }
}
