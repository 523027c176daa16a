// busy_service FOLDER SECONDS [spans]
// Writes, as fast as it can, the recording of a made-up service that was busy for SECONDS. FOLDER
// is absolute. Its stacks are a fixed set in which the n-th is drawn with a chance of about 1/n.
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "agent/recording/recorder.h"
#include "lockfree/log_buckets.h"

enum {
  CPU_SAMPLES_A_SECOND = 200,
  SAMPLES_A_SECOND = 450,
  CPU_INTERVAL_NS = 10000000,
  ALLOC_INTERVAL = 512 * 1024,
  THREAD_COUNT = 32,
  METHOD_COUNT = 8000,
  METHODS_A_CLASS = 8,
  ALLOCATED_CLASSES = 200,
  STACK_COUNT = 50000,
  MIN_DEPTH = 85,
  MAX_DEPTH = 115,
  MAX_OWN_FRAMES = 12,
  SPAN_NAMES = 20,
  RECORDER_MEMORY = 16 << 20,  // its share at the agent's defaults
};

static const uint64_t SECOND_NS = 1000000000;

// An id of the recorder's, which holds for one generation.
struct cached_id {
  uint32_t generation;
  uint32_t id;
};

struct stack {
  struct cached_id context;
  uint16_t depth;
  uint16_t methods[MAX_DEPTH];
};

static struct stack stacks[STACK_COUNT];
static struct cached_id method_frames[METHOD_COUNT];
static struct recorder *recorder;

static size_t below(size_t end) {
  return (size_t)(drand48() * (double)end);
}

// Each stack shares all but its last few frames with a more common one.
static void invent_stacks(void) {
  for (size_t i = 0; i < STACK_COUNT; i++) {
    struct stack *stack = &stacks[i];
    if (i > 0) *stack = stacks[below(i)];
    size_t shared = i > 0 ? stack->depth - 1 - below(MAX_OWN_FRAMES) : 0;
    size_t depth = i > 0 ? shared + 1 + below(MAX_OWN_FRAMES) : (MIN_DEPTH + MAX_DEPTH) / 2;
    stack->depth = depth < MIN_DEPTH ? MIN_DEPTH : depth > MAX_DEPTH ? MAX_DEPTH : depth;
    for (size_t at = shared; at < stack->depth; at++) stack->methods[at] = below(METHOD_COUNT);
  }
}

static uint32_t function_id(size_t class_number, const char *name, const char *signature) {
  char holder[64];
  snprintf(holder, sizeof holder, "com.shop.module%zu.Component%zu", class_number % 50,
           class_number);
  struct function function = {text_of(holder), text_of(name), text_of(signature), text_of("")};
  return recorder_function(recorder, &function);
}

static uint32_t frame_of(size_t method) {
  struct cached_id *frame = &method_frames[method];
  if (frame->generation != recorder_generation(recorder)) {
    char name[32];
    snprintf(name, sizeof name, "handleStep%zu", method);
    uint32_t function = function_id(method / METHODS_A_CLASS, name, "(Ljava/lang/String;)V");
    frame->id = recorder_frame(recorder, function, FRAME_C2, 10 + method % 500);
    frame->generation = recorder_generation(recorder);
  }
  return frame->id;
}

static uint32_t context_of(struct stack *stack) {
  struct cached_id *context = &stack->context;
  if (context->generation != recorder_generation(recorder)) {
    *context = (struct cached_id){recorder_generation(recorder), CONTEXT_ROOT};
    for (size_t at = 0; at < stack->depth; at++) {
      context->id = recorder_context(recorder, context->id, frame_of(stack->methods[at]));
    }
  }
  return context->id;
}

static uint32_t random_thread(void) {
  size_t number = below(THREAD_COUNT);
  char name[32];
  snprintf(name, sizeof name, "http-worker-%zu", number);
  return recorder_thread(recorder, 100 + number, text_of(name));
}

static void add_sample(uint64_t time_ns) {
  size_t rank = (size_t)pow(STACK_COUNT, drand48()) - 1;
  struct sample sample = {.time_ns = time_ns,
                          .thread = random_thread(),
                          .context = context_of(&stacks[rank]),
                          .event = EVENT_CPU,
                          .values = {1, CPU_INTERVAL_NS}};
  if (below(SAMPLES_A_SECOND) >= CPU_SAMPLES_A_SECOND) {
    size_t class_number = rank % ALLOCATED_CLASSES;
    uint64_t size = 16 + 8 * class_number;
    uint32_t leaf = recorder_frame(recorder, function_id(class_number, "", ""), FRAME_CLASS, 0);
    sample.context = recorder_context(recorder, sample.context, leaf);
    sample.event = EVENT_ALLOC;
    sample.values[0] = ALLOC_INTERVAL + size / 2;
    sample.values[1] = sample.values[0] / size;
  }
  recorder_add(recorder, &sample);
}

static void add_spans(uint64_t time_ns) {
  for (size_t name = 0; name < SPAN_NAMES; name++) {
    uint64_t count = 1 + below(50), ns = (1 + below(100)) * (SECOND_NS / 1000);
    struct bucket_count bucket = {log_bucket_of(ns), count};
    struct histogram histogram = {time_ns, random_thread(), frame_of(name), EVENT_SPAN, &bucket, 1};
    struct sample sample = {.time_ns = time_ns,
                            .thread = histogram.thread,
                            .context = recorder_context(recorder, CONTEXT_ROOT, histogram.frame),
                            .event = EVENT_SPAN,
                            .values = {count, count * ns}};
    recorder_add_histogram(recorder, &histogram);
    recorder_add(recorder, &sample);
  }
}

static void fail(const char *message) {
  errx(1, "%s", message);
}

static void set_number(const char *property, int value) {
  char text[16];
  snprintf(text, sizeof text, "%d", value);
  recorder_set_property(recorder, property, text);
}

int main(int argc, char **argv) {
  if (argc != 3 && argc != 4) errx(2, "usage: busy_service FOLDER SECONDS [spans]");
  bool has_spans = argc == 4;
  uint64_t seconds = strtoull(argv[2], NULL, 10);
  uint64_t now_ns = ((uint64_t)time(NULL) - seconds) * SECOND_NS;
  recorder = recorder_create(&(struct recorder_config){.folder = argv[1],
                                                       .start_ns = now_ns,
                                                       .disk_bytes = UINT64_C(1) << 40,
                                                       .keep_ns = (seconds + 3600) * SECOND_NS,
                                                       .memory_bytes = RECORDER_MEMORY,
                                                       .warn = fail});
  if (!recorder) fail("out of memory");
  recorder_set_property(recorder, "service", "busy-service");
  set_number("cpu.interval_ns", CPU_INTERVAL_NS);
  set_number("alloc.interval_bytes", ALLOC_INTERVAL);
  if (has_spans) set_number("span.enabled", 1);

  srand48(1);
  invent_stacks();
  for (uint64_t second = 1; second <= seconds; second++) {
    for (int i = 0; i < SAMPLES_A_SECOND; i++) add_sample(now_ns + below(SECOND_NS));
    if (has_spans) add_spans(now_ns);
    now_ns += SECOND_NS;
    recorder_flush(recorder, now_ns, second == seconds);
  }
  recorder_destroy(recorder);
  return 0;
}
