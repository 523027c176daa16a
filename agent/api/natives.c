#include "agent/api/natives.h"

#include "agent/counters/counts.h"
#include "agent/counters/named.h"
#include "agent/counters/names.h"
#include "agent/spans/api.h"

_Static_assert((int)SPAN_TEXT_BYTES <= LONGEST_NAME_IN_CHARS, "no text is cut too early");
_Static_assert(SPAN_OVERFLOW == 1, "the jar's Agent.OVERFLOW");

static jint JNICALL span_id(JNIEnv *jni, jclass agent, jstring name) {
  (void)agent;
  char room[NAME_ROOM];
  return (jint)span_api_name(name_in_string(jni, name, room));
}

static jint JNICALL label_id(JNIEnv *jni, jclass agent, jstring key, jstring value) {
  (void)agent;
  char key_room[NAME_ROOM], value_room[NAME_ROOM];
  return (jint)span_api_label(name_in_string(jni, key, key_room),
                              name_in_string(jni, value, value_room));
}

static jint JNICALL counter_id(JNIEnv *jni, jclass agent, jstring name) {
  (void)agent;
  char room[NAME_ROOM];
  return (jint)named_id(name_in_string(jni, name, room));
}

static jlong JNICALL begin(JNIEnv *jni, jclass agent, jlong virtual_thread, jint name) {
  (void)agent;
  return (jlong)span_api_begin(jni, virtual_thread, name);
}

static jlong JNICALL begin_detached(JNIEnv *jni, jclass agent, jlong virtual_thread, jint name) {
  (void)agent;
  uint64_t around = span_api_current(virtual_thread);
  uint64_t span = span_api_begin(jni, virtual_thread, name);
  if (span) span_api_adopt(virtual_thread, around);
  return (jlong)span;
}

static void JNICALL end(JNIEnv *jni, jclass agent, jlong virtual_thread, jlong span) {
  (void)jni, (void)agent;
  span_api_end(virtual_thread, span);
}

static jlong JNICALL current(JNIEnv *jni, jclass agent, jlong virtual_thread) {
  (void)jni, (void)agent;
  return (jlong)span_api_current(virtual_thread);
}

// Gives the span to go back to. Entering one that has ended changes nothing.
static jlong JNICALL enter(JNIEnv *jni, jclass agent, jlong virtual_thread, jlong span) {
  (void)agent;
  return (jlong)span_api_join(jni, virtual_thread, span);
}

static void JNICALL leave(JNIEnv *jni, jclass agent, jlong virtual_thread, jlong previous) {
  (void)jni, (void)agent;
  span_api_adopt(virtual_thread, previous);
}

static void JNICALL trace(JNIEnv *jni, jclass agent, jlong span, jstring id, jlong id_in_trace) {
  (void)agent;
  char room[NAME_ROOM];
  span_api_set_trace(span, name_in_string(jni, id, room), id_in_trace);
}

static void JNICALL label(JNIEnv *jni, jclass agent, jlong span, jint id) {
  (void)jni, (void)agent;
  span_api_add_label(span, id);
}

static void JNICALL count(JNIEnv *jni, jclass agent, jint id, jlong amount) {
  (void)jni, (void)agent;
  counts_add_named((uint16_t)id, amount);
}

const struct api_native API_NATIVES[] = {
    {1, {"spanId", "(Ljava/lang/String;)I", span_id}},
    {1, {"labelId", "(Ljava/lang/String;Ljava/lang/String;)I", label_id}},
    {1, {"counterId", "(Ljava/lang/String;)I", counter_id}},
    {1, {"begin", "(JI)J", begin}},
    {1, {"beginDetached", "(JI)J", begin_detached}},
    {1, {"end", "(JJ)V", end}},
    {1, {"current", "(J)J", current}},
    {1, {"enter", "(JJ)J", enter}},
    {1, {"leave", "(JJ)V", leave}},
    {1, {"trace", "(JLjava/lang/String;J)V", trace}},
    {1, {"label", "(JI)V", label}},
    {1, {"count", "(IJ)V", count}},
    {0},
};
