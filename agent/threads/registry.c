#include "agent/threads/registry.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "lockfree/flag_set.h"
#include "lockfree/pool.h"

// Thread ids map to buckets. A bucket is one word, so that it changes as a whole: four record
// numbers (the index plus one), and a count of changes that keeps an old value from coming back.
enum { WAYS = 4, WAY_BITS = 15, WAY_MASK = (1 << WAY_BITS) - 1 };
_Static_assert((int)MOST_THREADS <= WAY_MASK, "a way holds any record's number");
enum { BUCKETS_PER_RECORD = 2, ATTEMPTS = 16 };
static const uint64_t ONE_CHANGE = (uint64_t)1 << (WAYS * WAY_BITS);

static struct pool *records;
static struct flag_set *flagged;
static _Atomic(uint64_t) *buckets;
static size_t bucket_count;
static atomic_size_t most_records = MOST_THREADS;
static struct thread_hooks thread_hooks;
static pthread_key_t self_key;
static atomic_uint_fast64_t added;
static atomic_uint_fast64_t refused;
static uint64_t discovered;

// So that a later destructor that enters the JVM cannot add the thread again.
static _Thread_local bool is_exiting;

static _Atomic(uint64_t) *bucket_of(uint32_t tid) {
  return &buckets[tid % bucket_count];
}

static size_t number_in(uint64_t bucket, int way) {
  return (bucket >> (way * WAY_BITS)) & WAY_MASK;
}

static int way_holding(uint64_t bucket, size_t number) {
  for (int way = 0; way < WAYS; way++) {
    if (number_in(bucket, way) == number) return way;
  }
  return -1;
}

static uint64_t load_bucket(uint32_t tid) {
  // Acquire: pairs with the release in swap_way.
  return atomic_load_explicit(bucket_of(tid), memory_order_acquire);
}

static bool swap_way(uint32_t tid, uint64_t seen, int way, size_t number) {
  uint64_t changed = seen ^ (uint64_t)(number_in(seen, way) ^ number) << (way * WAY_BITS);
  // Release: pairs with the acquire in load_bucket.
  return atomic_compare_exchange_strong_explicit(bucket_of(tid), &seen, changed + ONE_CHANGE,
                                                 memory_order_release, memory_order_relaxed);
}

static struct thread *match_in(uint64_t bucket, uint32_t tid, bool even_if_exited) {
  for (int way = 0; way < WAYS; way++) {
    size_t number = number_in(bucket, way);
    struct thread *thread = number ? pool_block(records, number - 1) : NULL;
    // Acquire: pairs with the release in add, and keeps the caller's second look at the bucket
    // later.
    if (!thread || atomic_load_explicit(&thread->tid, memory_order_acquire) != tid) continue;
    if (even_if_exited || !thread_is(thread, THREAD_EXITED)) return thread;
  }
  return NULL;
}

struct thread *registry_find(uint32_t tid) {
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    uint64_t bucket = load_bucket(tid);
    struct thread *thread = match_in(bucket, tid, false);
    // Otherwise the match may be a reused record that has not won its place.
    if (load_bucket(tid) == bucket) return thread;
  }
  return NULL;
}

static void give_back(struct thread *thread) {
  atomic_store_explicit(&thread->state, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->tid, 0, memory_order_relaxed);
  pool_give(records, thread);
}

static void announce(struct thread *thread) {
  atomic_fetch_add_explicit(&added, 1, memory_order_relaxed);
  thread_hooks.added(thread);
  thread_becomes(thread, THREAD_READY);
  registry_flag(thread);
}

// To the thread itself, an exited record belongs to an earlier thread with the same id. To anyone
// else it may be this very thread, still on its way out.
static struct thread *add(uint32_t tid, bool is_self) {
  struct thread *fresh = NULL;
  struct thread *found = NULL;
  for (int attempt = 0; attempt < ATTEMPTS && !found; attempt++) {
    uint64_t bucket = load_bucket(tid);
    struct thread *match = match_in(bucket, tid, !is_self);
    if (match) {
      if (load_bucket(tid) == bucket) found = match;
      continue;
    }
    int way = way_holding(bucket, 0);
    if (way < 0 || (!fresh && !(fresh = pool_take(records)))) break;
    if (pool_index(records, fresh) >= atomic_load_explicit(&most_records, memory_order_relaxed))
      break;
    // Release: pairs with the acquire in match_in.
    atomic_store_explicit(&fresh->tid, tid, memory_order_release);
    if (swap_way(tid, bucket, way, pool_index(records, fresh) + 1)) {
      announce(fresh);
      return fresh;
    }
  }
  if (fresh) give_back(fresh);
  return found;
}

static void on_thread_exit(void *value) {
  is_exiting = true;
  struct thread *thread = value;
  thread_hooks.exiting(thread);
  thread_becomes(thread, THREAD_EXITED);
  registry_flag(thread);
}

static size_t records_in(size_t memory) {
  return memory / (sizeof(struct thread) + BUCKETS_PER_RECORD * sizeof *buckets);
}

void registry_limit(size_t memory) {
  atomic_store_explicit(&most_records, records_in(memory), memory_order_relaxed);
}

bool registry_start(size_t memory, const struct thread_hooks *hooks) {
  size_t capacity = records_in(memory);
  capacity = capacity < MOST_THREADS ? capacity : MOST_THREADS;
  thread_hooks = *hooks;
  bucket_count = capacity * BUCKETS_PER_RECORD;
  buckets = mmap(NULL, bucket_count * sizeof *buckets, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  records = pool_create(sizeof(struct thread), capacity);
  flagged = flag_set_create(capacity);
  return buckets != MAP_FAILED && records && flagged &&
         pthread_key_create(&self_key, on_thread_exit) == 0;
}

struct thread *registry_self(void) {
  void *known = pthread_getspecific(self_key);
  if (known || is_exiting) return known;
  struct thread *thread = add((uint32_t)syscall(SYS_gettid), true);
  if (thread && pthread_setspecific(self_key, thread) == 0) {
    thread_becomes(thread, THREAD_SELF_AWARE);
    return thread;
  }
  atomic_fetch_add_explicit(&refused, 1, memory_order_relaxed);
  return NULL;
}

struct thread *registry_known_self(void) {
  struct thread *known = pthread_getspecific(self_key);
  return known && !thread_is(known, THREAD_EXITED) ? known : NULL;
}

void registry_flag(struct thread *thread) {
  flag_set_raise(flagged, pool_index(records, thread));
}

size_t registry_index(const struct thread *thread) {
  return pool_index(records, thread);
}

struct thread *registry_add(uint32_t tid) {
  struct thread *thread = add(tid, false);
  // It may be gone before anyone asks.
  if (thread && !*thread->name.of_task) task_name(tid, thread->name.of_task);
  return thread;
}

struct thread *registry_recall(uint32_t tid) {
  struct thread *thread = registry_find(tid);
  if (!thread) thread = match_in(load_bucket(tid), tid, true);
  return thread && thread_is(thread, THREAD_READY) ? thread : NULL;
}

static void add_if_alive(uint32_t tid) {
  // /proc can list a thread that has just died, or belong to another pid namespace.
  if (!match_in(load_bucket(tid), tid, true) && clock_read(clock_of_thread(tid)) >= 0) {
    discovered += registry_add(tid) != NULL;
  }
}

int64_t registry_read_clock(struct thread *thread) {
  int64_t clock = clock_read(clock_of_thread(thread_tid(thread)));
  // A clock that went back is that of a new thread with the same id.
  bool is_surely_alive =
      clock >= 0 && thread_is(thread, THREAD_SELF_AWARE) && !thread_is(thread, THREAD_EXITED);
  if (clock >= thread->last_clock || is_surely_alive) return thread->last_clock = clock;
  thread_becomes(thread, THREAD_EXITED);
  registry_flag(thread);
  return -1;
}

static size_t living;

static void count_if_alive(struct thread *thread) {
  bool is_watched = thread_is(thread, THREAD_SELF_AWARE) && !thread_is(thread, THREAD_EXITED);
  living += is_watched || registry_read_clock(thread) >= 0;
}

void registry_discover(void) {
  living = 0;
  registry_each(count_if_alive);
  if (tasks_count() > living) tasks_each(add_if_alive);
}

struct thread *registry_record(size_t index) {
  return index < pool_high_water(records) ? pool_block(records, index) : NULL;
}

void registry_each(void (*visit)(struct thread *thread)) {
  for (size_t i = 0; i < pool_high_water(records); i++) {
    struct thread *thread = pool_block(records, i);
    if (thread_is(thread, THREAD_READY)) visit(thread);
  }
}

struct visitor {
  void (*visit)(struct thread *thread);
};

static void visit_flagged(void *visitor, size_t index) {
  struct thread *thread = pool_block(records, index);
  if (thread_is(thread, THREAD_READY)) {
    ((struct visitor *)visitor)->visit(thread);
  } else if (thread_tid(thread)) {
    registry_flag(thread);
  }
}

void registry_each_flagged(void (*visit)(struct thread *thread)) {
  flag_set_drain(flagged, visit_flagged, &(struct visitor){visit});
}

void registry_remove(struct thread *thread) {
  uint32_t tid = thread_tid(thread);
  size_t number = pool_index(records, thread) + 1;
  // A retry means that another thread has taken one of the bucket's few ways.
  for (uint64_t bucket = load_bucket(tid);
       !swap_way(tid, bucket, way_holding(bucket, number), 0);) {
    bucket = load_bucket(tid);
  }
  free(thread->name.kept);
  size_t kept = offsetof(struct thread, jni);  // others may still be reading `tid` and `state`
  memset((char *)thread + kept, 0, sizeof *thread - kept);
  give_back(thread);
}

size_t registry_size(void) {
  return pool_in_use(records);
}

uint64_t registry_added(void) {
  return atomic_load_explicit(&added, memory_order_relaxed);
}

uint64_t registry_discovered(void) {
  return discovered;
}

uint64_t registry_refused(void) {
  return atomic_load_explicit(&refused, memory_order_relaxed);
}

size_t registry_memory(void) {
  return pool_high_water(records) * sizeof(struct thread) + bucket_count * sizeof *buckets;
}
