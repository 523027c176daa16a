// Reads keys and refreshes the screen.
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/top/screen.h"
#include "tools/dunlin/top/terminal.h"

enum { CONTROL_L = 12 };

static void rank(struct top *top) {
  top->query.splits_overloads = query_is_exact_time(&top->query);
  top->query.wants_latency = top->query.event == &events[EVENT_SPAN];
  ranking_update(&top->ranking, &top->feed, &top->query, top->order);
}

static void update(struct top *top, bool *chooses_event) {
  feed_update(&top->feed);
  top->vitals = vitals_measure(&top->feed);
  if (*chooses_event && top->vitals.latest != NULL) {
    *chooses_event = false;
    for (int page = TOP_EVENTS; page-- > 0;) {
      if (top->vitals.is_on[top_events[page]]) top->query.event = &events[top_events[page]];
    }
  }
  rank(top);
}

static long rows_scrolled_by(const struct top *top, int key) {
  long all = (long)top->ranking.count;
  if (key == KEY_DOWN || key == 'j') return 1;
  if (key == KEY_UP || key == 'k') return -1;
  if (key == KEY_NPAGE) return screen_page_rows();
  if (key == KEY_PPAGE) return -screen_page_rows();
  if (key == KEY_END || key == 'G') return all;
  return key == KEY_HOME || key == 'g' ? -all : 0;
}

// Returns whether the key changes the rows.
static bool change_view(struct top *top, int key) {
  struct query *query = &top->query;
  if (key == 'e' || key == '\t') {
    int page = top_page_of(query->event);
    do {
      page = (page + 1) % TOP_EVENTS;
    } while (page >= CONSTANT_TOP_EVENTS && !top->vitals.is_on[top_events[page]]);
    query->event = &events[top_events[page]];
    top->order = 0;
  } else if (key == 'l') {
    query->level = (query->level + 1) % (LEVEL_PACKAGE + 1);
  } else if (key == 's') {
    top->order = (top->order + 1) % MEASURES;
  } else {
    return false;
  }
  return true;
}

static void press(struct top *top, int key) {
  if (key == KEY_RESIZE || key == CONTROL_L) {
    clearok(stdscr, TRUE);
    return;
  }
  top->shows_help = !top->shows_help && (key == 'h' || key == '?' || key == KEY_F(1));
  if (key == 'p' || key == ' ') top->is_paused = !top->is_paused;
  top->first_row += rows_scrolled_by(top, key);
  if (change_view(top, key)) {
    top->first_row = 0;
    rank(top);
  }
}

// Ctrl-\ must restore the terminal too.
static void terminate(int number) {
  (void)number;
  raise(SIGTERM);
}

enum status top_run(struct top *top) {
  interruption_defer();
  signal(SIGQUIT, terminate);
  if (terminal_open() != STATUS_DONE) return STATUS_FAILED;
  bool chooses_event = top->query.event == NULL;
  if (chooses_event) top->query.event = &events[EVENT_CPU];
  // A terminal that has gone away is none any more, and would never block again.
  for (int64_t due = 0; !interruption_is_pending() && isatty(STDIN_FILENO);) {
    if (clock_now() >= due) {
      due = clock_now() + SECOND;
      if (!top->is_paused) update(top, &chooses_event);
    }
    top->first_row = MAX(MIN(top->first_row, (long)top->ranking.count - screen_page_rows()), 0);
    screen_draw(top);
    timeout((int)(MAX(due - clock_now(), 0) / MILLISECOND) + 1);
    int key = getch();
    if (key == 'q' || key == 'Q') break;
    if (key != ERR) press(top, key);
  }
  terminal_close();
  ranking_release(&top->ranking);
  feed_release(&top->feed);
  return STATUS_DONE;
}
