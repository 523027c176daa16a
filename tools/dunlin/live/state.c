#include "tools/dunlin/live/state.h"

#include <stdlib.h>

#include "agent/options/units.h"
#include "agent/options/words.h"
#include "tools/dunlin/live/files.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/timing.h"
#include "tools/dunlin/support/output.h"
#include "tools/dunlin/support/printable.h"

static const struct source {
  const char *name;
  const char *property;
  enum quantity quantity;  // a count for a source that has no interval
  bool is_optional;        // so that it needs no line of its own while it is off
  const char *exact_property;
} sources[] = {
    {"cpu", "cpu.interval_ns", QUANTITY_DURATION, false, NULL},
    {"alloc", "alloc.interval_bytes", QUANTITY_SIZE, false, "alloc.exact"},
    {"live", "live.interval_bytes", QUANTITY_SIZE, true, NULL},
    {"nativemem", "nativemem.interval_bytes", QUANTITY_SIZE, true, "nativemem.exact"},
    {"counters", "counters.enabled", QUANTITY_COUNT, true, NULL},
    {"wall", "wall.interval_ns", QUANTITY_DURATION, true, NULL},
    {"lock", "lock.enabled", QUANTITY_COUNT, true, NULL},
    {"span", "span.enabled", QUANTITY_COUNT, true, NULL},
    {"stalls", "stalls.enabled", QUANTITY_COUNT, true, NULL},
    {.name = NULL},
};

static uint64_t number_in(json_t *facts, const char *key) {
  return strtoull(text_at(facts, key).bytes, NULL, 10);
}

static json_t *number_or_null(json_t *facts, const char *key) {
  return json_object_get(facts, key) != NULL ? json_from_count(number_in(facts, key)) : json_null();
}

static json_t *facts_under(json_t *facts, const char *prefix, bool are_numbers) {
  json_t *chosen = json_object();
  const char *key;
  json_t *value;
  json_object_foreach(facts, key, value) {
    struct text name = text_of(key);
    if (!word_take(&name, prefix)) continue;
    json_object_set_new(chosen, name.bytes,
                        are_numbers ? number_or_null(facts, key) : json_incref(value));
  }
  return chosen;
}

static json_t *describe_timing(json_t *facts) {
  bool is_on = number_in(facts, "time.enabled") != 0;
  json_t *current = is_on ? facts : NULL;
  return json_pack(
      "{sb sb so sO? so so}", "on", is_on, "switching", json_object_get(facts, "switching") != NULL,
      "patterns", timing_split_patterns(text_at(current, "time.patterns")), "clock",
      json_object_get(current, "time.clock"), "classes", number_or_null(current, "time.classes"),
      "methods", number_or_null(current, "time.methods"));
}

// The recording keeps its note on patterns that are no longer in force.
static json_t *describe_notes(json_t *facts) {
  json_t *notes = facts_under(facts, "note.", false);
  if (number_in(facts, "time.enabled") == 0) json_object_del(notes, "time.unmatched");
  if (text_at(facts, "span.patterns").size == 0) json_object_del(notes, "span.unmatched");
  return notes;
}

static void add_latency_settings(json_t *all, json_t *properties) {
  json_t *wall = number_in(properties, "wall.interval_ns") != 0 ? properties : NULL;
  json_t *lock = number_in(properties, "lock.enabled") != 0 ? properties : NULL;
  json_t *span = number_in(properties, "span.enabled") != 0 ? properties : NULL;
  json_object_set_new(json_object_get(all, "wall"), "stride", number_or_null(wall, "wall.stride"));
  json_object_set_new(json_object_get(all, "lock"), "threshold_ns",
                      number_or_null(lock, "lock.threshold_ns"));
  json_object_set_new(json_object_get(all, "span"), "patterns",
                      timing_split_patterns(text_at(span, "span.patterns")));
}

void state_add_sampling(json_t *state, json_t *properties) {
  json_t *all = json_object();
  for (const struct source *source = sources; source->name != NULL; source++) {
    uint64_t interval = number_in(properties, source->property);
    json_t *facts = json_pack("{sb}", "on", interval != 0);
    if (source->quantity != QUANTITY_COUNT) {
      json_object_set_new(facts, "interval",
                          interval != 0 ? json_from_count(interval) : json_null());
    }
    if (source->exact_property != NULL) {
      bool is_exact = interval != 0 && word_is(text_at(properties, source->exact_property), "true");
      json_object_set_new(facts, "exact", json_boolean(is_exact));
    }
    json_object_set_new(all, source->name, facts);
  }
  add_latency_settings(all, properties);
  json_object_set_new(all, "time", describe_timing(properties));
  json_object_update_new(
      state, json_pack("{so sO? sO? so}", "sources", all, "engine",
                       json_object_get(properties, "cpu.engine"), "walker",
                       json_object_get(properties, "walker"), "notes", describe_notes(properties)));
}

// A share of next to nothing, as just after attaching, would only alarm.
static json_t *describe_cost(json_t *facts) {
  uint64_t total = 0;
  for (size_t i = 0; cost_counters[i] != NULL; i++) total += number_in(facts, cost_counters[i]);
  uint64_t process = number_in(facts, "process.cpu_ns");
  bool has_share = process > total + 100 * NS_PER_MS;
  return json_pack("{so so}", "total_ns", json_from_count(total), "percent",
                   has_share ? json_real(percent_of(total, process - total)) : json_null());
}

static json_t *describe_budget(json_t *facts) {
  double percent = strtod(text_at(facts, "budget.percent").bytes, NULL);
  if (!(percent > 0 && percent <= 100)) return json_null();
  return json_pack("{sf so}", "percent", percent, "stretch",
                   number_or_null(facts, "budget.stretch"));
}

json_t *state_describe(const struct target *target, const struct reply *reply) {
  json_t *facts = json_object();
  for (struct reply_fact fact = {0}; reply_next(reply, &fact);) {
    json_object_set_new(facts, fact.key, json_from_text(text_of(fact.value)));
  }
  char here[PATH_MAX];
  const char *folder = reply_find(reply, "folder");
  if (folder != NULL) files_path_from_here(&target->process, folder, here);
  json_t *state = json_pack("{si ss sO? so? so}", "pid", target->process.pid, "state",
                            reply_is_recording(reply) ? "recording" : "stopped", "service",
                            json_object_get(facts, "service"), "folder",
                            folder != NULL ? json_from_text(text_of(here)) : NULL, "remaining_ns",
                            number_or_null(facts, "remaining_ns"));
  state_add_sampling(state, facts);
  json_object_set_new(state, "budget", describe_budget(facts));
  json_object_set_new(state, "cost", describe_cost(facts));
  json_object_set_new(state, "memory", facts_under(facts, "memory.", true));
  json_object_set_new(state, "lost", facts_under(facts, "lost.", true));
  json_object_set_new(state, "facts", facts);
  return state;
}

void state_write_line(FILE *out, const char *heading, const char *text) {
  struct builder line = {0};
  printable_add(&line, text_of(text), "");
  fprintf(out, "  %-7s %s\n", heading, builder_text(&line).bytes);
  free(line.bytes);
}

static void write_timing(FILE *out, json_t *timing) {
  struct builder line = {0};
  if (!json_is_true(json_object_get(timing, "on"))) builder_add_string(&line, "off");
  timing_add_extent(&line, timing);
  if (text_equal(text_at(timing, "clock"), text_of("both"))) {
    builder_add_string(&line, "; wall and CPU clocks");
  }
  if (json_is_true(json_object_get(timing, "switching"))) {
    builder_add_string(&line, "; classes are being rewritten");
  }
  state_write_line(out, "time", builder_text(&line).bytes);
  free(line.bytes);
}

static void add_setting(struct builder *line, const struct source *source, json_t *facts) {
  uint64_t interval = count_at(facts, "interval"), threshold = count_at(facts, "threshold_ns");
  char amount[QUANTITY_MAX_TEXT];
  if (json_is_true(json_object_get(facts, "exact"))) {
    builder_add_string(line, "exact");
  } else if (interval != 0) {
    builder_format(line, "every %s", quantity_format(source->quantity, interval, amount));
    uint64_t stride = count_at(facts, "stride");
    if (stride > 1) {
      builder_format(line, " in spans, and every %s outside them",
                     quantity_format(source->quantity, interval * stride, amount));
    }
  } else if (threshold != 0) {
    builder_format(line, "waits of %s or more",
                   quantity_format(QUANTITY_DURATION, threshold, amount));
  } else if (json_array_size(json_object_get(facts, "patterns")) > 0) {
    timing_add_extent(line, facts);
  } else {
    builder_add_string(line, json_is_true(json_object_get(facts, "on")) ? "on" : "off");
  }
}

void state_write_sampling(FILE *out, json_t *state) {
  struct builder off = {0}, setting = {0};
  for (const struct source *source = sources; source->name != NULL; source++) {
    json_t *facts = json_object_get(json_object_get(state, "sources"), source->name);
    if (source->is_optional && !json_is_true(json_object_get(facts, "on"))) {
      builder_format(&off, "%s%s", off.size > 0 ? ", " : "", source->name);
      continue;
    }
    setting.size = 0;
    add_setting(&setting, source, facts);
    state_write_line(out, source->name, builder_text(&setting).bytes);
  }
  free(setting.bytes);
  write_timing(out, json_object_get(json_object_get(state, "sources"), "time"));
  if (off.size > 0) state_write_line(out, "off", builder_text(&off).bytes);
  free(off.bytes);
  if (text_at(state, "engine").size > 0)
    state_write_line(out, "engine", text_at(state, "engine").bytes);
  if (text_at(state, "walker").size > 0)
    state_write_line(out, "walker", text_at(state, "walker").bytes);
  const char *key;
  json_t *note;
  json_object_foreach(json_object_get(state, "notes"), key, note) {
    if (json_string_length(note) > 0) state_write_line(out, "note", json_string_value(note));
  }
}

static void write_costs(FILE *out, json_t *state) {
  json_t *budget = json_object_get(state, "budget");
  if (json_is_object(budget)) {
    fprintf(out, "  budget  %g%%", json_real_value(json_object_get(budget, "percent")));
    uint64_t stretch = count_at(budget, "stretch");
    if (stretch > 1)
      fprintf(out, ", so intervals are up to %s times as long", human_count(stretch).text);
    fputc('\n', out);
  }
  json_t *cost = json_object_get(state, "cost");
  json_t *percent = json_object_get(cost, "percent");
  fprintf(out, "  cost    %s", human_duration(count_at(cost, "total_ns")).text);
  if (json_is_real(percent))
    fprintf(out, " (%.2f%% of the program's CPU)", json_real_value(percent));
  fputc('\n', out);
  json_t *memory = json_object_get(state, "memory");
  fprintf(out, "  memory  %s of %s\n", human_bytes(count_at(memory, "bytes")).text,
          human_bytes(count_at(memory, "limit_bytes")).text);
  const char *reason;
  json_t *count;
  json_object_foreach(json_object_get(state, "lost"), reason, count) {
    struct phrase line;
    snprintf(line.text, sizeof line.text, "%.30s: %.60s", human_count(json_to_count(count)).text,
             reason);
    if (json_to_count(count) > 0) state_write_line(out, "lost", line.text);
  }
}

void state_write(FILE *out, json_t *state) {
  int pid = (int)count_at(state, "pid");
  if (strcmp(text_at(state, "state").bytes, "recording") != 0) {
    fprintf(out, "JVM %d is not being recorded; 'dunlin attach %d' starts that.\n", pid, pid);
    return;
  }
  fprintf(out, "JVM %d is being recorded.\n", pid);
  state_write_line(out, "service", text_at(state, "service").bytes);
  state_write_line(out, "folder", text_at(state, "folder").bytes);
  if (json_is_integer(json_object_get(state, "remaining_ns"))) {
    fprintf(out, "  for     %s more, and then as before\n",
            human_duration(count_at(state, "remaining_ns")).text);
  }
  state_write_sampling(out, state);
  write_costs(out, state);
}

void state_warn_of_failures(json_t *state, const struct options *asked) {
  const struct {
    const char *name;
    bool is_wanted;
  } wanted[] = {{"wall", asked->wall_interval_ns != 0},
                {"lock", asked->lock},
                {"span", *asked->span_patterns != '\0'}};
  for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
    json_t *facts = json_object_get(json_object_get(state, "sources"), wanted[i].name);
    if (!wanted[i].is_wanted || json_is_true(json_object_get(facts, "on"))) continue;
    struct text note = text_at(json_object_get(state, "notes"), wanted[i].name);
    say("%s could not start%s%s", wanted[i].name, note.size > 0 ? ": " : "", note.bytes);
  }
}

enum status state_print(json_t *value, bool json, void (*write_text)(FILE *out, json_t *value)) {
  struct output output;
  output_open(&output, NULL);
  if (json) {
    json_write(output.stream, json_incref(value), JSON_INDENT(2));
    fputc('\n', output.stream);
  } else {
    write_text(output.stream, value);
  }
  json_decref(value);
  return output_close(&output);
}
