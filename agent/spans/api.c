#include "agent/spans/api.h"

#include "agent/probes/own_carrier.h"
#include "agent/spans/mounts.h"
#include "agent/spans/names.h"
#include "agent/spans/sampling.h"
#include "agent/spans/spans.h"

bool span_api_prepare(void) {
  static atomic_bool is_prepared;
  if (!is_prepared) is_prepared = spans_open_for_api();
  return is_prepared;
}

uint32_t span_api_name(struct text name) {
  return name_table_add(&span_names, (struct name_pair){text_of(""), name});
}

uint32_t span_api_label(struct text key, struct text value) {
  return name_table_add(&span_labels, (struct name_pair){key, value});
}

// NULL between runs, so that no thread is registered for nothing.
static struct thread *caller(void) {
  return span_session() ? own_thread_record() : NULL;
}

uint64_t span_api_begin(JNIEnv *jni, uint64_t virtual_thread, uint32_t name) {
  if (!span_session()) return 0;
  if (UNLIKELY(!PEEK(spans_api_is_used))) spans_api_is_used = true;
  struct thread *thread = own_thread_record();
  if (UNLIKELY(!thread)) {
    span_count_loss(LOST_SPANS);
    return 0;
  }
  if (virtual_thread) mounts_follow_now(jni);
  bool is_name = name >= SPAN_OVERFLOW && name < FIRST_METHOD_NAME;
  return spanning_begin((struct spanner){&thread->spans, virtual_thread},
                        is_name ? name : SPAN_OVERFLOW);
}

void span_api_end(uint64_t virtual_thread, uint64_t span) {
  struct thread *thread = span ? caller() : NULL;
  if (thread) spanning_end((struct spanner){&thread->spans, virtual_thread}, span);
}

uint64_t span_api_current(uint64_t virtual_thread) {
  struct thread *thread = caller();
  return thread ? spanning_current((struct spanner){&thread->spans, virtual_thread}) : 0;
}

// A stale handle must not switch the events on, only for the next round to switch them off.
uint64_t span_api_join(JNIEnv *jni, uint64_t virtual_thread, uint64_t span) {
  struct thread *thread = caller();
  if (!thread) return 0;
  if (virtual_thread && spans_are_in_use()) mounts_follow_now(jni);
  return spanning_join((struct spanner){&thread->spans, virtual_thread}, span);
}

uint64_t span_api_adopt(uint64_t virtual_thread, uint64_t span) {
  struct thread *thread = caller();
  return thread ? spanning_adopt((struct spanner){&thread->spans, virtual_thread}, span) : 0;
}

void span_api_set_trace(uint64_t span, struct text trace, uint64_t id_in_trace) {
  struct thread *thread = span ? caller() : NULL;
  if (thread) spanning_set_trace(&thread->spans, span, trace, id_in_trace);
}

static bool share_key(uint32_t a, uint32_t b) {
  struct name_pair first, second;
  return a == b || (name_table_read(&span_labels, a, &first) &&
                    name_table_read(&span_labels, b, &second) && text_equal(first.key, second.key));
}

void span_api_add_label(uint64_t span, uint32_t label) {
  bool is_label = label >= SPAN_OVERFLOW && label <= SPAN_OVERFLOW + SPAN_LABEL_PAIRS;
  struct thread *thread = span && is_label ? caller() : NULL;
  if (thread) spanning_add_label(&thread->spans, span, label, share_key);
}
