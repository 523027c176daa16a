// Stacks with two amounts that only grow, in bounded memory. A scraper subtracts one answer from
// the next, so an amount stays with the stack that it was first given to.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_PILES_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_PILES_H

#include "tools/dunlin/query/profile.h"

enum { PILE_VALUES = 2 };

struct piles {
  struct symbols symbols;
  struct pile *items;
  size_t count, capacity;
  struct id_map by_call;
  size_t *room;  // bytes left, which several may share
  size_t taken;
};

struct piles piles_create(size_t *room);
void piles_release(struct piles *piles);

// Adds the self values of a profile without groups, and adds their sum to `sum`. Without room, a
// new stack keeps the callers that are known, and ends in `[overflow]`.
void piles_add(struct piles *piles, const struct profile *profile, uint64_t sum[PILE_VALUES]);

// Adds a stack of one mark.
void piles_add_mark(struct piles *piles, const char *mark, const uint64_t values[PILE_VALUES]);

// Adds them all to a profile's self values.
void piles_copy(const struct piles *piles, struct profile *profile);

#endif
