// Numbers and times written for people. A result's text lasts to the end of the statement that
// asked for it, unless the struct is kept: `puts(human_bytes(size).text)`.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_HUMAN_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_HUMAN_H

#include <stdint.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND (1000 * NS_PER_MS)
#define NS_PER_MINUTE (60 * NS_PER_SECOND)

struct phrase {
  char text[128];
};

struct phrase human_count(uint64_t count);                      // 1,234,567
struct phrase human_counted(uint64_t count, const char *noun);  // 1 row, 2 rows
struct phrase human_bytes(uint64_t bytes);                      // 1.50 MiB
struct phrase human_duration(uint64_t ns);                      // 12.3 ms, 2h 05m
struct phrase human_share(uint64_t part, uint64_t whole);       // 12.3%
struct phrase human_rate(double rate);                          // 0.250, 12.3, 1,234

// 0 when `whole` is.
double percent_of(uint64_t part, uint64_t whole);

// These take nanoseconds since the Unix epoch, and write local time.
struct phrase human_minute(uint64_t ns);                      // 2026-03-01T14:05+01:00
struct phrase human_instant(uint64_t ns);                     // 2026-03-01T14:05:09.250+01:00
struct phrase human_moment(uint64_t ns);                      // 2026-03-01 14:05:09 +01:00 CET
struct phrase human_range(uint64_t from_ns, uint64_t to_ns);  // with its zone and length

// 14:05:09.250, after its date if that is not the one of `known_ns`.
struct phrase human_time_of_day(uint64_t ns, uint64_t known_ns);

#endif
