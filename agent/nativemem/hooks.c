#include "agent/nativemem/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "agent/nativemem/imports.h"
#include "agent/nativemem/noting.h"
#include "agent/nativemem/sampler.h"
#include "agent/nativemem/thread_stacks.h"
#include "agent/os/clock.h"

// The forms of operator new and delete, and allocators' own ways to free. Each takes up to three
// integers or pointers, so passing on three registers serves them all.
#define EACH_NEW(X)                             \
  X(_Znwm, BY_NEW)                              \
  X(_ZnwmRKSt9nothrow_t, BY_NEW)                \
  X(_ZnwmSt11align_val_t, BY_NEW)               \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t, BY_NEW) \
  X(_Znam, BY_NEW_ARRAY)                        \
  X(_ZnamRKSt9nothrow_t, BY_NEW_ARRAY)          \
  X(_ZnamSt11align_val_t, BY_NEW_ARRAY)         \
  X(_ZnamSt11align_val_tRKSt9nothrow_t, BY_NEW_ARRAY)
#define EACH_DELETE(X)                   \
  X(_ZdlPv)                              \
  X(_ZdlPvm)                             \
  X(_ZdlPvRKSt9nothrow_t)                \
  X(_ZdlPvSt11align_val_t)               \
  X(_ZdlPvmSt11align_val_t)              \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
  X(_ZdaPv)                              \
  X(_ZdaPvm)                             \
  X(_ZdaPvRKSt9nothrow_t)                \
  X(_ZdaPvSt11align_val_t)               \
  X(_ZdaPvmSt11align_val_t)              \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t) \
  X(free_sized)                          \
  X(free_aligned_sized)                  \
  X(dallocx)                             \
  X(sdallocx)
#define EACH_ALLOCATOR(X) \
  X(malloc)               \
  X(free) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)
#define EACH_SYSTEM(X) X(mmap) X(mmap64) X(munmap) X(mremap) X(pthread_create)

#define INDEX(name) OF_##name,
#define INDEX_OF_NEW(name, allocator) OF_##name,
enum {
  EACH_ALLOCATOR(INDEX) EACH_SYSTEM(INDEX) EACH_NEW(INDEX_OF_NEW) EACH_DELETE(INDEX) OF_dlopen,
  OF_dlsym,
  HOOK_COUNT
};
_Static_assert((int)HOOK_COUNT <= (int)MOST_IMPORTS, "too many hooks");

// Written before any hook is installed.
static void (*real[HOOK_COUNT])(void);
#define REAL(name) ((__typeof__(hook_##name) *)real[OF_##name])

// Always inlined, so that the frame is the hook's.
__attribute__((always_inline)) static inline void *allocated(void *block, size_t size,
                                                             enum allocator allocator) {
  if (__builtin_expect(sampler_may_follow(block), false)) note_free(block);
  if (block && __builtin_expect(sampler_is_due(size), false)) {
    note_allocation(block, size, allocator, __builtin_frame_address(0));
  }
  return block;
}

static void *hook_malloc(size_t size) {
  return allocated(REAL(malloc)(size), size, BY_MALLOC);
}

static void hook_free(void *block) {
  if (__builtin_expect(sampler_may_follow(block), false)) note_free(block);
  REAL(free)(block);
}

static void *hook_calloc(size_t count, size_t size) {
  return allocated(REAL(calloc)(count, size), count * size, BY_CALLOC);
}

static void *hook_realloc(void *block, size_t size) {
  void *moved = sampler_may_follow(block) ? note_reallocation(REAL(realloc), block, size)
                                          : REAL(realloc)(block, size);
  return allocated(moved, size, BY_REALLOC);
}

static int hook_posix_memalign(void **block, size_t alignment, size_t size) {
  int error = REAL(posix_memalign)(block, alignment, size);
  if (!error) allocated(*block, size, BY_POSIX_MEMALIGN);
  return error;
}

static void *hook_aligned_alloc(size_t alignment, size_t size) {
  return allocated(REAL(aligned_alloc)(alignment, size), size, BY_ALIGNED_ALLOC);
}

static void *hook_memalign(size_t alignment, size_t size) {
  return allocated(REAL(memalign)(alignment, size), size, BY_MEMALIGN);
}

static void *hook_valloc(size_t size) {
  return allocated(REAL(valloc)(size), size, BY_VALLOC);
}

static void *hook_pvalloc(size_t size) {
  return allocated(REAL(pvalloc)(size), size, BY_PVALLOC);
}

#define DEFINE_NEW(name, allocator)                                          \
  static void *hook_##name(size_t size, uintptr_t second, uintptr_t third) { \
    return allocated(REAL(name)(size, second, third), size, allocator);      \
  }
EACH_NEW(DEFINE_NEW)

#define DEFINE_DELETE(name)                                                 \
  static void hook_##name(void *block, uintptr_t second, uintptr_t third) { \
    if (sampler_may_follow(block)) note_free(block);                        \
    REAL(name)(block, second, third);                                       \
  }
EACH_DELETE(DEFINE_DELETE)

// A reservation or a file's mapping does not count, but it may replace what did.
__attribute__((always_inline)) static inline void *mapped(void *start, size_t size, int protection,
                                                          int flags) {
  bool counts = flags & MAP_ANONYMOUS && protection != PROT_NONE;
  if (start != MAP_FAILED && (counts || flags & MAP_FIXED)) {
    note_mapping((uintptr_t)start, size, BY_MMAP, counts ? __builtin_frame_address(0) : NULL, 0);
  }
  return start;
}

static void *hook_mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  return mapped(REAL(mmap)(at, size, protection, flags, fd, offset), size, protection, flags);
}

static void *hook_mmap64(void *at, size_t size, int protection, int flags, int fd, off64_t offset) {
  return mapped(REAL(mmap64)(at, size, protection, flags, fd, offset), size, protection, flags);
}

static int hook_munmap(void *start, size_t size) {
  struct mapping_change *change = note_unmapping_begins();
  int result = REAL(munmap)(start, size);
  note_unmapping_ends(change, (uintptr_t)start, result == 0 ? size : 0, false);
  return result;
}

static void *hook_mremap(void *start, size_t size, size_t new_size, int flags, ...) {
  enum { KEEP_OLD_RANGE = 4 };  // MREMAP_DONTUNMAP, which older headers lack
  va_list rest;
  va_start(rest, flags);
  void *target = flags & (MREMAP_FIXED | KEEP_OLD_RANGE) ? va_arg(rest, void *) : NULL;
  va_end(rest);
  struct mapping_change *change = note_unmapping_begins();
  void *moved = REAL(mremap)(start, size, new_size, flags, target);
  bool has_moved = moved != MAP_FAILED;
  note_unmapping_ends(change, (uintptr_t)start, has_moved && !(flags & KEEP_OLD_RANGE) ? size : 0,
                      has_moved);
  if (has_moved) {
    note_mapping((uintptr_t)moved, new_size, BY_MREMAP, __builtin_frame_address(0),
                 (uintptr_t)start);
  }
  return moved;
}

static int hook_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*work)(void *), void *argument) {
  struct new_thread *noted =
      thread_stacks_prepare(attributes, work, argument, __builtin_frame_address(0));
  if (!noted) return REAL(pthread_create)(thread, attributes, work, argument);
  int error = REAL(pthread_create)(thread, attributes, thread_stacks_run, noted);
  if (error) thread_stacks_cancel(noted);
  return error;
}

static void follow_loader(void) {
  if (!sampler_interval()) return;
  int saved_errno = errno;
  imports_follow_loader();
  errno = saved_errno;
}

static void *hook_dlopen(const char *file, int mode) {
  void *library = REAL(dlopen)(file, mode);
  if (library) follow_loader();
  return library;
}

// A name is searched for along its caller's run path, and a `$` stands for the caller's folder.
// Such a library is hooked when dlsym is first called.
void (*loader_hooks_choose_dlopen(const char *file, int mode))(void) {
  if (mode & RTLD_DEEPBIND) imports_expect_deep_binding();
  bool suits_any_caller = file && strchr(file, '/') && !strchr(file, '$');
  return suits_any_caller ? (void (*)(void))hook_dlopen : real[OF_dlopen];
}

void (*loader_hooks_choose_dlsym(void))(void) {
  follow_loader();
  return real[OF_dlsym];
}

#define ROW(name, kind) [OF_##name] = {#name, (void (*)(void))hook_##name, kind},
#define ALLOCATOR_ROW(name) ROW(name, IMPORT_ALLOCATOR)
#define SYSTEM_ROW(name) ROW(name, IMPORT_SYSTEM)
#define NEW_ROW(name, allocator) ROW(name, IMPORT_EXTRA)
#define DELETE_ROW(name) ROW(name, IMPORT_EXTRA)
static const struct import IMPORTS[HOOK_COUNT] = {
    [OF_dlopen] = {"dlopen", arch_dlopen_hook, IMPORT_SYSTEM},
    [OF_dlsym] = {"dlsym", arch_dlsym_hook, IMPORT_SYSTEM},
    EACH_ALLOCATOR(ALLOCATOR_ROW) EACH_SYSTEM(SYSTEM_ROW) EACH_NEW(NEW_ROW)
        EACH_DELETE(DELETE_ROW)};

bool hooks_install(void) {
  static bool has_started;
  if (!has_started) {
    has_started = true;
    imports_start(IMPORTS, real, HOOK_COUNT);
    thread_stacks_start();
  }
  if (!real[OF_malloc] || !real[OF_free] || !real[OF_realloc]) return false;
  imports_follow_loader();
  imports_review();
  return true;
}

enum { PAIRS = 256, BATCHES = 8 };

static int64_t time_pairs(void *(*volatile allocate)(size_t), void (*volatile release)(void *)) {
  int64_t least = INT64_MAX;
  for (int batch = 0; batch < BATCHES; batch++) {
    int64_t start = clock_now();
    for (int i = 0; i < PAIRS; i++) release(allocate(1));
    int64_t taken = clock_now() - start;
    least = MIN(least, taken);
  }
  return least;
}

double hooks_measure_cost(void) {
  int64_t added = time_pairs(hook_malloc, hook_free) - time_pairs(REAL(malloc), REAL(free));
  return (double)MAX(added, 1) / PAIRS;
}
