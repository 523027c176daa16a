#include "tools/dunlin/push/series.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/options/words.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/printable.h"

enum {
  MOST_LABELS = 26,  // of the server's 30, it adds three, and one may be the service's
  LONGEST_TEXT = 1000,
};

struct labels {
  struct builder keys[MOST_LABELS];
  struct builder values[MOST_LABELS];
  size_t count;
  size_t left_out;
};

static bool is_continuation(char c) {
  return (c & 0xc0) == 0x80;
}

// One `_` for each character that is no letter, no digit and not in `also`.
static void add_word(struct builder *word, struct text text, const char *also) {
  for (size_t i = 0; i < MIN(text.size, LONGEST_TEXT); i++) {
    char c = text.bytes[i];
    bool is_allowed = isalnum((unsigned char)c) || (c != '\0' && strchr(also, c) != NULL);
    if (!is_continuation(c)) builder_add(word, (struct text){is_allowed ? &c : "_", 1});
  }
}

static void add_value(struct builder *value, struct text text) {
  printable_add(value, word_trim(text), "");
  for (size_t i = 0; i < value->size; i++) {
    if (value->bytes[i] == ',' || value->bytes[i] == '}') value->bytes[i] = '_';
  }
  if (value->size <= LONGEST_TEXT) return;
  value->size = LONGEST_TEXT;
  while (is_continuation(value->bytes[value->size])) value->size--;
}

static bool has_key(struct labels *labels, struct text key) {
  for (size_t i = 0; i < labels->count; i++) {
    if (text_equal(builder_text(&labels->keys[i]), key)) return true;
  }
  return false;
}

// The server takes no key that starts with a digit, drops those with two underscores, and reads
// some as its own.
static void add_key(struct builder *key, struct text typed, struct labels *labels) {
  struct builder word = {0};
  add_word(&word, typed, "");
  struct text text = builder_text(&word);
  bool is_taken = text.size == 0 || is_digit(text.bytes[0]) || text_starts_with(text, "__") ||
                  word_is(text, "service_name") || word_is(text, "pyroscope_spy");
  builder_format(key, "%s%s", is_taken ? "label_" : "", text.bytes);
  while (has_key(labels, builder_text(key))) builder_add_string(key, "_");
  free(word.bytes);
}

static void add_label(struct labels *labels, struct text key, struct text value) {
  if (word_trim(value).size == 0) return;
  if (labels->count == MOST_LABELS) {
    labels->left_out++;
    return;
  }
  add_key(&labels->keys[labels->count], key, labels);
  add_value(&labels->values[labels->count], value);
  labels->count++;
}

// Profiles of one series and one millisecond count as copies, so each run needs a series of its
// own.
static void collect(struct labels *labels, const struct segment *run) {
  add_label(labels, text_of("dunlin_run"), (struct text){run_id(run).text, SHORT_RUN_ID});
  for (size_t i = 0; i < run->property_count; i++) {
    struct text key = run->properties[i].key;
    if (word_take(&key, "label.")) add_label(labels, key, run->properties[i].value);
  }
  static const char *const facts[] = {"host", "pid"};
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
    if (labels->count == MOST_LABELS || has_key(labels, text_of(facts[i]))) continue;
    add_label(labels, text_of(facts[i]), run_property(run, facts[i]));
  }
}

size_t series_add_name(struct builder *name, const struct segment *run) {
  struct text service = word_trim(run_property(run, "service"));
  if (service.size == 0) service = text_of("unknown_service");
  struct builder plain = {0}, full = {0};
  add_word(&plain, service, "-./");
  add_value(&full, service);
  builder_format(name, "%s{", builder_text(&plain).bytes);
  // This label may have any character, and takes the place of the name.
  if (!text_equal(builder_text(&plain), builder_text(&full))) {
    builder_format(name, "service_name=%s,", full.bytes);
  }
  free(plain.bytes);
  free(full.bytes);

  struct labels labels = {0};
  collect(&labels, run);
  for (size_t i = 0; i < labels.count; i++) {
    builder_format(name, "%s=%s%s", builder_text(&labels.keys[i]).bytes,
                   builder_text(&labels.values[i]).bytes, i + 1 < labels.count ? "," : "}");
    free(labels.keys[i].bytes);
    free(labels.values[i].bytes);
  }
  return labels.left_out;
}
