/* The flags: reading them, and describing them. */
#ifndef SCREE_CLI_ARGUMENTS_H
#define SCREE_CLI_ARGUMENTS_H

#include "commands/commands.h"

/* `arguments` follow the command's name, and end in NULL. This reports its own failure. */
bool read_arguments(struct job *job, char *const *arguments);

void print_command_help(const struct command *command);

#endif
