#include "agent/nativemem/thread_stacks.h"

#include <sys/param.h>
#include <unistd.h>

#include "agent/nativemem/noting.h"
#include "agent/nativemem/sampler.h"

enum { MOST_STARTING = 1024 };

struct new_thread {
  void *(*work)(void *);
  void *argument;
  size_t stack_size;
  struct stack_site site;
};

static struct pool *starting;  // never freed, as a thread may start at any later time
static pthread_key_t size_key;

// glibc keeps a thread's descriptor in the top page of its stack.
static uintptr_t own_stack_end(void) {
  return roundup((uintptr_t)pthread_self() + 1, (size_t)getpagesize());
}

static void on_thread_exit(void *size) {
  note_unmapping_ends(note_unmapping_begins(), own_stack_end() - (size_t)size, (size_t)size, false);
}

void thread_stacks_start(void) {
  if (pthread_key_create(&size_key, on_thread_exit) != 0) return;
  starting = pool_create(sizeof(struct new_thread), MOST_STARTING);
}

// 0 for a stack that the caller provides, which was counted when it was allocated.
static size_t stack_size_for(const pthread_attr_t *given) {
  pthread_attr_t defaults;
  if (!given) pthread_attr_init(&defaults);
  void *start = NULL;
  size_t size = 0;
  pthread_attr_getstack(given ? given : &defaults, &start, &size);
  bool is_provided = (uintptr_t)start + size != 0;
  pthread_attr_getstacksize(given ? given : &defaults, &size);
  if (!given) pthread_attr_destroy(&defaults);
  return is_provided ? 0 : size - size % (size_t)getpagesize();
}

struct new_thread *thread_stacks_prepare(const pthread_attr_t *attributes, void *(*work)(void *),
                                         void *argument, const void *frame) {
  size_t size = sampler_interval() ? stack_size_for(attributes) : 0;
  if (!size) return NULL;
  struct new_thread *thread = starting ? pool_take(starting) : NULL;
  if (!thread) {
    note_loss();
    return NULL;
  }
  *thread = (struct new_thread){.work = work, .argument = argument, .stack_size = size};
  if (note_thread_creation(&thread->site, frame)) return thread;
  pool_give(starting, thread);
  return NULL;
}

// The call of the thread's own routine becomes a jump, so that no frame of Dunlin's stays below it.
void *thread_stacks_run(void *new_thread) {
  struct new_thread *thread = new_thread;
  void *(*work)(void *) = thread->work;
  void *argument = thread->argument;
  size_t size = pthread_setspecific(size_key, (void *)thread->stack_size) ? 0 : thread->stack_size;
  note_thread_stack(&thread->site, own_stack_end() - size, size);
  pool_give(starting, thread);
  return work(argument);
}

void thread_stacks_cancel(struct new_thread *thread) {
  note_thread_stack(&thread->site, 0, 0);
  pool_give(starting, thread);
}
