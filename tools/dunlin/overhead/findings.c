#include "tools/dunlin/overhead/findings.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/os/clock.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/support/progress.h"

enum { LABEL_WIDTH = 16, LINES_IN_A_LOG = 6 };

static int64_t next_telling_ns = SECOND;  // from the start

json_t *estimate_json(const struct estimate *estimate) {
  if (!estimate->is_known) return json_null();
  return json_pack("{sf sf sf sb sf sf}", "estimate", estimate->percent, "low", estimate->low,
                   "high", estimate->high, "within_noise", estimate_is_noise(estimate), "off",
                   estimate->level[OFF], "on", estimate->level[ON]);
}

static struct estimate estimate_at(const json_t *object, const char *key) {
  struct estimate estimate = {0};
  estimate.is_known = json_unpack(json_object_get(object, key), "{sf sf sf sf sf}", "estimate",
                                  &estimate.percent, "low", &estimate.low, "high", &estimate.high,
                                  "off", &estimate.level[OFF], "on", &estimate.level[ON]) == 0;
  return estimate;
}

void findings_add(json_t *findings, const char *key, const char *format, ...) {
  char sentence[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
  json_array_append_new(json_object_get(findings, key), json_from_text(text_of(sentence)));
}

static int decimals_for(struct estimate estimate) {
  return estimate.high - estimate.low < 4 ? 2 : 1;
}

static struct phrase spell(struct estimate estimate) {
  struct phrase phrase;
  int decimals = decimals_for(estimate);
  snprintf(phrase.text, sizeof phrase.text, "%+.*f%% (%+.*f%% to %+.*f%%)", decimals,
           estimate.percent, decimals, estimate.low, decimals, estimate.high);
  return phrase;
}

static void write_change(FILE *out, const char *label, struct estimate estimate,
                         struct phrase (*unit)(uint64_t)) {
  if (!estimate.is_known) return;
  fprintf(out, "  %-*s%-32s%s to %s%s\n", LABEL_WIDTH, label, spell(estimate).text,
          unit(llround(estimate.level[OFF])).text, unit(llround(estimate.level[ON])).text,
          estimate_is_noise(&estimate) ? ", within the noise" : "");
}

static void write_verdict(FILE *out, const json_t *object) {
  struct estimate slowdown = estimate_at(object, "slowdown_percent");
  int decimals = decimals_for(slowdown);
  fprintf(out, "Slowdown: %s, with 95%% confidence.\n", spell(slowdown).text);
  if (estimate_is_noise(&slowdown)) {
    fprintf(out,
            "That is within the noise: no slowdown was found, and any is likely under %.*f%%.\n",
            decimals, slowdown.high);
  } else if (slowdown.high < 0) {
    fputs("It ran faster. That happens by chance once in 40 measurements, so measure again.\n",
          out);
  } else {
    fputs("That is more than the noise.\n", out);
  }
  fputc('\n', out);
}

static void write_agent(FILE *out, const json_t *findings) {
  const json_t *agent = json_object_get(findings, "agent");
  fprintf(out, "  %-*s%.2f%% of the program's, by the agent's own account\n", LABEL_WIDTH,
          "Agent's CPU", json_number_value(json_object_get(agent, "cpu_percent")));
  fprintf(out, "  %-*s%s at most\n", LABEL_WIDTH, "Agent's memory",
          human_bytes(count_at(agent, "memory_bytes")).text);
}

static void write_windows(FILE *out, const json_t *findings) {
  fprintf(out, "Dunlin on against off, over %s calls in %s pairs of %s windows\n",
          human_count(count_at(findings, "calls")).text,
          human_count(count_at(findings, "pairs")).text,
          human_duration(count_at(findings, "window_ns")).text);
  write_verdict(out, findings);
  write_change(out, "Mean call", estimate_at(findings, "mean_percent"), human_duration);
  write_change(out, "p99", estimate_at(findings, "p99_percent"), human_duration);
  write_change(out, "CPU for a call", estimate_at(findings, "cpu_percent"), human_duration);
  write_agent(out, findings);
}

static void write_variant(FILE *out, const json_t *variant) {
  write_verdict(out, variant);
  write_change(out, "Run time", estimate_at(variant, "slowdown_percent"), human_duration);
  write_change(out, "CPU time", estimate_at(variant, "cpu_percent"), human_duration);
  write_change(out, "Peak memory", estimate_at(variant, "memory_percent"), human_bytes);
}

static void write_runs(FILE *out, const json_t *findings) {
  fprintf(out, "Dunlin against no profiler, over %s rounds of whole runs\n",
          human_count(count_at(findings, "pairs")).text);
  write_variant(out, findings);
  write_agent(out, findings);
  size_t i;
  const json_t *peer;
  json_array_foreach(json_object_get(findings, "vs"), i, peer) {
    fputc('\n', out);
    printable_write(out, text_at(peer, "flags"));
    fputs(" against no profiler\n", out);
    write_variant(out, peer);
    write_change(out, "Against Dunlin", estimate_at(peer, "over_dunlin_percent"), human_duration);
  }
}

static void write_list(FILE *out, const char *title, const json_t *sentences) {
  if (json_array_size(sentences) > 0) fprintf(out, "\n%s\n", title);
  for (size_t i = 0; i < json_array_size(sentences); i++) {
    fputs("- ", out);
    printable_write(out, json_to_text(json_array_get(sentences, i)));
    fputc('\n', out);
  }
}

void findings_write(FILE *out, const json_t *findings) {
  (text_equal(text_at(findings, "method"), text_of("runs")) ? write_runs : write_windows)(out,
                                                                                          findings);
  write_list(out, "Notes", json_object_get(findings, "notes"));
  write_list(out, "What this method cannot see", json_object_get(findings, "unseen"));
}

bool findings_are_due(const struct overhead_plan *plan) {
  return clock_now() - plan->start_ns >= next_telling_ns;
}

void findings_tell(const struct overhead_plan *plan, const char *doing, struct estimate so_far) {
  int64_t spent_ns = clock_now() - plan->start_ns, duration_ns = (int64_t)plan->duration_ns;
  struct builder line = {0};
  builder_format(&line, "%d of %d s: %s", (int)(spent_ns / SECOND), (int)(duration_ns / SECOND),
                 doing);
  if (so_far.is_known) builder_format(&line, "; so far %s", spell(so_far).text);
  bool is_watched = progress_show_line(builder_text(&line).bytes);
  if (!is_watched) say("%s", line.bytes);
  next_telling_ns = spent_ns + MAX(SECOND, duration_ns / (is_watched ? 600 : LINES_IN_A_LOG));
  free(line.bytes);
}
