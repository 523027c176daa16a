#include "tools/dunlin/push/pusher.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sys/param.h>

#include "agent/os/clock.h"
#include "tools/dunlin/push/journal.h"
#include "tools/dunlin/push/pace.h"
#include "tools/dunlin/push/sender.h"
#include "tools/dunlin/push/state_file.h"

static const int64_t SURVEY_NS = SECOND;

enum { MOST_SERVER_ERRORS = 3 };

struct pusher {
  struct push_plan *plan;
  struct ledger ledger;
  struct queue queue;
  struct sender sender;
  struct journal journal;
  struct backoff backoff;
  int64_t surveyed_ns;
  int folder_error;  // the last that was told
  bool has_given_up;
  bool has_unreadable_runs;

  struct entry *busy;  // whose window is being sent, or NULL
  struct window window;
  bool is_window_rejected;
  bool has_more;  // after that window
};

static enum status open_ledger(struct pusher *pusher) {
  const struct push_plan *plan = pusher->plan;
  struct state_choice choice = {plan->scope.path, plan->state_folder, plan->destination.endpoint,
                                credentials_tenant(&plan->credentials)};
  bool is_first = pusher->ledger.path == NULL;
  uint64_t from_ns = is_first ? plan_start(plan) : pusher->ledger.from_ns;
  ledger_release(&pusher->ledger);
  if (state_file_open(&pusher->ledger, &choice, from_ns) != STATUS_DONE) return STATUS_FAILED;
  if (plan->skips_ahead) pusher->ledger.from_ns = MAX(pusher->ledger.from_ns, from_ns);
  if (is_first) {
    say("sending %s to %s as %s, %s %s", plan->scope.path, plan->destination.endpoint,
        plan->destination.protocol == PROTOCOL_OTLP ? "OTLP" : "pprof",
        pusher->ledger.is_new ? "and keeping the place in" : "from the place in",
        pusher->ledger.path);
    if (pusher->queue.roster.count == 0) say("there is no recording in %s yet", plan->scope.path);
  }
  return queue_adopt_ledger(&pusher->queue);
}

static enum status check_folder(struct pusher *pusher) {
  const char *path = pusher->plan->scope.path;
  int error = pusher->queue.roster.error;
  bool is_new = error != pusher->folder_error;
  pusher->folder_error = error;
  if (error == 0 || !is_new) return STATUS_DONE;
  if (error == ENOENT && !pusher->plan->is_once) {
    say("waiting for the folder %s", path);
    return STATUS_DONE;
  }
  say("cannot read the folder %s: %s%s", path, strerror(error),
      error == EACCES ? "; the agent's option share=group lets its group in" : "");
  return pusher->ledger.path == NULL || pusher->plan->is_once ? STATUS_FAILED : STATUS_DONE;
}

static enum status survey(struct pusher *pusher) {
  pusher->surveyed_ns = clock_now();
  roster_refresh(&pusher->queue.roster);
  if (check_folder(pusher) != STATUS_DONE) return STATUS_FAILED;
  bool needs_ledger = pusher->ledger.path == NULL || ledger_is_lost(&pusher->ledger);
  if (needs_ledger && pusher->folder_error == 0 && open_ledger(pusher) != STATUS_DONE) {
    return STATUS_FAILED;
  }
  return pusher->ledger.path != NULL ? queue_survey(&pusher->queue, pusher->busy) : STATUS_DONE;
}

static void drop_window(struct pusher *pusher) {
  window_release(&pusher->window);
  pusher->busy = NULL;
}

static enum status pass_stretch(struct pusher *pusher, struct entry *entry) {
  entry->progress = (struct progress){0};
  trail_accept(&entry->trail);
  if (pusher->has_more) queue_put_back(&pusher->queue, entry);
  return queue_save(&pusher->queue, entry);
}

// The window's length is kept before anything is sent, so that a restart makes the same window.
static enum status begin_window(struct pusher *pusher, struct entry *entry) {
  const struct push_plan *plan = pusher->plan;
  struct window *window = &pusher->window;
  struct trail *trail = &entry->trail;
  if (trail_range(trail).to_ns <= pusher->ledger.from_ns) return pass_stretch(pusher, entry);
  if (trail->missed.to_ns > pusher->ledger.from_ns) journal_missed(&pusher->journal, entry);
  if (entry->progress.length_ns == 0) journal_any_damage(&pusher->journal, entry);
  trail->missed = (struct range){0};
  trail->has_skipped = false;
  window_create(window, trail, &plan->scope, plan->queries, plan->query_count);
  if (entry->progress.fingerprint != window->fingerprint) entry->progress = (struct progress){0};
  if (entry->progress.stacks >= window->stack_count) {
    drop_window(pusher);
    return pass_stretch(pusher, entry);
  }
  entry->progress.length_ns = MAX(window->range.to_ns - window->range.from_ns, 1);
  entry->progress.fingerprint = window->fingerprint;
  pusher->busy = entry;
  pusher->is_window_rejected = false;
  sender_begin_window(&pusher->sender);
  journal_tick(&pusher->journal, &pusher->queue, window->range.to_ns);
  return queue_save(&pusher->queue, entry);
}

static enum status read_entry(struct pusher *pusher, struct entry *entry) {
  struct queue *queue = &pusher->queue;
  struct trail *trail = &entry->trail;
  struct read_error error;
  bool was_begun = entry->progress.length_ns != 0, had_ended = trail->has_ended;
  uint32_t sequence = trail->place.sequence;
  enum trail_status status =
      trail_advance(trail, roster_find(&queue->roster, entry->run_id),
                    was_begun ? entry->progress.length_ns : queue->window_ns, &error);
  if (trail_has_stretch(trail) && !scope_has_run(&pusher->plan->scope, trail->segment)) {
    entry->is_unwanted = true;
    trail_release(trail);
    return STATUS_DONE;
  }
  if (status == TRAIL_BLOCKED && !entry->is_blocked) say("%s", error.message);
  if (status == TRAIL_GONE && !entry->is_lost && !had_ended) journal_lost(&pusher->journal, entry);
  entry->is_blocked = status == TRAIL_BLOCKED;
  entry->is_lost = status == TRAIL_GONE;
  pusher->has_unreadable_runs |= entry->is_blocked && queue->is_draining;
  pusher->has_more = status == TRAIL_FULL;
  entry->read_ns = pusher->has_more ? 0 : clock_now();

  bool is_ready = status == TRAIL_FULL || status == TRAIL_ENDED || queue->is_draining;
  if (is_ready && trail_has_stretch(trail)) return begin_window(pusher, entry);
  if (status == TRAIL_ENDED) return pass_stretch(pusher, entry);
  if (status == TRAIL_WAITING && queue->is_draining && entry->reread != trail->place.sequence &&
      trail->segment == NULL) {
    // It may have been pruned since the survey, and a drain has no later turn for it.
    entry->reread = trail->place.sequence;
    roster_refresh(&queue->roster);
    queue_put_back(queue, entry);
  }
  // The segment that was left may be pruned now, and must not be missed after a restart.
  bool has_moved = trail->place.sequence != sequence && trail_has_stretch(trail);
  return has_moved && !trail->has_skipped ? queue_save(queue, entry) : STATUS_DONE;
}

// A 500 may be the server's fault or the window's, so it is kept, but must not hold up other JVMs.
static void make_way(struct pusher *pusher) {
  struct entry *entry = pusher->busy;
  if (++entry->server_errors < MOST_SERVER_ERRORS) return;
  drop_window(pusher);
  trail_release(&entry->trail);
  entry->trail.has_ended = false;
  entry->read_ns = 0;
  entry->aside_ns = clock_now();
  queue_put_back(&pusher->queue, entry);
}

static void retry_later(struct pusher *pusher, enum verdict verdict) {
  const char *reason = pusher->sender.reason.bytes;
  backoff_fail(&pusher->backoff, pusher->sender.wait_seconds);
  int64_t patience_ns = pusher->backoff.since_ns + (int64_t)pusher->plan->retry_for_ns;
  pusher->has_given_up = (pusher->queue.is_draining && verdict == VERDICT_REFUSED) ||
                         (pusher->plan->is_once && !backoff_fit(&pusher->backoff, patience_ns)) ||
                         (stop_is_asked() && !backoff_fit_stop(&pusher->backoff));
  if (pusher->has_given_up) {
    say("cannot send: %s", reason);
  } else {
    journal_failure(&pusher->journal, &pusher->queue, reason,
                    pusher->backoff.until_ns - clock_now());
  }
}

static enum status send_part(struct pusher *pusher) {
  struct entry *entry = pusher->busy;
  enum verdict verdict = sender_step(&pusher->sender, &pusher->window, &entry->progress);
  const char *reason = pusher->sender.reason.bytes;
  if (verdict == VERDICT_OUTAGE || verdict == VERDICT_REFUSED) {
    retry_later(pusher, verdict);
    if (pusher->sender.status == 500) make_way(pusher);
    return STATUS_DONE;
  }
  pusher->backoff = (struct backoff){0};
  entry->aside_ns = entry->server_errors = 0;
  journal_answered(&pusher->journal);
  if (verdict == VERDICT_WARNED) journal_remark(&pusher->journal, reason);
  if (verdict == VERDICT_REJECTED && !pusher->is_window_rejected) {
    pusher->is_window_rejected = true;
    journal_rejected(&pusher->journal, &pusher->window, reason);
  }
  if (entry->progress.stacks < pusher->window.stack_count) {
    return queue_save(&pusher->queue, entry);
  }
  pusher->journal.sent += !pusher->is_window_rejected;
  drop_window(pusher);
  return pass_stretch(pusher, entry);
}

// The window in hand goes back into the line, with its progress.
static enum status begin_draining(struct pusher *pusher) {
  if (survey(pusher) != STATUS_DONE) return STATUS_FAILED;
  drop_window(pusher);
  queue_drain(&pusher->queue);
  return STATUS_DONE;
}

static enum status step(struct pusher *pusher) {
  if (clock_now() >= pusher->surveyed_ns + SURVEY_NS) return survey(pusher);
  if (pusher->busy != NULL && clock_now() >= pusher->backoff.until_ns) return send_part(pusher);
  struct entry *entry = pusher->busy == NULL ? queue_take(&pusher->queue) : NULL;
  if (entry != NULL) return read_entry(pusher, entry);
  int64_t until_ns = pusher->surveyed_ns + SURVEY_NS;
  if (pusher->busy != NULL) until_ns = MIN(until_ns, pusher->backoff.until_ns);
  if (pusher->folder_error == 0)
    journal_tick(&pusher->journal, &pusher->queue, pusher->window.range.to_ns);
  stop_sleep(until_ns - clock_now());
  return STATUS_DONE;
}

static enum status work(struct pusher *pusher) {
  struct queue *queue = &pusher->queue;
  enum status status = STATUS_DONE;
  while (status == STATUS_DONE && !pusher->has_given_up) {
    if (!queue->is_draining && (pusher->plan->is_once || stop_is_asked())) {
      status = begin_draining(pusher);
    } else if (queue->is_draining && pusher->busy == NULL && queue->line_count == 0) {
      return pusher->ledger.path != NULL ? queue_survey(queue, NULL) : STATUS_DONE;
    } else if (stop_is_asked() && !backoff_fit_stop(&pusher->backoff)) {
      pusher->has_given_up = true;
    } else {
      status = step(pusher);
    }
  }
  return status;
}

// Each window takes megabytes and frees them. To hand them back each time is a quarter of the work.
static void keep_freed_memory(void) {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

enum status pusher_run(struct push_plan *plan) {
  keep_freed_memory();
  signal(SIGPIPE, SIG_IGN);
  stop_listen();
  plan->client.must_abort = stop_is_overdue;
  struct pusher pusher = {
      .plan = plan,
      .queue = {{.folder = plan->scope.path},
                &pusher.ledger,
                .window_ns = plan->window_ns,
                .takes_every_run = !scope_chooses_runs(&plan->scope)},
      .sender = {client_create(&plan->destination, &plan->client), &plan->destination,
                 &plan->credentials, .limits = plan->limits},
  };
  for (size_t i = 0; i < plan->query_count; i++) {
    pusher.queue.keeps_levels |= query_levels(&plan->queries[i]) != NULL;
  }
  enum status status = pusher.sender.client != NULL ? work(&pusher) : STATUS_FAILED;
  if (status == STATUS_DONE) status = ledger_sync(&pusher.ledger);
  if (status == STATUS_DONE) {
    bool is_unfinished = pusher.has_given_up || pusher.has_unreadable_runs;
    bool is_whole = journal_close(&pusher.journal, &pusher.queue, is_unfinished) && !is_unfinished;
    // A service that was told to stop has done its duty, since the rest stays queued.
    if (plan->is_once && !is_whole) status = STATUS_FAILED;
  }
  drop_window(&pusher);
  client_free(pusher.sender.client);
  sender_release(&pusher.sender);
  queue_release(&pusher.queue);
  ledger_release(&pusher.ledger);
  return status;
}
