/* The commands, each of which has a file. */
#ifndef SCREE_CLI_COMMANDS_H
#define SCREE_CLI_COMMANDS_H

#include "job.h"

enum command_bit {
    FOR_DEVICES = 1,
    FOR_DIFF = 2,
    FOR_EVAL = 4,
    FOR_COMPILE = 8,
    FOR_MINIMIZE = 16,
    FOR_SOLVE = 32,
    FOR_FIT = 64,
    FOR_INSPECT = 128,
    FOR_TRAIN = 256,
    FOR_PREDICT = 512,
    FOR_DECODE = 1024,
    FOR_NETWORKS = FOR_TRAIN | FOR_PREDICT,
    FOR_SEARCHES = FOR_MINIMIZE | FOR_SOLVE | FOR_FIT,
    FOR_DATA = FOR_EVAL | FOR_SEARCHES,
    FOR_SOURCES = FOR_DIFF | FOR_EVAL | FOR_COMPILE | FOR_SEARCHES | FOR_NETWORKS,
    FOR_ALL = FOR_DEVICES | FOR_INSPECT | FOR_DECODE | FOR_SOURCES
};

struct command {
    const char *name;
    enum command_bit bit;
    const char *operands, *summary;
    const char *details; /* whole lines */
    void (*run)(struct job *job);
};

extern const struct command devices_command, diff_command, eval_command, compile_command,
    minimize_command, solve_command, fit_command, train_command, predict_command, decode_command,
    inspect_command;

/* In the order of the help, and then NULL. */
extern const struct command *const commands[];

#endif
