#include "agent/recording/ledger_layout.h"

#define DECADE(ns) (ns), (ns) / 2 * 3, (ns) / 2 * 5, (ns) / 2 * 7, (ns)*5, (ns) / 2 * 15

const uint64_t ledger_edges_ns[LEDGER_EDGES] = {
    10000,
    25000,
    50000,
    DECADE(UINT64_C(100000)),
    DECADE(UINT64_C(1000000)),
    DECADE(UINT64_C(10000000)),
    DECADE(UINT64_C(100000000)),
    DECADE(UINT64_C(1000000000)),
    DECADE(UINT64_C(10000000000)),
    UINT64_C(100000000000),
};
