/* Room for deep recursion, whatever stack the caller's thread has. */
#ifndef SCREE_SUPPORT_STACK_H
#define SCREE_SUPPORT_STACK_H

#include "support/error.h"

typedef bool stack_job(void *context);

/* Waits for the job, and gives its result. Sets `error` only if there was no such stack. */
bool run_on_deep_stack(stack_job *job, void *context, struct error *error);

#endif
