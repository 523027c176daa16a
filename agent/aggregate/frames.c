#include "agent/aggregate/frames.h"

#include "agent/base/buffer.h"
#include "agent/base/id_map.h"
#include "agent/capture/fallback.h"
#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/method_details.h"
#include "agent/hotspot/method_identity.h"
#include "agent/hotspot/scopes.h"
#include "agent/hotspot/stub_names.h"
#include "agent/jvm/jvm.h"
#include "agent/native/native.h"

static const char *const MARKS[MARK_COUNT] = {
    [MARK_TRUNCATED] = "[truncated]",
    [MARK_OVERFLOW] = "[overflow]",
    [MARK_NOT_SAMPLED] = "[unknown: not sampled]",
    [MARK_UNLOADED] = "[unknown: unloaded]",
    [MARK_CALLER] = "[unknown: caller]",
    [MARK_NATIVE_CODE] = "[unknown: native code]",
    [MARK_SUSPENDED_FRAMES] = "[unknown: suspended frames]",
    [MARK_UNFINISHED_FRAME] = "[unknown: unfinished frame]",
    [MARK_NO_JAVA_FRAME] = "[unknown: no Java frame]",
    [MARK_NOT_COUNTED] = "[unknown: not counted]",
    [MARK_CREATOR] = "[truncated]",
};

// A cached function is its id with its role in the top bits.
enum { ROLE_SHIFT = 30 };

static struct recorder *recorder;
static struct allowance allowance;
static struct id_map functions = {.allowance = &allowance};  // by method_key
static struct id_map places = {.allowance = &allowance};     // in `lists`, plus one, by raw frame
static struct buffer lists = {.allowance = &allowance};
static struct java_names names;
static uint64_t unloaded;
static union {
  struct named_frames frames;
  uint32_t room[1 + MAX_SCOPES];
} latest;

void frames_start(struct recorder *for_recorder, size_t memory) {
  recorder = for_recorder;
  allowance.limit = memory;
}

void frames_forget(void) {
  id_map_release(&functions);
  id_map_release(&places);
  buffer_release(&lists);
}

size_t frames_memory(void) {
  return allowance.used;
}

static uint32_t frame_of(struct function function, enum frame_kind kind) {
  return recorder_frame(recorder, recorder_function(recorder, &function), kind, 0);
}

uint32_t frames_mark(enum mark mark) {
  return frame_of((struct function){.name = text_of(MARKS[mark])}, FRAME_MARK);
}

uint32_t frames_label(struct text text) {
  return frame_of((struct function){.name = text}, FRAME_LABEL);
}

uint32_t frames_pair(struct text key, struct text value) {
  java_name_set(&names.holder, key);
  java_name_set(&names.name, value);
  return frame_of((struct function){.holder = java_name_as_text(&names.holder),
                                    .name = java_name_as_text(&names.name)},
                  FRAME_LABEL);
}

uint32_t frames_native(struct text name) {
  return frame_of((struct function){.name = name}, FRAME_NATIVE);
}

uint32_t frames_class(struct text signature) {
  java_name_set(&names.holder, signature);
  return frame_of((struct function){.holder = java_name_as_type(&names.holder)}, FRAME_CLASS);
}

uint32_t frames_method(const struct function *spelled, uint32_t line) {
  java_name_set(&names.holder, spelled->holder);
  java_name_set(&names.name, spelled->name);
  java_name_set(&names.signature, spelled->signature);
  java_name_set(&names.file, spelled->file);
  struct function function = java_names_as_function(&names);
  return recorder_frame(recorder, recorder_function(recorder, &function), FRAME_JAVA, line);
}

static uint32_t function_with_role(void) {
  struct function function = java_names_as_function(&names);
  enum frame_role role = ROLE_NONE;
  if (text_equal(function.holder, text_of("jdk.internal.vm.Continuation"))) {
    if (text_equal(function.name, text_of("enter"))) role = ROLE_CONTINUATION_ROOT;
    if (text_equal(function.name, text_of("enterSpecial"))) role = ROLE_CARRIER_TOP;
  }
  return recorder_function(recorder, &function) | (uint32_t)role << ROLE_SHIFT;
}

static void add_java_frame(uint32_t function, enum frame_kind kind, uint32_t line) {
  uint32_t id = function & ((1U << ROLE_SHIFT) - 1);
  latest.frames.role = (uint16_t)(function >> ROLE_SHIFT);
  latest.frames.ids[latest.frames.count++] = recorder_frame(recorder, id, kind, line);
}

// Reads first and checks afterwards: nothing stops the JVM from freeing what is being read.
static bool add_scope(const uint64_t *words, const struct scope *scope) {
  uint64_t key = method_key(scope->method);
  uint32_t function = id_map_get(&functions, key);
  uint32_t line = method_line(scope->method, scope->bci);
  if (!key || (!function && !method_read_names(scope->method, &names))) return false;
  if (!scope_still_holds(words, scope)) return false;
  if (!function) {
    function = function_with_role();
    id_map_put(&functions, key, function);
  }
  add_java_frame(function, scope->kind, line);
  return true;
}

static bool name_java(const uint64_t *words) {
  struct scope scopes[MAX_SCOPES];
  size_t count = scopes_of(words, scopes);
  for (size_t i = 0; i < count; i++) {
    if (!add_scope(words, &scopes[i])) return false;
  }
  return count > 0;
}

static bool name_method_id(const uint64_t *words) {
  JNIEnv *jni = jvm_enter();
  if (!jni) return false;
  bool found = fallback_read_names(words, &names);
  if (found) add_java_frame(function_with_role(), FRAME_JAVA, fallback_line(words));
  jvm_leave(jni);
  return found;
}

static uint32_t name_native(native_site site) {
  struct native_name name;
  if (!native_name_of(site, &name)) return frames_mark(MARK_NATIVE_CODE);
  bool in_jvm = text_equal(name.library, text_of("libjvm.so"));
  return frame_of((struct function){.holder = name.library, .name = name.function},
                  in_jvm ? FRAME_JVM : FRAME_NATIVE);
}

uint64_t frames_unloaded(void) {
  return unloaded;
}

static uint32_t gone(void) {
  unloaded++;
  return frames_mark(MARK_UNLOADED);
}

static uint32_t name_stub(uint64_t word) {
  char name[STUB_NAME_SIZE];
  if (!stub_name_of(code_word_pc(word), name)) return gone();
  return frame_of((struct function){.name = text_of(name)}, FRAME_STUB);
}

static void set_only_frame(uint32_t id) {
  latest.frames = (struct named_frames){.count = 1};
  latest.frames.ids[0] = id;
}

static void decode(const uint64_t *words) {
  latest.frames = (struct named_frames){0};
  switch (raw_tag_of(*words)) {
    case RAW_MARK:
      set_only_frame(frames_mark((enum mark)raw_payload(*words)));
      break;
    case RAW_NATIVE:
      set_only_frame(name_native(raw_payload(*words)));
      break;
    case RAW_STUB:
      set_only_frame(name_stub(*words));
      break;
    case RAW_METHOD_ID:
      if (!name_method_id(words)) set_only_frame(gone());
      break;
    default:
      if (!name_java(words)) set_only_frame(gone());
  }
}

static uint64_t key_of(const uint64_t *words) {
  bool has_check = raw_tag_of(words[0]) == RAW_INTERPRETED || raw_tag_of(words[0]) == RAW_METHOD_ID;
  return has_check ? words[0] ^ words[1] * 0x9e3779b97f4a7c15U : words[0];
}

void frames_prefetch(const uint64_t *words, size_t size) {
  for (size_t i = 0; i < size; i++) {
    if (raw_tag_of(words[i]) != RAW_METHOD_CHECK) id_map_prefetch(&places, key_of(&words[i]));
  }
  for (size_t i = 0; i < size; i++) {
    if (raw_tag_of(words[i]) == RAW_METHOD_CHECK) continue;
    uint32_t place = id_map_get(&places, key_of(&words[i]));
    if (place) __builtin_prefetch((uint32_t *)lists.data + place - 1);
  }
}

const struct named_frames *frames_name(const uint64_t *words) {
  uint64_t key = key_of(words);
  uint32_t place = id_map_get(&places, key);
  if (place) return (const struct named_frames *)((uint32_t *)lists.data + place - 1);

  decode(words);
  place = (uint32_t)(lists.size / sizeof(uint32_t)) + 1;
  if (!buffer_append(&lists, &latest, (1 + latest.frames.count) * sizeof(uint32_t)) ||
      !id_map_put(&places, key, place)) {
    frames_forget();
  }
  return &latest.frames;
}
