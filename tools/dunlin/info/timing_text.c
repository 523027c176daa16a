// What a run says about exact timing, for people.
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/info/info.h"
#include "tools/dunlin/info/lines.h"
#include "tools/dunlin/query/timing.h"

enum { MOST_NAMES_SHOWN = 5 };

static double real_at(const json_t *object, const char *key) {
  return json_real_value(json_object_get(object, key));
}

static void write_patterns(FILE *out, json_t *timing) {
  struct builder line = {0};
  timing_add_extent(&line, timing);
  write_line(out, "Patterns", builder_text(&line));
  free(line.bytes);
}

static struct phrase fine_duration(double ns) {
  if (ns >= 100) return human_duration((uint64_t)(ns + 0.5));
  struct phrase duration;
  snprintf(duration.text, sizeof duration.text, "%.1f ns", ns);
  return duration;
}

static void write_probes(FILE *out, json_t *timing) {
  json_t *probe = json_object_get(timing, "probe");
  start_line(out, "Clocks");
  fputs("wall time", out);
  if (text_at(timing, "stamps").size > 0) fputs(" from the ", out);
  printable_write(out, text_at(timing, "stamps"));
  bool has_cpu = text_equal(text_at(timing, "clock"), text_of("both"));
  fputs(has_cpu ? ", and each thread's CPU time\n" : "; clock=both adds CPU time\n", out);
  double inner = real_at(probe, "inner_ns"), outer = real_at(probe, "outer_ns");
  start_line(out, "Probes");
  fprintf(out, "%s a call%s: %s in it, %s in its caller\n", fine_duration(inner + outer).text,
          has_cpu ? " with both clocks" : "", fine_duration(inner).text, fine_duration(outer).text);
  start_line(out, "");
  fprintf(out, "peak depth %s; %s", human_count(count_at(timing, "peak_depth")).text,
          human_counted(count_at(timing, "repaired_exits"), "repaired exit").text);
  if (count_at(timing, "longest_switch_ns") > 0) {
    fprintf(out, "; the longest step of a switch took %s",
            human_duration(count_at(timing, "longest_switch_ns")).text);
  }
  fputc('\n', out);
}

// So that 100.00% means no misses.
static double rounded_down(double percent) {
  return percent > 99.99 && percent < 100 ? 99.99 : percent;
}

static void write_hit_rates(FILE *out, json_t *timing) {
  if (!json_is_real(json_object_get(timing, "context_hit_percent"))) return;
  start_line(out, "Hit rates");
  fprintf(out, "%.2f%% in the frame tables", rounded_down(real_at(timing, "context_hit_percent")));
  if (json_is_real(json_object_get(timing, "stack_hit_percent"))) {
    fprintf(out, ", %.2f%% for virtual threads' stacks",
            rounded_down(real_at(timing, "stack_hit_percent")));
  }
  fputc('\n', out);
}

static void write_skipped(FILE *out, json_t *skipped, const char *heading, bool all) {
  json_t *names = json_object_get(skipped, "names");
  uint64_t count = count_at(skipped, "count");
  size_t listed = json_array_size(names);
  size_t shown = all ? listed : MIN(listed, (size_t)MOST_NAMES_SHOWN);
  start_line(out, heading);
  int indent = HEADING_WIDTH + fprintf(out, "%s: ", human_count(count).text);
  printable_write_wrapped(out, text_at(skipped, "reason"), indent);
  for (size_t i = 0; i < shown; i++) {
    start_line(out, "");
    fputs("    ", out);
    printable_write(out, json_to_text(json_array_get(names, i)));
    fputc('\n', out);
  }
  if (shown == 0 || count <= shown) return;
  start_line(out, "");
  fprintf(out, "    and %s more%s\n", human_count(count - shown).text,
          shown < listed ? "; see --all" : ", which the agent had no room to name");
}

void info_write_skipped(FILE *out, json_t *skipped, const char *heading, bool all) {
  for (size_t i = 0; i < json_array_size(skipped); i++) {
    write_skipped(out, json_array_get(skipped, i), i == 0 ? heading : "", all);
  }
}

void info_write_timing(FILE *out, json_t *timing, bool all) {
  if (!json_is_object(timing)) return;
  write_patterns(out, timing);
  write_probes(out, timing);
  write_hit_rates(out, timing);
  info_write_skipped(out, json_object_get(timing, "skipped"), "Not timed", all);
}
