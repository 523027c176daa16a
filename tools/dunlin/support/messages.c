#include "tools/dunlin/support/messages.h"

#include <stdarg.h>
#include <stdlib.h>

#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/support/progress.h"

// A message may quote a word that the user typed, and that may be a URL with a password.
static void add_without_credentials(struct builder *line, const char *message) {
  for (const char *scheme_end; (scheme_end = strstr(message, "://")) != NULL;) {
    const char *authority = scheme_end + strlen("://");
    const char *at = memrchr(authority, '@', strcspn(authority, " "));
    printable_add(line, (struct text){message, authority - message}, "");
    if (at != NULL) builder_add_string(line, "[hidden]");
    message = at != NULL ? at : authority;
  }
  printable_add(line, text_of(message), "");
}

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message;
  if (vasprintf(&message, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  struct builder line = {0};
  add_without_credentials(&line, message);
  progress_clear();
  fprintf(stderr, "dunlin: %s\n", builder_text(&line).bytes);
  free(line.bytes);
  free(message);
}
