#include "agent/timing/skipped.h"

#include <stdio.h>

#include "agent/stack/java_names.h"
#include "lockfree/pages.h"

static const struct {
  const char *key, *sentence;
} REASONS[SKIP_REASONS] = {
    [OBSTACLE_NATIVE] = {"native", "native method, with no bytecode to probe"},
    [OBSTACLE_CODE_TOO_LONG] = {"too_long", "the probes would take it past 65,535 bytes of code"},
    [OBSTACLE_COMPILE_LIMIT] =
        {"compile_limit", "the probes would take it past the 8,000 bytes that the JIT compiles"},
    [OBSTACLE_BRANCH_TOO_FAR] = {"branch_too_far",
                                 "the probes would take a branch past 32,767 bytes"},
    [OBSTACLE_FRAME_TOO_LARGE] = {"frame_too_large", "no room for another local variable"},
    [OBSTACLE_CONSTANT_POOL_FULL] = {"constant_pool_full", "its class's constant pool is full"},
    [OBSTACLE_UNUSUAL_CODE] = {"unusual_code", "its bytecode is too unusual to probe safely"},
    [OBSTACLE_ALREADY_PROBED] = {"already_probed", "it came with Dunlin's probes already in it"},
    [OBSTACLE_EMPTY_FINALIZER] = {"empty_finalizer",
                                  "probes would make the JVM finalize every instance"},
    [SKIP_INTRINSIC] = {"intrinsic", "intrinsic: the JVM may run its own code instead"},
    [SKIP_HIDDEN] = {"hidden",
                     "hidden class, which no agent can change; a lambda's body is timed in the "
                     "class that declares it"},
    [SKIP_RUNNING] = {"running", "a call was already running; only later calls are counted"},
    [SKIP_NEEDED_BY_PROBES] =
        {"needed_by_probes",
         "the probes call it, or it moves a virtual thread on or off its carrier"},
    [SKIP_LOADER] = {"loader", "its class loader does not find java.lang.DunlinProbes"},
    [SKIP_UNREADABLE] = {"unreadable", "its class file cannot be parsed, and was loaded unchanged"},
    [SKIP_REFUSED] = {"refused", "the JVM refused to change the loaded class"},
    [SKIP_NO_ROOM] = {"no_room", "no room for more timed methods; raise the memory option"},
    [SKIP_UNLISTED] = {"unlisted", "skipped for any reason, with no room to list it"},
};

_Static_assert(OBSTACLE_COUNT == OBSTACLE_EMPTY_FINALIZER + 1, "each obstacle needs a row above");

// No row of struct methods is smaller, and the recorder cuts a longer property.
enum { SMALLEST_ROW = 32, LONGEST_LIST = 8000, LONGEST_NAME = 1000 };

struct skipped {
  size_t size;
  struct quota quota;
  struct methods *names;
  _Atomic(uint32_t) counts[SKIP_REASONS];
  uint32_t published[SKIP_REASONS];
  _Atomic(uint8_t) reasons[];  // plus one, by the name's index
};

struct skipped *skipped_create(size_t memory) {
  size_t size = sizeof(struct skipped) + memory / SMALLEST_ROW + 1;
  struct skipped *skipped = pages_reserve(size);
  if (!skipped) return NULL;
  skipped->size = size;
  skipped->quota.limit = memory - size;
  skipped->names = methods_create(1, memory - size, &skipped->quota);
  if (skipped->names) return skipped;
  pages_release(skipped, size);
  return NULL;
}

void skipped_destroy(struct skipped *skipped) {
  if (!skipped) return;
  methods_destroy(skipped->names);
  pages_release(skipped, skipped->size);
}

size_t skipped_memory(const struct skipped *skipped) {
  return skipped ? skipped->size + quota_taken(&skipped->quota) : 0;
}

void skipped_add(struct skipped *skipped, const struct method_names *names,
                 enum skip_reason reason) {
  uint32_t index = method_index(methods_add(skipped->names, names));
  uint8_t none = 0;
  if (index && !atomic_compare_exchange_strong(&skipped->reasons[index], &none, reason + 1)) return;
  // Release: pairs with the acquire in skipped_publish.
  atomic_fetch_add_explicit(&skipped->counts[index ? reason : SKIP_UNLISTED], 1,
                            memory_order_release);
}

struct list {
  struct skipped_sink sink;
  enum skip_reason reason;
  unsigned parts;
  size_t size;
  char text[LONGEST_LIST + 1];
};

static void add_text(struct list *list, struct text text) {
  for (size_t i = 0; i < text.size && i < LONGEST_NAME; i++) {
    list->text[list->size++] = text.bytes[i] && text.bytes[i] != '\n' ? text.bytes[i] : ' ';
  }
}

static void begin_part(struct list *list) {
  list->size = 0;
  add_text(list, text_of(REASONS[list->reason].sentence));
}

static void key_of(char *key, size_t size, enum skip_reason reason, unsigned part) {
  snprintf(key, size, part ? "time.skipped.%s.%u" : "time.skipped.%s", REASONS[reason].key, part);
}

static void end_part(struct list *list) {
  char key[64];
  key_of(key, sizeof key, list->reason, list->parts++);
  list->text[list->size] = '\0';
  list->sink.set_property(key, list->text);
}

static void add_name(struct list *list, struct method_names names) {
  static struct java_name spelled;
  if (list->size + 3 * (size_t)(LONGEST_NAME + 1) > LONGEST_LIST) {
    end_part(list);
    begin_part(list);
  }
  list->text[list->size++] = '\n';
  java_name_set(&spelled, names.holder);
  add_text(list, java_name_as_class(&spelled));
  if (names.name.size > 0) list->text[list->size++] = '.';
  java_name_set(&spelled, names.name);
  add_text(list, java_name_as_text(&spelled));
  java_name_set(&spelled, names.descriptor);
  add_text(list, java_name_as_text(&spelled));
}

static void publish_list(const struct skipped *skipped, enum skip_reason reason,
                         struct skipped_sink sink) {
  struct list list = {.sink = sink, .reason = reason};
  begin_part(&list);
  for (uint32_t index = 1; index <= methods_count(skipped->names); index++) {
    if (atomic_load(&skipped->reasons[index]) != reason + 1) continue;
    add_name(&list, method_names_of(methods_at(skipped->names, index)));
  }
  end_part(&list);
}

void skipped_publish(struct skipped *skipped, struct skipped_sink sink) {
  for (enum skip_reason reason = 0; reason < SKIP_REASONS; reason++) {
    // Acquire: pairs with the release in skipped_add.
    uint32_t count = atomic_load_explicit(&skipped->counts[reason], memory_order_acquire);
    if (count == skipped->published[reason]) continue;
    skipped->published[reason] = count;
    char key[64];
    key_of(key, sizeof key, reason, 0);
    sink.set_counter(key, count);
    publish_list(skipped, reason, sink);
  }
}
