#include "tools/dunlin/metrics/jvm_labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/metrics/exposition.h"
#include "tools/dunlin/query/runs.h"

// The agent's own limits.
enum { MOST_LABELS = 32, LONGEST_TEXT = 255 };

static const char PREFIX[] = "label.";

// Prometheus's, and those of any series here.
static const char *const RESERVED[] = {
    "job",       "instance", "le",       "quantile",    "service",
    "pid",       "run",      "span",     "method",      "counter",
    "exception", "loader",   "thread",   "compilation", "source",
    "loss",      "jvm_host", "jvm_name", "jvm_version", "dunlin_version",
};

struct user_labels {
  char *names[MOST_LABELS];
  size_t count;
};

static bool is_among(const char *name, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strcmp(name, names[i]) == 0) return true;
  }
  return false;
}

// `app.kubernetes.io/partOf` becomes `app_kubernetes_io_part_of`.
static void add_snake_case(struct builder *name, struct text key) {
  const unsigned char *bytes = (const unsigned char *)key.bytes;
  for (size_t i = 0; i < MIN(key.size, LONGEST_TEXT); i++) {
    if ((bytes[i] & 0xc0) == 0x80) continue;
    if (i > 0 && isupper(bytes[i]) && islower(bytes[i - 1])) builder_add_string(name, "_");
    builder_format(name, "%c", isascii(bytes[i]) && isalnum(bytes[i]) ? tolower(bytes[i]) : '_');
  }
}

static const char *choose_name(struct user_labels *taken, struct text key) {
  struct builder plain = {0}, name = {0};
  add_snake_case(&plain, key);
  const char *wanted = builder_text(&plain).bytes;
  bool is_free = isalpha((unsigned char)*wanted) &&
                 !is_among(wanted, RESERVED, sizeof RESERVED / sizeof *RESERVED);
  builder_format(&name, "%s%s", is_free ? "" : "label_", wanted);
  size_t size = name.size;
  for (int copy = 2;
       is_among(builder_text(&name).bytes, (const char *const *)taken->names, taken->count);
       copy++) {
    name.size = size;
    builder_format(&name, "_%d", copy);
  }
  free(plain.bytes);
  return taken->names[taken->count++] = name.bytes;
}

static void add_label(struct builder *labels, const char *name, struct text value) {
  exposition_add_label(labels, name, (struct text){value.bytes, MIN(value.size, LONGEST_TEXT)});
}

static char *finish(struct builder *labels) {
  builder_text(labels);
  return labels->bytes;
}

char *jvm_labels(const struct segment *segment) {
  struct builder labels = {0};
  add_label(&labels, "service", run_property(segment, "service"));
  add_label(&labels, "pid", run_property(segment, "pid"));
  add_label(&labels, "run", text_of(run_id(segment).text));
  struct user_labels taken = {0};
  for (size_t i = 0; i < segment->property_count && taken.count < MOST_LABELS; i++) {
    const struct property *property = &segment->properties[i];
    if (!text_starts_with(property->key, PREFIX)) continue;
    struct text key = {property->key.bytes + strlen(PREFIX), property->key.size - strlen(PREFIX)};
    add_label(&labels, choose_name(&taken, key), property->value);
  }
  for (size_t i = 0; i < taken.count; i++) free(taken.names[i]);
  return finish(&labels);
}

char *jvm_info_labels(const struct segment *segment) {
  struct builder labels = {0};
  add_label(&labels, "jvm_host", run_property(segment, "host"));
  add_label(&labels, "jvm_name", run_property(segment, "jvm.name"));
  add_label(&labels, "jvm_version", run_property(segment, "jvm.version"));
  add_label(&labels, "dunlin_version", run_property(segment, "dunlin.version"));
  return finish(&labels);
}
