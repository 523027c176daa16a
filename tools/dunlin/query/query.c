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
      valid = query->has_cutoff = percent_parse(value, 100, &query->cutoff_percent, refusal);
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

const struct value_type *query_value_type(const struct query *query, int value) {
  static const struct value_type plain = {"count", "Count", NULL, human_count, "count", "count"};
  return query->has_unknown_unit ? &plain : &query->event->values[value];
}

struct phrase query_amounts(const struct query *query, const uint64_t values[ROW_VALUES]) {
  if (query->is_of_file) {
    const struct value_type *type = query_value_type(query, query->value);
    uint64_t amount = values[query->value];
    return type->noun != NULL ? human_counted(amount, type->noun) : type->format(amount);
  }
  int count = query_value_count(query);
  return count < values_of(query->event) ? event_first_amounts(query->event, values, count)
                                         : event_amounts(query->event, values);
}

json_t *query_values_json(const struct query *query, const uint64_t values[ROW_VALUES]) {
  json_t *object = json_object();
  for (int i = 0; i < ROW_VALUES; i++) {
    if (!query_has_value(query, i)) continue;
    json_object_set_new(object, query_value_type(query, i)->name, json_from_count(values[i]));
  }
  return object;
}

void query_release(struct query *query) {
  free(query->includes.items);
  free(query->excludes.items);
  span_selectors_release(&query->spans);
}
