/* The program under mpirun. Rank 0 alone prints; another's error goes to it, and ends them all.
 * For a process that is alone, these do nothing. */
#ifndef SCREE_CLI_JOB_RANKS_H
#define SCREE_CLI_JOB_RANKS_H

#include "job/job.h"

/* Before anything is printed. */
bool ranks_join(struct job *job);

/* Once the arguments are read. Whether this rank is to run the command. */
bool ranks_begin(struct job *job, char *const *arguments);

/* Whether every rank has come this far. */
bool ranks_agree(struct job *job);

/* After a call that the ranks made together, and whose failure they therefore all have. */
void ranks_note(struct job *job, scree_status status);

/* Gives every rank the same exit code. */
void ranks_leave(struct job *job);

bool job_leads(const struct job *job);

#endif
