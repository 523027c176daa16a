#include "agent/counters/site.h"

#include <stdatomic.h>
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/aggregate/frames.h"
#include "agent/bytecode/probe_class.h"
#include "agent/capture/capture.h"
#include "agent/capture/fallback.h"
#include "agent/hotspot/method_details.h"
#include "agent/hotspot/method_identity.h"
#include "agent/hotspot/scopes.h"
#include "agent/jvm/jvm.h"
#include "agent/stack/go_betweens.h"
#include "agent/stack/java_names.h"

// Compiled, the probe, the constructors and the site are mostly one frame each.
enum { FEWEST_FRAMES = 3, MOST_FRAMES = 96, MEMO_BITS = 11 };

// By the frames at the top of the stack, which also tell the exception's class. All accesses are
// relaxed: `check` is the frames' hash, mixed with both words.
static struct memo { _Atomic(uint64_t) check, words[RAW_WORDS_PER_FRAME]; } memos[1 << MEMO_BITS];

static struct creation_site marked(enum mark mark) {
  return (struct creation_site){{raw_word(RAW_MARK, mark), raw_word(RAW_METHOD_CHECK, 0)}};
}

static bool is_marked(struct creation_site site, enum mark mark) {
  return site.words[0] == raw_word(RAW_MARK, mark);
}

struct search {
  struct text type;
  enum { IN_PARENTS, IN_OWN_CONSTRUCTORS, PAST_CONSTRUCTORS } stage;
};

// For each method in turn, from the innermost.
static bool is_site(struct search *search, struct brief_names *names) {
  if (strcmp(names->holder, COUNTER_CLASS) == 0) return false;
  if (search->stage != PAST_CONSTRUCTORS && strcmp(names->name, "<init>") == 0) {
    bool is_own = text_equal(java_stable_class(text_of(names->holder)), search->type);
    if (is_own) search->stage = IN_OWN_CONSTRUCTORS;
    if (is_own || search->stage == IN_PARENTS) return false;
  }
  search->stage = PAST_CONSTRUCTORS;
  for (char *slash = names->holder; (slash = strchr(slash, '/'));) *slash = '.';
  return !is_go_between(text_of(names->holder), text_of(names->name));
}

// The next two give MARK_TRUNCATED when the site lies deeper, and MARK_CALLER when they fail.

static struct creation_site search_scopes(struct search *search, const uint64_t *frame) {
  struct scope scopes[MAX_SCOPES];
  size_t count = scopes_of(frame, scopes);
  for (size_t i = 0; i < count; i++) {
    struct brief_names names;
    if (!method_read_brief_names(scopes[i].method, &names)) return marked(MARK_CALLER);
    if (!is_site(search, &names)) continue;
    struct creation_site site = {{raw_pointer_word(RAW_INTERPRETED, scopes[i].method, 0),
                                  raw_word(RAW_METHOD_CHECK, scopes[i].bci)}};
    method_identify_all(site.words, RAW_WORDS_PER_FRAME);
    return raw_tag_of(site.words[0]) == RAW_INTERPRETED ? site : marked(MARK_CALLER);
  }
  return marked(count ? MARK_TRUNCATED : MARK_CALLER);
}

static struct creation_site search_method_id(JNIEnv *jni, struct search *search,
                                             const uint64_t *frame) {
  jmethodID method = (jmethodID)raw_payload(frame[1]);
  jclass holder;
  if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder)) return marked(MARK_CALLER);
  char *type = NULL, *name = NULL;
  (*jvmti)->GetClassSignature(jvmti, holder, &type, NULL);
  (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
  (*jni)->DeleteLocalRef(jni, holder);
  struct creation_site site = marked(MARK_CALLER);
  if (type && name) {
    struct brief_names names;
    snprintf(names.holder, sizeof names.holder, "%.*s", (int)strlen(type) - 2, type + 1);
    snprintf(names.name, sizeof names.name, "%s", name);
    site = is_site(search, &names) ? (struct creation_site){{frame[0], frame[1]}}
                                   : marked(MARK_TRUNCATED);
  }
  jvm_free(type);
  jvm_free(name);
  return site;
}

static struct creation_site search_stack(JNIEnv *jni, struct text type,
                                         const struct raw_stack *stack) {
  struct search search = {java_stable_class(type), IN_PARENTS};
  for (const uint64_t *frame = stack->words; frame < stack->words + stack->size; frame++) {
    enum raw_tag tag = raw_tag_of(*frame);
    if (tag == RAW_METHOD_CHECK) continue;
    if (tag == RAW_MARK) {
      return marked(raw_payload(*frame) == MARK_TRUNCATED ? MARK_TRUNCATED : MARK_CALLER);
    }
    struct creation_site site = tag == RAW_METHOD_ID ? search_method_id(jni, &search, frame)
                                                     : search_scopes(&search, frame);
    if (!is_marked(site, MARK_TRUNCATED)) return site;
  }
  return marked(stack->frames_left ? MARK_NO_JAVA_FRAME : MARK_TRUNCATED);
}

static uint64_t check_of(uint64_t hash, struct creation_site site) {
  return hash ^ site.words[0] ^ site.words[1] * 0x9e3779b97f4a7c15U;
}

static struct creation_site recall_or_search(JNIEnv *jni, struct text type,
                                             const struct raw_stack *stack) {
  uint64_t hash =
      XXH3_64bits_withSeed(stack->words, stack->size * sizeof *stack->words, stack->frames_left);
  struct memo *memo = &memos[hash >> (64 - MEMO_BITS)];
  struct creation_site site = {{atomic_load_explicit(&memo->words[0], memory_order_relaxed),
                                atomic_load_explicit(&memo->words[1], memory_order_relaxed)}};
  if (atomic_load_explicit(&memo->check, memory_order_relaxed) == check_of(hash, site)) return site;
  site = search_stack(jni, type, stack);
  if (is_marked(site, MARK_CALLER)) return site;
  atomic_store_explicit(&memo->words[0], site.words[0], memory_order_relaxed);
  atomic_store_explicit(&memo->words[1], site.words[1], memory_order_relaxed);
  atomic_store_explicit(&memo->check, check_of(hash, site), memory_order_relaxed);
  return site;
}

static struct creation_site find_with(void (*walk)(struct raw_stack *stack), JNIEnv *jni,
                                      struct text type) {
  uint64_t words[(MOST_FRAMES + 2) * RAW_WORDS_PER_FRAME];
  struct creation_site site = marked(MARK_TRUNCATED);
  for (size_t frames = FEWEST_FRAMES; frames <= MOST_FRAMES && is_marked(site, MARK_TRUNCATED);
       frames *= 2) {
    struct raw_stack stack = {.words = words, .frames_left = frames};
    walk(&stack);
    site = recall_or_search(jni, type, &stack);
  }
  return site;
}

// Reading the JVM's memory can fail while a class on the stack is being redefined.
struct creation_site site_find(JNIEnv *jni, struct text type) {
  struct creation_site site = find_with(capture_top_of_caller, jni, type);
  return is_marked(site, MARK_CALLER) ? find_with(fallback_walk_caller, jni, type) : site;
}

// An identity has the form of an interpreted frame, but says nothing of the method's tier.
uint32_t site_frame(struct creation_site site) {
  static struct java_names names;
  if (raw_tag_of(site.words[0]) != RAW_INTERPRETED) return frames_name(site.words)->ids[0];
  struct scope scope = {0};
  scope.method = method_identified_by(site.words, &scope.bci);
  uint32_t line = scope.method ? method_line(scope.method, scope.bci) : 0;
  if (!scope.method || !method_read_names(scope.method, &names) ||
      !scope_still_holds(site.words, &scope)) {
    return frames_name(site.words)->ids[0];
  }
  return frames_method(&(struct function){{names.holder.bytes, names.holder.size},
                                          {names.name.bytes, names.name.size},
                                          {names.signature.bytes, names.signature.size},
                                          {names.file.bytes, names.file.size}},
                       line);
}
