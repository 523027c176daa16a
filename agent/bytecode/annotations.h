// As much of annotations as the rewriter needs (JVMS 4.7.16).
#ifndef DUNLIN_AGENT_BYTECODE_ANNOTATIONS_H
#define DUNLIN_AGENT_BYTECODE_ANNOTATIONS_H

#include "agent/bytecode/class_file.h"

// Gives the index of its type. Fails the input when annotations nest unreasonably deep.
uint16_t take_annotation(struct input *in);

// Given the body of a method's RuntimeVisibleAnnotations.
bool annotations_mark_intrinsic(const struct class_file *file, struct input in);

#endif
