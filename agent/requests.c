#include "agent/requests.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/aggregate/aggregator.h"
#include "agent/control/channel.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/os/warn.h"
#include "agent/run.h"
#include "agent/sources.h"
#include "agent/trial.h"

// So that a client which never stops asking cannot keep the recording from being written.
enum { MOST_REQUESTS_A_ROUND = 8 };

static const int64_t RETRY_PAUSE = 5 * SECOND;
// A client that gets `switching` in its reply asks again.
static const int64_t LONGEST_WAIT_TO_REPLY = 3 * SECOND;
static const int64_t LONGEST_WAIT_TO_COUNT = 300 * SECOND;
static const char NO_ENTRY[] = "the agent's thread cannot enter the JVM, whose heap may be full";

// What a timed change returns to.
static struct {
  int64_t at;  // 0 when no time is running
  int64_t duration;
  int64_t counts_from;  // at the latest, while the change has not taken effect; then 0
  bool was_recording, has_failed;
  struct options options;
} way_back;

// When the request in hand is answered at the latest; 0 when there is none.
static int64_t reply_due;

// The lists of skipped methods could fill a reply by themselves.
static void add_brief_fact(const char *key, const char *value) {
  if (!text_starts_with(text_of(key), "time.skipped.")) channel_add_fact(key, value);
}

static void describe_run(void) {
  channel_add_fact("folder", run_folder());
  if (way_back.at) {
    char digits[24];
    int64_t remaining = way_back.at - clock_now();
    snprintf(digits, sizeof digits, "%" PRId64, remaining > 0 ? remaining : 0);
    channel_add_fact("remaining_ns", digits);
  }
  aggregator_each_fact(add_brief_fact);
}

// These give NULL, or why nothing was changed.

static const char *stop(bool describe) {
  if (!run_options()) return NULL;
  if (!run_try_to_end()) return "a thread is suspended inside the agent, as by a debugger";
  if (describe) describe_run();
  run_release();
  return NULL;
}

static const char *replace_run(JNIEnv *jni, const struct options *wanted, const char *note) {
  static struct options before;
  const char *error = run_check_folder(wanted);
  if (error) return error;
  if (!run_options()) return run_start(jni, wanted, false);
  before = *run_options();
  aggregator_note(note);
  error = stop(false);
  if (!error) error = run_start(jni, wanted, false);
  if (error && !run_options()) run_start(jni, &before, false);
  if (error && run_options()) aggregator_note("That was refused: the earlier settings hold");
  return error;
}

static const char *record_with(const struct options *wanted, const char *note) {
  JNIEnv *jni = jvm_enter();
  if (!jni) return NO_ENTRY;
  const char *error = NULL;
  if (run_options() && !options_need_new_run(run_options(), wanted)) {
    run_change(wanted, note);
  } else {
    error = replace_run(jni, wanted, note);
  }
  jvm_leave(jni);
  return error;
}

static const char *set(const struct request *request) {
  static char error[OPTIONS_MAX_ERROR];
  static struct options wanted;
  bool was_recording = run_options() != NULL;
  if (was_recording) {
    wanted = *run_options();
  } else {
    options_parse(&wanted, NULL, error);
  }
  if (!way_back.at) {
    way_back.was_recording = was_recording;
    way_back.options = wanted;
  }
  if (!options_apply(&wanted, request->options, error)) return error;
  char note[512];
  int size =
      snprintf(note, sizeof note, "Set %.400s", *request->options ? request->options : "nothing");
  if (request->duration_ns) {
    snprintf(note + size, sizeof note - (size_t)size, " for %" PRIu64 " ms",
             request->duration_ns / MILLISECOND);
  }
  const char *refusal = record_with(&wanted, note);
  if (refusal) return refusal;
  if (request->duration_ns) {
    uint64_t longest = INT64_MAX / 2;
    way_back.duration = (int64_t)(request->duration_ns < longest ? request->duration_ns : longest);
    way_back.counts_from = clock_now() + LONGEST_WAIT_TO_COUNT;
    way_back.at = clock_now() + way_back.duration;
  } else if (way_back.at) {
    options_apply(&way_back.options, request->options, error);
    way_back.was_recording = true;
  }
  return NULL;
}

static void carry_out(const struct request *request) {
  const char *error = NULL;
  if (request->verb != REQUEST_STATUS) trial_interrupt();
  if (request->verb == REQUEST_SET) error = set(request);
  if (request->verb == REQUEST_STOP) {
    int64_t due = way_back.at;
    way_back.at = 0;
    error = stop(true);
    if (error) way_back.at = due;
  }
  if (error) channel_add_fact("error", error);
  reply_due = clock_now() + (error || request->verb == REQUEST_STATUS ? 0 : LONGEST_WAIT_TO_REPLY);
}

// True when nothing is left to do.
static bool advance(void) {
  bool has_taken_effect = sources_advance();
  if (way_back.at && way_back.counts_from) {
    way_back.at = clock_now() + way_back.duration;
    if (has_taken_effect || clock_now() >= way_back.counts_from) way_back.counts_from = 0;
  }
  return has_taken_effect;
}

static void reply_when_ready(void) {
  bool has_taken_effect = advance();
  if (!reply_due || (!has_taken_effect && clock_now() < reply_due)) return;
  reply_due = 0;
  if (!has_taken_effect) channel_add_fact("switching", "true");
  channel_add_fact("state", run_options() ? "recording" : "stopped");
  if (run_options()) {
    run_flush();
    describe_run();
  }
  channel_send_reply();
}

static void go_back(void) {
  trial_interrupt();
  const char *note = "The time is up: the earlier settings hold again";
  const char *error = way_back.was_recording ? record_with(&way_back.options, note) : stop(false);
  if (error && !way_back.has_failed) warn_user(error);
  way_back.has_failed = error != NULL;
  way_back.at = error ? clock_now() + RETRY_PAUSE : 0;
  advance();
  if (run_options()) run_flush();
}

bool requests_serve(void) {
  static struct request request;
  bool was_trial = false;
  reply_when_ready();
  if (way_back.at && clock_now() >= way_back.at && !way_back.counts_from) go_back();
  for (int i = 0; i < MOST_REQUESTS_A_ROUND && !reply_due && channel_receive(&request); i++) {
    was_trial = request.verb == REQUEST_TRIAL_ON || request.verb == REQUEST_TRIAL_OFF;
    if (was_trial) {
      trial_serve(&request);
    } else {
      carry_out(&request);
      reply_when_ready();
    }
  }
  return was_trial;
}

int64_t requests_next_expiry(void) {
  int64_t expiry = way_back.at && !way_back.counts_from ? way_back.at : INT64_MAX;
  return reply_due && reply_due < expiry ? reply_due : expiry;
}
