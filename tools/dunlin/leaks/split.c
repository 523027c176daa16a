#include "tools/dunlin/leaks/split.h"

#include <sys/param.h>

#include "tools/dunlin/leaks/series.h"
#include "tools/dunlin/support/human.h"

// glibc puts a word before each block, and rounds its size up to two.
enum { GLIBC_BLOCK_OVERHEAD = 16, LEAST_GROWTH = 4 << 20 };

static const char *const names[ROWS][2] = {
    [ROW_PROCESS] = {"process", "Process"},
    [ROW_HEAP] = {"heap", "Java heap"},
    [ROW_JVM] = {"jvm", "The JVM's own"},
    [ROW_METASPACE] = {"metaspace", "Metaspace"},
    [ROW_CODE] = {"code", "Code cache"},
    [ROW_STACKS] = {"stacks", "Thread stacks"},
    [ROW_COMPILER] = {"compiler", "Compiler arenas"},
    [ROW_GC] = {"gc", "GC structures"},
    [ROW_JVM_OTHER] = {"other", "Other"},
    [ROW_NATIVE] = {"native", "Tracked native"},
    [ROW_ALLOCATOR] = {"allocator", "Held by the allocator"},
    [ROW_FILES] = {"files", "Mapped files"},
    [ROW_SWAP] = {"swap", "Swapped out"},
    [ROW_DUNLIN] = {"dunlin", "Dunlin"},
    [ROW_UNEXPLAINED] = {"unexplained", "Unexplained"},
    [ROW_CGROUP] = {"cgroup", "Cgroup"},
};

const char *row_key(enum row row) {
  return names[row][0];
}

const char *row_title(enum row row) {
  return names[row][1];
}

enum row row_of_owner(enum owner owner) {
  static const enum row rows[OWNERS] = {
      [OWNER_APPLICATION] = ROW_NATIVE, [OWNER_METASPACE] = ROW_METASPACE,  [OWNER_CODE] = ROW_CODE,
      [OWNER_STACKS] = ROW_STACKS,      [OWNER_COMPILER] = ROW_COMPILER,    [OWNER_GC] = ROW_GC,
      [OWNER_JVM] = ROW_JVM_OTHER,      [OWNER_JVM_MAPPING] = ROW_JVM_OTHER};
  return rows[owner];
}

// The agent measures code and stacks itself, which covers those from before nativemem was on.
static void add_native(struct split *split, int64_t rows[ROWS]) {
  const int64_t *native = split->native;
  // The JVM's figure waits for a GC, and the sites lack what was there before them.
  if (split->readings == 1 || native[OWNER_METASPACE] == 0) {
    split->metaspace_before_native = MAX(0, rows[ROW_METASPACE] - native[OWNER_METASPACE]);
  }
  rows[ROW_METASPACE] = split->metaspace_before_native + native[OWNER_METASPACE];
  rows[ROW_COMPILER] = native[OWNER_COMPILER];
  rows[ROW_GC] = native[OWNER_GC];
  rows[ROW_JVM_OTHER] =
      native[OWNER_JVM] + MAX(0, native[OWNER_JVM_MAPPING] - rows[ROW_METASPACE] - rows[ROW_CODE]);
  rows[ROW_NATIVE] = native[OWNER_APPLICATION];
  if (split->is_glibc) rows[ROW_ALLOCATOR] += split->native_blocks * GLIBC_BLOCK_OVERHEAD;
}

static void work_out(struct split *split, int64_t rows[ROWS]) {
  static const enum row row_of_part[] = {
      [FOOTPRINT_PROCESS] = ROW_PROCESS,     [FOOTPRINT_HEAP] = ROW_HEAP,
      [FOOTPRINT_METASPACE] = ROW_METASPACE, [FOOTPRINT_CODE] = ROW_CODE,
      [FOOTPRINT_STACKS] = ROW_STACKS,       [FOOTPRINT_ALLOCATOR] = ROW_ALLOCATOR,
      [FOOTPRINT_FILES] = ROW_FILES,         [FOOTPRINT_SWAP] = ROW_SWAP,
      [FOOTPRINT_DUNLIN] = ROW_DUNLIN,       [FOOTPRINT_CGROUP] = ROW_CGROUP};
  for (int part = 0; part <= FOOTPRINT_CGROUP; part++) rows[row_of_part[part]] = split->parts[part];
  if (split->has_native) add_native(split, rows);
  rows[ROW_UNEXPLAINED] = rows[ROW_PROCESS];
  for (enum row row = ROW_HEAP; row < ROW_UNEXPLAINED; row++) {
    if (row == ROW_JVM) continue;
    if (row_is_within_jvm(row)) rows[ROW_JVM] += rows[row];
    rows[ROW_UNEXPLAINED] -= rows[row];
  }
}

// The agent's first reading comes before it has counted its own memory.
static void fill_in_dunlin(int64_t rows[ROWS], int64_t bytes) {
  if (rows[ROW_PROCESS] == 0 || rows[ROW_DUNLIN] != 0) return;
  rows[ROW_DUNLIN] = bytes;
  rows[ROW_UNEXPLAINED] -= bytes;
}

void split_take_reading(struct split *split, uint64_t time_ns) {
  if (split->parts[FOOTPRINT_PROCESS] == 0) return;
  // Of the readings up to the start of the range, the last one counts.
  if (time_ns <= split->range.from_ns) split->readings = 0;
  bool is_first = ++split->readings == 1;
  int64_t rows[ROWS] = {0};
  work_out(split, rows);
  if (is_first) memcpy(split->first, rows, sizeof rows);
  if (split->readings == 2) {
    fill_in_dunlin(split->first, rows[ROW_DUNLIN]);
    fill_in_dunlin(split->early_peak, rows[ROW_DUNLIN]);
    for (int i = 0; i < POINTS; i++) fill_in_dunlin(split->points[i], rows[ROW_DUNLIN]);
  }
  int step = is_first ? 0 : step_at(split->range, time_ns, POINTS);
  for (int i = step; i < POINTS; i++) memcpy(split->points[i], rows, sizeof rows);
  if (step >= POINTS / 2) return;
  split->early_old_collections = split->old_collections;
  for (int row = 0; row < ROWS; row++) {
    split->early_peak[row] = is_first ? rows[row] : MAX(split->early_peak[row], rows[row]);
  }
}

bool split_is_brief(const struct split *split) {
  return split->range.to_ns - split->range.from_ns < 2 * NS_PER_MINUTE;
}

bool split_is_growing(const struct split *split, enum row row) {
  int64_t least = MAX(split_is_brief(split) ? 2 * LEAST_GROWTH : LEAST_GROWTH,
                      split_end(split, ROW_PROCESS) / 100);
  return split_end(split, row) - split->early_peak[row] >= least;
}
