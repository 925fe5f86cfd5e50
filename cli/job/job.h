/* One run of the program: its arguments, and the handles that it has opened. */
#ifndef SCREE_CLI_JOB_JOB_H
#define SCREE_CLI_JOB_JOB_H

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
    const char *y_path, *val_x_path, *val_y_path, *weights_path, *loss;
    struct data_argument *data; /* of a problem; a network's inputs; or what is to be decoded */
    size_t data_count;
    const char **transitions; /* the files of --transitions */
    size_t transitions_count;
    bool auto_transitions, reads_standard_input;
    bool resume, json, quiet, help, version;
    scree_options *options; /* all the others */

    scree_cluster *cluster;
    bool has_parted; /* The ranks know of a failure, and make no more calls together. */

    scree_problem *problem;
    scree_model *model;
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

/* The same, for a call that Ctrl-C may have made fail. */
bool job_check_long_call(struct job *job, scree_status status);

/* The same, for one that the ranks made together. Only rank 0 has anything to report. */
bool job_check_shared_call(struct job *job, scree_status status);

/* Takes `length` bytes of text or, if `text` is NULL, the file `name`. */
typedef scree_status source_parser(struct job *job, const char *name, const char *text,
                                   size_t length);

/* These report their own failures too. */
bool job_load_source(struct job *job, source_parser *parse);
bool job_load_problem(struct job *job); /* and its data */
bool job_read_points(struct job *job);
bool job_open_device(struct job *job);
bool job_open_shared_device(struct job *job); /* once every rank is ready */
bool job_open_plot(struct job *job);          /* if one is asked for */

/* Those that are new since the last call. */
void job_show_data_notes(struct job *job);

/* Then the file is all that standard output gets. */
bool job_output_is_stdout(const struct job *job);

void job_free(struct job *job);

#endif
