#include "agent/counters/running_totals.h"

#include "agent/counters/counts.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/jvm/pause_log.h"
#include "agent/os/safe_read.h"

static struct total {
  enum title title;
  const char *entry, *group;
  const char *in_perf_data;  // NULL for the pauses
  uintptr_t address;
  uint64_t reported;
} totals[] = {
    {TITLE_COMPILATIONS, "whole methods", "[JIT]", .in_perf_data = "sun.ci.standardCompiles"},
    {TITLE_COMPILATIONS, "running loops (OSR)", "[JIT]", .in_perf_data = "sun.ci.osrCompiles"},
    {TITLE_PAUSES, "stop-the-world", "[GC]", .in_perf_data = NULL},
};

enum { TOTALS = sizeof totals / sizeof *totals };

static bool has_perf_data;

// JDK 8 makes its compilers' counters only after the agent has started.
static uint64_t value_of(struct total *total) {
  if (!total->in_perf_data) return pause_log_latest();
  if (!total->address && has_perf_data) total->address = perf_counter_find(total->in_perf_data);
  return total->address ? safe_read_u64(total->address) : 0;
}

bool running_totals_begin(bool from_jvm_start) {
  bool compiles = vm_flag_is_on("UseCompiler");
  has_perf_data = compiles && perf_counter_find("sun.rt.safepoints");  // among the first
  for (struct total *total = totals; total < totals + TOTALS; total++) {
    total->reported = from_jvm_start ? 0 : value_of(total);
  }
  return has_perf_data || (!compiles && vm_flag("UseCompiler"));
}

// The JVM's counters read as 0 once it has let go of them, as it exits.
void running_totals_report(void) {
  for (struct total *total = totals; total < totals + TOTALS; total++) {
    uint64_t value = value_of(total);
    if (value <= total->reported) continue;
    counts_report(total->group, &(struct counted){total->title, .label = text_of(total->entry)},
                  value - total->reported);
    total->reported = value;
  }
}
