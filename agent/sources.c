#include "agent/sources.h"

#include "agent/alloc/alloc.h"
#include "agent/cpu/cpu.h"

static const struct source *const ALL[] = {
    &cpu_source,
    &alloc_source,
};

enum { SOURCE_COUNT = sizeof ALL / sizeof *ALL };

// Ends with NULL. Written before any other thread enters the agent.
static const struct source *active[SOURCE_COUNT + 1];

#define CALL_EACH(function, ...)                                   \
  for (const struct source *const *each = active; *each; each++) { \
    if ((*each)->function) (*each)->function(__VA_ARGS__);         \
  }

void sources_start(const struct source_setting *setting) {
  size_t count = 0;
  for (size_t i = 0; i < SOURCE_COUNT; i++) {
    if (ALL[i]->start(setting)) active[count++] = ALL[i];
  }
}

void sources_begin(void) {
  CALL_EACH(begin)
}

void sources_thread_added(struct thread *thread) {
  CALL_EACH(thread_added, thread)
}

void sources_thread_exiting(struct thread *thread) {
  CALL_EACH(thread_exiting, thread)
}

bool sources_collect(struct thread *thread) {
  bool complete = true;
  for (const struct source *const *each = active; *each; each++) {
    if ((*each)->collect) complete &= (*each)->collect(thread);
  }
  return complete;
}

void sources_settle(struct thread *thread) {
  CALL_EACH(settle, thread)
}

void sources_maintain(int64_t now) {
  CALL_EACH(maintain, now)
}

void sources_publish(int64_t now, bool last) {
  CALL_EACH(publish, now, last)
}

void sources_stop(void){CALL_EACH(stop)}

size_t sources_memory(void) {
  size_t total = 0;
  for (const struct source *const *each = active; *each; each++) {
    if ((*each)->memory) total += (*each)->memory();
  }
  return total;
}
