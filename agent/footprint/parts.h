// The EVENT_FOOTPRINT levels. Each has one label for its stack, and all are read together.
// Recordings hold the labels, so they never change.
#ifndef DUNLIN_AGENT_FOOTPRINT_PARTS_H
#define DUNLIN_AGENT_FOOTPRINT_PARTS_H

// A part that cannot be read, or is empty, has no level.
enum footprint_part {
  FOOTPRINT_PROCESS,  // resident or swapped out; the next eight are parts of it, and do not overlap
  FOOTPRINT_HEAP,
  FOOTPRINT_METASPACE,  // committed, as of the latest GC
  FOOTPRINT_CODE,
  FOOTPRINT_STACKS,
  FOOTPRINT_ALLOCATOR,  // freed, but not given back to the system
  FOOTPRINT_FILES,
  FOOTPRINT_SWAP,
  FOOTPRINT_DUNLIN,
  FOOTPRINT_CGROUP,
  FOOTPRINT_CGROUP_LIMIT,
  FOOTPRINT_PARTS
};

// Only FOOTPRINT_PROCESS has more than the first.
enum footprint_value {
  FOOTPRINT_BYTES,
  FOOTPRINT_READING,          // from 1, so that a reading shows even when nothing has changed
  FOOTPRINT_OLD_COLLECTIONS,  // grows with each collection of the old generation; 0 when unknown
};

static inline const char *footprint_label(enum footprint_part part) {
  static const char *const labels[FOOTPRINT_PARTS] = {
      "Process",      "Java heap",     "Metaspace",
      "Code cache",   "Thread stacks", "Held by the allocator",
      "Mapped files", "Swapped out",   "Dunlin",
      "Cgroup",       "Cgroup limit"};
  return labels[part];
}

#endif
