// Says who accounts for each thread's time, by the index of its record.
//
//   free --offer--> offered --claim--> watched --release--> released --retire--> free
//                      '------------------------retire---------------------------'
//
// Invariants: an offered thread is either claimed or retired as unseen, never both. A watched one
// cannot be retired, so its record is not removed while the sampler uses it.
// Progress: wait-free.
// Callers: as each function says. The sampler is one thread, and so is the background thread.
#ifndef DUNLIN_AGENT_WALL_ROSTER_H
#define DUNLIN_AGENT_WALL_ROSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum roster_news { NEWS_ARRIVAL, NEWS_DEPARTURE, NEWS_SPAN, NEWS_KINDS };
enum retirement { RETIRED, RETIRED_UNSEEN, STILL_WATCHED };

struct lifetime {
  int64_t start;
  int64_t end;  // 0 while it lives, and when it ended without saying so
};

// Before the rest. The roster then lasts as long as the process. False when memory is short.
bool roster_open(size_t capacity);
size_t roster_memory_per_thread(void);

// Whoever adds the thread, and later the background thread. Does nothing unless it is free.
void roster_offer(size_t index, int64_t start);
bool roster_is_free(size_t index);

// The thread itself, or whoever has claimed it.
void roster_note_end(size_t index, int64_t end);

// Any thread. News may reach the sampler when the index has come to mean another thread.
void roster_tell(enum roster_news news, size_t index);

// The sampler.
void roster_each_news(enum roster_news news, void (*visit)(void *context, size_t index),
                      void *context);
bool roster_claim(size_t index);

// It is this thread's for whoever has claimed it or retired it as unseen.
struct lifetime roster_lifetime(size_t index);

// The background thread: once it has the sampler's last word on the thread, and once the thread or
// the sampler has ended.
void roster_release(size_t index);
enum retirement roster_retire(size_t index);

#endif
