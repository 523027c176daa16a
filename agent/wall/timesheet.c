#include "agent/wall/timesheet.h"

// Most requests are quicker, and a sample of each would cost as much as it tells.
static const int64_t SLOW_SPAN_NS = 2000000;

static bool was_sampled(const struct timesheet *sheet) {
  return sheet->latest == TICK_FOR_ITSELF || sheet->latest == TICK_FOR_OWED;
}

static void pay_debt(struct timesheet *sheet) {
  sheet->earned_ns += sheet->owed_ns;
  sheet->owed_ns = 0;
}

void timesheet_tick(struct timesheet *sheet, int64_t now, int64_t span_start) {
  bool is_in_same_span = span_start && span_start <= sheet->ticked_at;
  int64_t gap = now > sheet->ticked_at ? now - sheet->ticked_at : 0;
  int64_t earlier_half = sheet->latest == TICK_NONE ? 0 : gap / 2;
  if (was_sampled(sheet)) {
    sheet->earned_ns += earlier_half;
    if (sheet->latest == TICK_FOR_OWED && !is_in_same_span) pay_debt(sheet);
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

bool timesheet_span_is_slow(int64_t span_start, int64_t now) {
  return span_start && now - span_start >= SLOW_SPAN_NS;
}

enum tick_use timesheet_choose(const struct timesheet *sheet, int64_t span_start, int64_t period,
                               uint32_t stride) {
  if (timesheet_span_is_slow(span_start, sheet->ticked_at)) return TICK_FOR_ITSELF;
  // With this tick it comes to a stride, give or take the jitter.
  bool is_due = sheet->owed_ns + period + period / 2 >= period * stride;
  return is_due ? TICK_FOR_OWED : TICK_PASSED_OVER;
}

void timesheet_sample(struct timesheet *sheet, enum tick_use use) {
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
  if (sheet->latest == TICK_FOR_OWED) pay_debt(sheet);
  int64_t rest = sheet->held_ns + sheet->owed_ns;
  sheet->held_ns = sheet->owed_ns = 0;
  return rest;
}
