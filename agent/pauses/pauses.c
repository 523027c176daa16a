#include "agent/pauses/pauses.h"

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/pause_log.h"

static uint64_t reported;
static int64_t reported_ns;

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  struct pause latest = {0};
  reported = setting->from_jvm_start ? 0 : pause_log_latest();
  pause_log_read(reported, &latest);
  reported_ns = latest.total_ns;
  aggregator_set_number("gc.enabled", 1);
}

// Pauses that the log no longer has count with the next one that it has.
static void report_new(int64_t now) {
  (void)now;
  uint64_t latest = pause_log_latest();
  for (uint64_t number = reported + 1; number <= latest; number++) {
    struct pause pause;
    if (!pause_log_read(number, &pause)) continue;
    aggregator_make_room();
    aggregator_add_sample(&(struct sample){
        .time_ns = aggregator_epoch_time(pause.start),
        .thread = aggregator_thread_group("[GC]"),
        .context = CONTEXT_ROOT,
        .event = EVENT_GC,
        .values = {[GC_NS] = (uint64_t)(pause.total_ns - reported_ns),
                   [GC_PAUSES] = number - reported,
                   [GC_NUMBER] = number},
    });
    reported = number;
    reported_ns = pause.total_ns;
  }
}

const struct source pauses_source = {
    .event = EVENT_GC,
    .start = start,
    .maintain = report_new,
    .publish = report_new,
};
