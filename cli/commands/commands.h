/* The commands, each of which has a file. */
#ifndef SCREE_CLI_COMMANDS_COMMANDS_H
#define SCREE_CLI_COMMANDS_COMMANDS_H

#include "job/command.h"

extern const struct command devices_command, diff_command, eval_command, compile_command,
    minimize_command, solve_command, fit_command, train_command, predict_command, decode_command,
    inspect_command;

/* In the order of the help, and then NULL. */
extern const struct command *const commands[];

#endif
