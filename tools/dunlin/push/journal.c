#include "tools/dunlin/push/journal.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/query/runs.h"

enum { LOSSES_PER_PERIOD = 20 };

static const int64_t LOSS_PERIOD_NS = 60 * SECOND;
static const int64_t LATE_NS = 30 * SECOND;
static const int64_t WHILE_BEHIND_NS = 30 * SECOND;
static const int64_t WHILE_WELL_NS = 600 * SECOND;

static uint64_t age_of(uint64_t time_ns) {
  uint64_t now_ns = clock_read(CLOCK_REALTIME);
  return now_ns > time_ns ? now_ns - time_ns : 0;
}

static struct phrase lag_of(const struct queue *queue) {
  struct backlog backlog = queue_backlog(queue);
  struct phrase lag;
  snprintf(lag.text, sizeof lag.text, "%.20s behind, with %.20s of %.30s to send",
           human_duration(age_of(backlog.oldest_ns)).text, human_bytes(backlog.bytes).text,
           human_counted(backlog.runs, "JVM").text);
  return lag;
}

static void tell_untold(struct journal *journal) {
  if (journal->untold_rejected > 0) {
    say("skipped %s that the server rejected",
        human_counted(journal->untold_rejected, "more window").text);
  }
  if (journal->untold_gaps > 0) {
    say("skipped %s of runs that had been pruned or damaged",
        human_counted(journal->untold_gaps, "more part").text);
  }
  journal->untold_rejected = journal->untold_gaps = 0;
}

static void end_period_if_due(struct journal *journal) {
  if (clock_now() - journal->period_ns < LOSS_PERIOD_NS) return;
  tell_untold(journal);
  journal->period_ns = clock_now();
  journal->losses_told = 0;
}

// A backlog that is too old for the server may have thousands of windows.
static bool may_tell_loss(struct journal *journal, uint64_t *untold) {
  end_period_if_due(journal);
  bool may_tell = journal->losses_told < LOSSES_PER_PERIOD;
  journal->losses_told += may_tell;
  *untold += !may_tell;
  return may_tell;
}

static void tell_skipped(const struct segment *run, struct range range, const char *why,
                         const char *reason) {
  struct builder name = {0};
  run_add_name(&name, run);
  say("skipped %s of %s, %s%s", human_range(range.from_ns, range.to_ns).text,
      builder_text(&name).bytes, why, reason);
  free(name.bytes);
}

void journal_rejected(struct journal *journal, const struct window *window, const char *reason) {
  journal->rejected++;
  if (!may_tell_loss(journal, &journal->untold_rejected)) return;
  tell_skipped(window->run, window->range, "all or part of which the server rejected: ", reason);
}

void journal_remark(struct journal *journal, const char *remark) {
  if (journal->remark_ns != 0 && clock_now() - journal->remark_ns < WHILE_WELL_NS) return;
  journal->remark_ns = clock_now();
  say("the server warns: %s", remark);
}

void journal_missed(struct journal *journal, const struct entry *entry) {
  journal->gaps++;
  if (!may_tell_loss(journal, &journal->untold_gaps)) return;
  tell_skipped(entry->trail.segment, entry->trail.missed,
               "which was pruned or damaged before it could be sent", "");
}

void journal_any_damage(struct journal *journal, const struct entry *entry) {
  const struct damage *damage = trail_damage(&entry->trail);
  if (damage == NULL) return;
  journal->gaps++;
  if (!may_tell_loss(journal, &journal->untold_gaps)) return;
  tell_skipped(entry->trail.segment, trail_range(&entry->trail),
               "in part, where the recording is damaged: ", damage->cause);
}

void journal_lost(struct journal *journal, const struct entry *entry) {
  journal->gaps++;
  if (!may_tell_loss(journal, &journal->untold_gaps)) return;
  say("skipped whatever run %.*s recorded from %s on, which was pruned before it could be sent",
      SHORT_RUN_ID, run_id_spell(entry->run_id).text,
      entry_time(entry) != 0 ? human_moment(entry_time(entry)).text : "its start");
}

void journal_failure(struct journal *journal, const struct queue *queue, const char *reason,
                     int64_t wait_ns) {
  // The rest of a reason tends to have times and ids, which are no news.
  bool is_same = strncmp(reason, journal->failure, strlen("HTTP 500")) == 0;
  if (is_same && clock_now() - journal->failure_ns < WHILE_BEHIND_NS) return;
  snprintf(journal->failure, sizeof journal->failure, "%s", reason);
  journal->is_failing = journal->is_behind = true;
  journal->status_ns = journal->failure_ns = clock_now();
  say("cannot send: %s; %s; retrying in %s", reason, lag_of(queue).text,
      human_duration(wait_ns > 0 ? wait_ns : 0).text);
}

void journal_answered(struct journal *journal) {
  if (journal->is_failing) say("sending again");
  journal->is_failing = false;
}

void journal_tick(struct journal *journal, const struct queue *queue, uint64_t oldest_ns) {
  end_period_if_due(journal);
  bool is_behind = oldest_ns != 0 && (journal->is_behind || age_of(oldest_ns) > (uint64_t)LATE_NS);
  if (journal->status_ns == 0) journal->status_ns = clock_now();
  // During an outage, the failures tell.
  if (journal->is_failing && is_behind) return;
  int64_t pause_ns = is_behind ? WHILE_BEHIND_NS : WHILE_WELL_NS;
  if (is_behind == journal->is_behind && clock_now() - journal->status_ns < pause_ns) return;
  journal->is_behind = is_behind;
  journal->status_ns = clock_now();
  if (!is_behind) tell_untold(journal);
  bool is_late = is_behind || queue_backlog(queue).unreadable_runs > 0;
  say("%s; sent %s so far", is_late ? lag_of(queue).text : "up to date",
      human_counted(journal->sent, "window").text);
}

bool journal_close(struct journal *journal, const struct queue *queue, bool is_unfinished) {
  tell_untold(journal);
  struct builder line = {0};
  builder_format(&line, "sent %s", human_counted(journal->sent, "window").text);
  if (journal->rejected > 0) {
    builder_format(&line, ", skipped %s", human_counted(journal->rejected, "rejected window").text);
  }
  if (journal->gaps > 0) {
    builder_format(&line, ", left %s", human_counted(journal->gaps, "gap").text);
  }
  say("%s; %s", builder_text(&line).bytes, is_unfinished ? lag_of(queue).text : "up to date");
  free(line.bytes);
  return journal->rejected + journal->gaps == 0;
}
