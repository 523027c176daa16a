// The native methods of Trouble.java, which says what each does.
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TIMERS = 4096 };

struct errand {
  int milliseconds;
  const char *name;
};

static JavaVM *vm;
static timer_t timers[MOST_TIMERS];
static int timer_count;
static _Atomic int ticks;

JNIEXPORT jint JNI_OnLoad(JavaVM *loading_vm, void *reserved) {
  vm = loading_vm;
  return JNI_VERSION_1_8;
}

JNIEXPORT jint Java_Trouble_takeTimers(JNIEnv *env, jclass class, jint most) {
  while (timer_count < most && timer_count < MOST_TIMERS &&
         timer_create(CLOCK_MONOTONIC, NULL, &timers[timer_count]) == 0) {
    timer_count++;
  }
  return timer_count;
}

JNIEXPORT void Java_Trouble_releaseTimers(JNIEnv *env, jclass class) {
  while (timer_count > 0) timer_delete(timers[--timer_count]);
}

static void count_tick(int signal) {
  ticks++;
}

JNIEXPORT void Java_Trouble_takeSignal(JNIEnv *env, jclass class, jint number) {
  sigaction(number, &(struct sigaction){.sa_handler = count_tick, .sa_flags = SA_RESTART}, NULL);
}

JNIEXPORT jint Agent_OnLoad(JavaVM *loading_vm, char *options, void *reserved) {
  Java_Trouble_takeSignal(NULL, NULL, SIGPROF);
  return JNI_OK;
}

JNIEXPORT void Java_Trouble_tick(JNIEnv *env, jclass class, jboolean on) {
  struct timeval period = {.tv_usec = on ? 10000 : 0};
  if (on) ticks = 0;
  setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

JNIEXPORT jint Java_Trouble_ticks(JNIEnv *env, jclass class) {
  return ticks;
}

static long cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__((noinline)) void trouble_spin(int milliseconds) {
  for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (volatile int i = 0; i < 50000; i++) continue;
  }
}

static void run_thread(void *(*body)(void *), struct errand errand) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, body, &errand) != 0) abort();
  pthread_join(thread, NULL);
}

static void *spin_under_name(void *given) {
  const struct errand *errand = given;
  pthread_setname_np(pthread_self(), errand->name);
  trouble_spin(errand->milliseconds);
  return NULL;
}

static void *spin_deaf(void *errand) {
  spin_under_name(errand);
  sigset_t real_time;
  sigemptyset(&real_time);
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++) sigaddset(&real_time, signal);
  pthread_sigmask(SIG_BLOCK, &real_time, NULL);
  return spin_under_name(errand);
}

static void *spin_detached(void *given) {
  const struct errand *errand = given;
  JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_8, .name = (char *)errand->name};
  void *env;
  if ((*vm)->AttachCurrentThread(vm, &env, &arguments) != JNI_OK) abort();
  (*vm)->DetachCurrentThread(vm);
  usleep(600000);  // for the agent to let go of its Java thread
  trouble_spin(errand->milliseconds);
  return NULL;
}

JNIEXPORT void Java_Trouble_runDeafThread(JNIEnv *env, jclass class, jint milliseconds) {
  run_thread(spin_deaf, (struct errand){milliseconds, "deaf"});
}

JNIEXPORT void Java_Trouble_runRelay(JNIEnv *env, jclass class, jint threads, jint milliseconds) {
  while (threads-- > 0) run_thread(spin_under_name, (struct errand){milliseconds, "relay"});
}

JNIEXPORT void Java_Trouble_runDetaching(JNIEnv *env, jclass class, jstring name,
                                         jint milliseconds) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  run_thread(spin_detached, (struct errand){milliseconds, text});
  (*env)->ReleaseStringUTFChars(env, name, text);
}
