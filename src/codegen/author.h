/* The state of one standalone file, shared by standalone.c and standalone_loss.c. */
#ifndef SCREE_CODEGEN_AUTHOR_H
#define SCREE_CODEGEN_AUTHOR_H

#include "codegen/function.h"
#include "ir/problem.h"

#define MAX_NAMED 64

struct author {
    struct problem *problem;
    struct unit unit;
    const struct dialect *dialect;
    const char *name, *real;
    struct frame frame;
    char *names[INPUT_COUNT][MAX_NAMED];
    struct text prototypes, body;
    node_id value, gradient;
};

enum linkage { LINKAGE_HELPER, LINKAGE_FUNCTION, LINKAGE_KERNEL };

/* In `signature`, NAME stands for the prefix, and `real`, `global` and `uint` are spelled as the
 * target has them. */
void write_signature(struct author *a, enum linkage linkage, const char *signature);

/* Ends a function whose signature has been written. Given an `opening`, it is a kernel that finds
 * its `row` and then runs those lines. */
void write_block(struct author *a, const struct function *function, const char *opening);

/* Ends a kernel, which runs these lines for each `row`. */
void write_for_each_row(struct author *a, const struct text *lines);

/* Gives the user's own names to scalar variables and params, where the language allows. */
void name_elements(struct author *a);

void author_free(struct author *a);

/* standalone_loss.c */
void write_loss(struct author *a);

#endif
