// Each command takes the words after its name, which end with NULL, and returns the exit status.
#ifndef DUNLIN_TOOLS_DUNLIN_COMMANDS_H
#define DUNLIN_TOOLS_DUNLIN_COMMANDS_H

int command_run(char **words);
int command_list(char **words);
int command_attach(char **words);
int command_status(char **words);
int command_set(char **words);
int command_stop(char **words);
int command_check(char **words);
int command_info(char **words);
int command_report(char **words);
int command_diff(char **words);
int command_view(char **words);
int command_leaks(char **words);
int command_export(char **words);
int command_save(char **words);
int command_top(char **words);
int command_serve(char **words);
int command_push(char **words);
int command_overhead(char **words);

#endif
