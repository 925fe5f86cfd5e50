/* One run of the program: its arguments, and the handles that it has opened. */
#ifndef SCREE_CLI_JOB_H
#define SCREE_CLI_JOB_H

#include "scree/scree.h"

#define STANDARD_OUTPUT "/dev/stdout"

enum exit_code {
    EXIT_ANSWER = 0,
    EXIT_NO_ANSWER = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_SYSTEM = 3,
    EXIT_INTERRUPTED = 130
};

struct data_argument {
    const char *text;
    bool is_operand; /* so it is a path, even if it holds a = */
};

struct job {
    const struct command *command;
    double began; /* by seconds_now() */

    /* The arguments that the program needs itself. Each is NULL where it was not given. */
    const char *path, *expression, *device_choice;
    const char *at, *points_path, *output, *plot_path, *name, *top;
    struct data_argument *data;
    size_t data_count;
    bool json, quiet, help, version;
    scree_options *options; /* all the others */

    scree_problem *problem;
    scree_points *points;
    scree_device *device;
    scree_file *plot;
    size_t notes_shown; /* bytes of the data's notes */

    scree_error *error;
    enum exit_code exit_code;
};

double seconds_now(void);

/* A path that - may stand for. */
const char *input_path(const char *path);

/* Whether a call succeeded. If not, this reports job->error and sets the exit code. */
bool job_check(struct job *job, scree_status status);

/* These report their own failures too. */
bool job_load_problem(struct job *job); /* and its data */
bool job_read_points(struct job *job);
bool job_open_device(struct job *job);
bool job_open_plot(struct job *job); /* if one is asked for */

/* Those that are new since the last call. */
void job_show_data_notes(struct job *job);

/* Then the file is all that standard output gets. */
bool job_output_is_stdout(const struct job *job);

void job_free(struct job *job);

#endif
