#include "tools/dunlin/overhead/own_cost.h"

#include <sys/param.h>
#include <unistd.h>

#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/query/runs.h"

bool own_cost_take_recording(struct own_cost *cost, const char *folder) {
  struct roster roster = {.folder = folder};
  roster_refresh(&roster);
  for (size_t i = 0; i < roster.count; i++) {
    struct segment *segment;
    struct read_error error;
    if (segment_read(last_file(&roster.runs[i])->path, &segment, &error) != READ_OK) continue;
    for (const char *const *name = cost_counters; *name != NULL; name++) {
      cost->agent_ns += run_counter(segment, *name);
    }
    cost->process_ns += run_counter(segment, "process.cpu_ns");
    cost->peak_bytes = MAX(cost->peak_bytes, run_counter(segment, "memory.peak_bytes"));
    segment_free(segment);
  }
  for (size_t i = 0; i < roster.file_count; i++) unlink(roster.files[i].path);
  bool has_any = roster.count > 0;
  roster_release(&roster);
  return has_any;
}

json_t *own_cost_json(const struct own_cost *cost) {
  uint64_t program_ns = MAX(cost->process_ns, cost->agent_ns) - cost->agent_ns;
  return json_pack("{sf so}", "cpu_percent", percent_of(cost->agent_ns, program_ns), "memory_bytes",
                   json_from_count(cost->peak_bytes));
}
