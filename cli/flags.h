/* The table of flags, from which come the parser, the help, the man page and the completions. */
#ifndef SCREE_CLI_FLAGS_H
#define SCREE_CLI_FLAGS_H

#include "commands/commands.h"

/* What the program does with a flag, besides passing it on as an option. */
enum role {
    ROLE_NONE,
    ROLE_EXPRESSION,
    ROLE_DEVICE,
    ROLE_AT,
    ROLE_POINTS,
    ROLE_DATA,
    ROLE_INPUTS,
    ROLE_Y,
    ROLE_VAL_X,
    ROLE_VAL_Y,
    ROLE_MODEL,
    ROLE_WEIGHTS,
    ROLE_TRANSITIONS,
    ROLE_LOSS,
    ROLE_RESUME,
    ROLE_OUTPUT,
    ROLE_PLOT,
    ROLE_NAME,
    ROLE_TOP,
    ROLE_JSON,
    ROLE_QUIET,
    ROLE_HELP,
    ROLE_VERSION
};

struct flag {
    const char *name, *alias;
    const char *placeholder; /* NULL for a switch */
    unsigned commands;
    enum role role;
    const char *option; /* the library's name for it, if it has one */
    const char *help;
};

/* The last has no name. */
extern const struct flag flags[];

#endif
