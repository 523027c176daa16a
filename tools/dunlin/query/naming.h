// How frames are spelled at each level, and which patterns they match.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_NAMING_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_NAMING_H

#include "agent/recording/reader.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/support/memory.h"

const char *frame_kind_name(enum frame_kind kind);

// What is left of a frame once the query has merged what it does not tell apart.
struct frame frame_simplify(struct frame frame, const struct query *query);

// Spells a simplified frame. The symbol's name lives in `scratch`.
struct symbol frame_symbol(const struct function *function, const struct frame *frame,
                           const struct query *query, struct builder *scratch);

// A pattern matches a frame's name, class or library. The package and descriptor are optional.
bool frame_matches(const struct function *function, const struct frame *frame,
                   const struct patterns *patterns, struct builder *scratch);

// Turns `(I[Ljava/lang/String;)V` into `(int,java.lang.String[])`.
void add_parameters(struct builder *name, struct text descriptor);

// The same without packages: `(int,String[])`.
void add_short_parameters(struct builder *name, struct text descriptor);

// Turns it into `:void`.
void add_result(struct builder *name, struct text descriptor);

#endif
