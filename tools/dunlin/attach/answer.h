// HotSpot's answer to the `load` command.
#ifndef DUNLIN_TOOLS_DUNLIN_ATTACH_ANSWER_H
#define DUNLIN_TOOLS_DUNLIN_ATTACH_ANSWER_H

// NULL when the answer tells of success. Otherwise the JVM's words, which may be empty.
const char *answer_complaint(const char *answer);

#endif
