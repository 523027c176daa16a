#include "agent/wall/answers.h"

#include "agent/capture/capture.h"
#include "agent/cpu/handler.h"
#include "agent/spans/sampling.h"
#include "agent/threads/registry.h"
#include "agent/wall/pace.h"

enum { NO_REQUEST, INVITED, DEMANDED };
enum { REST_PER_COST = 4 };

static _Atomic(uint8_t) requests[MOST_THREADS];
static _Atomic(struct pool *) blocks;

static _Atomic(uint8_t) *request_of(struct thread *thread) {
  return &requests[registry_index(thread)];
}

static bool answer_request(struct thread *thread, const ucontext_t *context) {
  if (!atomic_exchange_explicit(request_of(thread), NO_REQUEST, memory_order_relaxed)) return false;
  int64_t start = clock_now();
  struct raw_stack stack;
  if (!capture_begin(&stack)) return false;
  capture_interrupted(context, atomic_load_explicit(&thread->jni, memory_order_relaxed), &stack);
  int64_t end = clock_now();
  struct frame_sample sample = {
      .time = (uint64_t)(end + REST_PER_COST * pace_count_walk(end - start)),
      .span = span_for_sample(thread),
  };
  frame_table_add(&thread->wall.answers, blocks, stack.words, stack.size, &sample);
  capture_end(&stack);
  return true;
}

void answers_start(struct pool *for_run) {
  blocks = for_run;
  handler_share(answer_request);
}

void answers_stop(void) {
  handler_share(NULL);
}

void answers_demand(struct thread *thread) {
  // The system call orders this before the handler's exchange.
  uint8_t before = atomic_exchange_explicit(request_of(thread), DEMANDED, memory_order_relaxed);
  if (handler_nudge(thread, before == DEMANDED)) return;
  atomic_compare_exchange_strong(request_of(thread), &(uint8_t){DEMANDED}, INVITED);
}

void answers_invite(struct thread *thread) {
  atomic_compare_exchange_strong(request_of(thread), &(uint8_t){NO_REQUEST}, INVITED);
}

struct taking {
  size_t size;
  struct answer answer;
};

static uint32_t visit_stack(void *taking, const uint64_t *words, size_t size) {
  (void)words;
  ((struct taking *)taking)->size = size;
  return 0;
}

static void visit_sample(void *taking, uint32_t stack, const struct frame_sample *sample) {
  (void)stack;
  ((struct taking *)taking)->answer = (struct answer){sample->span, (int64_t)sample->time};
}

bool answers_take(struct thread *thread, struct raw_stack *stack, struct answer *answer) {
  struct taking taking = {0};
  struct frame_table_visitor visitor = {visit_stack, visit_sample, &taking, stack->words};
  frame_table_merge(&thread->wall.answers, blocks, &visitor);
  stack->size = taking.size;
  *answer = taking.answer;
  return taking.answer.rest_until != 0;
}

void answers_forget(struct thread *thread, struct raw_stack *scratch) {
  atomic_store_explicit(request_of(thread), NO_REQUEST, memory_order_relaxed);
  answers_take(thread, scratch, &(struct answer){0});
}
