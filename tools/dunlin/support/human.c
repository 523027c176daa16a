#include "tools/dunlin/support/human.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__attribute__((format(printf, 1, 2))) static struct phrase phrase_of(const char *format, ...) {
  struct phrase phrase;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

struct phrase human_count(uint64_t count) {
  struct phrase digits = phrase_of("%" PRIu64, count);
  struct phrase grouped = {{0}};
  size_t size = strlen(digits.text);
  for (size_t from = 0, to = 0; from < size; from++) {
    if (from > 0 && (size - from) % 3 == 0) grouped.text[to++] = ',';
    grouped.text[to++] = digits.text[from];
  }
  return grouped;
}

struct phrase human_counted(uint64_t count, const char *noun) {
  const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
  return phrase_of("%s %s%s", human_count(count).text, noun, count == 1 ? "" : plural);
}

// Three significant digits of the first unit that needs no more.
static struct phrase scaled(uint64_t value, double step, const char *const *units) {
  if (value < 1000) return phrase_of("%" PRIu64 " %s", value, *units);
  double amount = (double)value;
  for (; amount >= 999.5 && units[1] != NULL; units++) amount /= step;
  return phrase_of("%.*f %s", amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0, amount, *units);
}

struct phrase human_bytes(uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
  return scaled(bytes, 1024, units);
}

struct phrase human_duration(uint64_t ns) {
  static const char *const units[] = {"ns", "µs", "ms", "s", NULL};
  uint64_t seconds = ns / NS_PER_SECOND;
  uint64_t minutes = seconds / 60;
  uint64_t hours = minutes / 60;
  if (ns == 0) return phrase_of("0 s");
  if (minutes < 2) return scaled(ns, 1000, units);
  if (hours == 0) return phrase_of("%" PRIu64 "m %02" PRIu64 "s", minutes, seconds % 60);
  if (hours < 48) return phrase_of("%" PRIu64 "h %02" PRIu64 "m", hours, minutes % 60);
  return phrase_of("%" PRIu64 "d %02" PRIu64 "h", hours / 24, hours % 24);
}

double percent_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100 * (double)part / (double)whole;
}

struct phrase human_share(uint64_t part, uint64_t whole) {
  double percent = percent_of(part, whole);
  return percent > 0 && percent < 0.05 ? phrase_of("<0.1%%") : phrase_of("%.1f%%", percent);
}

struct phrase human_rate(double rate) {
  if (rate >= 99.95) return human_count(rate < 1e18 ? (uint64_t)(rate + 0.5) : UINT64_MAX);
  return phrase_of("%.*f", rate < 0.9995 ? 3 : rate < 9.995 ? 2 : 1, rate);
}

static struct tm local_time(uint64_t ns) {
  time_t seconds = (time_t)(ns / NS_PER_SECOND);
  struct tm local = {0};
  localtime_r(&seconds, &local);
  return local;
}

static struct phrase offset_of(struct tm local) {
  long minutes = labs(local.tm_gmtoff) / 60;
  return phrase_of("%c%02ld:%02ld", local.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

static struct phrase date_of(struct tm local) {
  return phrase_of("%d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
}

static struct phrase clock_of(struct tm local) {
  return phrase_of("%02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
}

static struct phrase zone_of(struct tm local) {
  if (local.tm_gmtoff == 0) return phrase_of("UTC");
  bool is_named = local.tm_zone != NULL && local.tm_zone[0] >= 'A';
  if (!is_named) return offset_of(local);
  return phrase_of("%s %s", offset_of(local).text, local.tm_zone);
}

struct phrase human_minute(uint64_t ns) {
  struct tm local = local_time(ns);
  return phrase_of("%sT%.5s%s", date_of(local).text, clock_of(local).text, offset_of(local).text);
}

struct phrase human_instant(uint64_t ns) {
  struct tm local = local_time(ns);
  return phrase_of("%sT%s.%03d%s", date_of(local).text, clock_of(local).text,
                   (int)(ns / NS_PER_MS % 1000), offset_of(local).text);
}

struct phrase human_moment(uint64_t ns) {
  struct tm local = local_time(ns);
  return phrase_of("%s %s %s", date_of(local).text, clock_of(local).text, zone_of(local).text);
}

struct phrase human_range(uint64_t from_ns, uint64_t to_ns) {
  struct tm from = local_time(from_ns);
  struct tm to = local_time(to_ns);
  struct phrase start = phrase_of("%s %s", date_of(from).text, clock_of(from).text);
  if (from.tm_gmtoff != to.tm_gmtoff) start = phrase_of("%s %s", start.text, zone_of(from).text);
  struct phrase end = clock_of(to);
  if (from.tm_year != to.tm_year || from.tm_yday != to.tm_yday) {
    end = phrase_of("%s %s", date_of(to).text, end.text);
  }
  return phrase_of("%s to %s %s (%s)", start.text, end.text, zone_of(to).text,
                   human_duration(to_ns > from_ns ? to_ns - from_ns : 0).text);
}

struct phrase human_time_of_day(uint64_t ns, uint64_t known_ns) {
  struct tm local = local_time(ns), known = local_time(known_ns);
  struct phrase time = phrase_of("%s.%03d", clock_of(local).text, (int)(ns / NS_PER_MS % 1000));
  bool is_same_day = local.tm_year == known.tm_year && local.tm_yday == known.tm_yday;
  return is_same_day ? time : phrase_of("%s %s", date_of(local).text, time.text);
}
