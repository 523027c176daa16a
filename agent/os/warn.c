#include "agent/os/warn.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void warn_user(const char *message) {
  char line[PIPE_BUF];  // one write, so that it does not mix with the application's output
  snprintf(line, sizeof line, "dunlin: %s", message);
  size_t size = strlen(line);
  for (size_t i = 0; i < size; i++) {
    if ((unsigned char)line[i] < ' ' || line[i] == 0x7f) line[i] = '?';
  }
  line[size] = '\n';
  ssize_t written = write(STDERR_FILENO, line, size + 1);
  (void)written;  // there is nowhere else to say it
}
