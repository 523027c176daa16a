// Hooks for the stress tests and ThreadSanitizer. In the product they compile to nothing.
#ifndef DUNLIN_LOCKFREE_CHECKING_H
#define DUNLIN_LOCKFREE_CHECKING_H

// Marks a point where another thread's step would matter. The stress tests yield there.
#ifdef LOCKFREE_STRESS
void race_window(void);
#else
static inline void race_window(void) {}
#endif

#if defined(__SANITIZE_THREAD__)
#define LOCKFREE_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define LOCKFREE_TSAN 1
#endif
#endif

// Tell ThreadSanitizer of an ordering that an uninstrumented library provides.
#ifdef LOCKFREE_TSAN
void __tsan_release(void *token);  // NOLINT(bugprone-reserved-identifier,cert-dcl*)
void __tsan_acquire(void *token);  // NOLINT(bugprone-reserved-identifier,cert-dcl*)
#define ANNOTATE_RELEASE(token) __tsan_release(token)
#define ANNOTATE_ACQUIRE(token) __tsan_acquire(token)
#else
#define ANNOTATE_RELEASE(token) ((void)(token))
#define ANNOTATE_ACQUIRE(token) ((void)(token))
#endif

#endif
