// One run: a recording from its start to its end, with all the memory that it needs.
// For the background thread, or for a Java thread before there is one.
#ifndef DUNLIN_AGENT_RUN_H
#define DUNLIN_AGENT_RUN_H

#include <jni.h>

#include "agent/options/options.h"

// NULL between runs.
const struct options *run_options(void);
const char *run_folder(void);

// These two give NULL, or why the run cannot start.
const char *run_check_folder(const struct options *given);
const char *run_start(JNIEnv *jni, const struct options *given, bool from_jvm_start);

// `given` differs only in what can change live. `note` says so in the recording.
void run_change(const struct options *given, const char *note);

// One round of the background thread's work.
void run_round(void);

// Collects and writes everything so far.
void run_flush(void);
void run_postpone_flush(int64_t ns);

// Writes the end of the recording. Its facts can still be read, until run_release.
void run_end(int64_t deadline);

// The same, unless a thread stays inside the gate: then the run goes on. Only this allows a
// release.
bool run_try_to_end(void);
void run_release(void);

// Async-signal-safe.
void run_close_in_child(void);

#endif
