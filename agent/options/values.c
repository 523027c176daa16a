#include "agent/options/values.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include "agent/options/words.h"

bool refuse(struct refusal *refusal, const char *suggestion, const char *reason, ...) {
  va_list arguments;
  va_start(arguments, reason);
  (void)vsnprintf(refusal->reason, sizeof refusal->reason, reason, arguments);
  va_end(arguments);
  (void)snprintf(refusal->suggestion, sizeof refusal->suggestion, "%s", suggestion);
  return false;
}

static const char *nearest_in_range(const struct quantity_range *range, uint64_t value,
                                    char text[QUANTITY_MAX_TEXT]) {
  if (value < range->least) value = range->least;
  if (value > range->most) value = range->most;
  return quantity_format(range->quantity, value, text);
}

static uint64_t in_likely_unit(const struct quantity_range *range, uint64_t number) {
  uint64_t value;
  return __builtin_mul_overflow(number, range->likely_unit, &value) ? UINT64_MAX : value;
}

bool value_in_range(const char *typed, const struct quantity_range *range, uint64_t *value,
                    struct refusal *refusal) {
  static const char *const expected[] = {
      [QUANTITY_DURATION] = "a duration in ns, us, ms, s, m, h or d",
      [QUANTITY_SIZE] = "a size in bytes, k, m, g or t",
      [QUANTITY_COUNT] = "a whole number",
      [QUANTITY_SHARE] = "a percentage",
  };
  char nearest[QUANTITY_MAX_TEXT];
  uint64_t found;
  switch (quantity_parse(range->quantity, text_of(typed), &found)) {
    case QUANTITY_NO_NUMBER:
      return refuse(refusal, "", "expected %s", expected[range->quantity]);
    case QUANTITY_NO_UNIT:
      return refuse(refusal, nearest_in_range(range, in_likely_unit(range, found), nearest),
                    "a duration without a unit is ambiguous");
    case QUANTITY_BAD_UNIT:
      return refuse(refusal, nearest_in_range(range, found, nearest), "expected %s",
                    expected[range->quantity]);
    case QUANTITY_OK:
      break;
  }
  if (found >= range->least && found <= range->most) {
    *value = found;
    return true;
  }
  char limit[QUANTITY_MAX_TEXT];
  bool is_bare = typed[strspn(typed, "0123456789")] == '\0';
  return refuse(refusal,
                nearest_in_range(range, is_bare ? in_likely_unit(range, found) : found, nearest),
                "the %s allowed is %s", found < range->least ? "least" : "most",
                nearest_in_range(range, found, limit));
}

bool value_among(const char *typed, const char *choices, int *index, struct refusal *refusal) {
  struct nearest nearest = {.typed = word_trim(text_of(typed))};
  char choice[sizeof refusal->suggestion];
  int best = 0;
  const char *rest = choices;
  for (int i = 0; *rest != '\0'; i++) {
    size_t size = strcspn(rest, "|");
    (void)snprintf(choice, sizeof choice, "%.*s", (int)size, rest);
    if (nearest_offer(&nearest, choice)) {
      best = i;
      refuse(refusal, choice, "expected %s", choices);
    }
    rest += size + (rest[size] == '|');
  }
  if (nearest.distance != 0) return false;
  *index = best;
  return true;
}

// Reads the `+3` of `RTMIN+3`, or a whole number. Anything else is too far from every signal.
static int signal_offset(struct text typed, const char *sign) {
  uint64_t offset = 0;
  if (typed.size == 0) return 0;
  bool valid = word_take(&typed, sign) &&
               quantity_parse(QUANTITY_COUNT, typed, &offset) == QUANTITY_OK && offset < NSIG;
  return valid ? (int)offset : NSIG;
}

static bool is_real_time(int number) {
  return number >= SIGRTMIN && number <= SIGRTMAX;
}

// 0 for anything but the signals that we may use.
static int signal_number(struct text name) {
  if (word_is(name, "PROF")) return SIGPROF;
  if (word_is(name, "VTALRM")) return SIGVTALRM;
  int number;
  if (word_take(&name, "RTMIN")) {
    number = SIGRTMIN + signal_offset(name, "+");
  } else if (word_take(&name, "RTMAX")) {
    number = SIGRTMAX - signal_offset(name, "-");
  } else {
    number = signal_offset(name, "");
    if (number == SIGPROF || number == SIGVTALRM) return number;
  }
  return is_real_time(number) ? number : 0;
}

bool value_signal(const char *typed, int *number, struct refusal *refusal) {
  struct text name = word_trim(text_of(typed));
  word_take(&name, "SIG");
  int found = signal_number(name);
  if (found == SIGRTMAX - 2) {
    return refuse(refusal, "SIGRTMAX-3", "the JDK uses this signal to interrupt blocked I/O");
  }
  if (found != 0) {
    *number = found;
    return true;
  }
  static const char *const names[] = {"SIGPROF", "SIGVTALRM", "SIGRTMIN", "SIGRTMAX"};
  struct nearest nearest = {.typed = name};
  const char *suggestion = names[0];
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (nearest_offer(&nearest, names[i] + strlen("SIG"))) suggestion = names[i];
  }
  return refuse(refusal, suggestion,
                "expected SIGPROF, SIGVTALRM or a real-time signal such as SIGRTMIN+3");
}
