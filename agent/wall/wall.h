// Wall-clock sampling: what every thread is doing, whether it runs or not.
//
// sampler.c ticks. For each thread, watch.c has look.c find its stack and timesheet.c weigh it, and
// row.c gathers equal samples. journal.c hands the rows to the background thread, which records
// them.
#ifndef DUNLIN_AGENT_WALL_WALL_H
#define DUNLIN_AGENT_WALL_WALL_H

#include "agent/source/source.h"

extern const struct source wall_source;

#endif
