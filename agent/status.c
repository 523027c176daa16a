#include "agent/status.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/aggregate/aggregator.h"
#include "agent/capture/capture.h"
#include "agent/jvm/jvm.h"
#include "agent/options/version.h"
#include "agent/os/clock.h"
#include "agent/os/own_thread.h"
#include "agent/threads/registry.h"
#include "agent/timing/timing.h"

static const char *const COUNTER_NAMES[THREAD_COUNTS] = {
    [COUNT_HANDLER_NS] = "cost.handler_ns",  [COUNT_CALLBACK_NS] = "cost.callback_ns",
    [COUNT_CPU_STACKS] = "cpu.stacks",       [COUNT_CPU_BROKEN_STACKS] = "cpu.broken_stacks",
    [COUNT_ALLOC_SAMPLES] = "alloc.samples", [COUNT_BUFFERS_FULL] = "lost.buffers_full",
    [COUNT_SITES_FULL] = "lost.sites_full",  [COUNT_COUNTERS_NS] = "cost.counters_ns",
};

static uint64_t totals[THREAD_COUNTS];
static size_t peak_memory;
static bool has_had_budget;

// What came before the run.
static struct baseline {
  int64_t thread_ns, process_ns;
  uint64_t threads_gone, threads_refused;
} before;

// The last reading of the process's CPU clock.
static struct {
  int64_t ns, due;
  uint64_t samples;
} process;

// The run may start on another thread, before the background thread exists.
static int64_t background_clock(void) {
  return own_thread_is_background() ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
}

static void copy_jvm_property(const char *from, const char *to) {
  char *value = NULL;
  (*jvmti)->GetSystemProperty(jvmti, from, &value);
  if (value) aggregator_set_property(to, value);
  jvm_free(value);
}

// Only the main class or jar: the program's arguments may hold secrets.
static void describe_program(const char *service) {
  char *command = NULL;
  (*jvmti)->GetSystemProperty(jvmti, "sun.java.command", &command);
  const char *program = "java";
  if (command && *command) {
    command[strcspn(command, " ")] = '\0';
    aggregator_set_property("command", command);
    const char *slash = strrchr(command, '/');
    program = slash ? slash + 1 : command;
  }
  aggregator_set_property("service", *service ? service : program);
  jvm_free(command);
}

void status_start(const struct options *options, uint32_t depth, bool from_jvm_start) {
  memset(totals, 0, sizeof totals);
  peak_memory = 0;
  process.due = 0;
  has_had_budget = false;
  before = (struct baseline){
      .thread_ns = background_clock(),
      .process_ns = from_jvm_start ? 0 : clock_read(CLOCK_PROCESS_CPUTIME_ID),
      .threads_gone = registry_added() - registry_size(),
      .threads_refused = registry_refused(),
  };
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, HOST_NAME_MAX);
  aggregator_set_property("host", host);
  aggregator_set_number("pid", (uint64_t)getpid());
  aggregator_set_property("dunlin.version", DUNLIN_VERSION);
  copy_jvm_property("java.vm.name", "jvm.name");
  copy_jvm_property("java.vm.version", "jvm.version");
  describe_program(options->service);
  for (size_t i = 0; i < options->label_count; i++) {
    char key[sizeof "label." + OPTIONS_MAX_TEXT];
    snprintf(key, sizeof key, "label.%s", options->labels[i].key);
    aggregator_set_property(key, options->labels[i].value);
  }
  aggregator_set_number("memory.limit_bytes", options->memory_bytes);
  aggregator_set_number("depth", depth);
  if (depth < options->depth) {
    aggregator_warn("note.depth", "depth is lowered to one frame for each kilobyte of memory.");
  }
}

void status_describe_budget(uint32_t ppm, uint32_t stretch) {
  has_had_budget |= ppm != 0;
  if (!has_had_budget) return;
  // Not %g, whose decimal point follows the application's locale.
  char percent[16];
  size_t size = (size_t)snprintf(percent, sizeof percent, "%u.%04u", ppm / 10000, ppm % 10000);
  while (percent[size - 1] == '0') size--;
  percent[percent[size - 1] == '.' ? size - 1 : size] = '\0';
  aggregator_set_property("budget.percent", percent);
  aggregator_set_counter("budget.stretch", stretch);
}

// The kernel adds up every thread for this clock, so a large and idle process is asked seldom.
static int64_t process_clock(void) {
  enum { THREADS_PER_SAMPLE = 200 };
  uint64_t samples = totals[COUNT_CPU_STACKS] + totals[COUNT_ALLOC_SAMPLES];
  int64_t now = clock_now();
  if (now >= process.due || samples - process.samples >= registry_size() / THREADS_PER_SAMPLE) {
    process.ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    process.samples = samples;
    process.due = now + (int64_t)registry_size() * 8 * MILLISECOND;
  }
  return process.ns;
}

struct budget_reading status_read_cost(void) {
  return (struct budget_reading){
      .time = clock_now(),
      .background_ns = background_clock() - before.thread_ns,
      .capture_ns = {[EVENT_CPU] = (int64_t)totals[COUNT_HANDLER_NS],
                     [EVENT_ALLOC] = (int64_t)totals[COUNT_CALLBACK_NS]},
      .process_ns = process_clock() - before.process_ns,
  };
}

void status_take_counts(struct thread *thread) {
  for (int i = 0; i < THREAD_COUNTS; i++) {
    totals[i] += atomic_exchange_explicit(&thread->counts[i], 0, memory_order_relaxed);
  }
}

void status_publish(size_t memory_in_use, bool last) {
  if (last) process.due = 0;
  aggregator_set_property("walker", capture_walker_name());
  if (capture_fallback_reason()) aggregator_set_property("note.walker", capture_fallback_reason());
  for (int i = 0; i < THREAD_COUNTS; i++) aggregator_set_counter(COUNTER_NAMES[i], totals[i]);
  aggregator_set_counter("threads.seen", registry_added() - before.threads_gone);
  aggregator_set_counter("lost.threads_full", registry_refused() - before.threads_refused);
  peak_memory = memory_in_use > peak_memory ? memory_in_use : peak_memory;
  aggregator_set_counter("memory.bytes", memory_in_use);
  aggregator_set_counter("memory.peak_bytes", peak_memory);
  aggregator_set_counter(
      "cost.thread_ns", (uint64_t)(background_clock() - before.thread_ns + timing_switch_cpu_ns()));
  aggregator_set_counter("process.cpu_ns", (uint64_t)status_read_cost().process_ns);
}
