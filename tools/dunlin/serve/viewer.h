// The viewer's page, over the part of the recording that a request chooses.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_VIEWER_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_VIEWER_H

#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/serve/follower.h"
#include "tools/dunlin/support/human.h"

// An entity tag, which changes whenever the recording does.
struct phrase viewer_version(const struct follower *follower);

// For a worker, as which it ends. It releases nothing.
int viewer_write_page(const struct follower *follower, struct inquiry *inquiry, FILE *out);

#endif
