// The native methods of Leaky.java, which says what each does. A check that fails aborts.
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition " failed\n", stderr), abort()))
#define FRAME __attribute__((noinline)) static

enum { SIZE = 1024, MIB = 1 << 20, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

void *cxx_new(size_t size) __asm__("_Znwm");
void *cxx_new_array(size_t size) __asm__("_Znam");
void cxx_delete_sized(void *block, size_t size) __asm__("_ZdlPvm");
void cxx_delete_array(void *block) __asm__("_ZdaPv");

static void *volatile sink;

JNIEXPORT void Java_Leaky_leak(JNIEnv *env, jclass class, jint count, jint size) {
  for (jint i = 0; i < count; i++) sink = memset(malloc(size), 1, size);
}

// The blocks make a list.
__attribute__((always_inline)) static inline void *allocate_list(jint count, jint size) {
  void *list = NULL;
  for (jint i = 0; i < count; i++) {
    void **block = malloc(size < 8 ? 8 : size);
    *block = list;
    list = block;
  }
  return list;
}

static void *free_list(void *list) {
  while (list) {
    void *next = *(void **)list;
    free(list);
    list = next;
  }
  return NULL;
}

JNIEXPORT void Java_Leaky_churn(JNIEnv *env, jclass class, jint count, jint size) {
  free_list(allocate_list(count, size));
}

static void *held;

JNIEXPORT void Java_Leaky_hold(JNIEnv *env, jclass class, jint count, jint size) {
  held = allocate_list(count, size);
}

static void run_on_thread(void *(*work)(void *), void *argument, size_t stack_size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, stack_size) == 0);
  pthread_t thread;
  void *result = &result;
  CHECK(pthread_create(&thread, &attributes, work, argument) == 0);
  CHECK(pthread_join(thread, &result) == 0 && !result);
  pthread_attr_destroy(&attributes);
}

JNIEXPORT void Java_Leaky_freeHeld(JNIEnv *env, jclass class) {
  run_on_thread(free_list, held, MIB);
}

// As libraries do that let their users choose an allocator.
static struct {
  void *(*volatile allocate)(size_t);
  void (*volatile release)(void *);
} chosen = {valloc, free};

__attribute__((always_inline)) static inline void use_forms(bool frees) {
  static char text[SIZE];
  memset(text, 'x', SIZE - 1);
  static volatile size_t too_much = SIZE_MAX / 2;
  errno = EDOM;
  void *blocks[] = {malloc(SIZE),
                    calloc(4, SIZE / 4),
                    realloc(malloc(8), SIZE),
                    memalign(64, SIZE),
                    aligned_alloc(64, SIZE),
                    chosen.allocate(SIZE),
                    strdup(text),
                    NULL};
  CHECK(posix_memalign(&blocks[7], 64, SIZE) == 0);
  void *object = cxx_new(SIZE);
  void *array = cxx_new_array(SIZE);
  CHECK(errno == EDOM);
  // These fail, and change nothing.
  CHECK(!(sink = malloc(too_much)) && errno == ENOMEM);
  CHECK(!(sink = realloc(*(void *volatile *)blocks, too_much)));
  if (!frees) return;
  sink = realloc(blocks[0], 0);
  free(sink);
  for (size_t i = 1; i < sizeof blocks / sizeof *blocks; i++) chosen.release(blocks[i]);
  cxx_delete_sized(object, SIZE);
  cxx_delete_array(array);
}

FRAME void leak_forms(void) {
  use_forms(false);
}

FRAME void twin_forms(void) {
  use_forms(true);
}

JNIEXPORT void Java_Leaky_useEveryForm(JNIEnv *env, jclass class) {
  leak_forms();
  twin_forms();
}

FRAME void *twin_unseen(void) {
  return sink = malloc(SIZE);
}

FRAME void *leak_same_address(void) {
  return sink = malloc(SIZE);
}

JNIEXPORT void Java_Leaky_freeUnseen(JNIEnv *env, jclass class) {
  void (*unhooked_free)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "free");
  void *first = twin_unseen();
  unhooked_free(first);
  CHECK(leak_same_address() == first);
}

static char *map(char *at, size_t size, int protection) {
  char *start = mmap(at, size, protection, ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
  CHECK(start != MAP_FAILED);
  madvise(start, size, MADV_NOHUGEPAGE);
  return start;
}

// 5 MiB stay mapped, and 2 MiB of them resident.
FRAME void leak_commit(void) {
  char *reserved = map(NULL, 64 * MIB, PROT_NONE);
  memset(map(reserved + MIB, 8 * MIB, PROT_READ | PROT_WRITE), 1, 4 * MIB);
  map(reserved + 2 * MIB, 2 * MIB, PROT_NONE);
  CHECK(munmap(reserved + 8 * MIB, 3 * MIB) == 0);
  CHECK(munmap(reserved + MIB + 1, MIB) != 0 && errno == EINVAL);
}

// 3 MiB stay. A reservation that moves still does not count.
FRAME void leak_remap(void) {
  CHECK(mremap(map(NULL, MIB, PROT_READ | PROT_WRITE), MIB, 3 * MIB, MREMAP_MAYMOVE) != MAP_FAILED);
  CHECK(mremap(map(NULL, MIB, PROT_NONE), MIB, 2 * MIB, MREMAP_MAYMOVE) != MAP_FAILED);
}

FRAME void twin_map(void) {
  CHECK(munmap(map(NULL, MIB + 1, PROT_READ | PROT_WRITE), MIB + 1) == 0);
  int (*unhooked_munmap)(void *, size_t) = (int (*)(void *, size_t))dlsym(RTLD_DEFAULT, "munmap");
  // Far from where the kernel puts other mappings.
  char *apart = mmap((void *)0x200000000000, MIB, PROT_READ, ANONYMOUS, -1, 0);
  CHECK(unhooked_munmap(apart, MIB) == 0);
}

JNIEXPORT void Java_Leaky_map(JNIEnv *env, jclass class) {
  leak_commit();
  leak_remap();
  twin_map();
}

JNIEXPORT void Java_Leaky_leakLarge(JNIEnv *env, jclass class) {
  char *block = aligned_alloc(4096, 8 * MIB);
  madvise(block, 8 * MIB, MADV_NOHUGEPAGE);
  madvise(block, 8 * MIB, MADV_DONTNEED);
  sink = memset(block, 1, 2 * MIB);
}

// Leaves malloc under 2 KiB.
FRAME void *leak_on_small_stack(void *unused) {
  free(sink = malloc(SIZE));
  pthread_attr_t attributes;
  void *lowest;
  size_t size;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  volatile char used[(char *)&size - (char *)lowest - 2048];
  used[0] = 0;
  sink = malloc(SIZE + used[0]);
  return NULL;
}

// The walk follows a frame pointer to memory that cannot be read.
void *malloc_with_wild_frame(size_t size, void *frame);
__asm__(
    ".text\n"
    ".type malloc_with_wild_frame, @function\n"
    "malloc_with_wild_frame:\n"
    "  .cfi_startproc\n"
    "  push %rbp\n"
    "  mov %rsi, %rbp\n"
    "  .cfi_def_cfa %rbp, 16\n"
    "  call malloc@PLT\n"
    "  pop %rbp\n"
    "  .cfi_def_cfa %rsp, 8\n"
    "  ret\n"
    "  .cfi_endproc\n"
    ".size malloc_with_wild_frame, . - malloc_with_wild_frame\n");

FRAME void *leak_with_faults_blocked(void *unused) {
  char room[2 * 4096];
  char *page = room + 4096 - (uintptr_t)room % 4096;
  sigset_t mask;
  sigfillset(&mask);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  CHECK(mprotect(page, 4096, PROT_NONE) == 0);
  sink = malloc_with_wild_frame(SIZE, page + 64);
  CHECK(mprotect(page, 4096, PROT_READ | PROT_WRITE) == 0);
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  CHECK(sigismember(&mask, SIGSEGV));
  return NULL;
}

FRAME void leak_at_thread_exit(void *unused) {
  sink = malloc(SIZE);
}

FRAME void leak_in_handler(int signal) {
  sink = malloc(SIZE);  // NOLINT(bugprone-signal-handler,cert-sig30-c): it interrupts only raise
}

FRAME void *raise_and_exit(void *key) {
  pthread_setspecific(*(pthread_key_t *)key, key);
  raise(SIGUSR1);
  pthread_exit(NULL);
}

JNIEXPORT void Java_Leaky_leakInTightSpots(JNIEnv *env, jclass class) {
  run_on_thread(leak_on_small_stack, NULL, 64 << 10);
  run_on_thread(leak_with_faults_blocked, NULL, MIB);
  pthread_key_t key;
  pthread_key_create(&key, leak_at_thread_exit);
  signal(SIGUSR1, leak_in_handler);
  run_on_thread(raise_and_exit, &key, MIB);
}

// Each bit of the path chooses one of two calls.
FRAME void descend(unsigned path, int depth, bool frees) {
  if (depth == 0) {
    sink = malloc(SIZE);
    if (frees) free(sink);
  } else if (path & 1) {
    descend(path / 2, depth - 1, frees);
    sink = NULL;
  } else {
    descend(path / 2, depth - 1, frees);
    sink = &held;
  }
}

JNIEXPORT void Java_Leaky_wander(JNIEnv *env, jclass class, jint stacks, jboolean frees) {
  static unsigned path;
  for (jint i = 0; i < stacks; i++) descend(path++, 20, frees);
}

static uintptr_t run_plugin(const char *file, int mode, bool frees) {
  void *plugin = dlopen(file, mode);
  if (!plugin) fprintf(stderr, "%s\n", dlerror());
  CHECK(plugin);
  CHECK(!dlsym(plugin, "absent") && dlerror());
  void (*plugin_run)(int) = (void (*)(int))dlsym(plugin, "plugin_run");
  plugin_run(frees);
  // The first stays are long enough for the agent to learn the library's symbols.
  static atomic_int long_stays = 2;
  if (!frees && long_stays-- > 0) usleep(400000);
  dlclose(plugin);
  return (uintptr_t)plugin_run;
}

JNIEXPORT jlong Java_Leaky_runPlugin(JNIEnv *env, jclass class, jstring name) {
  // RTLD_NEXT also goes by its caller.
  CHECK(dlsym(RTLD_NEXT, "_Znwm") && !dlsym(RTLD_NEXT, "Java_Leaky_runPlugin"));
  const char *file = (*env)->GetStringUTFChars(env, name, NULL);
  uintptr_t address = run_plugin(file, RTLD_LAZY, false);
  (*env)->ReleaseStringUTFChars(env, name, file);
  return (jlong)address;
}

JNIEXPORT void Java_Leaky_bindDeeply(JNIEnv *env, jclass class) {
  CHECK(dlopen("libown_allocator.so", RTLD_LAZY | RTLD_DEEPBIND));
  run_plugin("libown_allocator.so", RTLD_LAZY, true);
}

static atomic_bool stopping;
static pthread_t threads[3];
static char bystander[PATH_MAX];
// A child forked during dlclose inherits a lock of glibc's that its exit() would wait for.
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

FRAME void *twin_until_stopped(void *loads) {
  for (size_t size = 1; !stopping; size = size * 7 % 20011) {
    for (int i = 0; i < 20; i++) free(realloc(malloc(size), 2 * size));
    munmap(map(NULL, size, PROT_READ), size);
    if (loads) {
      pthread_mutex_lock(&loading);
      run_plugin(bystander, RTLD_NOW, true);
      pthread_mutex_unlock(&loading);
    }
    usleep(2000);
  }
  return NULL;
}

JNIEXPORT void Java_Leaky_startThreads(JNIEnv *env, jclass class, jstring plugin) {
  (*env)->GetStringUTFRegion(env, plugin, 0, (*env)->GetStringLength(env, plugin), bystander);
  stopping = false;
  for (int i = 0; i < 3; i++) {
    CHECK(pthread_create(&threads[i], NULL, twin_until_stopped, i ? NULL : bystander) == 0);
  }
}

JNIEXPORT void Java_Leaky_stopThreads(JNIEnv *env, jclass class) {
  stopping = true;
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

FRAME void leak_in_child(void) {
  sink = malloc(SIZE);
  exit(7);
}

JNIEXPORT jint Java_Leaky_forkAndExit(JNIEnv *env, jclass class) {
  pthread_mutex_lock(&loading);
  pid_t child = fork();
  if (child == 0) leak_in_child();
  pthread_mutex_unlock(&loading);
  int status;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

JNIEXPORT jint Java_Leaky_processId(JNIEnv *env, jclass class) {
  return getpid();
}
