/* The frame table's hand-over (lockfree/handover.h): an owner adds samples while a merger takes its
 * chains and gives them back to a pool. Spin checks every interleaving for a chain with two holders
 * and for a sample that is lost or merged twice. It assumes sequential consistency; the memory
 * orders are ThreadSanitizer's to check.
 *
 * Each of these definitions breaks the protocol, to show that the model notices:
 *   OWNER_DOES_NOT_MARK      the owner reads the slot without making it busy
 *   MERGER_DOES_NOT_COMPARE  the merger empties the slot without checking it again */

#define SAMPLES 4
#define CHAINS 2
#define EMPTY 0
#define BUSY 255

byte slot = EMPTY;
bool taken[CHAINS + 1];   /* the pool; chains are numbered from 1 */
byte samples[CHAINS + 1]; /* a bit for each sample in the chain */
byte holders[CHAINS + 1];
byte added, merged;
bool owner_done;

inline hold(chain) {
  atomic { holders[chain]++; assert(taken[chain] && holders[chain] == 1) }
}

active proctype owner() {
  byte number, own;
  for (number : 0 .. SAMPLES - 1) {
#ifdef OWNER_DOES_NOT_MARK
    own = slot;
#else
    atomic { own = slot; slot = BUSY }
#endif
    if
    :: own == EMPTY ->
      if
      :: atomic { !taken[1] -> taken[1] = true; own = 1; samples[own] = 0 }
      :: atomic { !taken[2] -> taken[2] = true; own = 2; samples[own] = 0 }
      :: skip /* other threads have emptied the pool */
      fi
    :: else
    fi;
    if
    :: own != EMPTY ->
      hold(own);
      samples[own] = samples[own] | 1 << number;
      added = added | 1 << number;
      holders[own]--
    :: else
    fi;
    slot = own
  }
  owner_done = true
}

active proctype merger() {
  byte seen;
  bool last;
  do
  :: last -> break
  :: else ->
    last = owner_done;
    seen = slot;
    atomic {
      if
#ifdef MERGER_DOES_NOT_COMPARE
      :: seen != EMPTY && seen != BUSY -> slot = EMPTY
#else
      :: seen != EMPTY && seen != BUSY && slot == seen -> slot = EMPTY
#endif
      :: else -> seen = EMPTY
      fi
    }
    if
    :: seen != EMPTY ->
      hold(seen);
      assert((merged & samples[seen]) == 0);
      merged = merged | samples[seen];
      holders[seen]--;
      taken[seen] = false
    :: else
    fi
  od;
  assert(merged == added && slot == EMPTY && !taken[1] && !taken[2])
}
