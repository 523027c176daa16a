#include "tools/dunlin/query/moment.h"

#include <time.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/human.h"

enum { DAY_SECONDS = 86400, LAST_YEAR = 2500 };

#define NS_PER_DAY (DAY_SECONDS * NS_PER_SECOND)

// Each take_ function moves `rest` on only when it succeeds.
static bool take_number(struct text *rest, size_t least_digits, size_t most_digits, int *number) {
  size_t size = 0;
  int value = 0;
  for (; size < most_digits && size < rest->size && is_digit(rest->bytes[size]); size++) {
    value = value * 10 + rest->bytes[size] - '0';
  }
  if (size < least_digits) return false;
  *rest = (struct text){rest->bytes + size, rest->size - size};
  *number = value;
  return true;
}

// 2026-03-01 or 20260301.
static bool take_date(struct text *rest, struct tm *date) {
  struct text at = *rest;
  int year, month, day;
  if (!take_number(&at, 4, 4, &year)) return false;
  bool dashed = word_take(&at, "-");
  size_t digits = dashed ? 1 : 2;
  if (!take_number(&at, digits, 2, &month) || word_take(&at, "-") != dashed) return false;
  if (!take_number(&at, digits, 2, &day) || year < 1970 || year > LAST_YEAR) return false;
  *date = (struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  timegm(date);
  if (date->tm_mon != month - 1 || date->tm_mday != day) return false;
  *rest = at;
  return true;
}

static uint64_t take_fraction(struct text *rest) {
  uint64_t ns = 0;
  if (!word_take(rest, ".") && !word_take(rest, ",")) return 0;
  int digit;
  for (uint64_t worth = NS_PER_SECOND / 10; take_number(rest, 1, 1, &digit); worth /= 10) {
    ns += digit * worth;
  }
  return ns;
}

// 3:10, 03:10:05.250, or after a date 031005.
static bool take_clock(struct text *rest, bool after_date, uint64_t *ns) {
  struct text at = *rest;
  int hour, minute, second = 0;
  if (!take_number(&at, 1, 2, &hour)) return false;
  bool colons = word_take(&at, ":");
  if ((!colons && !after_date) || !take_number(&at, 2, 2, &minute)) return false;
  uint64_t fraction = 0;
  if (colons ? word_take(&at, ":") : at.size > 0 && is_digit(at.bytes[0])) {
    if (!take_number(&at, 2, 2, &second)) return false;
    fraction = take_fraction(&at);
  }
  *ns = (hour * 3600 + minute * 60 + second) * NS_PER_SECOND + fraction;
  if (minute > 59 || second > 59 || *ns > NS_PER_DAY) return false;
  *rest = at;
  return true;
}

// Z, UTC, +01, +0100 or +01:00.
static bool take_zone(struct text *rest, long *seconds) {
  struct text at = word_trim(*rest);
  int hours = 0, minutes = 0;
  bool west = word_take(&at, "-");
  if (west || word_take(&at, "+")) {
    if (!take_number(&at, 2, 2, &hours) || hours > 23) return false;
    word_take(&at, ":");
    if (take_number(&at, 2, 2, &minutes) && minutes > 59) return false;
  } else if (!word_take(&at, "Z") && !word_take(&at, "UTC") && !word_take(&at, "GMT")) {
    return false;
  }
  *seconds = (hours * 3600L + minutes * 60L) * (west ? -1 : 1);
  *rest = at;
  return true;
}

// `is_dst` is as in struct tm.
static uint64_t on_date(struct tm date, const struct moment *clock, int is_dst) {
  int seconds = (int)(clock->ns / NS_PER_SECOND);
  date.tm_hour = seconds / 3600;
  date.tm_min = seconds / 60 % 60;
  date.tm_sec = seconds % 60;
  date.tm_isdst = is_dst;
  time_t instant = clock->has_zone ? timegm(&date) - clock->zone_seconds : mktime(&date);
  bool exists = clock->has_zone || is_dst < 0 || date.tm_isdst == is_dst;
  return instant < 0 || !exists ? 0 : instant * NS_PER_SECOND + clock->ns % NS_PER_SECOND;
}

static bool parse_calendar(struct text rest, struct moment *moment) {
  struct tm date;
  bool has_date = take_date(&rest, &date);
  if (has_date && !word_take(&rest, "T")) rest = word_trim(rest);
  if ((!has_date || rest.size > 0) && !take_clock(&rest, has_date, &moment->ns)) return false;
  moment->has_zone = take_zone(&rest, &moment->zone_seconds);
  moment->kind = has_date ? MOMENT_ABSOLUTE : MOMENT_TIME_OF_DAY;
  if (has_date) moment->ns = on_date(date, moment, -1);
  return rest.size == 0;
}

bool moment_parse(const char *typed, struct moment *moment, struct refusal *refusal) {
  struct text rest = word_trim(text_of(typed));
  *moment = (struct moment){.kind = MOMENT_UNSET};
  if (word_is(rest, "now")) {
    *moment = (struct moment){.kind = MOMENT_ABSOLUTE, .ns = (time(NULL) + 1) * NS_PER_SECOND};
    return true;
  }
  bool before = word_take(&rest, "-");
  if (before || word_take(&rest, "+")) {
    moment->kind = before ? MOMENT_BEFORE_END : MOMENT_AFTER_START;
    enum quantity_status status = quantity_parse(QUANTITY_DURATION, rest, &moment->ns);
    if (status == QUANTITY_OK) return true;
    if (status == QUANTITY_NO_UNIT) {
      return refuse(refusal, "", "a duration without a unit is ambiguous; add s, m, h or d");
    }
  } else if (parse_calendar(rest, moment)) {
    return true;
  }
  return refuse(refusal, "",
                "expected a time such as 2026-03-01T03:10, 03:10, -15m (before the recording's "
                "end) or +30s (after its start)");
}

static uint64_t distance_from(struct range range, uint64_t ns) {
  if (ns < range.from_ns) return range.from_ns - ns;
  return ns > range.to_ns ? ns - range.to_ns : 0;
}

// The latest such time within `range`, or else the nearest to it. A night on which the clocks go
// back has some times twice.
static uint64_t find_time_of_day(const struct moment *clock, struct range range) {
  uint64_t best = 0;
  for (int days = -2; days <= 2; days++) {
    time_t day = (time_t)(range.to_ns / NS_PER_SECOND);
    struct tm date = {0};
    localtime_r(&day, &date);
    date.tm_mday += days;
    for (int is_dst = 1; is_dst >= 0; is_dst--) {
      uint64_t found = on_date(date, clock, is_dst);
      if (found != 0 && distance_from(range, found) <= distance_from(range, best)) best = found;
    }
  }
  return best;
}

static uint64_t resolve(const struct moment *moment, struct range recorded, uint64_t open_end) {
  uint64_t ns;
  switch (moment->kind) {
    case MOMENT_ABSOLUTE:
      return moment->ns;
    case MOMENT_TIME_OF_DAY:
      return find_time_of_day(moment, recorded);
    case MOMENT_BEFORE_END:
      return __builtin_sub_overflow(recorded.to_ns, moment->ns, &ns) ? 0 : ns;
    case MOMENT_AFTER_START:
      return __builtin_add_overflow(recorded.from_ns, moment->ns, &ns) ? UINT64_MAX : ns;
    case MOMENT_UNSET:
      break;
  }
  return open_end;
}

struct range moments_resolve(const struct moment *from, const struct moment *to,
                             struct range recorded) {
  struct range range = {resolve(from, recorded, 0), resolve(to, recorded, UINT64_MAX)};
  if (to->kind == MOMENT_TIME_OF_DAY && range.to_ns <= range.from_ns) {
    // 03:10..03:20 of a recording that stops at 03:15 ends today, not yesterday.
    struct range half_day = {range.from_ns, range.from_ns + NS_PER_DAY / 2};
    uint64_t next = find_time_of_day(to, half_day);
    if (distance_from(half_day, next) == 0) range.to_ns = next;
  }
  return range;
}
