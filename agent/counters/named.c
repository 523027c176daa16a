#include "agent/counters/named.h"

#include <pthread.h>

#include "agent/aggregate/frames.h"
#include "agent/spans/name_table.h"

enum { MOST_NAMES = 1024 };

static struct name_table names;
static atomic_bool has_names;

static void prepare(void) {
  // Release: pairs with the acquire in is_prepared.
  atomic_store_explicit(&has_names, name_table_init(&names, MOST_NAMES), memory_order_release);
}

static bool is_prepared(void) {
  // Acquire: pairs with the release in prepare.
  return atomic_load_explicit(&has_names, memory_order_acquire);
}

uint16_t named_id(struct text name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare);
  return is_prepared() ? (uint16_t)name_table_add(&names, (struct name_pair){text_of(""), name})
                       : SPAN_OVERFLOW;
}

uint32_t named_frame(uint16_t id) {
  struct name_pair name;
  return is_prepared() && name_table_read(&names, id, &name) ? frames_pair(name.key, name.value)
                                                             : frames_mark(MARK_OVERFLOW);
}

size_t named_memory(void) {
  return is_prepared() ? name_table_memory(&names) : 0;
}
