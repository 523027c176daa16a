// The native methods of Natives.java, which says what each does.
#include <dlfcn.h>
#include <jni.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static JavaVM *vm;
static int poll_end;
static pthread_key_t exit_key;
static _Atomic jlong exited_nanos;

static jlong read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void add_clock_of_exiting_thread(void *unused) {
  exited_nanos += read_clock(CLOCK_THREAD_CPUTIME_ID);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loading_vm, void *reserved) {
  vm = loading_vm;
  poll_end = eventfd(0, EFD_CLOEXEC);
  pthread_key_create(&exit_key, add_clock_of_exiting_thread);
  return JNI_VERSION_1_8;
}

JNIEXPORT void Java_Natives_readClockAtExit(JNIEnv *env, jclass class) {
  pthread_setspecific(exit_key, &exit_key);
}

JNIEXPORT jlong Java_Natives_exitedCpuNanos(JNIEnv *env, jclass class) {
  return exited_nanos;
}

JNIEXPORT jlong Java_Natives_threadCpuNanos(JNIEnv *env, jclass class) {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

JNIEXPORT jlong Java_Natives_processCpuNanos(JNIEnv *env, jclass class) {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

JNIEXPORT jlong Java_Natives_mallocBytes(JNIEnv *env, jclass class) {
  struct mallinfo2 use = mallinfo2();
  return (jlong)(use.uordblks + use.hblkhd);
}

JNIEXPORT jint Java_Natives_threadId(JNIEnv *env, jclass class) {
  return gettid();
}

__attribute__((noinline)) static void call_run(JNIEnv *env, jobject task) {
  jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V");
  (*env)->CallVoidMethod(env, task, run);
  if ((*env)->ExceptionCheck(env)) (*env)->FatalError(env, "the task failed");
}

JNIEXPORT void Java_Natives_callBack(JNIEnv *env, jclass class, jobject task) {
  call_run(env, task);
}

static int compare_numbers(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left;
  uint32_t b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

JNIEXPORT void Java_Natives_sort(JNIEnv *env, jclass class) {
  enum { COUNT = 4096 };
  uint32_t numbers[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) numbers[i] = i * 2654435761U;
  qsort(numbers, COUNT, sizeof *numbers, compare_numbers);
}

JNIEXPORT jlong Java_Natives_runPlugin(JNIEnv *env, jclass class, jstring path, jint rounds,
                                       jboolean unload) {
  const char *file = (*env)->GetStringUTFChars(env, path, NULL);
  void *plugin = dlopen(file, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, path, file);
  if (plugin == NULL) (*env)->FatalError(env, dlerror());
  void (*plugin_run)(int) = (void (*)(int))dlsym(plugin, "plugin_run");
  plugin_run(rounds);
  if (unload) dlclose(plugin);
  return (jlong)plugin_run;
}

static void *call_malloc_forever(void *unused) {
  for (size_t size = 1;; size = size * 7 % 20011) {
    void *volatile block = malloc(size);
    free(block);
  }
  return NULL;
}

JNIEXPORT void Java_Natives_startMallocThreads(JNIEnv *env, jclass class, jint count) {
  for (pthread_t thread; count > 0; count--) {
    if (pthread_create(&thread, NULL, call_malloc_forever, NULL) != 0) abort();
  }
}

static void *attach_and_run(void *task) {
  JNIEnv *env;
  if ((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) != JNI_OK) abort();
  call_run(env, task);
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

JNIEXPORT void Java_Natives_runAttached(JNIEnv *env, jclass class, jobject task) {
  jobject shared = (*env)->NewGlobalRef(env, task);
  pthread_t thread;
  if (pthread_create(&thread, NULL, attach_and_run, shared) != 0) abort();
  pthread_join(thread, NULL);
  (*env)->DeleteGlobalRef(env, shared);
}

JNIEXPORT void Java_Natives_poll(JNIEnv *env, jclass class) {
  while (poll(&(struct pollfd){.fd = poll_end, .events = POLLIN}, 1, 600000) != 1) continue;
}

JNIEXPORT void Java_Natives_endPoll(JNIEnv *env, jclass class) {
  eventfd_write(poll_end, 1);
}

JNIEXPORT jint Java_Natives_forkAndExit(JNIEnv *env, jclass class) {
  pid_t child = fork();
  if (child == 0) exit(7);
  int status;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

JNIEXPORT jint Java_Natives_system(JNIEnv *env, jclass class, jstring command) {
  const char *text = (*env)->GetStringUTFChars(env, command, NULL);
  int status = system(text);
  (*env)->ReleaseStringUTFChars(env, command, text);
  return status;
}
