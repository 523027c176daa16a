#include "tools/dunlin/query/query.h"

#include <stdlib.h>

#include "agent/options/table.h"
#include "agent/options/words.h"
#include "tools/dunlin/support/memory.h"

const char *const level_names[] = {"method", "class", "package"};
const char *const grouping_names[] = {NULL, "thread", "jvm", "minute"};

enum { EVENT, VALUE, LEVEL, BY, INCLUDE, EXCLUDE, FRAMES, CUTOFF, LINES, SIGNATURES, KINDS };

static struct choices event_choices;
static struct choices value_choices;

static const struct flag flags[] = {
    [EVENT] = {"event", event_choices.text, .help = "What to show", .initial = "cpu, if recorded"},
    [VALUE] = {"value", value_choices.text, .help = "What to measure",
               .initial = "samples for cpu and wall, ns for time and lock, else bytes"},
    [LEVEL] = {"level", "method|class|package", .help = "Roll methods up", .initial = "method"},
    [BY] = {"by", "thread|jvm|minute", .help = "Keep these apart"},
    [INCLUDE] = {"include", "PATTERN",
                 .help = "Only stacks with such a frame: 'com.shop.*'; repeatable"},
    [EXCLUDE] = {"exclude", "PATTERN", .help = "No stacks with such a frame; repeatable"},
    [FRAMES] = {"frames", "N", .help = "Group stacks by their last N frames"},
    [CUTOFF] = {"cutoff", "PERCENT", .help = "Leave out what is smaller, such as 1%; 0 keeps all"},
    [LINES] = {"lines", .help = "Tell lines apart"},
    [SIGNATURES] = {"signatures", .help = "Tell overloads apart"},
    [KINDS] = {"kinds", .help = "Tell interpreted, compiled, inlined and native frames apart"},
    {.name = NULL},
};

static bool set_cutoff(struct query *query, const char *value, struct refusal *refusal) {
  char *end;
  double percent = strtod(value, &end);
  struct text unit = word_trim(text_of(end));
  bool is_number = end != value && percent >= 0 && percent <= 100;
  if (is_number && unit.size == 0 && percent != 0) {
    return refuse(refusal, "", "without %% it could be a fraction or a percentage; write %g%%%s",
                  percent, percent < 1 ? " or the like" : "");
  }
  if (!is_number || (unit.size > 0 && !word_is(unit, "%"))) {
    return refuse(refusal, "0.5%", "expected a share from 0 to 100%%");
  }
  query->has_cutoff = true;
  query->cutoff_percent = percent;
  return true;
}

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  static const struct quantity_range frame_range = {QUANTITY_COUNT, 1, 1000000, 1};
  struct query *query = target;
  int choice = 0;
  uint64_t count = 0;
  bool valid = true;
  switch (index) {
    case EVENT:
      query->event_name = value;
      valid = value_among(value, event_choices.text, &choice, refusal);
      query->event = named_events[choice];
      break;
    case VALUE:
      query->value_name = value;
      valid = value_among(value, value_choices.text, &choice, refusal);
      break;
    case LEVEL:
      valid = value_among(value, flags[LEVEL].argument, &choice, refusal);
      query->level = choice;
      break;
    case BY:
      valid = value_among(value, flags[BY].argument, &choice, refusal);
      query->grouping = BY_THREAD + choice;
      break;
    case INCLUDE:
    case EXCLUDE:
      patterns_add(index == INCLUDE ? &query->includes : &query->excludes, value);
      break;
    case FRAMES:
      valid = value_in_range(value, &frame_range, &count, refusal);
      query->frames = (uint32_t)count;
      break;
    case CUTOFF:
      valid = set_cutoff(query, value, refusal);
      break;
    default:
      query->lines |= index == LINES;
      query->signatures |= index == SIGNATURES;
      query->kinds |= index == KINDS;
  }
  return valid;
}

struct flag_set query_flags(struct query *query) {
  event_choices = value_choices = (struct choices){{0}};
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    choices_add(&event_choices, (*event)->name);
    for (int i = 0; i < values_of(*event); i++)
      choices_add(&value_choices, (*event)->values[i].name);
  }
  return (struct flag_set){"Which profile", flags, apply, query};
}

static bool will_do(const struct event *event, const struct event *implied) {
  return implied == NULL || event == implied || event == &events[EVENT_TIME] ||
         event == &events[EVENT_LOCK] || event->levels != NULL;
}

// Without --event, a value names the first event that has it and will do.
static enum status settle_value(struct query *query, const struct event *implied) {
  for (const struct event *const *each = named_events; *each != NULL; each++) {
    const struct event *event = *each;
    if (query->event != NULL ? query->event != event : !will_do(event, implied)) continue;
    if (query->event == NULL && query_chooses_spans(query) && !event->has_spans) continue;
    for (int i = 0; i < values_of(event); i++) {
      if (!word_is(word_trim(text_of(query->value_name)), event->values[i].name)) continue;
      query->event = event;
      query->value = i;
      return STATUS_DONE;
    }
  }
  const struct event *event = query->event != NULL ? query->event
                              : implied != NULL    ? implied
                                                   : events;
  struct builder known = {0};
  for (int i = 0; i < values_of(event); i++) {
    builder_format(&known, "%s--value %s",
                   i == 0                     ? ""
                   : i + 1 < values_of(event) ? ", "
                                              : " or ",
                   event->values[i].name);
  }
  say("the %s event has no value '%s'; try %s", event->name, query->value_name,
      builder_text(&known).bytes);
  free(known.bytes);
  return STATUS_BAD_USAGE;
}

static enum status check_spans(const struct query *query) {
  const char *flag = span_selectors_given(&query->spans);
  if (flag == NULL || query->event == NULL) return STATUS_DONE;
  if (!query->event->has_spans) {
    return BAD_USAGE(
        "--event %s is not recorded by request, so %s cannot choose from it; that works for cpu, "
        "wall, lock, alloc, nativemem and span",
        query->event->name, flag);
  }
  if (query->value < query_value_count(query)) return STATUS_DONE;
  return BAD_USAGE(
      "live memory belongs to no request, so %s cannot choose from --value %s; try --value bytes",
      flag, query->event->values[query->value].name);
}

enum status query_settle(struct query *query, const struct event *implied) {
  if (query->event != NULL && !will_do(query->event, implied)) {
    return BAD_USAGE("this view shows only --event %s, live, nativemem, lock and time",
                     implied->name);
  }
  if (query->level != LEVEL_METHOD && (query->lines || query->signatures)) {
    return BAD_USAGE("--%s needs --level method", query->lines ? "lines" : "signatures");
  }
  if (query->value_name != NULL && settle_value(query, implied) != STATUS_DONE)
    return STATUS_BAD_USAGE;
  if (query->event == NULL) query->event = implied;
  return check_spans(query);
}

struct phrase query_amounts(const struct query *query, const uint64_t values[ROW_VALUES]) {
  int count = query_value_count(query);
  return count < values_of(query->event) ? event_first_amounts(query->event, values, count)
                                         : event_amounts(query->event, values);
}

json_t *query_values_json(const struct query *query, const uint64_t values[ROW_VALUES]) {
  json_t *object = event_json(query->event, values);
  for (int i = query_value_count(query); i < values_of(query->event); i++) {
    json_object_del(object, query->event->values[i].name);
  }
  return object;
}

void query_release(struct query *query) {
  free(query->includes.items);
  free(query->excludes.items);
  span_selectors_release(&query->spans);
}
