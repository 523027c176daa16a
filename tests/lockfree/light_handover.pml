/* lockfree/light_handover.h on a processor that delays stores: the owner's wait in a queue, which
 * the collector's barrier empties. No count may be lost or taken twice. */
#define VISITS 3
#define ROUNDS 2

mtype = { MARK, PUT, COUNT };
chan delayed = [4] of { mtype, byte };

byte object, visits;
byte counts[VISITS + 1];
bool is_taken[VISITS + 1];
byte put_but_delayed;

inline land_one(kind, value) {
  delayed ? kind, value;
  if
  :: kind == MARK -> visits = value
  :: kind == PUT -> object = value; put_but_delayed = 0
  :: kind == COUNT -> assert(!is_taken[value]); counts[value]++
  fi
}

active proctype memory() {
  mtype kind;
  byte value;
end:
  do
  :: atomic { land_one(kind, value) }
  od
}

active proctype owner() {
  byte visit, mine, made;
  for (visit : 1 .. VISITS) {
    delayed ! MARK, 2 * visit - 1;
    mine = (put_but_delayed -> put_but_delayed : object);
    if
    :: !mine -> atomic { delayed ! PUT, made + 1; made++; mine = made; put_but_delayed = made }
    :: else
    fi;
    delayed ! COUNT, mine;
    delayed ! MARK, 2 * visit
  }
}

active proctype collector() {
  byte round, removed, noted;
  for (round : 1 .. ROUNDS) {
    atomic { removed = object; object = 0 }
#ifndef NO_BARRIER
    empty(delayed);
#endif
    noted = visits;
#ifndef COLLECTOR_DOES_NOT_WAIT
    (visits % 2 == 0 || visits != noted);
#endif
    if
    :: removed -> assert(!is_taken[removed]); is_taken[removed] = true
    :: else
    fi
  }
}
