/* Finds the flag or command that a mistyped or shortened one stands for. */
#ifndef SCREE_CLI_SPELLING_H
#define SCREE_CLI_SPELLING_H

#include <stddef.h>

/* Set `typed` and `length`, then offer every candidate. */
struct spelling {
    const char *typed;
    size_t length;
    const char *best; /* NULL while none is close */
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *candidate);

#endif
