// The listed libraries by address, as walks see them.
//
// The background thread alone writes. It fills the idle one of two copies and then raises the
// version. A reader copies an entry out and keeps it only if the version has not moved, so nobody
// waits, and nothing is ever freed. An entry may be stale: see image_is_loaded.
#ifndef DUNLIN_AGENT_NATIVE_IMAGE_TABLE_H
#define DUNLIN_AGENT_NATIVE_IMAGE_TABLE_H

#include "agent/base/allowance.h"
#include "agent/native/image.h"

enum { IMAGE_TABLE_MOST_SLOTS = 2048 };

// Background thread. Start before any walk.
bool image_table_start(struct allowance *allowance, size_t capacity);

// Background thread. The images are in order of address.
void image_table_publish(const struct image *const *images, size_t count);

// Any thread or signal handler; wait-free. May miss while a new list is being published.
// `image` holds nothing of use after a miss.
bool image_table_find(uintptr_t address, struct image *image);

// Any thread or signal handler: asks the background to prepare the library in this slot.
void image_table_request(size_t slot);

// Background thread: takes the slot's request, if there is one.
bool image_table_take_request(size_t slot);

#endif
