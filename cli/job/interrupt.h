/* Ctrl-C. */
#ifndef SCREE_CLI_JOB_INTERRUPT_H
#define SCREE_CLI_JOB_INTERRUPT_H

#include <stdbool.h>

/* From now on Ctrl-C ends the program with EXIT_INTERRUPTED. */
void exit_on_interrupt(void);

/* From now on the first Ctrl-C is only noted, and a second ends the program. */
void note_first_interrupt(void);
bool was_interrupted(void);

/* mpirun passes Ctrl-C on as SIGTERM. */
void take_termination_as_interrupt(void);

#endif
