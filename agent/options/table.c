#include "agent/options/table.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/options/words.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define DAY (86400 * SECOND)
#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)

// In the order of their enums, or false before true.
static const char engines[] = "auto|perf|timer";
static const char walkers[] = "auto|asgct";
static const char clocks[] = "wall|both";
static const char presets[] = "off|latency";
static const char audiences[] = "owner|group";
static const char reactions[] = "fail|continue";

static bool is_one_of(struct text typed, const char *const *words) {
  for (; *words != NULL; words++) {
    if (word_is(word_trim(typed), *words)) return true;
  }
  return false;
}

static bool is_off(const char *value) {
  static const char *const off[] = {"off", "no", "false", "none", NULL};
  return is_one_of(text_of(value), off);
}

static bool is_on(const char *value) {
  static const char *const on[] = {"on", "yes", "true", NULL};
  return is_one_of(text_of(value), on);
}

static bool set_interval(const char *value, const struct quantity_range *range, uint64_t *interval,
                         struct refusal *refusal) {
  if (is_off(value)) {
    *interval = 0;
    return true;
  }
  if (value_in_range(value, range, interval, refusal)) return true;
  struct nearest nearest = {.typed = text_of(value)};
  nearest_offer(&nearest, "off");
  if (nearest.distance <= 2 || word_is(nearest.typed, "0")) {
    (void)snprintf(refusal->suggestion, sizeof refusal->suggestion, "off");
  }
  return false;
}

static bool fits(size_t size, size_t capacity, struct refusal *refusal) {
  return size < capacity || refuse(refusal, "", "it is longer than %zu bytes", capacity - 1);
}

static void copy_text(char *to, struct text from) {
  memcpy(to, from.bytes, from.size);
  to[from.size] = '\0';
}

// No shell expands a `~` in the middle of -agentpath, so we do.
static bool set_out(struct options *options, const char *value, struct refusal *refusal) {
  char path[PATH_MAX];
  size_t size = 0;
  if (value[0] == '~' && (value[1] == '/' || value[1] == '\0')) {
    const char *home = getenv("HOME");
    if (home == NULL || *home == '\0') return refuse(refusal, "", "HOME is not set");
    for (; *home != '\0' && size + 2 <= sizeof path; home++) {
      if (*home == '%') path[size++] = '%';
      path[size++] = *home;
    }
    if (*home != '\0') size = sizeof path;
    value++;
  }
  if (!fits(size + strlen(value), sizeof path, refusal)) return false;
  copy_text(path + size, text_of(value));
  copy_text(options->out, text_of(path));
  return true;
}

static bool set_cpu(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_DURATION, MILLISECOND / 10, 10 * SECOND,
                                              MILLISECOND};
  return set_interval(value, &range, &options->cpu_interval_ns, refusal);
}

static bool set_engine(struct options *options, const char *value, struct refusal *refusal) {
  int index;
  if (!value_among(value, engines, &index, refusal)) return false;
  options->engine = (enum engine_choice)index;
  return true;
}

static bool set_signal(struct options *options, const char *value, struct refusal *refusal) {
  return value_signal(value, &options->signal, refusal);
}

static bool set_walker(struct options *options, const char *value, struct refusal *refusal) {
  int index;
  if (!value_among(value, walkers, &index, refusal)) return false;
  options->walker = (enum walker_choice)index;
  return true;
}

// The table's own text stands for the default, which the agent may stretch.
static const char default_alloc[] = "512k";

static bool set_alloc(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_SIZE, 1, GIB, 1};
  bool is_exact = word_is(word_trim(text_of(value)), "exact");
  if (is_exact) value = default_alloc;
  if (!set_interval(value, &range, &options->alloc_interval_bytes, refusal)) return false;
  options->alloc_is_exact = is_exact;
  options->alloc_interval_given = value != default_alloc && options->alloc_interval_bytes != 0;
  return true;
}

static const char default_native[] = "512k";

static bool set_nativemem(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_SIZE, 1, GIB, 1};
  bool is_exact = word_is(word_trim(text_of(value)), "exact");
  if (is_exact) value = default_native;
  if (!set_interval(value, &range, &options->native_interval_bytes, refusal)) return false;
  options->native_is_exact = is_exact;
  return true;
}

static bool set_flag(const char *value, bool *flag, struct refusal *refusal) {
  if (!is_on(value) && !is_off(value)) return refuse(refusal, "on", "expected on or off");
  *flag = is_on(value);
  return true;
}

static bool set_live(struct options *options, const char *value, struct refusal *refusal) {
  return set_flag(value, &options->live, refusal);
}

static bool set_counters(struct options *options, const char *value, struct refusal *refusal) {
  return set_flag(value, &options->counters, refusal);
}

static bool set_budget(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_SHARE, 100, 500000, 1};
  uint64_t ppm;
  if (!set_interval(value, &range, &ppm, refusal)) return false;
  options->budget_ppm = (uint32_t)ppm;
  return true;
}

static bool set_depth(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_COUNT, 1, 65536, 1};
  uint64_t depth;
  if (!value_in_range(value, &range, &depth, refusal)) return false;
  options->depth = (uint32_t)depth;
  return true;
}

static bool set_memory(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_SIZE, 4 * MIB, TIB, MIB};
  return value_in_range(value, &range, &options->memory_bytes, refusal);
}

static bool set_disk(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_SIZE, 64 * KIB, 1024 * TIB, MIB};
  return value_in_range(value, &range, &options->disk_bytes, refusal);
}

static bool set_keep(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_DURATION, SECOND, 36500 * DAY, DAY};
  return value_in_range(value, &range, &options->keep_ns, refusal);
}

static bool set_switch(const char *value, const char *choices, bool *on, struct refusal *refusal) {
  int index;
  if (!value_among(value, choices, &index, refusal)) return false;
  *on = index != 0;
  return true;
}

static bool set_patterns(const char *value, char *list, bool *cleared, struct refusal *refusal) {
  if (is_on(value) || is_digit(*value)) return refuse(refusal, "", "it takes a pattern of methods");
  if (!is_off(value)) return pattern_list_add(list, value, refusal);
  *list = '\0';
  *cleared = true;
  return true;
}

static bool set_time(struct options *options, const char *value, struct refusal *refusal) {
  return set_patterns(value, options->time_patterns, &options->list.cleared_time, refusal);
}

static bool set_span(struct options *options, const char *value, struct refusal *refusal) {
  return set_patterns(value, options->span_patterns, &options->list.cleared_span, refusal);
}

static bool set_wall(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_DURATION, MILLISECOND / 10, 10 * SECOND,
                                              MILLISECOND};
  if (!set_interval(value, &range, &options->wall_interval_ns, refusal)) return false;
  options->wall_stride = 1;
  options->list.gave_wall = true;
  return true;
}

static bool set_lock(struct options *options, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_DURATION, 0, 3600 * SECOND, MILLISECOND};
  if (word_is(word_trim(text_of(value)), "0")) value = "0s";  // which needs no unit
  if (!set_interval(value, &range, &options->lock_threshold_ns, refusal)) return false;
  options->lock = !is_off(value);
  options->list.gave_lock = true;
  return true;
}

// What the same list gives for `wall` or `lock` holds, wherever it stands.
static bool set_preset(struct options *options, const char *value, struct refusal *refusal) {
  bool on = false;
  if (!is_off(value) && !set_switch(value, presets, &on, refusal)) return false;
  if (!options->list.gave_wall) {
    options->wall_interval_ns = on ? 10 * MILLISECOND : 0;
    options->wall_stride = on ? 25 : 1;
  }
  if (!options->list.gave_lock) {
    options->lock = on;
    options->lock_threshold_ns = on ? MILLISECOND : 0;
  }
  return true;
}

static bool set_clock(struct options *options, const char *value, struct refusal *refusal) {
  if (word_is(text_of(value), "cpu")) return refuse(refusal, "both", "wall time is always taken");
  return set_switch(value, clocks, &options->time_with_cpu_clock, refusal);
}

static bool set_share(struct options *options, const char *value, struct refusal *refusal) {
  return set_switch(value, audiences, &options->share_with_group, refusal);
}

static bool set_onerror(struct options *options, const char *value, struct refusal *refusal) {
  return set_switch(value, reactions, &options->continue_on_error, refusal);
}

static bool set_service(struct options *options, const char *value, struct refusal *refusal) {
  if (!fits(strlen(value), sizeof options->service, refusal)) return false;
  copy_text(options->service, text_of(value));
  return true;
}

static bool set_label(struct options *options, const char *value, struct refusal *refusal) {
  size_t separator = strcspn(value, ":=");
  struct text key = word_trim((struct text){value, separator});
  if (value[separator] == '\0' || key.size == 0) return refuse(refusal, "", "expected KEY:VALUE");
  struct text content = word_trim(text_of(value + separator + 1));
  if (!fits(key.size, OPTIONS_MAX_TEXT, refusal)) return false;
  if (!fits(content.size, OPTIONS_MAX_TEXT, refusal)) return false;
  size_t i = 0;
  while (i < options->label_count && !text_equal(text_of(options->labels[i].key), key)) i++;
  if (i == OPTIONS_MAX_LABELS) {
    return refuse(refusal, "", "there may be %d labels at most", OPTIONS_MAX_LABELS);
  }
  if (i == options->label_count) options->label_count++;
  copy_text(options->labels[i].key, key);
  copy_text(options->labels[i].value, content);
  return true;
}

const struct option_row option_rows[] = {
    {"out", "DIR", "dunlin-%p", .set = set_out,
     .help = "The recording's folder; %p is the pid and %h the host"},
    {"cpu", "INTERVAL|off", "10ms", .when_on = "10ms", .set = set_cpu,
     .help = "CPU time between samples, from 100us to 10s"},
    {"engine", engines, "auto", .set = set_engine, .help = "How CPU samples are triggered"},
    {"signal", "NAME", "SIGPROF", .set = set_signal,
     .help = "The signal for CPU samples: SIGPROF, SIGVTALRM or SIGRTMIN+N"},
    {"walker", walkers, "auto", .set = set_walker,
     .help = "How stacks are walked; asgct is AsyncGetCallTrace"},
    {"alloc", "SIZE|exact|off", default_alloc, .when_on = default_alloc, .set = set_alloc,
     .help = "Heap bytes allocated between samples, up to 1g; exact counts every object"},
    {"live", "on|off", "off", .when_on = "on", .set = set_live,
     .help = "Follow sampled objects until they are collected"},
    {"nativemem", "SIZE|exact|off", "off", .example = default_native, .when_on = default_native,
     .set = set_nativemem,
     .help = "Native bytes allocated between samples, 512k if not given; exact takes all"},
    {"counters", "on|off", "off", .when_on = "on", .set = set_counters,
     .help = "Count exceptions, classes, threads, compilations and GC pauses"},
    {"time", "PATTERN|off", "off", .example = "com.shop.*", .set = set_time,
     .help = "Methods to time exactly; repeatable, and !PATTERN excludes"},
    {"clock", clocks, "wall", .set = set_clock,
     .help = "What timed calls read; both adds the thread's CPU time"},
    {"wall", "INTERVAL|off", "off", .example = "20ms", .when_on = "20ms", .set = set_wall,
     .help = "Time between samples of every thread, running or not; 20ms if not given"},
    {"lock", "THRESHOLD|off", "off", .example = "10us", .when_on = "10us", .set = set_lock,
     .help = "The shortest wait for a lock to record; 10us if not given"},
    {"span", "PATTERN|off", "off", .example = "com.shop.Api.handle", .set = set_span,
     .help = "Methods whose calls are requests; repeatable, and !PATTERN excludes"},
    {"preset", presets, "off", .example = "latency", .set = set_preset,
     .help = "latency is wall and lock at settings cheap enough to leave on"},
    {"budget", "PERCENT|off", "off", .example = "1%", .set = set_budget,
     .help = "Keep the agent under this share of CPU: sample less, or end timing"},
    {"depth", "N", "2048", .set = set_depth, .help = "Frames kept per stack, up to 65536"},
    {"memory", "SIZE", "64m", .set = set_memory, .help = "Cap on the agent's memory, at least 4m"},
    {"disk", "SIZE", "1g", .set = set_disk, .help = "Cap on the folder's size, at least 64k"},
    {"keep", "DURATION", "7d", .set = set_keep, .help = "Age at which recorded data is deleted"},
    {"share", audiences, "owner", .set = set_share, .help = "Who may read the recording"},
    {"onerror", reactions, "fail", .set = set_onerror,
     .help = "Whether a bad option stops the JVM or only the agent"},
    {"service", "NAME", .example = "shop", .set = set_service,
     .help = "The program's name in reports (default: its main class)"},
    {"label", "KEY:VALUE", .example = "env:prod", .set = set_label,
     .help = "A label to select the run by; repeatable"},
    {.name = NULL},
};

void options_set_defaults(struct options *options) {
  memset(options, 0, sizeof *options);
  for (const struct option_row *row = option_rows; row->name != NULL; row++) {
    struct refusal refusal;
    if (row->initial != NULL) row->set(options, row->initial, &refusal);
  }
  memset(&options->list, 0, sizeof options->list);
}

const struct option_row *option_find(struct text name) {
  for (const struct option_row *row = option_rows; row->name != NULL; row++) {
    if (word_is(name, row->name)) return row;
  }
  return NULL;
}

const struct option_row *option_nearest(struct text name) {
  // What other profilers call the same things.
  static const char *const synonyms[][2] = {
      {"file", "out"},     {"dir", "out"},     {"interval", "cpu"},      {"event", "cpu"},
      {"heap", "alloc"},   {"maxage", "keep"}, {"jstackdepth", "depth"}, {"maxsize", "disk"},
      {"name", "service"}, {"tag", "label"},   {"trace", "time"},        {"malloc", "nativemem"},
  };
  struct nearest nearest = {.typed = name};
  const char *meant = NULL;
  for (const struct option_row *row = option_rows; row->name != NULL; row++) {
    if (nearest_offer(&nearest, row->name)) meant = row->name;
  }
  for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
    if (nearest_offer(&nearest, synonyms[i][0])) meant = synonyms[i][1];
  }
  return meant == NULL ? NULL : option_find(text_of(meant));
}

bool option_set(struct options *options, const struct option_row *row, const char *value,
                struct refusal *refusal) {
  if (row->when_on && (value == NULL || is_on(value))) value = row->when_on;
  if (value == NULL || *value == '\0') {
    refuse(refusal, "", "it needs a value");
  } else if (row->set(options, value, refusal)) {
    return true;
  }
  if (refusal->suggestion[0] == '\0') {
    (void)snprintf(refusal->suggestion, sizeof refusal->suggestion, "%s",
                   row->example != NULL ? row->example : row->initial);
  }
  return false;
}
