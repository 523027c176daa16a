// DunlinLocks and its native methods, which tell a wait for a lock from the other uses of a
// synchronizer's queue. For the background thread, or a Java thread before there is one.
#ifndef DUNLIN_AGENT_LOCKS_LOCK_PROBES_H
#define DUNLIN_AGENT_LOCKS_LOCK_PROBES_H

#include <jni.h>

#include "agent/base/text.h"

#define LOCKS_PACKAGE "java/util/concurrent/locks/"
#define QUEUED_SYNCHRONIZER LOCKS_PACKAGE "AbstractQueuedSynchronizer"
#define QUEUED_LONG_SYNCHRONIZER LOCKS_PACKAGE "AbstractQueuedLongSynchronizer"
#define STAMPED_LOCK LOCKS_PACKAGE "StampedLock"

bool lock_probes_define(JNIEnv *jni);

// Gives up the latest wait whose thread had too little stack left to end it.
void lock_probes_check_abandoned(JNIEnv *jni);

// Whether a method is the probes' or a lock's own workings. `holder` is spelled with dots.
bool lock_probes_is_inner(struct text holder, struct text name);

#endif
