/* What a command is, to the parser and to the ranks. */
#ifndef SCREE_CLI_JOB_COMMAND_H
#define SCREE_CLI_JOB_COMMAND_H

#include "job/job.h"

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

#endif
