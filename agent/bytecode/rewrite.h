// Puts the probes of probe_class.h into a class file. It knows no JVM and has no shared state, so
// any number of threads may use it at once. Not for a signal handler.
#ifndef DUNLIN_AGENT_BYTECODE_REWRITE_H
#define DUNLIN_AGENT_BYTECODE_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/base/text.h"

// Names are spelled as in the class file, in modified UTF-8, and point into it.
struct class_method {
  struct text holder;  // `java/util/HashMap`
  struct text name;
  struct text descriptor;
  struct text source_file;  // empty when the class names none
  uint16_t access;          // the class file's flags
  uint32_t first_line;      // 0: unknown
  bool is_intrinsic;        // by its annotation, which JDK 8 does not have
  // The constructor that this one calls first. Empty for Object's and for other methods, and until
  // the plan's `id_for`.
  struct text delegate_holder;
  struct text delegate_descriptor;
};

enum rewrite_obstacle {
  OBSTACLE_NATIVE,
  OBSTACLE_CODE_TOO_LONG,  // 65,535 bytes, with the probes
  OBSTACLE_COMPILE_LIMIT,  // the probes would take it past the 8,000 bytes that HotSpot compiles
  OBSTACLE_BRANCH_TOO_FAR,
  OBSTACLE_FRAME_TOO_LARGE,  // no room for the token among the locals, or on the operand stack
  OBSTACLE_CONSTANT_POOL_FULL,
  OBSTACLE_UNUSUAL_CODE,  // malformed, or too odd to probe safely
  OBSTACLE_ALREADY_PROBED,
  OBSTACLE_EMPTY_FINALIZER,  // with probes in it, the JVM would finalize every instance
  OBSTACLE_COUNT
};

enum probe_style {
  PROBES_OF_TIMING,
  PROBES_OF_CONSTRUCTION,  // for Throwable's constructors: one call as each returns, with no id
  PROBES_OF_WAITING,       // around a lock's queued path, with no id; what they throw is swallowed
};

struct rewrite_plan {
  void *context;

  // For each method that is not abstract.
  bool (*wants)(void *context, const struct class_method *method);

  // Then one of these two, for each that is wanted. An id has PROBE_ID_BITS, and 0 leaves the
  // method as it is.
  uint32_t (*id_for)(void *context, const struct class_method *method);
  void (*cannot_probe)(void *context, const struct class_method *method,
                       enum rewrite_obstacle obstacle);

  // For the result, at most once. NULL when there is no memory.
  void *(*allocate)(void *context, size_t size);

  enum probe_style style;
};

enum rewrite_status {
  REWRITE_DONE,
  REWRITE_UNCHANGED,  // no method was probed
  REWRITE_UNREADABLE,
  REWRITE_NO_MEMORY,
};

struct rewritten_class {
  void *bytes;  // from the plan's `allocate`
  size_t size;
  size_t probed_methods;
};

// Sets `*result` on REWRITE_DONE only. Time and memory are linear in the class's size.
enum rewrite_status class_rewrite(const void *bytes, size_t size, const struct rewrite_plan *plan,
                                  struct rewritten_class *result);

// The name that a class file gives itself, for a class that is defined without one. Empty when the
// file is unreadable.
struct text class_file_name(const void *bytes, size_t size);

#endif
