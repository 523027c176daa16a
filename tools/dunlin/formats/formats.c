#include "tools/dunlin/formats/format.h"

const struct format *const formats[] = {&collapsed_format, &pprof_format, &hprof_text_format, NULL};

const struct format *format_for_file(const char *path) {
  for (const struct format *const *format = formats; *format != NULL; format++) {
    for (const char *const *pattern = (*format)->file_patterns; *pattern != NULL; pattern++) {
      if (pattern_matches(*pattern, text_of(path))) return *format;
    }
  }
  return NULL;
}
