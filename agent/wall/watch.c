#include "agent/wall/watch.h"

#include <sys/param.h>

#include "agent/cpu/handler.h"
#include "agent/spans/sampling.h"
#include "agent/wall/answers.h"

static const int64_t LONGEST_ROW = SECOND;

static const int64_t LONGEST_WAIT_FOR_ANSWER = SECOND;

// Reading a thread's clock costs twenty times as much as reading its anchor. So the longer it has
// been still, and the less it is known to wake, the more often the anchor has to do.
static const int64_t LATELY = 100 * MILLISECOND;
static const int64_t MOST_PATIENCE = 10 * SECOND;
static const int64_t PATIENCE_WITH_TWINS = 60 * SECOND;
enum { TICKS_PER_CLOCK = 4, STILLNESS_PER_CLOCK = 4 };

void watch_begin(struct watch *watch, struct thread *thread, int64_t start) {
  *watch = (struct watch){.sheet.ticked_at = start, .row.thread = thread, .flushed_at = start};
}

static void credit_row(struct watch *watch) {
  if (watch->question.is_open) return;
  watch->row.ns += watch->sheet.earned_ns;
  watch->row.time = watch->sampled_at;
  watch->sheet.earned_ns = 0;
}

static void switch_row(struct watch *watch, const struct sighting *sighting, int64_t now) {
  if (row_switch(&watch->row, sighting)) watch->flushed_at = now;
}

static void switch_to_mark(struct watch *watch, uint64_t span, uint8_t state, int64_t now) {
  uint64_t mark = raw_word(RAW_MARK, MARK_NOT_SAMPLED);
  struct sighting sighting = {{.words = &mark, .size = 1}, span, state};
  switch_row(watch, &sighting, now);
}

static void take_answer(struct watch *watch, const struct tick *tick) {
  if (!watch->has_asked) return;
  struct sighting sighting = {.stack = tick->empty, .state = WALL_RUNNING};
  struct answer answer;
  if (!answers_take(watch->row.thread, &sighting.stack, &answer)) return;
  watch->has_asked = false;
  if (!watch->question.is_open) return;
  sighting.span = answer.span;
  switch_row(watch, &sighting, tick->now);
  watch->rest_until = watch->sheet.seen_by = answer.rest_until;
  watch->question.is_open = false;
}

static void give_up_waiting(struct watch *watch, int64_t now) {
  if (!watch->question.is_open) return;
  switch_to_mark(watch, watch->question.span, WALL_RUNNING, now);
  watch->question.is_open = false;
  credit_row(watch);
}

// A thread with a signal pending has not moved, so the ticks that pass belong to that one sample,
// however long it waits for a core. One that runs without answering has blocked the signal.
static bool keeps_waiting(struct watch *watch, const struct tick *tick, enum finding finding) {
  struct question *question = &watch->question;
  if (!question->is_open || finding == FOUND_STACK) return false;
  // The time that the sampler was held up, the thread may have been too.
  question->waited_ns += MIN(tick->now - watch->sampled_at, tick->period * tick->stride);
  if (question->waited_ns < LONGEST_WAIT_FOR_ANSWER) return true;
  if (!question->is_signalled) return false;
  int64_t clock = clock_read(clock_of_thread(thread_tid(watch->row.thread)));
  bool has_run = question->clock && clock != question->clock;
  question->clock = clock;
  question->waited_ns = 0;
  return !has_run;
}

static void ask(struct watch *watch, bool may_signal) {
  struct thread *thread = watch->row.thread;
  // In this order, so that the thread has the least time to block.
  may_signal =
      may_signal && handler_is_installed() && look_again_before_signal(thread, &watch->impression);
  if (may_signal) {
    answers_demand(thread);
  } else {
    answers_invite(thread);
  }
  watch->has_asked = true;
  watch->question = (struct question){
      .is_open = true, .is_signalled = may_signal, .span = span_for_sample(thread)};
}

static void flush(struct watch *watch, int64_t now) {
  row_flush(&watch->row);
  watch->flushed_at = now;
}

static bool sample(struct watch *watch, const struct tick *tick, enum tick_use use,
                   bool may_signal) {
  struct sighting sighting = {.stack = tick->empty};
  int64_t still_since = watch->impression.time;
  enum finding finding = look_at(watch->row.thread, tick->now, &watch->impression, &sighting);
  if (finding == FOUND_DEAD) return false;
  if (still_since && watch->impression.time != still_since) {
    watch->patience = MAX(watch->patience, MIN(2 * (tick->now - still_since), MOST_PATIENCE));
  }
  may_signal = may_signal && finding == FOUND_IN_JAVA;
  if (may_signal && watch->question.is_open && !watch->question.is_signalled) {
    ask(watch, true);
  } else if (!keeps_waiting(watch, tick, finding)) {
    give_up_waiting(watch, tick->now);
    if (finding == FOUND_STACK) {
      switch_row(watch, &sighting, tick->now);
      watch->rest_until = 0;
      watch->sheet.seen_by = clock_now();
    } else if (finding != FOUND_AS_BEFORE && tick->now >= watch->rest_until) {
      ask(watch, may_signal);
    }
  }
  if (use == TICK_FOR_OWED) {
    watch->usual_state = watch->question.is_open ? WALL_RUNNING : watch->row.state;
  }
  timesheet_sample(&watch->sheet, use);
  watch->sampled_at = tick->now;
  credit_row(watch);
  if (tick->now - watch->flushed_at >= LONGEST_ROW) flush(watch, tick->now);
  return true;
}

static void advance(struct watch *watch, const struct tick *tick, int64_t span_start) {
  take_answer(watch, tick);
  timesheet_tick(&watch->sheet, tick->now, span_start);
  credit_row(watch);
}

bool watch_sample(struct watch *watch, const struct tick *tick) {
  advance(watch, tick, 0);
  return sample(watch, tick, TICK_FOR_OWED, true);
}

bool watch_tick(struct watch *watch, const struct tick *tick, int64_t span_start, bool is_slow) {
  advance(watch, tick, span_start);
  if (is_slow) return sample(watch, tick, TICK_FOR_ITSELF, true);
  // A resting thread gives no new stack, and its last one may be a slow span's.
  if (tick->stride > 1 && tick->now < watch->rest_until) return true;
  return !timesheet_is_due(&watch->sheet, tick->period, tick->stride) ||
         sample(watch, tick, TICK_FOR_OWED, true);
}

void watch_follow_up(struct watch *watch, const struct tick *tick) {
  take_answer(watch, tick);
  credit_row(watch);
  if (!watch->row.is_repeat) flush(watch, tick->now);
}

int64_t watch_next_due(const struct watch *watch, const struct tick *tick) {
  const struct impression *last = &watch->impression;
  int64_t still = tick->now - last->time;
  if (still < (last->has_twin_stacks ? PATIENCE_WITH_TWINS : LATELY) || last->is_running) return 0;
  int64_t pause = still / STILLNESS_PER_CLOCK;
  if (still < watch->patience) pause = MIN(pause, MIN(TICKS_PER_CLOCK * tick->period, LATELY));
  if (!last->anchor.sp) pause = MIN(pause, LATELY);
  return MIN(tick->now + pause - tick->period * tick->stride / 2, watch->flushed_at + LONGEST_ROW);
}

bool watch_end(struct watch *watch, const struct tick *tick, int64_t end, bool is_alive) {
  struct timesheet *sheet = &watch->sheet;
  take_answer(watch, tick);
  if (is_alive && sheet->latest != TICK_FOR_OWED && sheet->ticked_at < tick->now) {
    advance(watch, tick, 0);
    sample(watch, tick, TICK_FOR_OWED, false);
  }
  give_up_waiting(watch, end);
  int64_t unsampled = timesheet_close(sheet, end);
  watch->sampled_at = end;
  credit_row(watch);
  if (unsampled) {
    switch_to_mark(watch, 0, watch->usual_state, end);
    watch->row.ns += unsampled;
  }
  return row_end(&watch->row);
}
