// Exit statuses, and one-line messages on standard error. Any text is safe to pass.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_MESSAGES_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_MESSAGES_H

enum status { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_BAD_USAGE = 2 };

__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

// Each says its message and gives its status.
#define FAIL(...) (say(__VA_ARGS__), STATUS_FAILED)
#define BAD_USAGE(...) (say(__VA_ARGS__), STATUS_BAD_USAGE)

#endif
