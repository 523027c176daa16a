// The report of spans: their percentiles, and why the slow ones were slow.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_SPANS_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_SPANS_H

#include "tools/dunlin/requests/study.h"
#include "tools/dunlin/views/report.h"

void spans_write_text(FILE *out, const struct report *report, const struct request_study *study);
void spans_write_json(FILE *out, const struct report *report, const struct request_study *study);

// Items of that JSON's `slow` and `slowest`.
json_t *slow_name_json(const struct request_study *study, const struct slow_name *name);
json_t *slow_request_json(const struct request_study *study, const struct slow_request *request);

// Each name's percentiles, without groups. At most `most` rows, unless that is 0.
void spans_write_table(FILE *out, const struct profile *profile, size_t most);

// The causes of each name's slow requests, and then the slowest.
void requests_write_text(FILE *out, const struct profile *profile,
                         const struct request_study *study);

// Requests per second, over the part of the range, or of the row's minute, that was recorded.
double span_row_rate(const struct profile *profile, const struct span_row *row);

// Whether the row has the query's cutoff of all the spans' count or time.
bool span_row_reaches_cutoff(const struct profile *profile, const struct span_row *row);

// Adds `slept in Foo.bar`, and `: Thread.sleep ← Foo.bar ← Api.handle`.
void cause_describe(const struct request_study *study, const struct cause *cause,
                    struct builder *line);
void cause_add_stack(const struct request_study *study, const struct cause *cause,
                     struct builder *line);

#endif
