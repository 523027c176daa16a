// Restrictions that JVMs meet in production, for a command's `before_exec`. Each exits with 126
// when it cannot be put in place.
#ifndef DUNLIN_TESTS_JVM_HARNESS_CONFINE_H
#define DUNLIN_TESTS_JVM_HARNESS_CONFINE_H

#include <sys/resource.h>

// Leaves no capability, so that the kernel treats root as an ordinary user. The user id stays,
// because the JDKs may be in root's home.
void drop_privileges();
// As a container's default seccomp profile does.
void forbid_perf();
void set_limit(int resource, rlim_t limit);

#endif
