#include "tools/dunlin/metrics/exposition.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/support/printable.h"

enum { NUMBER_SIZE = 24, NANO_DIGITS = 9 };

// The format has an escape for a line break. Other control characters are spelled as in reports.
static void add_value(struct builder *labels, struct text value) {
  struct builder line = {0};
  for (size_t start = 0, end = 0; start < value.size; start = ++end) {
    while (end < value.size && value.bytes[end] != '\n') end++;
    line.size = 0;
    printable_add(&line, (struct text){value.bytes + start, end - start}, "");
    for (size_t i = 0; i < line.size; i++) {
      if (line.bytes[i] == '"' || line.bytes[i] == '\\') builder_add_string(labels, "\\");
      builder_add(labels, (struct text){line.bytes + i, 1});
    }
    if (end < value.size) builder_add_string(labels, "\\n");
  }
  free(line.bytes);
}

void exposition_add_label(struct builder *labels, const char *name, struct text value) {
  builder_format(labels, "%s%s=\"", labels->size > 0 ? "," : "", name);
  add_value(labels, value);
  builder_add_string(labels, "\"");
}

// From the last digit on, with none rounded off. printf would be most of a scrape's time.
static const char *spell(char digits[NUMBER_SIZE], uint64_t value, bool is_in_seconds) {
  char *end = digits + NUMBER_SIZE - 1, *first = end;
  *end = '\0';
  for (int i = 0; is_in_seconds && i < NANO_DIGITS; i++, value /= 10) {
    if (first < end || value % 10 != 0) *--first = (char)('0' + value % 10);
  }
  if (first < end) *--first = '.';
  do {
    *--first = (char)('0' + value % 10);
    value /= 10;
  } while (value != 0);
  return first;
}

static void begin(FILE *out, struct family *family) {
  static const char *const types[] = {"counter", "gauge", "histogram"};
  if (family->has_begun) return;
  family->has_begun = true;
  fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
          types[family->type]);
}

static void write_parts(FILE *out, const char *const *parts) {
  for (; *parts != NULL; parts++) fputs_unlocked(*parts, out);
}

#define WRITE(out, ...) write_parts(out, (const char *const[]){__VA_ARGS__, NULL})

// Leaves the labels open.
static void write_name(FILE *out, const struct family *family, const char *suffix,
                       struct series series) {
  WRITE(out, family->name, suffix, "{", series.jvm_labels);
  if (series.own_labels != NULL) WRITE(out, ",", series.own_labels);
}

void exposition_write(FILE *out, struct family *family, struct series series, uint64_t value) {
  char digits[NUMBER_SIZE];
  begin(out, family);
  write_name(out, family, "", series);
  WRITE(out, "} ", spell(digits, value, family->is_in_seconds), "\n");
}

void exposition_write_histogram(FILE *out, struct family *family, struct series series,
                                const struct distribution *distribution) {
  char edge[NUMBER_SIZE], digits[NUMBER_SIZE];
  begin(out, family);
  uint64_t count = 0;
  for (size_t i = 0; i < distribution->edge_count; i++) {
    count += distribution->counts[i];
    write_name(out, family, "_bucket", series);
    WRITE(out, ",le=\"", spell(edge, distribution->edges_ns[i], true), "\"} ",
          spell(digits, count, false), "\n");
  }
  count = MAX(count, distribution->count);
  write_name(out, family, "_bucket", series);
  WRITE(out, ",le=\"+Inf\"} ", spell(digits, count, false), "\n");
  write_name(out, family, "_sum", series);
  WRITE(out, "} ", spell(digits, distribution->sum_ns, true), "\n");
  write_name(out, family, "_count", series);
  WRITE(out, "} ", spell(digits, count, false), "\n");
}
