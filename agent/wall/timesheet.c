#include "agent/wall/timesheet.h"

static bool was_sampled(const struct timesheet *sheet) {
  return sheet->latest == TICK_FOR_ITSELF || sheet->latest == TICK_FOR_OWED;
}

static void keep_promise(struct timesheet *sheet) {
  sheet->earned_ns += sheet->promised_ns;
  sheet->promised_ns = 0;
}

void timesheet_tick(struct timesheet *sheet, int64_t now, int64_t span_start) {
  bool is_in_same_span = span_start && span_start <= sheet->ticked_at;
  int64_t gap = now > sheet->ticked_at ? now - sheet->ticked_at : 0;
  int64_t earlier_half = sheet->latest == TICK_NONE ? 0 : gap / 2;
  // A stack is taken after its tick, perhaps in a span that began in between.
  bool may_be_in_span = span_start && span_start <= sheet->seen_by;
  if (!is_in_same_span && !may_be_in_span) keep_promise(sheet);
  if (was_sampled(sheet)) {
    sheet->earned_ns += earlier_half;
  } else if (is_in_same_span) {
    sheet->held_ns += earlier_half;
  } else {
    sheet->owed_ns += sheet->held_ns + earlier_half;
    sheet->held_ns = 0;
  }
  sheet->held_ns += gap - earlier_half;
  sheet->ticked_at += gap;
  sheet->latest = TICK_PASSED_OVER;
}

bool timesheet_is_due(const struct timesheet *sheet, int64_t period, uint32_t stride) {
  // Half a period is still to come, and the other half allows for the jitter.
  return sheet->owed_ns + sheet->held_ns + period >= period * stride;
}

void timesheet_sample(struct timesheet *sheet, enum tick_use use) {
  int64_t debt = sheet->owed_ns + sheet->promised_ns;
  sheet->promised_ns = use == TICK_FOR_OWED ? debt : 0;
  sheet->owed_ns = debt - sheet->promised_ns;
  sheet->earned_ns += sheet->held_ns;
  sheet->held_ns = 0;
  sheet->latest = use;
}

void timesheet_extend(struct timesheet *sheet, int64_t time) {
  if (time <= sheet->ticked_at) return;
  *(was_sampled(sheet) ? &sheet->earned_ns : &sheet->owed_ns) += time - sheet->ticked_at;
  sheet->ticked_at = time;
}

int64_t timesheet_close(struct timesheet *sheet, int64_t end) {
  timesheet_extend(sheet, end);
  keep_promise(sheet);
  int64_t rest = sheet->held_ns + sheet->owed_ns;
  sheet->held_ns = sheet->owed_ns = 0;
  return rest;
}
