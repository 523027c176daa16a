#include "tools/dunlin/query/scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

enum { FROM, TO, LAST, THREAD, JVM, SERVICE, LABEL };

static const struct flag flags[] = {
    [FROM] = {"from", "TIME",
              .help = "Start at 2026-03-01T03:10, 03:10, -15m (from the end) or +30s"},
    [TO] = {"to", "TIME", .help = "Stop just before this time; DIR@FROM..TO gives both"},
    [LAST] = {"last", "DURATION", .help = "Only this much, up to the end or to --to"},
    [THREAD] = {"thread", "PATTERN", .help = "Only threads with this name or id; repeatable"},
    [JVM] = {"jvm", "PID|RUN", .help = "Only the JVM with this pid or run id; repeatable"},
    [SERVICE] = {"service", "PATTERN", .help = "Only JVMs with this service name; repeatable"},
    [LABEL] = {"label", "KEY:VALUE", .help = "Only JVMs that have every label given"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  static const struct quantity_range any_length = {QUANTITY_DURATION, NS_PER_MS, UINT64_MAX,
                                                   NS_PER_MINUTE};
  struct scope *scope = target;
  if (index == FROM) return moment_parse(value, &scope->from, refusal);
  if (index == TO) return moment_parse(value, &scope->to, refusal);
  if (index == LAST) return value_in_range(value, &any_length, &scope->last_ns, refusal);
  if (index == LABEL && strpbrk(value, ":=") == NULL) {
    return refuse(refusal, "", "expected KEY:VALUE");
  }
  struct patterns *const lists[] = {[THREAD] = &scope->threads,
                                    [JVM] = &scope->jvms,
                                    [SERVICE] = &scope->services,
                                    [LABEL] = &scope->labels};
  patterns_add(lists[index], value);
  return true;
}

struct flag_set scope_flags(struct scope *scope) {
  return (struct flag_set){"Which part of the recording", flags, apply, scope};
}

static enum status set_end(const struct scope *scope, const char *typed, struct moment *moment) {
  struct refusal refusal;
  if (*typed == '\0') return STATUS_DONE;
  if (moment->kind != MOMENT_UNSET) {
    return BAD_USAGE("the range of %s is given twice, after its @ and by a flag", scope->path);
  }
  if (moment_parse(typed, moment, &refusal)) return STATUS_DONE;
  return BAD_USAGE("bad time '%s' after %s@: %s", typed, scope->path, refusal.reason);
}

enum status scope_set_path(struct scope *scope, const char *operand) {
  scope->path = strdup(operand);
  if (scope->path == NULL) out_of_memory();
  char *at = access(operand, F_OK) == 0 ? NULL : strrchr(scope->path, '@');
  char *dots = at == NULL ? NULL : strstr(at, "..");
  if (dots != NULL) {
    *at = *dots = '\0';
    enum status status = set_end(scope, at + 1, &scope->from);
    if (status == STATUS_DONE) status = set_end(scope, dots + 2, &scope->to);
    if (status != STATUS_DONE) return status;
  }
  if (scope->last_ns != 0 && scope->from.kind != MOMENT_UNSET) {
    return BAD_USAGE("--last and --from both set the start; give one of them");
  }
  return STATUS_DONE;
}

bool scope_chooses_runs(const struct scope *scope) {
  return scope->jvms.count + scope->services.count + scope->labels.count > 0 ||
         scope->host != NULL || (scope->within != NULL && scope_chooses_runs(scope->within));
}

static bool has_jvm(const struct patterns *jvms, const struct segment *segment) {
  for (size_t i = 0; i < jvms->count; i++) {
    struct text typed = text_of(jvms->items[i]);
    if (text_equal(typed, run_property(segment, "pid"))) return true;
    if (typed.size >= SHORT_RUN_ID &&
        strncasecmp(typed.bytes, run_id(segment).text, typed.size) == 0) {
      return true;
    }
  }
  return jvms->count == 0;
}

static bool has_label(const char *wanted, const struct segment *segment) {
  size_t separator = strcspn(wanted, ":=");
  struct builder key = {0};
  struct builder pattern = {0};
  builder_add_string(&key, "label.");
  builder_add(&key, word_trim((struct text){wanted, separator}));
  builder_add(&pattern, word_trim(text_of(wanted + separator + 1)));
  const struct property *label = segment_property(segment, builder_text(&key).bytes);
  bool found = label != NULL && pattern_matches(builder_text(&pattern).bytes, label->value);
  free(key.bytes);
  free(pattern.bytes);
  return found;
}

bool scope_has_run(const struct scope *scope, const struct segment *segment) {
  if (scope->within != NULL && !scope_has_run(scope->within, segment)) return false;
  if (scope->host != NULL && !text_equal(text_of(scope->host), run_property(segment, "host")))
    return false;
  for (size_t i = 0; i < scope->labels.count; i++) {
    if (!has_label(scope->labels.items[i], segment)) return false;
  }
  return has_jvm(&scope->jvms, segment) &&
         (scope->services.count == 0 ||
          patterns_match_any(&scope->services, run_property(segment, "service")));
}

bool scope_has_thread(const struct scope *scope, const struct thread *thread) {
  if (scope->threads.count == 0 || patterns_match_any(&scope->threads, thread->name)) return true;
  char tid[sizeof "4294967295"];
  snprintf(tid, sizeof tid, "%u", thread->tid);
  for (size_t i = 0; i < scope->threads.count; i++) {
    if (strcmp(scope->threads.items[i], tid) == 0) return true;
  }
  return false;
}

bool *scope_choose_threads(const struct scope *scope, const struct segment *segment) {
  bool *chosen = allocate(segment->thread_count, sizeof *chosen);
  for (size_t i = 0; i < segment->thread_count; i++) {
    chosen[i] = scope_has_thread(scope, &segment->threads[i]);
  }
  return chosen;
}

void scope_release(struct scope *scope) {
  free(scope->path);
  free(scope->threads.items);
  free(scope->jvms.items);
  free(scope->services.items);
  free(scope->labels.items);
}
