// Packs an OTLP export request: a resource for each run, and in it a profile for each value.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_WRITER_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_WRITER_H

#include "tools/dunlin/query/profile.h"

struct otlp_writer;

// For one message of any size.
struct otlp_writer *otlp_writer_create(void);

// As for otlp_messages. The writer keeps no pointer to them.
void otlp_writer_add_run(struct otlp_writer *writer, const struct profile *profiles, size_t count,
                         const struct segment *run);

// Not compressed. It holds until the writer is freed.
struct text otlp_writer_finish(struct otlp_writer *writer);

void otlp_writer_free(struct otlp_writer *writer);

#endif
