#include "tools/dunlin/leaks/text.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "tools/dunlin/leaks/split.h"
#include "tools/dunlin/support/printable.h"

enum { MOST_SITES = 10, FRAMES_SHOWN = 7, HEADING_WIDTH = 10, AMOUNT_WIDTH = 10 };

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static struct phrase signed_bytes(double bytes, const char *plus) {
  struct phrase phrase;
  const char *sign = bytes < 0 ? "-" : bytes > 0 ? plus : "";
  snprintf(phrase.text, sizeof phrase.text, "%s%.32s", sign,
           human_bytes((uint64_t)fabs(bytes)).text);
  return phrase;
}

// A change smaller than `least_span` does not fill the height.
static void write_history(FILE *out, json_t *history, double start, double least_span) {
  static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  double low = start, high = start;
  for (size_t i = 0; i < json_array_size(history); i++) {
    low = fmin(low, json_number_value(json_array_get(history, i)));
    high = fmax(high, json_number_value(json_array_get(history, i)));
  }
  double span = fmax(high - low, fmax(least_span, 1));
  for (size_t i = 0; i < json_array_size(history); i++) {
    fputs(bars[lround((json_number_value(json_array_get(history, i)) - low) / span * 7)], out);
  }
}

// In a unit of time that the range has a few of.
static void write_rate(FILE *out, double per_second, uint64_t range_ns) {
  int seconds = range_ns < 3 * NS_PER_MINUTE ? 1 : range_ns < 180 * NS_PER_MINUTE ? 60 : 3600;
  fprintf(out, "%s/%s", human_bytes((uint64_t)(per_second * seconds)).text,
          seconds == 1    ? "s"
          : seconds == 60 ? "min"
                          : "h");
}

static const char *title_of_site(const json_t *site) {
  for (enum row row = 0; row < ROWS; row++) {
    if (row == ROW_NATIVE || !text_equal(text_at(site, "part"), text_of(row_key(row)))) continue;
    return row_title(row == ROW_JVM_OTHER ? ROW_JVM : row);
  }
  return "Native memory";
}

// Ends past the last. Says how many were left out instead, if they are to be hidden.
static void write_frames(FILE *out, json_t *stack, size_t from, size_t to, int indent, bool hides) {
  to = MIN(to, json_array_size(stack));
  if (hides && to > from + 1) {
    fprintf(out, "%*s… %zu more, which --all shows\n", indent, "", to - from);
    return;
  }
  for (size_t i = from; i < to; i++) {
    fprintf(out, "%*s", indent, "");
    printable_write(out, json_to_text(json_array_get(stack, i)));
    fputc('\n', out);
  }
}

// The innermost frames, and those around the application's own method.
static void write_stack(FILE *out, json_t *site, int indent, bool all) {
  json_t *stack = json_object_get(site, "stack");
  size_t count = json_array_size(stack), own = 0;
  while (own < count && !json_equal(json_array_get(stack, own), json_object_get(site, "method"))) {
    own++;
  }
  size_t outer = own < count && own > FRAMES_SHOWN ? own - 1 : FRAMES_SHOWN;
  write_frames(out, stack, 0, FRAMES_SHOWN, indent, false);
  write_frames(out, stack, FRAMES_SHOWN, outer, indent, !all);
  write_frames(out, stack, outer, outer + FRAMES_SHOWN, indent, false);
  write_frames(out, stack, outer + FRAMES_SHOWN, count, indent, !all);
  uint64_t others = count_at(site, "stacks") - 1;
  if (count_at(site, "stacks") > 1) {
    fprintf(out, "%*s… and %s like it\n", indent, "", human_counted(others, "more stack").text);
  }
}

static const char *native_noun(const json_t *site) {
  struct text function = json_to_text(json_array_get(json_object_get(site, "stack"), 0));
  if (is_thread_function(function)) return "thread";
  return is_mapping_function(function) ? "mapping" : "block";
}

static void write_site(FILE *out, json_t *site, size_t rank, uint64_t range_ns, bool all) {
  double growth = number_at(site, "growth_bytes"), live = number_at(site, "live_bytes");
  double error_percent = 100 * number_at(site, "error_bytes") / growth;
  int indent = fprintf(out, "\n%zu. ", rank) - 1;
  fputs(title_of_site(site), out);
  if (text_at(site, "method").size > 0) fputs(", from ", out);
  printable_write(out, text_at(site, "method"));
  fprintf(out, "\n%*s", indent, "");
  write_history(out, json_object_get(site, "history"), live, 0);
  fprintf(out, "  %s", signed_bytes(growth, "+").text);
  if (error_percent >= 0.5) fprintf(out, " ±%.0f%%", error_percent);
  fputs(", at ", out);
  write_rate(out, number_at(site, "bytes_per_second"), range_ns);
  bool is_heap = json_is_integer(json_object_get(site, "generations"));
  fprintf(out, "\n%*s  %s live in %s", indent + POINTS, "", human_bytes((uint64_t)live).text,
          human_counted(count_at(site, "count"), is_heap ? "object" : native_noun(site)).text);
  if (is_heap) {
    fprintf(out, " from %s", human_counted(count_at(site, "generations"), "GC generation").text);
  } else if (number_at(site, "resident_bytes") < 0.9 * live) {
    fprintf(out, ", of which %s is resident", human_bytes(count_at(site, "resident_bytes")).text);
  }
  fputc('\n', out);
  write_stack(out, site, indent, all);
}

static void write_sites(FILE *out, json_t *run, json_t *sites, bool all) {
  size_t count = json_array_size(sites), shown = all ? count : MIN(count, MOST_SITES);
  uint64_t range_ns = count_at(run, "to_ns") - count_at(run, "from_ns");
  for (size_t i = 0; i < shown; i++)
    write_site(out, json_array_get(sites, i), i + 1, range_ns, all);
  if (shown < count) {
    fprintf(out, "\nNot shown: %s. --all shows them.\n",
            human_counted(count - shown, "smaller site").text);
  }
}

// Ends with the title, and without a newline.
static void write_row(FILE *out, json_t *row, int depth, const char *title, double whole) {
  fprintf(out, "%*s%*s%*s%*s  ", AMOUNT_WIDTH, signed_bytes(number_at(row, "start_bytes"), "").text,
          AMOUNT_WIDTH + 1, signed_bytes(number_at(row, "end_bytes"), "").text, AMOUNT_WIDTH + 1,
          signed_bytes(number_at(row, "growth_bytes"), "+").text, AMOUNT_WIDTH + 1,
          signed_bytes(number_at(row, "late_growth_bytes"), "+").text);
  write_history(out, json_object_get(row, "history"), number_at(row, "start_bytes"), whole / 20);
  fprintf(out, "  %*s%s", 2 * depth, "", title);
}

static void write_split(FILE *out, json_t *run) {
  double whole = number_at(json_object_get(run, "process"), "end_bytes");
  if (whole == 0) return;
  fprintf(out, "\n%*s%*s%*s%*s  %-*s  Memory\n", AMOUNT_WIDTH, "Start", AMOUNT_WIDTH + 1, "End",
          AMOUNT_WIDTH + 1, "Growth", AMOUNT_WIDTH + 1, "2nd half", POINTS, "Course");
  for (enum row each = 0; each < ROWS; each++) {
    int depth = each == ROW_PROCESS || each == ROW_CGROUP ? 0 : 1 + row_is_within_jvm(each);
    json_t *holders[] = {run, json_object_get(run, "parts"), json_object_get(run, "jvm_parts")};
    json_t *row = json_object_get(holders[depth], row_key(each));
    // A cgroup without a limit is mostly the whole machine.
    uint64_t limit = count_at(run, "limit_bytes");
    if (!json_is_object(row) || (each == ROW_CGROUP && limit == 0)) continue;
    write_row(out, row, depth, row_title(each), whole);
    if (each == ROW_CGROUP) {
      fprintf(out, " with file cache, of %s", human_bytes(limit).text);
    } else if (depth > 0 && json_is_true(json_object_get(row, "growing"))) {
      fputs("  ← growing", out);
    }
    fputc('\n', out);
  }
}

static void write_source(FILE *out, const json_t *run, const char *option, const char *what) {
  uint64_t interval = count_at(json_object_get(run, option), "interval_bytes");
  if (interval == 0) fprintf(out, "%s: not followed (option %s)", what, option);
  if (interval == 1) fprintf(out, "%s: exact", what);
  if (interval > 1) fprintf(out, "%s: sampled every %s", what, human_bytes(interval).text);
}

static void write_run(FILE *out, json_t *run, bool all) {
  fputs("Memory growth of ", out);
  printable_write(out, text_at(run, "name"));
  fprintf(out, "\nRange     %s\nSites     ",
          human_range(count_at(run, "from_ns"), count_at(run, "to_ns")).text);
  write_source(out, run, "live", "heap");
  write_source(out, run, "nativemem", "; native");
  fputs("\nVerdict   ", out);
  printable_write_wrapped(out, text_at(run, "summary"), HEADING_WIDTH);
  write_sites(out, run, json_object_get(run, "sites"), all);
  json_t *unconfirmed = json_object_get(run, "unconfirmed_sites");
  if (all && json_array_size(unconfirmed) > 0) {
    fputs("\nThese may be only garbage in the old generation:\n", out);
    write_sites(out, run, unconfirmed, all);
  }
  write_split(out, run);
  json_t *notes = json_object_get(run, "notes");
  for (size_t i = 0; i < json_array_size(notes); i++) {
    fputs(i == 0 ? "\nNote      " : "Note      ", out);
    printable_write_wrapped(out, json_to_text(json_array_get(notes, i)), HEADING_WIDTH);
  }
}

void leaks_write_text(FILE *out, json_t *runs, bool all) {
  for (size_t i = 0; i < json_array_size(runs); i++) {
    if (i > 0) fputs("\n\n", out);
    write_run(out, json_array_get(runs, i), all);
  }
}

struct phrase leaks_growth_line(const json_t *counters) {
  struct phrase line = {""};
  uint64_t first = count_at(counters, "footprint.first_bytes");
  uint64_t last = count_at(counters, "footprint.bytes");
  if (first == 0 || last == 0) return line;
  snprintf(line.text, sizeof line.text, "%.16s of memory, from %.16s at the start%s",
           human_bytes(last).text, human_bytes(first).text,
           last > first + first / 20 ? "; 'dunlin leaks' says why it grew" : "");
  return line;
}
