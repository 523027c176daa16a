#include "agent/native/fde_search.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/native/dwarf.h"
#include "agent/os/safe_read.h"

enum {
  WINDOW = 8,  // entries fetched at once by a search
  BATCH = 512,
  CODE_PER_HINT = 2048,
  HINT_COUNT = 16384,
  MOST_READ_AHEAD = 8 << 20,
};

// The one form that linkers write.
struct header {
  uint8_t version;
  uint8_t eh_frame_encoding;
  uint8_t count_encoding;
  uint8_t table_encoding;
  int32_t eh_frame;
  uint32_t count;
};

// Both count from the header.
struct entry {
  int32_t function;
  int32_t fde;
};

// By site: the entry at or just before each stretch of code.
static _Atomic uint32_t *hints;

bool fde_search_start(struct allowance *allowance) {
  hints = allowance_resize(allowance, NULL, 0, HINT_COUNT * sizeof *hints);
  return hints != NULL;
}

static _Atomic uint32_t *hint_for(const struct image *image, uintptr_t address) {
  return &hints[(image->origin + (address - image->begin)) / CODE_PER_HINT % HINT_COUNT];
}

static uintptr_t address_at(const struct image *image, int32_t distance) {
  return image->eh_frame_hdr + (uintptr_t)(intptr_t)distance;
}

static enum cfi_result count_entries(const struct image *image, size_t *count) {
  struct header header;
  if (!image->eh_frame_hdr) return CFI_NOT_COVERED;
  if (!safe_read_bytes(&header, image->eh_frame_hdr, sizeof header)) return CFI_UNREADABLE;
  uint8_t format = header.eh_frame_encoding & PE_FORMAT_MASK;
  *count = header.count;
  bool usable = header.version == 1 && (format == PE_SDATA4 || format == PE_UDATA4) &&
                header.count_encoding == PE_UDATA4 &&
                header.table_encoding == (PE_DATAREL | PE_SDATA4);
  return usable ? CFI_FOUND : CFI_NOT_COVERED;
}

static bool read_entries(const struct image *image, size_t first, size_t count,
                         struct entry *entries) {
  uintptr_t at = image->eh_frame_hdr + sizeof(struct header) + first * sizeof *entries;
  return safe_read_bytes(entries, at, count * sizeof *entries);
}

// Finds the last entry that starts at or before `address`.
static enum cfi_result find_entry(const struct image *image, uintptr_t address, uintptr_t *fde,
                                  size_t *index) {
  size_t guess = hints ? atomic_load_explicit(hint_for(image, address), memory_order_relaxed) : 0;
  size_t low = 0;
  size_t high = 0;
  enum cfi_result result = count_entries(image, &high);
  if (result != CFI_FOUND) return result;
  if (guess >= high) guess = 0;
  result = CFI_NOT_COVERED;
  for (bool hinted = true; low < high; hinted = false) {
    struct entry window[WINDOW];
    size_t count = high - guess < WINDOW ? high - guess : WINDOW;
    if (!read_entries(image, guess, count, window)) return CFI_UNREADABLE;
    size_t passed = 0;
    while (passed < count && address_at(image, window[passed].function) <= address) passed++;
    if (passed > 0) {
      *fde = address_at(image, window[passed - 1].fde);
      result = CFI_FOUND;
      low = guess + passed;
      *index = low - 1;
    }
    if (passed < count) high = guess + passed;
    // A good hint that falls short does so by little.
    guess = hinted && passed > 0 ? low : low + (high - low) / 2;
  }
  return result;
}

enum cfi_result fde_search_frame(const struct image *image, uintptr_t address,
                                 struct cfi_frame *frame) {
  uintptr_t fde = 0;
  size_t index;
  enum cfi_result result = find_entry(image, address, &fde, &index);
  return result == CFI_FOUND ? cfi_frame_at(fde, address, frame) : result;
}

void fde_search_each(const struct image *image, uintptr_t from, uintptr_t to,
                     void (*visit)(uintptr_t fde, void *argument), void *argument) {
  size_t total = 0;
  size_t index = 0;
  uintptr_t fde;
  if (count_entries(image, &total) != CFI_FOUND) return;
  find_entry(image, from, &fde, &index);
  for (struct entry entry; index < total && read_entries(image, index, 1, &entry); index++) {
    if (address_at(image, entry.function) >= to) return;
    visit(address_at(image, entry.fde), argument);
  }
}

// Fills the page cache, which does not make the process grow. Walks would soon map all of a busy
// library's tables anyway, so their page faults are taken here.
static void read_ahead(uintptr_t begin, uintptr_t end, bool is_busy) {
  uintptr_t page = (uintptr_t)getpagesize();
  begin -= begin % page;
  if (begin >= end || end - begin > MOST_READ_AHEAD) return;
  madvise((void *)begin, end - begin, MADV_WILLNEED);
  for (; is_busy && begin < end; begin += page) safe_read_u8(begin);
}

void fde_search_prepare(const struct image *image) {
  size_t total = 0;
  if (count_entries(image, &total) != CFI_FOUND) return;
  if (image->end - image->begin > (size_t)CODE_PER_HINT * HINT_COUNT ||
      total > MOST_READ_AHEAD / sizeof(struct entry)) {
    return;
  }
  uintptr_t unhinted = image->begin;
  uintptr_t first_fde = UINTPTR_MAX;
  uintptr_t last_fde = 0;
  struct entry batch[BATCH];
  for (size_t i = 0; i < total; i++) {
    if (i % BATCH == 0 && !read_entries(image, i, total - i < BATCH ? total - i : BATCH, batch)) {
      return;
    }
    uintptr_t function = address_at(image, batch[i % BATCH].function);
    for (; unhinted < function && unhinted < image->end; unhinted += CODE_PER_HINT) {
      atomic_store_explicit(hint_for(image, unhinted), i ? i - 1 : 0, memory_order_relaxed);
    }
    uintptr_t fde = address_at(image, batch[i % BATCH].fde);
    if (fde < first_fde) first_fde = fde;
    if (fde > last_fde) last_fde = fde;
  }
  read_ahead(first_fde, last_fde, image->frame_map != NULL);
}
