#include "tools/dunlin/query/groups.h"

#include <stdlib.h>

#include "tools/dunlin/query/runs.h"

static uint32_t add_group(struct symbols *symbols, struct text name, uint64_t rank) {
  struct symbol symbol = {name, .function_size = name.size, .kind = SYMBOL_GROUP, .rank = rank};
  return symbols_add(symbols, &symbol);
}

uint32_t group_of_thread(struct symbols *symbols, const struct thread *thread) {
  if (thread->name.size > 0) return add_group(symbols, thread->name, 0);
  struct phrase name;
  snprintf(name.text, sizeof name.text, "thread %u", thread->tid);
  return add_group(symbols, text_of(name.text), 0);
}

uint32_t group_of_run(struct symbols *symbols, const struct segment *segment) {
  struct builder name = {0};
  run_add_name(&name, segment);
  uint32_t id = add_group(symbols, builder_text(&name), 0);
  free(name.bytes);
  return id;
}

uint32_t group_of_minute(struct symbols *symbols, uint64_t time_ns) {
  return add_group(symbols, text_of(human_minute(time_ns).text), time_ns / NS_PER_MINUTE);
}

uint32_t groups_find(struct groups *groups, uint32_t thread, uint64_t time_ns) {
  if (groups->grouping == BY_NOTHING) return 0;
  if (groups->grouping == BY_THREAD) return thread;
  if (groups->grouping == BY_JVM) return groups->run;
  if (groups->minute == 0 ||
      groups->symbols->items[groups->minute].rank != time_ns / NS_PER_MINUTE) {
    groups->minute = group_of_minute(groups->symbols, time_ns);
  }
  return groups->minute;
}
