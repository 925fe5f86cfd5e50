/* Finds the name that a mistyped one most likely stands for. */
#ifndef SCREE_SUPPORT_SUGGEST_H
#define SCREE_SUPPORT_SUGGEST_H

#include "support/error.h"

/* Start from { .typed = name }, then offer every candidate. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while none is close; else the first of the closest */
    unsigned distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* Sets the hint to "did you mean 'best'?", if there is a best. */
void suggestion_hint(const struct suggestion *suggestion, struct error *error);

#endif
