#include "agent/timing/unmatched.h"

#include <stdio.h>

#include "agent/aggregate/aggregator.h"
#include "agent/os/warn.h"

void unmatched_publish(const char *option, const struct selection *selection, const char *list,
                       bool warns) {
  enum { PER_PATTERN = sizeof ", time=" };
  static char patterns[PATTERN_LIST_SIZE + MOST_PATTERNS * PER_PATTERN];
  static char sentence[sizeof patterns + 256];
  size_t size = 0, line = 0;
  for (struct text pattern; pattern_list_next(&list, &pattern); line++) {
    if (selection_has_matched(selection, line)) continue;
    size += (size_t)snprintf(patterns + size, sizeof patterns - size, "%s%s=%.*s",
                             size > 0 ? ", " : "", option, (int)pattern.size, pattern.bytes);
  }
  *sentence = '\0';
  if (size > 0) {
    snprintf(sentence, sizeof sentence,
             "No method of any class loaded so far matches %s. A pattern is package.Class.method, "
             "with * for anything.",
             patterns);
  }
  char key[32];
  snprintf(key, sizeof key, "note.%s.unmatched", option);
  aggregator_set_property(key, sentence);
  if (warns && size > 0) warn_user(sentence);
}
