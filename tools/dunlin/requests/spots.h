// Where a request spent time: the few frames of a stack that tell a reader so.
#ifndef DUNLIN_TOOLS_DUNLIN_REQUESTS_SPOTS_H
#define DUNLIN_TOOLS_DUNLIN_REQUESTS_SPOTS_H

#include "agent/recording/reader.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/support/memory.h"

enum { SPOT_FRAMES = 6, SKIPPED_FRAMES = 0 };

// All are symbols. The frames are leaf first: the JDK's method in which the thread waited, the
// library's that called that, and the application's own.
struct spot {
  uint32_t lock;    // its class, or 0
  uint32_t method;  // the one among the frames to name; 0 when there are none
  uint32_t count;
  uint32_t frames[SPOT_FRAMES];  // or SKIPPED_FRAMES
};

// Spot 0 is nowhere.
struct spots {
  const struct query *query;
  struct symbols *symbols;
  struct spot *items;
  size_t count, capacity;
  struct id_map by_hash;

  const struct segment *segment;
  struct spot_frame *frames;
  struct builder scratch;
};

struct spots spots_create(const struct query *query, struct symbols *symbols);

// Contexts are of this segment from now on.
void spots_enter(struct spots *spots, const struct segment *segment);

// `span` is the symbol of the request's name. The application is the code in the package of that
// method, or else of the main class. Time on a core goes to the application's innermost method.
uint32_t spots_find(struct spots *spots, uint32_t context, uint32_t span, bool is_wait);

void spots_release(struct spots *spots);

#endif
