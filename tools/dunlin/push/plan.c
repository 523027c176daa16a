#include "tools/dunlin/push/plan.h"

#include <sys/param.h>

#include "agent/os/clock.h"

uint64_t plan_start(const struct push_plan *plan) {
  const struct scope *scope = &plan->scope;
  struct segment_list list = {0};
  struct range recorded = {UINT64_MAX, 0};
  if (scope->from.kind == MOMENT_UNSET) return 0;
  if (!segment_list_load(&list, scope->path, &(struct read_error){""})) list.count = 0;
  for (size_t i = 0; i < list.count; i++) {
    if (list.entries[i].identity.end_ns == 0) continue;
    recorded.from_ns = MIN(recorded.from_ns, list.entries[i].identity.start_ns);
    recorded.to_ns = MAX(recorded.to_ns, list.entries[i].identity.end_ns);
  }
  segment_list_release(&list);
  if (recorded.to_ns == 0) recorded.from_ns = recorded.to_ns = clock_read(CLOCK_REALTIME);
  return moments_resolve(&scope->from, &scope->to, recorded).from_ns;
}
