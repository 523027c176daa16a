// The agent's options, which are also the command's flags. For any thread, but not for a signal
// handler. Nothing here allocates or depends on the locale.
#ifndef DUNLIN_AGENT_OPTIONS_OPTIONS_H
#define DUNLIN_AGENT_OPTIONS_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/options/patterns.h"

enum engine_choice { ENGINE_AUTO, ENGINE_PERF, ENGINE_TIMER };
enum walker_choice { WALKER_AUTO, WALKER_ASGCT };

enum { OPTIONS_MAX_LABELS = 32, OPTIONS_MAX_TEXT = 256, OPTIONS_MAX_ERROR = 512 };

struct label {
  char key[OPTIONS_MAX_TEXT];
  char value[OPTIONS_MAX_TEXT];
};

struct options {
  char out[PATH_MAX];        // before %p and %h are replaced
  uint64_t cpu_interval_ns;  // 0: off
  enum engine_choice engine;
  int signal;
  enum walker_choice walker;
  uint64_t alloc_interval_bytes;  // 0: off
  bool alloc_interval_given;      // by the user, so the agent does not stretch it
  bool alloc_is_exact;            // and the interval is for `live` alone
  bool live;
  uint64_t native_interval_bytes;  // 0: off
  bool native_is_exact;            // and the interval is where sampling would start
  bool counters;
  char time_patterns[PATTERN_LIST_SIZE];  // empty: off
  bool time_with_cpu_clock;
  char span_patterns[PATTERN_LIST_SIZE];  // empty: off
  uint64_t wall_interval_ns;              // 0: off
  uint32_t wall_stride;  // intervals between the samples of a thread that is not in a slow span
  bool lock;
  uint64_t lock_threshold_ns;
  struct {
    bool cleared_time, cleared_span, gave_wall, gave_lock;
  } list;               // what the one being read has done so far
  uint32_t budget_ppm;  // millionths of CPU time; 0: off
  uint32_t depth;
  uint64_t memory_bytes;
  uint64_t disk_bytes;
  uint64_t keep_ns;
  bool share_with_group;
  bool continue_on_error;
  char service[OPTIONS_MAX_TEXT];  // empty: the main class
  struct label labels[OPTIONS_MAX_LABELS];
  size_t label_count;
};

// Fills `options` from the defaults and `text`, the comma-separated list that follows the agent's
// path (NULL for none). On failure `error` names the cause, and `continue_on_error` is still right.
bool options_parse(struct options *options, const char *text, char error[OPTIONS_MAX_ERROR]);

// Lays `text` over `options`. Its patterns replace those in force, unless they only exclude.
// On failure `error` names the cause, and `options` is untouched.
bool options_apply(struct options *options, const char *text, char error[OPTIONS_MAX_ERROR]);

// Whether they differ in more than what can change within a run: the sources, budget and onerror.
bool options_need_new_run(const struct options *before, const struct options *after);

// The absolute path of the recording folder for this process. False when it does not fit.
bool options_folder(const struct options *options, char folder[PATH_MAX]);

// Appends `name=value` to `list` (a string in `capacity` bytes), written so that options_parse
// reads exactly this value. False when it does not fit.
bool options_append(char *list, size_t capacity, const char *name, const char *value);

#endif
