/* The standard streams, which may be closed, full, or a pipe that nobody reads. */
#ifndef SCREE_CLI_JOB_STREAMS_H
#define SCREE_CLI_JOB_STREAMS_H

/* From now on a write that cannot be done fails, rather than ending the program by a signal or
 * going to a file that took a closed stream's place. */
void guard_streams(void);

/* The commands do not check each write to standard output, since a stream remembers a failure. */
void flush_output(void);

/* The errno of the first flush that found a failure, or 0. */
int output_failure(void);

#endif
