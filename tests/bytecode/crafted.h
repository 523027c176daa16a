// Valid classes in shapes that javac does not produce. Their `static int NAME(int)` methods are
// what programs/Runner.java calls.
#ifndef DUNLIN_TESTS_BYTECODE_CRAFTED_H
#define DUNLIN_TESTS_BYTECODE_CRAFTED_H

#include "tests/bytecode/class_builder.h"

// Loops, switches, wide locals, dead code and lines. Before version 51, subroutines too.
ClassBuilder odd_flow(int version);
ClassBuilder odd_constructors(int version);
// `synchronized` as Kotlin's, Scala's and Eclipse's compilers write it.
ClassBuilder odd_monitors(int version);
// Returns inside the range of its own handler, which gives 99.
ClassBuilder return_in_try();
// HotSpot does not compile it, with probes or without.
ClassBuilder unpaired_monitor();
// Each method's name says whether it `fits`.
ClassBuilder near_size_limits();
// `fits` needs 10 new constants, and `needs_more` another 3.
ClassBuilder crowded_pool(int room);

#endif
