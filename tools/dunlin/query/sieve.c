#include "tools/dunlin/query/sieve.h"

#include <stdlib.h>

#include "tools/dunlin/query/naming.h"

enum { INCLUDED = 1, EXCLUDED = 2 };

static uint8_t *match_contexts(const struct segment *segment, const struct query *query) {
  uint8_t *frames = allocate(segment->frame_count, sizeof *frames);
  struct builder scratch = {0};
  for (size_t id = 0; id < segment->frame_count; id++) {
    const struct frame *frame = &segment->frames[id];
    const struct function *function = &segment->functions[frame->function];
    if (frame_matches(function, frame, &query->includes, &scratch)) frames[id] |= INCLUDED;
    if (frame_matches(function, frame, &query->excludes, &scratch)) frames[id] |= EXCLUDED;
  }
  uint8_t *contexts = allocate(segment->context_count, sizeof *contexts);
  contexts[CONTEXT_ROOT] = query->includes.count == 0 ? INCLUDED : 0;
  for (size_t id = CONTEXT_ROOT + 1; id < segment->context_count; id++) {
    contexts[id] = contexts[segment->contexts[id].parent] | frames[segment->contexts[id].frame];
  }
  free(scratch.bytes);
  free(frames);
  return contexts;
}

struct sieve sieve_create(struct segment *segment, const struct recording *recording,
                          const struct query *query, struct span_window *requests) {
  bool has_patterns = query->includes.count + query->excludes.count > 0;
  return (struct sieve){segment, recording, requests,
                        scope_choose_threads(recording->scope, segment),
                        has_patterns ? match_contexts(segment, query) : NULL};
}

static bool passes(struct sieve *sieve, const struct sample *sample) {
  if (!recording_wants(sieve->recording, sample)) return false;
  if (sieve->requests != NULL && !span_window_admits(sieve->requests, sample->span)) return false;
  if (event_is_of_process(sample->event)) return true;
  return sieve->threads[sample->thread] &&
         (sieve->matches == NULL || sieve->matches[sample->context] == INCLUDED);
}

bool sieve_next(struct sieve *sieve, unsigned kinds, struct sample *sample) {
  while (segment_next_sample(sieve->segment, sample)) {
    if (kinds & 1U << sample->event && passes(sieve, sample)) return true;
  }
  return false;
}

void sieve_release(struct sieve *sieve) {
  free(sieve->threads);
  free(sieve->matches);
}
