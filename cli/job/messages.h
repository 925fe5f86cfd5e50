/* What goes to standard error. */
#ifndef SCREE_CLI_JOB_MESSAGES_H
#define SCREE_CLI_JOB_MESSAGES_H

#include "job/job.h"

#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Standard error, until the messages are held: then they gather in memory, for rank 0 to print. */
FILE *message_stream(void);
bool hold_messages(void);
const char *held_messages(void);
void print_from_rank(size_t rank, const char *said);

/* Whether standard error is a terminal that can redraw a line. */
bool stderr_is_terminal(void);

void print_error(const char *format, ...) PRINTF_LIKE(1);
void print_hint(const char *format, ...) PRINTF_LIKE(1);

/* The library's diagnostics, and its advice: any number of whole lines. */
void print_diagnostics(const char *lines);
void print_notes(const char *lines);

static inline bool set_failure(struct job *job, enum exit_code code)
{
    job->exit_code = code;
    return false;
}

/* These print an error, set the exit code and are false. */
#define fail_with(job, code, ...) (print_error(__VA_ARGS__), set_failure(job, code))
#define fail_usage(job, ...) fail_with(job, EXIT_BAD_INPUT, __VA_ARGS__)

#endif
