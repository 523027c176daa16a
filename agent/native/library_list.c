#include "agent/native/library_list.h"

#include <link.h>

#include "agent/native/fde_search.h"
#include "agent/native/frame_map.h"
#include "agent/native/image_table.h"
#include "agent/os/safe_read.h"

enum {
  MOST_UNLOADED = 8,  // kept so that their last samples can still be named
  ORIGIN_ALIGNMENT = 1 << 12,
};

// What is copied out under the loader's lock.
struct sighting {
  uintptr_t link;
  uintptr_t segments;
  uint32_t segment_count;
  bool permanent;
};

static struct {
  struct allowance *allowance;
  size_t capacity;
  struct library *libraries;
  size_t slots_used;
  struct sighting *sightings;
  size_t sighting_count;
  const struct image **by_address;
  uint64_t loader_changes;
  uint64_t next_origin;
  uint64_t unloads;
} list;

bool library_list_start(struct allowance *allowance, size_t capacity) {
  list.libraries = allowance_resize(allowance, NULL, 0, capacity * sizeof *list.libraries);
  list.sightings = allowance_resize(allowance, NULL, 0, capacity * sizeof *list.sightings);
  list.by_address = allowance_resize(allowance, NULL, 0, capacity * sizeof(void *));
  if (!list.libraries || !list.sightings || !list.by_address ||
      !image_table_start(allowance, capacity)) {
    return false;
  }
  list.allowance = allowance;
  list.capacity = capacity;
  list.next_origin = ORIGIN_ALIGNMENT;
  return true;
}

struct survey {
  uintptr_t link;
  bool changed;
};

// Runs under the loader's lock, which also keeps its list still. Both go in the same order.
static int sight(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  struct survey *survey = argument;
  if (!survey->changed) {
    if (info->dlpi_adds + info->dlpi_subs == list.loader_changes) return 1;
    list.loader_changes = info->dlpi_adds + info->dlpi_subs;
    list.sighting_count = 0;
    *survey = (struct survey){(uintptr_t)_r_debug.r_map, true};
  }
  if (!survey->link || list.sighting_count == list.capacity) return 1;
  list.sightings[list.sighting_count++] =
      (struct sighting){survey->link, (uintptr_t)info->dlpi_phdr, info->dlpi_phnum, false};
  // Whatever comes before the loader itself came with the program, and not from dlopen.
  if (info->dlpi_addr == _r_debug.r_ldbase) {
    for (size_t i = 0; i < list.sighting_count; i++) list.sightings[i].permanent = true;
  }
  survey->link = safe_read_u64(survey->link + offsetof(struct link_map, l_next));
  return 0;
}

static void forget(struct library *library) {
  symbols_release(&library->symbols, list.allowance);
  library->state = LIBRARY_FREE;
}

void library_list_forget_symbols(void) {
  for (size_t slot = 0; slot < list.slots_used; slot++) {
    symbols_release(&list.libraries[slot].symbols, list.allowance);
    list.libraries[slot].symbols_were_sought = false;
  }
}

static void retire_unloaded(void) {
  struct library *end = list.libraries + list.slots_used;
  for (struct library *library = list.libraries; library < end; library++) {
    if (library->state != LIBRARY_LOADED || library_is_loaded(library)) continue;
    if (library->symbols_were_sought) {
      library->state = LIBRARY_UNLOADED;
      library->unloaded_as = ++list.unloads;
    } else {
      forget(library);
    }
  }
  for (struct library *library = list.libraries; library < end; library++) {
    if (library->state == LIBRARY_UNLOADED &&
        list.unloads - library->unloaded_as >= MOST_UNLOADED) {
      forget(library);
    }
  }
}

// Returns `capacity` when the library is listed already or there is no room.
static size_t slot_for(uintptr_t link) {
  size_t slot = list.slots_used;
  for (size_t i = list.slots_used; i-- > 0;) {
    const struct library *library = &list.libraries[i];
    if (library->state == LIBRARY_LOADED && library->image.link == link) return list.capacity;
    if (library->state == LIBRARY_FREE) slot = i;
  }
  return slot;
}

static void add(const struct sighting *sighting) {
  size_t slot = slot_for(sighting->link);
  if (slot == list.capacity) return;
  struct library *library = &list.libraries[slot];
  if (!library_describe(library, sighting->link, sighting->segments, sighting->segment_count)) {
    return;
  }
  struct image *image = &library->image;
  uint64_t last_site = (list.next_origin + (image->end - image->begin)) | (ORIGIN_ALIGNMENT - 1);
  if (last_site >> SITE_LISTED_BITS) return;
  image->origin = list.next_origin;
  list.next_origin = last_site + 1;
  image->slot = (uint16_t)slot;
  image->permanent = sighting->permanent || image_holds(image, (uintptr_t)add);
  library->state = LIBRARY_LOADED;
  if (slot == list.slots_used) list.slots_used++;
}

// An insertion sort from the last slot: later libraries mostly lie lower, so little has to move.
static void publish(void) {
  size_t count = 0;
  for (size_t i = list.slots_used; i-- > 0;) {
    if (list.libraries[i].state != LIBRARY_LOADED) continue;
    const struct image *image = &list.libraries[i].image;
    size_t place = count++;
    for (; place > 0 && list.by_address[place - 1]->begin > image->begin; place--) {
      list.by_address[place] = list.by_address[place - 1];
    }
    list.by_address[place] = image;
  }
  image_table_publish(list.by_address, count);
}

void library_list_follow_loader(void) {
  struct survey survey = {0};
  if (list.capacity) dl_iterate_phdr(sight, &survey);
  if (!survey.changed) return;
  retire_unloaded();
  for (size_t i = 0; i < list.sighting_count; i++) add(&list.sightings[i]);
  publish();
}

static void prepare(struct library *library) {
  library->is_prepared = true;
  fde_search_prepare(&library->image);
  // It may be gone by the time that its sites are named.
  if (!library->image.permanent) library_seek_symbols(library, list.allowance);
}

void library_list_serve_requests(void) {
  for (size_t slot = 0; slot < list.slots_used; slot++) {
    struct library *library = &list.libraries[slot];
    if (!image_table_take_request(slot) || library->state != LIBRARY_LOADED) continue;
    if (!library->is_prepared) prepare(library);
    if (library->image.frame_map) frame_map_serve_requests(&library->image);
  }
}

void library_list_keep(uintptr_t address) {
  for (size_t slot = 0; slot < list.slots_used; slot++) {
    struct image *image = &list.libraries[slot].image;
    if (list.libraries[slot].state != LIBRARY_LOADED || !image_holds(image, address)) continue;
    image->permanent = true;
    if (!image->frame_map) image->frame_map = frame_map_create(image, list.allowance);
    publish();
    if (!list.libraries[slot].is_prepared) prepare(&list.libraries[slot]);
  }
}

struct library *library_list_find(uint64_t site, uint32_t *offset) {
  struct library *found = NULL;
  for (size_t slot = 0; slot < list.slots_used; slot++) {
    struct library *library = &list.libraries[slot];
    const struct image *image = &library->image;
    bool unlisted = site & SITE_UNLISTED;
    uint64_t distance = site - (unlisted ? image_unlisted_origin(image) : image->origin);
    if (library->state == LIBRARY_FREE || distance >= image->end - image->begin ||
        (unlisted && distance >> SITE_UNLISTED_OFFSET_BITS)) {
      continue;
    }
    // An unlisted site fits every load of one file at one address. Any other tie is not settled.
    if (found &&
        (found->image.fingerprint != image->fingerprint || found->stamp != library->stamp)) {
      return NULL;
    }
    if (!found || library->state == LIBRARY_LOADED) found = library;
    *offset = (uint32_t)distance;
  }
  return found;
}
