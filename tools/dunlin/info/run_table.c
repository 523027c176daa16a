#include "tools/dunlin/info/info.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/printable.h"

enum { MOST_ROWS = 20 };

#define ROW_FORMAT "%-8.8s  %-22s %9s %9s %10s %7s %7s  "

struct summary {
  uint64_t length_ns;
  uint64_t cpu_ns;
  uint64_t allocated_bytes;
  uint64_t cost_ns;
  uint64_t program_ns;
  uint64_t lost;
};

static uint64_t selected(json_t *run, const char *event, const char *value) {
  json_t *facts = json_object_get(json_object_get(run, "events"), event);
  return count_at(json_object_get(facts, "selected"), value);
}

static void summary_add(struct summary *summary, json_t *run) {
  summary->length_ns += (count_at(run, "to_ms") - count_at(run, "from_ms")) * NS_PER_MS;
  summary->cpu_ns += selected(run, "cpu", "ns");
  summary->allocated_bytes += selected(run, "alloc", "bytes");
  summary->cost_ns += count_at(json_object_get(run, "cost"), "total_ns");
  summary->program_ns += count_at(json_object_get(run, "cost"), "program_cpu_ns");
  const char *reason;
  json_t *count;
  json_object_foreach(json_object_get(run, "lost"), reason, count) {
    summary->lost += json_to_count(count);
  }
}

// printf pads by bytes, and the µ of a short duration has two.
static struct phrase padded_duration(uint64_t ns) {
  struct phrase plain = human_duration(ns), padded;
  snprintf(padded.text, sizeof padded.text, "%*.32s", strstr(plain.text, "µ") != NULL ? 10 : 9,
           plain.text);
  return padded;
}

static void start_row(FILE *out, const char *run, uint64_t from_ms, const struct summary *summary) {
  fprintf(out, ROW_FORMAT, run, human_minute(from_ms * NS_PER_MS).text,
          padded_duration(summary->length_ns).text, padded_duration(summary->cpu_ns).text,
          human_bytes(summary->allocated_bytes).text,
          human_share(summary->cost_ns, summary->program_ns).text, human_count(summary->lost).text);
}

static void write_row(FILE *out, json_t *run) {
  struct summary summary = {0};
  summary_add(&summary, run);
  start_row(out, text_at(run, "id").bytes, count_at(run, "from_ms"), &summary);
  printable_write(out, text_at(run, "service"));
  fputs(", pid ", out);
  printable_write(out, text_at(json_object_get(run, "properties"), "pid"));
  fputs(" on ", out);
  printable_write(out, text_at(run, "host"));
  fputc('\n', out);
}

void info_write_run_table(FILE *out, json_t *runs) {
  size_t count = json_array_size(runs);
  size_t first = count > MOST_ROWS ? count - MOST_ROWS : 0;
  fprintf(out, "\n" ROW_FORMAT "JVM\n", "Run", "From", "Length", "CPU", "Allocated", "Cost",
          "Lost");
  if (first > 0) {
    struct summary earlier = {0};
    for (size_t i = 0; i < first; i++) summary_add(&earlier, json_array_get(runs, i));
    start_row(out, "earlier", count_at(json_array_get(runs, 0), "from_ms"), &earlier);
    fprintf(out, "%s together\n", human_counted(first, "run").text);
  }
  for (size_t i = first; i < count; i++) write_row(out, json_array_get(runs, i));
  fputs("\n--jvm RUN shows one run in full, and --all shows every one.\n", out);
}
