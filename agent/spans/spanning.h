// What a thread does to spans: begins them, ends them, and moves into and out of them.
//
// Invariants: a span that ends is counted once, in the tally of the thread that ends it, or else as
// lost. Its slot then goes to the collector if it has an id, to a board if it is among the slowest,
// or back to the thread.
// Progress: every call ends in a bounded number of steps. A span that is neither sampled nor slow
// writes nothing that another thread uses.
// Callers: the thread whose `own` it is, never nested and not in a signal handler.
#ifndef DUNLIN_AGENT_SPANS_SPANNING_H
#define DUNLIN_AGENT_SPANS_SPANNING_H

#include "agent/spans/slot.h"
#include "agent/spans/token.h"

// Who calls. The two words travel in registers.
struct spanner {
  struct span_own *own;
  uint64_t virtual_thread;  // the id of the one that it is running, or 0
};

// Set once, before any other call. It gives the id of the thread that `own` belongs to.
extern __attribute__((visibility("hidden"))) uint32_t (*spanning_tid_of)(struct span_own *own);

// As in api.h.
uint64_t spanning_begin(struct spanner who, uint32_t name);
void spanning_end(struct spanner who, uint64_t span);
uint64_t spanning_current(struct spanner who);
uint64_t spanning_join(struct spanner who, uint64_t span);
uint64_t spanning_adopt(struct spanner who, uint64_t span);
void spanning_set_trace(struct span_own *own, uint64_t span, struct text trace,
                        uint64_t id_in_trace);
void spanning_add_label(struct span_own *own, uint64_t span, uint32_t label,
                        bool (*share_key)(uint32_t, uint32_t));

// The probes of a method; see agent/bytecode/probe_class.h.

// Gives a span's token, or `cargo` itself when no span began. `cargo` is no span's token, and the
// other probes give it back. `place` is an address in the caller's frame.
uint64_t spanning_enter(struct spanner who, uint32_t name, uint64_t cargo, uintptr_t place);
uint64_t spanning_exit(struct spanner who, uint64_t token);
uint64_t spanning_thrown(struct spanner who, uint64_t token);
uint64_t spanning_delegating(struct spanner who, uint64_t token);
uint64_t spanning_resumed(struct spanner who, uint64_t token);

// The thread has mounted `who.virtual_thread`, or with 0 unmounted one. Gives what nest_switch
// does.
int64_t spanning_switch(struct spanner who);

// Inside a visit, for a span that has just been closed from `state`: counts it, and passes its slot
// on.
void spanning_finish(struct span_own *own, struct span_slot *slot, uint64_t state, int64_t ns);

// For the collector, once the thread can make no more visits. Its tallies must have been taken.
void span_own_forget(struct span_own *own);

// For any thread inside a visit, and for the collector. Ends a span whose end will never be seen,
// and counts it as lost. All that is known is that it lasted for `least_ns`. A call's span is only
// for its own thread, unless that can make no visit.
void span_give_up(uint64_t span, int64_t least_ns);

#endif
