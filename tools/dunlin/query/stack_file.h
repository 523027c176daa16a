// A file of collapsed stacks in the guise of a recording: one run, with one segment, one event and
// one value. Its times mean nothing.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_STACK_FILE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_STACK_FILE_H

#include "tools/dunlin/query/collapsed_file.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/scope.h"

struct stack_file {
  const char *name;  // its path, or `standard input`
  struct collapsed_file parsed;
  struct sample *samples;  // one for each stack
  struct property properties[2];
  struct revision revision;
  struct builder service;
};

// Whether the path is `-`, a pipe, or a file that is no segment.
bool is_stack_file(const char *path);

// Reads the scope's path, and tells the settled query what the file has. Says why if it cannot, or
// if a selector needs what such a file lacks. Release it whatever the result.
enum status stack_file_open(struct stack_file *file, const struct scope *scope,
                            struct query *query);

// To be freed before the file is released.
struct segment *stack_file_segment(const struct stack_file *file);

void stack_file_release(struct stack_file *file);

#endif
