#include "tools/dunlin/support/messages.h"

#include <stdarg.h>
#include <stdlib.h>

#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/support/progress.h"

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message;
  if (vasprintf(&message, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  struct builder line = {0};
  printable_add(&line, text_of(message), "");
  progress_clear();
  fprintf(stderr, "dunlin: %s\n", builder_text(&line).bytes);
  free(line.bytes);
  free(message);
}
