// For LD_PRELOAD: a wall clock that the program can step, through Trials.stepClock.
#include <jni.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic time_t offset;

JNIEXPORT int clock_gettime(clockid_t clock, struct timespec *now) {
  int result = (int)syscall(SYS_clock_gettime, clock, now);
  if (result == 0 && clock == CLOCK_REALTIME) now->tv_sec += offset;
  return result;
}

JNIEXPORT void Java_Trials_stepClock(JNIEnv *env, jclass class, jint seconds) {
  offset += seconds;
}
