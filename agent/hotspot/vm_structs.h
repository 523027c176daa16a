// Look-ups in the tables that HotSpot exports for debuggers. Not for a signal handler.
#ifndef DUNLIN_AGENT_HOTSPOT_VM_STRUCTS_H
#define DUNLIN_AGENT_HOTSPOT_VM_STRUCTS_H

#include <stdbool.h>
#include <stdint.h>

enum { VM_ABSENT = -1 };

// `inside_jvm` is any address in libjvm. False when the library exports no tables.
bool vm_structs_open(const void *inside_jvm);

// An exported symbol of libjvm, or NULL. Works once vm_structs_open was tried.
void *vm_symbol(const char *name);

// `names` lists the spellings of several releases, as in "Thread::_a JavaThread::_a".
// Gives the first that exists: a field's offset or a static field's address, else VM_ABSENT.
intptr_t vm_field(const char *names);

// The same for the size of a type.
intptr_t vm_type_size(const char *names);

// The value of a boolean -XX flag, or NULL when this JVM has no such flag.
bool *vm_flag(const char *name);
bool vm_flag_is_on(const char *name);
bool vm_flag_is_default(const char *name);

#endif
