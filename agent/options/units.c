#include "agent/options/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/options/words.h"

#define SECOND UINT64_C(1000000000)

enum { MAX_SPELLINGS = 6, PERCENT = 10000 };

// Each list ends with a factor of 0. The first spelling is the one that we write.
struct unit {
  uint64_t factor;
  const char *spellings[MAX_SPELLINGS];
};

static const struct unit duration_units[] = {
    {SECOND / 1000, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {SECOND / 1000000, {"us", "\u00b5s", "\u03bcs", "usec", "microsecond", "microseconds"}},
    {1, {"ns", "nsec", "nanos", "nanosecond", "nanoseconds"}},
    {60 * SECOND, {"m", "min", "mins", "minute", "minutes"}},
    {3600 * SECOND, {"h", "hr", "hrs", "hour", "hours"}},
    {86400 * SECOND, {"d", "day", "days"}},
    {0, {NULL}},
};

static const struct unit size_units[] = {
    {UINT64_C(1) << 10, {"k", "kb", "ki", "kib", "kilobyte", "kilobytes"}},
    {UINT64_C(1) << 20, {"m", "mb", "mi", "mib", "megabyte", "megabytes"}},
    {UINT64_C(1) << 30, {"g", "gb", "gi", "gib", "gigabyte", "gigabytes"}},
    {UINT64_C(1) << 40, {"t", "tb", "ti", "tib", "terabyte", "terabytes"}},
    {1, {"", "b", "byte", "bytes"}},
    {0, {NULL}},
};

static const struct unit count_units[] = {{1, {""}}, {0, {NULL}}};

static const struct unit share_units[] = {{PERCENT, {"%", "", "pct", "percent"}}, {0, {NULL}}};

static const struct unit *const units_of[] = {
    [QUANTITY_DURATION] = duration_units,
    [QUANTITY_SIZE] = size_units,
    [QUANTITY_COUNT] = count_units,
    [QUANTITY_SHARE] = share_units,
};

struct decimal {
  uint64_t whole;
  uint64_t fraction;  // over `scale`
  uint64_t scale;
};

static uint64_t saturate(unsigned __int128 value) {
  return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

static uint64_t decimal_times(struct decimal number, uint64_t factor) {
  unsigned __int128 wide = factor;
  return saturate(wide * number.whole + (wide * number.fraction + number.scale / 2) / number.scale);
}

static bool take_digit(struct text *rest, unsigned *digit) {
  if (rest->size == 0 || !is_digit(rest->bytes[0])) return false;
  *digit = (unsigned)(*rest->bytes++ - '0');
  rest->size--;
  return true;
}

static bool take_decimal(struct text *rest, bool whole_only, struct decimal *number) {
  *number = (struct decimal){.scale = 1};
  bool found = false;
  unsigned digit;
  while (take_digit(rest, &digit)) {
    number->whole = saturate((unsigned __int128)number->whole * 10 + digit);
    found = true;
  }
  if (whole_only || !word_take(rest, ".")) return found;
  while (take_digit(rest, &digit)) {
    found = true;
    if (number->scale > UINT64_MAX / 10) continue;
    number->fraction = number->fraction * 10 + digit;
    number->scale *= 10;
  }
  return found;
}

// Takes everything up to the next digit, or all that is left.
static struct text take_unit(struct text *rest, bool stop_at_digit) {
  struct text unit = {rest->bytes, 0};
  while (unit.size < rest->size && !(stop_at_digit && is_digit(unit.bytes[unit.size]))) unit.size++;
  rest->bytes += unit.size;
  rest->size -= unit.size;
  return word_trim(unit);
}

// Gives the factor of the nearest unit, and whether that is the one typed.
static bool find_unit(const struct unit *units, struct text typed, uint64_t *factor) {
  struct nearest nearest = {.typed = typed};
  for (const struct unit *unit = units; unit->factor != 0; unit++) {
    for (size_t i = 0; i < MAX_SPELLINGS && unit->spellings[i] != NULL; i++) {
      if (nearest_offer(&nearest, unit->spellings[i])) *factor = unit->factor;
    }
  }
  return nearest.distance == 0;
}

enum quantity_status quantity_parse(enum quantity quantity, struct text typed, uint64_t *value) {
  bool is_duration = quantity == QUANTITY_DURATION;
  struct text rest = word_trim(typed);
  uint64_t previous_factor = UINT64_MAX;
  *value = 0;
  word_take(&rest, "+");
  do {
    struct decimal number;
    if (!take_decimal(&rest, quantity == QUANTITY_COUNT, &number)) return QUANTITY_NO_NUMBER;
    struct text unit = take_unit(&rest, is_duration);
    if (is_duration && unit.size == 0) {
      if (previous_factor != UINT64_MAX) return QUANTITY_BAD_UNIT;
      *value = decimal_times(number, 1);
      return QUANTITY_NO_UNIT;
    }
    uint64_t factor = 1;
    bool known = find_unit(units_of[quantity], unit, &factor);
    if (factor >= previous_factor) return QUANTITY_BAD_UNIT;
    *value = saturate((unsigned __int128)*value + decimal_times(number, factor));
    if (!known) return QUANTITY_BAD_UNIT;
    previous_factor = factor;
  } while (rest.size > 0);
  return QUANTITY_OK;
}

static const char *format_share(uint64_t value, char text[QUANTITY_MAX_TEXT]) {
  int size = snprintf(text, QUANTITY_MAX_TEXT, "%" PRIu64 ".%04u", value / PERCENT,
                      (unsigned)(value % PERCENT));
  while (text[size - 1] == '0') size--;
  if (text[size - 1] == '.') size--;
  memcpy(text + size, "%", sizeof "%");
  return text;
}

const char *quantity_format(enum quantity quantity, uint64_t value, char text[QUANTITY_MAX_TEXT]) {
  if (quantity == QUANTITY_SHARE) return format_share(value, text);
  uint64_t factor = 0;
  for (const struct unit *unit = units_of[quantity]; unit->factor != 0; unit++) {
    if (unit->factor < factor || value % unit->factor != 0) continue;
    if (value == 0 && unit->factor != 1) continue;
    factor = unit->factor;
    (void)snprintf(text, QUANTITY_MAX_TEXT, "%" PRIu64 "%s", value / factor, unit->spellings[0]);
  }
  return text;
}
