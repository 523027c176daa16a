#include "tools/dunlin/top/screen.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/scale.h"
#include "tools/dunlin/top/terminal.h"

enum {
  SHARE_WIDTH = 8,
  AMOUNT_WIDTH = 12,
  MEAN_WIDTH = 9,
  STATE_WIDTH = 10,
  FULL_HEADING_ROWS = 4,
  ROOMY_ROWS = 10,
  ROOMY_COLUMNS = 70
};

static const char *const measure_names[EVENT_KIND_COUNT][MEASURES] = {
    [EVENT_CPU] = {"Self", "Total"},
    [EVENT_ALLOC] = {"Bytes", "Objects"},
    [EVENT_TIME] = {"Self", "Total"},
    [EVENT_WALL] = {"Self", "Total"},
    [EVENT_LOCK] = {"Waited", "Waits"}};
static const char *const level_titles[] = {"Method", "Class", "Package"};

// A low terminal has one line of heading and no line of keys.
static bool is_roomy(void) {
  return LINES >= ROOMY_ROWS;
}

static int titles_row(void) {
  return is_roomy() ? FULL_HEADING_ROWS : 1;
}

int screen_page_rows(void) {
  return MAX(LINES - titles_row() - 1 - is_roomy(), 1);
}

static enum event_kind event_of(const struct top *top) {
  return top->query.event - events;
}

// Then its rows are pairs of a class and a method, and its amounts are rates.
static bool has_classes(const struct top *top) {
  return event_of(top) == EVENT_ALLOC || event_of(top) == EVENT_LOCK;
}

static const char *class_title(const struct top *top) {
  return event_of(top) == EVENT_LOCK ? "Lock" : "Allocated";
}

static uint64_t per_second(const struct top *top, uint64_t amount) {
  return scale(amount, NS_PER_SECOND, MAX(top->feed.window.to_ns - top->feed.window.from_ns, 1));
}

static const char *describe_state(const struct top *top) {
  if (top->is_paused) return "paused";
  if (top->vitals.latest == NULL) return "waiting";
  if (top->vitals.live_runs > 0) return "live";
  return top->vitals.latest->ended_cleanly ? "ended" : "not running";
}

static void draw_identity(const struct top *top) {
  const struct segment *latest = top->vitals.latest;
  struct pen pen = {0};
  pen_format(&pen, A_REVERSE, " %s ", describe_state(top));
  pen.column++;
  if (latest == NULL) {
    pen_write_name(&pen, A_BOLD, COLS - pen.column, text_of(top->feed.scope->path));
  } else if (top->vitals.runs > 1) {
    pen_format(&pen, A_BOLD, "%zu JVMs", top->vitals.runs);
    pen_format(&pen, A_NORMAL, " in %s", top->feed.scope->path);
  } else {
    pen_write(&pen, A_BOLD, run_property(latest, "service"));
    pen_format(&pen, A_NORMAL, "  pid %s on %s", run_property(latest, "pid").bytes,
               run_property(latest, "host").bytes);
    struct text version = run_property(latest, "jvm.version");
    if (version.size > 0) pen_format(&pen, A_NORMAL, "  JVM %s", version.bytes);
  }
}

static void draw_figure(struct pen *pen, const char *label, const char *figure, const char *unit) {
  pen_format(pen, A_NORMAL, "%s ", label);
  pen_write(pen, A_BOLD, text_of(figure));
  pen_format(pen, A_NORMAL, "%s   ", unit);
}

static void draw_vitals(const struct vitals *vitals) {
  struct pen pen = {.row = 1};
  struct phrase cpu = {"-"}, cost = {"-"};
  if (vitals->has_rates) {
    snprintf(cpu.text, sizeof cpu.text, "%.0f%%", 100 * vitals->process_ns / (double)NS_PER_SECOND);
  }
  if (vitals->process_ns > vitals->cost_ns) {
    snprintf(cost.text, sizeof cost.text, "%.2f%%",
             100 * vitals->cost_ns / (vitals->process_ns - vitals->cost_ns));
  }
  draw_figure(&pen, "CPU", cpu.text, " of a core");
  bool allocates = vitals->is_on[EVENT_ALLOC];
  draw_figure(&pen, "Allocating",
              allocates ? human_bytes((uint64_t)vitals->allocated_bytes).text : "-",
              allocates ? "/s" : "");
  draw_figure(&pen, "Agent's cost", cost.text, "");
}

static void draw_sampling(const struct top *top) {
  const struct segment *latest = top->vitals.latest;
  const struct event *event = top->query.event;
  struct range window = top->feed.window;
  struct pen pen = {.row = 2};
  time_t end = (time_t)(window.to_ns / NS_PER_SECOND);
  char clock[sizeof "03:10:00"] = "";
  strftime(clock, sizeof clock, "%T", localtime_r(&end, &(struct tm){0}));
  pen_format(&pen, A_NORMAL, "%s to %s", human_duration(window.to_ns - window.from_ns).text, clock);
  uint64_t interval = run_number(latest, event->interval_property);
  if (interval != 0 && event_of(top) == EVENT_TIME) {
    pen_format(&pen, A_NORMAL, ", timing %s",
               human_counted(run_counter(latest, "time.methods"), "method").text);
  } else if (interval != 0 && event->exact_property != NULL &&
             text_equal(run_property(latest, event->exact_property), text_of("true"))) {
    pen_write(&pen, A_NORMAL, text_of(", counting each object"));
  } else if (interval != 0 && event->has_interval) {
    pen_format(&pen, A_NORMAL, ", %ssampled every %s",
               event_of(top) == EVENT_WALL ? "wall time " : "",
               event->values[event->measure].format(interval).text);
  }
  uint64_t stretch = run_counter(latest, "budget.stretch");
  if (stretch > 1) pen_format(&pen, A_BOLD, " ×%s for the budget", human_count(stretch).text);
  struct text engine = run_property(latest, "cpu.engine");
  if (engine.size > 0 && event_of(top) <= EVENT_ALLOC)
    pen_format(&pen, A_NORMAL, ", engine %s", engine.bytes);
  if (top->vitals.has_losses) pen_write(&pen, A_BOLD, text_of(", with losses"));
}

// A narrow terminal has only the measure that orders the rows.
static bool shows_measure(const struct top *top, int measure) {
  return COLS >= ROOMY_COLUMNS || measure == top->order;
}

static bool shows_amounts(void) {
  return COLS >= ROOMY_COLUMNS / 2 + AMOUNT_WIDTH;
}

static bool shows_states(const struct top *top) {
  return event_of(top) == EVENT_WALL && COLS >= ROOMY_COLUMNS;
}

static bool shows_calls(const struct top *top) {
  return event_of(top) == EVENT_TIME && COLS >= ROOMY_COLUMNS;
}

static struct phrase rate_of(const struct top *top, uint64_t count) {
  return human_rate((double)per_second(top, 1000 * count) / 1000);
}

static struct phrase describe_amount(const struct top *top, int measure, uint64_t amount) {
  if (!has_classes(top)) return human_duration(amount);
  if (event_of(top) == EVENT_LOCK && measure == LOCK_WAITS) return rate_of(top, amount);
  return top->query.event->values[measure].format(per_second(top, amount));
}

// As wide as the classes in sight need, up to a good third of what is left.
static int class_width(const struct top *top, int room) {
  int width = (int)strlen(class_title(top));
  size_t end = MIN(top->ranking.count, (size_t)(top->first_row + screen_page_rows()));
  for (size_t i = top->first_row; i < end; i++) {
    width = MAX(width, terminal_width_of(top->ranking.rows[i].allocated_class));
  }
  return has_classes(top) ? MIN(width, room * 2 / 5) : 0;
}

static void draw_names(struct pen *pen, attr_t style, int class_columns,
                       struct text allocated_class, struct text code) {
  if (class_columns > 0) {
    pen_write_name(pen, style, class_columns, allocated_class);
    pen_write(pen, style, text_of("  "));
  }
  pen_write_name(pen, style, COLS - pen->column, code);
}

// For times each measure has a share. For allocations and locks only the one that orders the rows
// has.
static bool shows_share(const struct top *top, int measure) {
  return shows_measure(top, measure) && (!has_classes(top) || measure == top->order);
}

static bool shows_amount(const struct top *top, int measure) {
  return shows_amounts() && shows_measure(top, measure) &&
         (has_classes(top) || measure == top->order);
}

// Returns the width of the column of classes.
static int draw_titles(const struct top *top) {
  struct pen pen = {.row = titles_row()};
  for (int i = 0; i < MEASURES; i++) {
    const char *name = measure_names[event_of(top)][i];
    bool is_time = !has_classes(top);
    attr_t style = A_REVERSE | (i == top->order ? A_BOLD : 0);
    struct phrase share, amount;
    snprintf(share.text, sizeof share.text, "%s%s", i == top->order ? "▼" : "",
             is_time ? name : "Share");
    snprintf(amount.text, sizeof amount.text, "%s%s", is_time ? "Time" : name, is_time ? "" : "/s");
    if (shows_share(top, i)) pen_write_number(&pen, style, SHARE_WIDTH, share.text);
    if (shows_amount(top, i)) pen_write_number(&pen, style, AMOUNT_WIDTH, amount.text);
  }
  if (shows_calls(top)) {
    pen_write_number(&pen, A_REVERSE, AMOUNT_WIDTH, "Calls");
    pen_write_number(&pen, A_REVERSE, MEAN_WIDTH, "Mean");
  }
  if (shows_states(top)) pen_write_number(&pen, A_REVERSE, STATE_WIDTH, "Mostly");
  pen_write(&pen, A_REVERSE, text_of("  "));
  int class_columns = class_width(top, COLS - pen.column);
  draw_names(&pen, A_REVERSE, class_columns, text_of(class_title(top)),
             text_of(level_titles[top->query.level]));
  return class_columns;
}

static void draw_row(const struct top *top, struct pen pen, int class_columns,
                     const struct rank *row) {
  for (int i = 0; i < MEASURES; i++) {
    uint64_t amount = row->measures[i];
    if (shows_share(top, i)) {
      pen_write_number(&pen, i == top->order ? A_BOLD : A_NORMAL, SHARE_WIDTH,
                       amount > 0 ? human_share(amount, top->ranking.wholes[i]).text : "-");
    }
    if (shows_amount(top, i)) {
      pen_write_number(&pen, A_NORMAL, AMOUNT_WIDTH,
                       amount > 0 ? describe_amount(top, i, amount).text : "-");
    }
  }
  if (shows_calls(top)) {
    pen_write_number(&pen, A_NORMAL, AMOUNT_WIDTH, human_count(row->calls).text);
    pen_write_number(&pen, A_NORMAL, MEAN_WIDTH,
                     row->calls > 0 ? human_duration(row->measures[1] / row->calls).text : "-");
  }
  if (shows_states(top)) pen_write_number(&pen, A_NORMAL, STATE_WIDTH, wall_state_name(row->state));
  pen.column += 2;
  draw_names(&pen, A_NORMAL, class_columns, row->allocated_class, row->code);
}

// With NULL, draws the titles. A narrow terminal has only p99.
static void draw_span(const struct top *top, struct pen pen, const struct rank *row) {
  attr_t style = row == NULL ? A_REVERSE : A_NORMAL;
  if (shows_amounts()) {
    const char *title = top->order == 0 ? "Spans/s" : "▼Spans/s";
    pen_write_number(&pen, style, MEAN_WIDTH,
                     row == NULL ? title : rate_of(top, row->measures[1]).text);
  }
  if (COLS >= ROOMY_COLUMNS) {
    const char *title = top->order == 0 ? "▼Time" : "Time";
    pen_write_number(&pen, style, MEAN_WIDTH,
                     row == NULL ? title : human_duration(row->measures[0]).text);
  }
  for (int i = QUANTILE_MEDIAN; i < QUANTILES; i++) {
    if (COLS < ROOMY_COLUMNS && i != QUANTILE_P99) continue;
    pen_write_number(&pen, style | (i == QUANTILE_P99 ? A_BOLD : 0), MEAN_WIDTH,
                     row == NULL              ? quantiles[i].heading
                     : row->latency.count > 0 ? human_duration(row->latency.ns[i]).text
                                              : "-");
  }
  pen_write(&pen, style, text_of("  "));
  draw_names(&pen, style, 0, text_of(""), row == NULL ? text_of("Span") : row->code);
}

static void draw_absence(const struct top *top, struct pen pen) {
  const struct event *event = top->query.event;
  struct text note = run_property(top->vitals.latest, event->note_property);
  bool is_on = top->vitals.is_on[event_of(top)];
  if (is_on && event_of(top) == EVENT_TIME) {
    pen_write(&pen, A_NORMAL, text_of("No timed method ran in this time."));
  } else if (is_on && !event->has_interval) {
    pen_format(&pen, A_NORMAL, "No %s ended in this time.", event->missing);
  } else if (is_on) {
    pen_format(&pen, A_NORMAL, "No %s samples in this time.", event->name);
  } else if (note.size > 0) {
    pen_write_wrapped(&pen, note);
  } else if (event_of(top) == EVENT_TIME) {
    pen_write(&pen, A_NORMAL,
              text_of("Timing is off; 'dunlin set PID --time PATTERN' turns it on."));
  } else {
    pen_format(&pen, A_NORMAL, "%s%s is off; 'dunlin set PID --%s …' turns it on.", event->name,
               event->has_interval ? " sampling" : "", event->name);
  }
}

static void draw_table(const struct top *top) {
  bool is_of_spans = event_of(top) == EVENT_SPAN;
  int class_columns = is_of_spans ? 0 : draw_titles(top);
  if (is_of_spans) draw_span(top, (struct pen){.row = titles_row()}, NULL);
  struct pen pen = {.row = titles_row() + 1};
  if (top->ranking.count == 0) draw_absence(top, pen);
  size_t end = MIN(top->ranking.count, (size_t)(top->first_row + screen_page_rows()));
  for (size_t i = top->first_row; i < end; i++, pen.row++) {
    if (is_of_spans) {
      draw_span(top, pen, &top->ranking.rows[i]);
    } else {
      draw_row(top, pen, class_columns, &top->ranking.rows[i]);
    }
  }
}

static void draw_help(void) {
  static const char *const keys[][2] = {
      {"e Tab", "Event: CPU, allocations, and if on: timed calls, spans, wall, locks"},
      {"l", "Level: method, class or package"},
      {"s", "Sort: by self or total, by bytes or objects, by time or count"},
      {"p Space", "Pause or go on"},
      {"↑ ↓ k j", "Scroll; also PgUp, PgDn, Home and End"},
      {"h ?", "Show or hide this help"},
      {"q", "Quit"},
      {"", ""},
      {"Self", "The share of the time in the method's own code"},
      {"Total", "The same, with everything that it called"},
      {"Cost", "The agent's CPU time, as a share of the program's"},
  };
  for (int i = 0; i < (int)(sizeof keys / sizeof *keys) && i <= screen_page_rows(); i++) {
    struct pen pen = {.row = titles_row() + i, .column = 2};
    pen_write_name(&pen, A_BOLD, AMOUNT_WIDTH, text_of(keys[i][0]));
    pen_write(&pen, A_NORMAL, text_of(keys[i][1]));
  }
}

static void draw_keys(const struct top *top) {
  const char *const keys[][2] = {{"q", "quit"},  {"h", "help"},
                                 {"e", "event"}, {"l", "level"},
                                 {"s", "sort"},  {"p", top->is_paused ? "go on" : "pause"}};
  struct pen pen = {.row = LINES - 1};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
    pen_write(&pen, A_BOLD, text_of(keys[i][0]));
    pen_format(&pen, A_NORMAL, " %s  ", keys[i][1]);
  }
  if (top->shows_help || top->ranking.count <= (size_t)screen_page_rows()) return;
  struct phrase place;
  snprintf(place.text, sizeof place.text, "%ld-%ld of %zu", top->first_row + 1,
           top->first_row + screen_page_rows(), top->ranking.count);
  if (pen.column + (int)strlen(place.text) < COLS)
    pen_write_number(&pen, A_NORMAL, COLS - 1 - pen.column, place.text);
}

void screen_draw(const struct top *top) {
  bool has_jvm = top->vitals.latest != NULL;
  erase();
  draw_identity(top);
  if (has_jvm && is_roomy()) {
    draw_vitals(&top->vitals);
    draw_sampling(top);
  }
  if (top->shows_help) {
    draw_help();
  } else if (has_jvm) {
    draw_table(top);
  } else {
    pen_write_wrapped(&(struct pen){.row = is_roomy() ? 2 : 1}, text_of(top->feed.trouble.message));
  }
  if (is_roomy()) draw_keys(top);
  refresh();
}
