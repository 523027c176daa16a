#include "agent/probes/own_carrier.h"

#include <pthread.h>

#include "agent/threads/registry.h"

struct listed_carrier carrier_list[1 << CARRIER_LIST_BITS];

static pthread_key_t key;
static atomic_bool has_key;
static struct carrier no_carrier;

static void create_key(void) {
  has_key = pthread_key_create(&key, NULL) == 0;
}

bool own_carrier_prepare(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  return has_key;
}

bool own_carrier_set(struct carrier *carrier) {
  if (pthread_setspecific(key, carrier ? carrier : &no_carrier) != 0) return false;
  struct listed_carrier *place = own_place_in_list();
  if (has_place_in_list(place)) place->carrier = carrier;
  return true;
}

struct carrier *own_carrier(void) {
  struct carrier *carrier = pthread_getspecific(key);
  if (carrier) return carrier == &no_carrier ? NULL : carrier;
  // Only a thread with a record is told of its exit.
  struct thread *thread = registry_self();
  void *nobody = NULL;
  // Acquire: pairs with the release in own_carrier_leave.
  if (thread) {
    atomic_compare_exchange_strong_explicit(&own_place_in_list()->thread, &nobody,
                                            __builtin_thread_pointer(), memory_order_acquire,
                                            memory_order_relaxed);
  }
  carrier = thread ? &thread->timing : NULL;
  return own_carrier_set(carrier) ? carrier : NULL;
}

void own_carrier_leave(void) {
  if (has_key && pthread_getspecific(key)) pthread_setspecific(key, &no_carrier);
  struct listed_carrier *place = own_place_in_list();
  if (!has_place_in_list(place)) return;
  place->carrier = NULL;
  // Release: pairs with the acquire in own_carrier.
  atomic_store_explicit(&place->thread, NULL, memory_order_release);
}
