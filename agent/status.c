#include "agent/status.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/aggregate/aggregator.h"
#include "agent/capture/capture.h"
#include "agent/jvm/jvm.h"
#include "agent/options/version.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

static const char *const COUNTER_NAMES[THREAD_COUNTS] = {
    [COUNT_HANDLER_NS] = "cost.handler_ns",  [COUNT_CALLBACK_NS] = "cost.callback_ns",
    [COUNT_CPU_STACKS] = "cpu.stacks",       [COUNT_CPU_BROKEN_STACKS] = "cpu.broken_stacks",
    [COUNT_ALLOC_SAMPLES] = "alloc.samples", [COUNT_BUFFERS_FULL] = "lost.buffers_full",
    [COUNT_SITES_FULL] = "lost.sites_full",
};

static uint64_t totals[THREAD_COUNTS];
static size_t peak_memory;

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

void status_describe_run(const struct options *options, uint32_t depth) {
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

void status_take_counts(struct thread *thread) {
  for (int i = 0; i < THREAD_COUNTS; i++) {
    totals[i] += atomic_exchange_explicit(&thread->counts[i], 0, memory_order_relaxed);
  }
}

void status_publish(size_t memory_in_use) {
  aggregator_set_property("walker", capture_walker_name());
  if (capture_fallback_reason()) aggregator_set_property("note.walker", capture_fallback_reason());
  for (int i = 0; i < THREAD_COUNTS; i++) aggregator_set_counter(COUNTER_NAMES[i], totals[i]);
  aggregator_set_counter("threads.seen", registry_added());
  aggregator_set_counter("lost.threads_full", registry_refused());
  peak_memory = memory_in_use > peak_memory ? memory_in_use : peak_memory;
  aggregator_set_counter("memory.bytes", memory_in_use);
  aggregator_set_counter("memory.peak_bytes", peak_memory);
  aggregator_set_counter("cost.thread_ns", (uint64_t)clock_read(CLOCK_THREAD_CPUTIME_ID));
  aggregator_set_counter("process.cpu_ns", (uint64_t)clock_read(CLOCK_PROCESS_CPUTIME_ID));
}
