#include "tools/dunlin/support/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/output.h"

enum { DELAY_MS = 500, PERIOD_MS = 100 };

static uint64_t due_ms;  // 0 until work begins
static int shown_width;

static uint64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
}

// A job in the background would write over what the user is typing.
static bool is_watched(void) {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

void progress_show(const char *doing, uint64_t done, uint64_t total) {
  uint64_t now = now_ms();
  if (due_ms == 0) {
    due_ms = now + DELAY_MS;
    atexit(progress_clear);
  }
  if (now < due_ms) return;
  due_ms = now + PERIOD_MS;
  char line[80];
  if (total > 0) {
    snprintf(line, sizeof line, "%s: %d%% of %.16s", doing,
             (int)percent_of(MIN(done, total), total), human_bytes(total).text);
  } else {
    snprintf(line, sizeof line, "%s: %.16s", doing, human_bytes(done).text);
  }
  progress_show_line(line);
}

bool progress_show_line(const char *line) {
  if (!is_watched()) return false;
  // A line that wraps could not be erased.
  int columns = output_screen_width(STDERR_FILENO), width = (int)strlen(line);
  if (columns > 0) width = MIN(width, columns - 1);
  shown_width = MAX(shown_width, width);
  fprintf(stderr, "\r%-*.*s", shown_width, width, line);
  return true;
}

// With spaces, which need no escape sequence that a terminal might lack.
void progress_clear(void) {
  if (shown_width > 0) fprintf(stderr, "\r%*s\r", shown_width, "");
  shown_width = 0;
}
