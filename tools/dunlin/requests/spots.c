#include "tools/dunlin/requests/spots.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/query/naming.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/telling.h"

enum { PACKAGE_PARTS = 2, CALLERS = 2 };

struct spot_frame {
  uint32_t symbol;  // 0: not named yet
  bool is_of_program;
};

struct spots spots_create(const struct query *query, struct symbols *symbols) {
  struct spots spots = {query, symbols, .count = 1, .by_hash = map_create()};
  spots.items = reserve(NULL, &spots.capacity, 1, sizeof *spots.items);
  spots.items[0] = (struct spot){0};
  return spots;
}

void spots_enter(struct spots *spots, const struct segment *segment) {
  free(spots->frames);
  spots->segment = segment;
  spots->frames = allocate(segment->frame_count, sizeof *spots->frames);
}

static uint32_t caller_of(const struct spots *spots, uint32_t context) {
  return spots->segment->contexts[context].parent;
}

static const struct frame *frame_at(const struct spots *spots, uint32_t context) {
  return &spots->segment->frames[spots->segment->contexts[context].frame];
}

static struct spot_frame name_at(struct spots *spots, uint32_t context) {
  struct spot_frame *named = &spots->frames[spots->segment->contexts[context].frame];
  if (named->symbol != 0) return *named;
  struct frame frame = frame_simplify(*frame_at(spots, context), spots->query);
  struct symbol symbol = frame_symbol(&spots->segment->functions[frame.function], &frame,
                                      spots->query, &spots->scratch);
  return *named = (struct spot_frame){symbols_add(spots->symbols, &symbol), is_of_program(&symbol)};
}

// `com.shop.` for `com.shop.cart.Cart`.
static struct text package_of(struct text class_name) {
  size_t size = 0;
  for (size_t i = 0, parts = 0; i < class_name.size && parts < PACKAGE_PARTS; i++) {
    if (class_name.bytes[i] != '.') continue;
    size = i + 1;
    parts++;
  }
  return (struct text){class_name.bytes, size};
}

static struct text application_package(const struct spots *spots, const struct symbol *span) {
  if (!is_of_program(span)) return package_of(run_property(spots->segment, "command"));
  const char *dot = memrchr(span->name.bytes, '.', span->method_size);
  return package_of((struct text){span->name.bytes, dot != NULL ? dot - span->name.bytes : 0});
}

// The first frame from `context` outwards that is of the program and in the package, or the root.
static uint32_t find_in_package(struct spots *spots, uint32_t context, struct text package) {
  for (; context != CONTEXT_ROOT; context = caller_of(spots, context)) {
    struct text holder = spots->segment->functions[frame_at(spots, context)->function].holder;
    if (name_at(spots, context).is_of_program && holder.size >= package.size &&
        memcmp(holder.bytes, package.bytes, package.size) == 0) {
      break;
    }
  }
  return context;
}

static bool is_method_of(const struct symbol *frame, const struct symbol *span) {
  return text_equal((struct text){frame->name.bytes, frame->method_size},
                    (struct text){span->name.bytes, span->method_size});
}

static void add_frame(struct spots *spots, struct spot *spot, uint32_t context) {
  uint32_t symbol = name_at(spots, context).symbol;
  if (spot->count == 0 || spot->frames[spot->count - 1] != symbol)
    spot->frames[spot->count++] = symbol;
}

// The method, and its callers up to the span's own.
static void add_method(struct spots *spots, struct spot *spot, uint32_t context, uint32_t span) {
  struct spot_frame method = name_at(spots, context);
  spot->method = method.symbol;
  for (int i = 0; i <= CALLERS && context != CONTEXT_ROOT;
       i++, context = caller_of(spots, context)) {
    struct spot_frame named = name_at(spots, context);
    if (method.is_of_program && !named.is_of_program) break;
    add_frame(spots, spot, context);
    if (is_method_of(&spots->symbols->items[named.symbol], &spots->symbols->items[span])) break;
  }
}

static uint32_t intern(struct spots *spots, const struct spot *spot) {
  uint64_t key = XXH3_64bits(spot, sizeof *spot);
  for (uint32_t id; (id = id_map_get(&spots->by_hash, key)) != 0; key++) {
    if (memcmp(&spots->items[id], spot, sizeof *spot) == 0) return id;
  }
  uint32_t id = (uint32_t)spots->count++;
  spots->items = reserve(spots->items, &spots->capacity, spots->count, sizeof *spot);
  spots->items[id] = *spot;
  map_put(&spots->by_hash, key, id);
  return id;
}

uint32_t spots_find(struct spots *spots, uint32_t context, uint32_t span, bool is_wait) {
  struct spot spot = {0};
  if (context != CONTEXT_ROOT && frame_at(spots, context)->kind == FRAME_CLASS) {
    spot.lock = name_at(spots, context).symbol;
    context = caller_of(spots, context);
  }
  if (context == CONTEXT_ROOT) return intern(spots, &spot);
  uint32_t program = find_in_package(spots, context, text_of(""));
  uint32_t own =
      find_in_package(spots, program, application_package(spots, &spots->symbols->items[span]));
  if (is_wait && program != CONTEXT_ROOT && program != context) {
    while (caller_of(spots, context) != program) context = caller_of(spots, context);
    if (frame_is_java(frame_at(spots, context)->kind)) add_frame(spots, &spot, context);
  }
  // Time on a core is spread over a library's methods, and would make a small cause of each.
  if (is_wait && own != CONTEXT_ROOT && own != program) {
    add_frame(spots, &spot, program);
    if (caller_of(spots, program) != own) spot.frames[spot.count++] = SKIPPED_FRAMES;
  }
  add_method(spots, &spot,
             own != CONTEXT_ROOT       ? own
             : program != CONTEXT_ROOT ? program
                                       : context,
             span);
  return intern(spots, &spot);
}

void spots_release(struct spots *spots) {
  free(spots->items);
  free(spots->frames);
  free(spots->scratch.bytes);
  id_map_release(&spots->by_hash);
}
