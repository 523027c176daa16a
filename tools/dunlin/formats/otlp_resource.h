// Says which JVM some profiles are of, by OpenTelemetry's semantic conventions.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_RESOURCE_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_RESOURCE_H

#include "tools/dunlin/formats/splitting.h"

// Packs a Resource into the empty `out`. Attributes past a quarter of a message are only counted.
void otlp_resource_pack(struct builder *out, const struct segment *run, struct room room);

#endif
