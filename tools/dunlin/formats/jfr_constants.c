#include "tools/dunlin/formats/jfr_constants.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/query/symbols.h"

// Linux has no tid above FIRST_GROUP_TID.
enum { FIRST_GROUP_TID = 1 << 22, TIDS_PER_RUN = 10 * 1000 * 1000, NATIVE_MODIFIER = 0x100 };

// async-profiler's converter goes by these keys. If there were a 5, it would take Java's native
// methods for C functions.
enum frame_type { INTERPRETED, COMPILED, INLINED, NATIVE, CPP, C1_COMPILED = 6, FRAME_TYPES };

struct jfr_key {
  uint32_t chunk;  // that has the constant
  uint32_t key;
};

struct jfr_constants jfr_constants_create(struct jfr_file *file) {
  file->pools[JFR_THREAD].last_key = TIDS_PER_RUN;
  return (struct jfr_constants){.file = file, .owners = map_create(), .groups = map_create()};
}

static void forget_segment(struct jfr_constants *constants) {
  free(constants->threads);
  free(constants->methods);
  free(constants->stacks);
  free(constants->classes);
}

void jfr_constants_enter(struct jfr_constants *constants, const struct segment *segment) {
  forget_segment(constants);
  constants->run += constants->run == 0 || segment->identity.run_id != constants->run_id;
  constants->run_id = segment->identity.run_id;
  constants->segment = segment;
  constants->threads = allocate(segment->thread_count, sizeof(struct jfr_key));
  constants->methods = allocate(segment->frame_count, sizeof(struct jfr_key));
  constants->stacks = allocate(segment->context_count, sizeof(struct jfr_key));
  constants->classes = allocate(segment->function_count, sizeof(struct jfr_key));
}

static void add_names(struct jfr_file *file, enum jfr_type type, const char *const *names,
                      uint32_t count) {
  for (uint32_t key = 0; key < count; key++) {
    if (names[key] == NULL) continue;
    jfr_put_text(&file->draft, text_of(names[key]));
    jfr_add_constant_as(file, type, key);
  }
}

void jfr_add_fixed_constants(struct jfr_file *file) {
  static const char *const frame_types[FRAME_TYPES] = {[INTERPRETED] = "Interpreted",
                                                       [COMPILED] = "JIT compiled",
                                                       [INLINED] = "Inlined",
                                                       [NATIVE] = "Native",
                                                       [CPP] = "C++",
                                                       [C1_COMPILED] = "C1 compiled"};
  static const char *const states[JFR_STATES] = {"STATE_DEFAULT", "STATE_RUNNABLE",
                                                 "STATE_SLEEPING", "STATE_BLOCKED", "STATE_IO"};
  add_names(file, JFR_FRAME_TYPE, frame_types, FRAME_TYPES);
  add_names(file, JFR_THREAD_STATE, states, JFR_STATES);
}

static uint32_t remembered(struct jfr_constants *constants, struct jfr_key *known, uint32_t id,
                           uint32_t (*add)(struct jfr_constants *constants, uint32_t id)) {
  if (known[id].chunk != constants->file->chunk) {
    known[id] = (struct jfr_key){constants->file->chunk, add(constants, id)};
  }
  return known[id].key;
}

static uint32_t tid_of(struct jfr_constants *constants, const struct thread *thread) {
  if (thread->tid != 0) return thread->tid;
  uint64_t hash = XXH3_64bits(thread->name.bytes, thread->name.size);
  if (id_map_get(&constants->groups, hash) == 0) {
    map_put(&constants->groups, hash, ++constants->group_count);
  }
  return FIRST_GROUP_TID + id_map_get(&constants->groups, hash);
}

// JMC takes threads with one id for one, and JVMs in containers all have the same ids. The key is
// the id too where it can be, since async-profiler's converter shows it as that.
static uint32_t add_thread(struct jfr_constants *constants, uint32_t id) {
  const struct thread *thread = &constants->segment->threads[id];
  struct builder *draft = &constants->file->draft;
  uint32_t tid = tid_of(constants, thread), owner = id_map_get(&constants->owners, tid);
  if (owner == 0) map_put(&constants->owners, tid, constants->run);
  bool is_taken = owner != 0 && owner != constants->run;
  const uint64_t java_id = 0;
  jfr_put_text(draft, thread->name);
  jfr_put_number(draft, tid + (is_taken ? (uint64_t)constants->run * TIDS_PER_RUN : 0));
  jfr_put_text(draft, thread->name);
  jfr_put_number(draft, java_id);
  return jfr_add_constant(constants->file, JFR_THREAD, owner == 0 && tid < TIDS_PER_RUN ? tid : 0);
}

static uint32_t add_symbol(struct jfr_file *file, struct text text) {
  jfr_put_text(&file->draft, text);
  return jfr_add_constant(file, JFR_SYMBOL, 0);
}

static uint32_t add_class(struct jfr_file *file, struct text name, struct text package) {
  uint32_t package_key = 0;
  if (package.size > 0) {
    uint32_t symbol = add_symbol(file, package);
    jfr_put_number(&file->draft, symbol);
    package_key = jfr_add_constant(file, JFR_PACKAGE, 0);
  }
  const uint64_t loader = 0, symbol = add_symbol(file, name), modifiers = 0;
  JFR_PUT(&file->draft, loader, symbol, package_key, modifiers);
  return jfr_add_constant(file, JFR_CLASS, 0);
}

// Readers take a bracket for the start of an array's descriptor, as they would in `[vdso]`.
static void add_unbracketed(struct builder *name, struct text text, bool with_slashes) {
  for (size_t i = 0; i < text.size; i++) {
    char letter = text.bytes[i];
    if (letter == '[') letter = '(';
    if (letter == ']') letter = ')';
    if (letter == '.' && with_slashes) letter = '/';
    builder_add(name, (struct text){&letter, 1});
  }
}

static const char *primitive_descriptor(struct text name) {
  static const char *const primitives[][2] = {{"byte", "B"},  {"char", "C"},   {"double", "D"},
                                              {"float", "F"}, {"int", "I"},    {"long", "J"},
                                              {"short", "S"}, {"boolean", "Z"}};
  for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++) {
    if (text_equal(name, text_of(primitives[i][0]))) return primitives[i][1];
  }
  return NULL;
}

// `a.B` is `a/B`, and `a.B[]` is `[La/B;`.
static uint32_t add_java_class(struct jfr_constants *constants, uint32_t function) {
  struct text element = constants->segment->functions[function].holder;
  struct builder *name = &constants->name;
  name->size = 0;
  for (; element.size > 2 && memcmp(element.bytes + element.size - 2, "[]", 2) == 0;
       element.size -= 2) {
    builder_add_string(name, "[");
  }
  bool is_array = name->size > 0;
  const char *primitive = is_array ? primitive_descriptor(element) : NULL;
  if (is_array) builder_add_string(name, primitive != NULL ? primitive : "L");
  size_t start = name->size;
  if (primitive == NULL) add_unbracketed(name, element, true);
  if (is_array && primitive == NULL) builder_add_string(name, ";");
  struct text whole = builder_text(name), package = {whole.bytes + start, 0};
  const char *last_slash = memrchr(package.bytes, '/', whole.size - start);
  if (last_slash != NULL) package.size = (size_t)(last_slash - package.bytes);
  return add_class(constants->file, whole, package);
}

static uint32_t add_library(struct jfr_constants *constants, struct text library) {
  constants->name.size = 0;
  add_unbracketed(&constants->name, library, false);
  return add_class(constants->file, builder_text(&constants->name), text_of(""));
}

// Every frame is a method here, and `jfr print` fails on a descriptor without parentheses.
static uint32_t add_method(struct jfr_constants *constants, uint32_t id) {
  struct jfr_file *file = constants->file;
  const struct frame *frame = &constants->segment->frames[id];
  const struct function *function = &constants->segment->functions[frame->function];
  bool is_java = frame_is_java(frame->kind);
  struct text signature = function->signature;
  if (!text_starts_with(signature, "(") || memchr(signature.bytes, ')', signature.size) == NULL) {
    signature = text_of("()V");
  }
  // Code without a symbol is known by its library.
  bool has_name = is_java || function->name.size > 0;
  uint64_t type = is_java
                      ? remembered(constants, constants->classes, frame->function, add_java_class)
                      : add_library(constants, has_name ? function->holder : text_of(""));
  uint64_t name = add_symbol(file, has_name ? function->name : function->holder);
  uint64_t descriptor = add_symbol(file, signature), is_hidden = false;
  uint64_t modifiers = is_java && frame->kind != FRAME_JAVA_NATIVE ? 0 : NATIVE_MODIFIER;
  JFR_PUT(&file->draft, type, name, descriptor, modifiers, is_hidden);
  return jfr_add_constant(file, JFR_METHOD, 0);
}

static enum frame_type type_of(enum frame_kind kind) {
  switch (kind) {
    case FRAME_INTERPRETED:
      return INTERPRETED;
    case FRAME_C1:
      return C1_COMPILED;
    case FRAME_JAVA:
    case FRAME_C2:
      return COMPILED;
    case FRAME_INLINED:
      return INLINED;
    case FRAME_JVM:
      return CPP;
    default:
      return NATIVE;
  }
}

// Some readers drop an event that has no frames.
static uint32_t add_missing_stack(struct jfr_constants *constants) {
  struct jfr_file *file = constants->file;
  uint64_t type = add_library(constants, text_of(""));
  uint64_t name = add_symbol(file, text_of("[unknown: no stack]"));
  uint64_t descriptor = add_symbol(file, text_of("()V")), is_hidden = false;
  JFR_PUT(&file->draft, type, name, descriptor, NATIVE_MODIFIER, is_hidden);
  uint64_t method = jfr_add_constant(file, JFR_METHOD, 0);
  const uint64_t is_truncated = false, depth = 1, line = 0, bytecode_index = 0;
  JFR_PUT(&file->draft, is_truncated, depth, method, line, bytecode_index, NATIVE);
  return jfr_add_constant(file, JFR_STACK_TRACE, 0);
}

// The mark of a truncated stack stays a frame, for the readers that ignore the flag.
static uint32_t add_stack(struct jfr_constants *constants, uint32_t leaf) {
  if (leaf == CONTEXT_ROOT) return add_missing_stack(constants);
  const struct segment *segment = constants->segment;
  const struct context *contexts = segment->contexts;
  uint64_t depth = 0, is_truncated = false;
  for (uint32_t at = leaf; at != CONTEXT_ROOT; at = contexts[at].parent, depth++) {
    const struct frame *frame = &segment->frames[contexts[at].frame];
    remembered(constants, constants->methods, contexts[at].frame, add_method);
    is_truncated |= frame->kind == FRAME_MARK &&
                    text_equal(segment->functions[frame->function].name, text_of("[truncated]"));
  }
  struct builder *draft = &constants->file->draft;
  JFR_PUT(draft, is_truncated, depth);
  for (uint32_t at = leaf; at != CONTEXT_ROOT; at = contexts[at].parent) {
    const struct frame *frame = &segment->frames[contexts[at].frame];
    const uint64_t method = constants->methods[contexts[at].frame].key, bytecode_index = 0;
    JFR_PUT(draft, method, frame->line, bytecode_index, type_of(frame->kind));
  }
  return jfr_add_constant(constants->file, JFR_STACK_TRACE, 0);
}

struct jfr_place jfr_place_of(struct jfr_constants *constants, const struct sample *sample) {
  const struct segment *segment = constants->segment;
  struct jfr_place place = {
      .thread = remembered(constants, constants->threads, sample->thread, add_thread)};
  uint32_t context = sample->context;
  const struct frame *leaf = &segment->frames[segment->contexts[context].frame];
  if (context != CONTEXT_ROOT && leaf->kind == FRAME_CLASS &&
      segment->functions[leaf->function].holder.size > 0) {
    place.type = remembered(constants, constants->classes, leaf->function, add_java_class);
    context = segment->contexts[context].parent;
  }
  place.stack = remembered(constants, constants->stacks, context, add_stack);
  return place;
}

void jfr_constants_release(struct jfr_constants *constants) {
  forget_segment(constants);
  id_map_release(&constants->owners);
  id_map_release(&constants->groups);
  free(constants->name.bytes);
}
