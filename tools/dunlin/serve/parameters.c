#include "tools/dunlin/serve/parameters.h"

#include <event2/http.h>
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/human.h"

static const struct flag chosen_jvms[] = {
    {"jvm", "PID|RUN", .help = "Only the JVM with this pid or run id; repeatable"},
    {"service", "PATTERN", .help = "Only JVMs with this service name; repeatable"},
    {"label", "KEY:VALUE", .help = "Only JVMs that have every label given"},
    {.name = NULL},
};

static bool choose_jvms(void *scope, int index, const char *value, struct refusal *refusal) {
  struct flag_set all = scope_flags(scope);
  int place = 0;
  while (strcmp(all.flags[place].name, chosen_jvms[index].name) != 0) place++;
  return all.apply(scope, place, value, refusal);
}

struct flag_set jvm_flags(struct scope *scope) {
  return (struct flag_set){"Which JVMs", chosen_jvms, choose_jvms, scope};
}

static bool set_seconds(void *length_ns, int index, const char *value, struct refusal *refusal) {
  (void)index;
  char *end;
  long seconds = strtol(value, &end, 10);
  if (*end != '\0' || seconds < 1 || seconds > MOST_SECONDS) {
    return refuse(refusal, "", "expected a whole number from 1 to %d", MOST_SECONDS);
  }
  *(uint64_t *)length_ns = seconds * NS_PER_SECOND;
  return true;
}

static bool read_switch(const char *value, bool *is_on, struct refusal *refusal) {
  int choice = 0;
  if (!value_among(value, "on|off|true|false|yes|no|1|0", &choice, refusal)) {
    return refuse(refusal, "", "expected on or off");
  }
  *is_on = choice % 2 == 0;
  return true;
}

static bool leave_to_page(void *target, int index, const char *value, struct refusal *refusal) {
  (void)target, (void)index, (void)value, (void)refusal;
  return true;
}

struct query_reader {
  struct parameters *parameters;
  struct flag_set sets[MAX_FLAG_SETS];
  bool refuses_unknown;
  struct builder *fault;
};

// An empty value is a form's field that was left blank, or else a switch.
static bool apply(const struct flag_set *set, const struct flag *flag, const char *value,
                  struct refusal *refusal) {
  int index = (int)(flag - set->flags);
  if (flag->argument != NULL)
    return *value == '\0' || set->apply(set->target, index, value, refusal);
  bool is_on = true;
  if (*value != '\0' && !read_switch(value, &is_on, refusal)) return false;
  return !is_on || set->apply(set->target, index, NULL, refusal);
}

// A `+` stands for a space, except where people mean it, as in `from=+30s` or a time's zone.
static bool take_value(struct query_reader *reader, const struct flag_set *set,
                       const struct flag *flag, const char *encoded) {
  char **value = &reader->parameters->values[reader->parameters->count++];
  struct refusal refusal = {.reason = "it holds a NUL"};
  for (int plus_is_space = 1; plus_is_space >= 0; plus_is_space--) {
    size_t size;
    free(*value);
    *value = evhttp_uridecode(encoded, plus_is_space, &size);
    if (*value == NULL) out_of_memory();
    if (size == strlen(*value) && apply(set, flag, *value, &refusal)) return true;
  }
  builder_format(reader->fault, "bad %s '%.200s': %s", flag->name, *value, refusal.reason);
  if (refusal.suggestion[0] != '\0') {
    builder_format(reader->fault, "; try %s=%s", flag->name, refusal.suggestion);
  }
  return false;
}

static bool take_pair(struct query_reader *reader, const char *name, const char *encoded) {
  if (reader->parameters->count == MOST_PARAMETERS) {
    builder_format(reader->fault, "a request can have at most %d parameters", MOST_PARAMETERS);
    return false;
  }
  struct nearest nearest = {.typed = text_of(name)};
  for (const struct flag_set *set = reader->sets; set->flags != NULL; set++) {
    for (const struct flag *flag = set->flags; flag->name != NULL; flag++) {
      if (word_is(nearest.typed, flag->name)) return take_value(reader, set, flag, encoded);
      if (reader->refuses_unknown) nearest_offer(&nearest, flag->name);
    }
  }
  if (!reader->refuses_unknown) return true;
  builder_format(reader->fault, "there is no parameter '%.200s'; did you mean '%s'?", name,
                 nearest.word);
  return false;
}

// evhttp_parse_query_str would refuse `?lines`, and cut a value short at `%00`.
static bool read_query(struct query_reader *reader, const char *query) {
  char *copy = strdup(query == NULL ? "" : query);
  if (copy == NULL) out_of_memory();
  bool is_valid = true;
  for (char *rest = copy; is_valid && rest != NULL;) {
    char *value = strsep(&rest, "&");
    const char *name = strsep(&value, "=");
    if (*name != '\0') is_valid = take_pair(reader, name, value == NULL ? "" : value);
  }
  free(copy);
  return is_valid;
}

bool parameters_read_for_page(struct parameters *parameters, const char *query,
                              struct builder *fault) {
  static const struct flag of_page[] = {{.name = "follow"}, {.name = NULL}};
  struct inquiry *inquiry = &parameters->inquiry;
  struct query_reader reader = {parameters,
                                {scope_flags(&inquiry->scope),
                                 query_flags(&inquiry->query),
                                 span_flags(&inquiry->query.spans),
                                 {.flags = of_page, .apply = leave_to_page}},
                                .refuses_unknown = true,
                                .fault = fault};
  if (!read_query(&reader, query)) return false;
  if (inquiry->scope.last_ns == 0 || inquiry->scope.from.kind == MOMENT_UNSET) return true;
  builder_add_string(fault, "last and from both set the start; give one of them");
  return false;
}

bool parameters_read_for_profile(struct parameters *parameters, const char *query,
                                 struct builder *fault) {
  static const struct flag length[] = {{.name = "seconds", .argument = "N"}, {.name = NULL}};
  struct query_reader reader = {
      parameters,
      {jvm_flags(&parameters->inquiry.scope), {NULL, length, set_seconds, &parameters->length_ns}},
      .fault = fault};
  return read_query(&reader, query);
}

void parameters_release(struct parameters *parameters) {
  inquiry_release(&parameters->inquiry);
  for (size_t i = 0; i < parameters->count; i++) free(parameters->values[i]);
}

bool accepts_gzip(const char *encodings) {
  for (const char *at = encodings; at != NULL && *at != '\0'; at += *at == ',') {
    struct text name = {at, strcspn(at, ";,")};
    const char *end = at + strcspn(at, ",");
    if (word_is(word_trim(name), "gzip")) {
      const char *weight = memchr(at, '=', end - at);
      return weight == NULL || strtod(weight + 1, NULL) > 0;
    }
    at = end;
  }
  return false;
}
