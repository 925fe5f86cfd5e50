#include "job/job.h"

#include "job/interrupt.h"
#include "job/messages.h"
#include "job/ranks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#define FIRST_READ 65536
#define LAST_READ ((size_t)1 << 27) /* The library refuses a source long before this. */

double seconds_now(void)
{
    struct timespec now = { 0 };
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool job_check(struct job *job, scree_status status)
{
    if (status == SCREE_OK)
        return true;
    print_diagnostics(scree_error_report(job->error));
    job->exit_code = status == SCREE_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_SYSTEM;
    return false;
}

/* Ctrl-C also reaches the driver's compiler, whose failure is then no news. */
bool job_check_long_call(struct job *job, scree_status status)
{
    if (status == SCREE_SYSTEM_FAILURE && was_interrupted())
        return fail_with(job, EXIT_INTERRUPTED, "interrupted before there was a result");
    return job_check(job, status);
}

bool job_check_shared_call(struct job *job, scree_status status)
{
    ranks_note(job, status);
    return job_check_long_call(job, status) && job_leads(job);
}

/* NULL on failure, with errno set. */
static char *read_standard_input(size_t *length)
{
    char *bytes = NULL;
    *length = 0;
    for (size_t capacity = FIRST_READ;; capacity *= 2) {
        char *grown = realloc(bytes, capacity);
        if (!grown)
            break;
        bytes = grown;
        *length += fread(bytes + *length, 1, capacity - *length, stdin);
        if (ferror(stdin))
            break;
        if (feof(stdin) || capacity == LAST_READ)
            return bytes;
    }
    free(bytes);
    return NULL;
}

static bool load_standard_input(struct job *job, source_parser *parse)
{
    size_t length = 0;
    char *source = read_standard_input(&length);
    if (!source)
        return fail_with(job, EXIT_SYSTEM, "cannot read standard input: %s", strerror(errno));
    bool ok = job_check(job, parse(job, "<stdin>", source, length));
    free(source);
    return ok;
}

static bool load_file(struct job *job, source_parser *parse)
{
    if (job_check(job, parse(job, job->path, NULL, 0)))
        return true;
    if (strpbrk(job->path, "^*+(=") && access(job->path, F_OK) != 0)
        print_hint("to give a formula in place of a file, write -e '%s'", job->path);
    return false;
}

const char *input_path(const char *path)
{
    return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

static bool load_data(struct job *job, struct data_argument data)
{
    size_t length = strcspn(data.text, "=/");
    bool is_column = !data.is_operand && data.text[length] == '=' && access(data.text, F_OK) != 0;
    char *column = is_column ? strndup(data.text, length) : NULL;
    if (is_column && !column)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    const char *path = input_path(is_column ? data.text + length + 1 : data.text);
    bool ok = job_check(
        job, scree_problem_read_data(job->problem, column, path, job->options, &job->error));
    free(column);
    return ok;
}

void job_show_data_notes(struct job *job)
{
    const char *notes = scree_problem_data_notes(job->problem);
    if (!job->quiet)
        print_notes(notes + job->notes_shown);
    job->notes_shown = strlen(notes);
}

bool job_load_source(struct job *job, source_parser *parse)
{
    if (job->expression)
        return job_check(job, parse(job, "<expression>", job->expression, strlen(job->expression)));
    return (strcmp(job->path, "-") == 0 ? load_standard_input : load_file)(job, parse);
}

static scree_status parse_problem(struct job *job, const char *name, const char *text,
                                  size_t length)
{
    return text ? scree_problem_parse(&job->problem, name, text, length, job->options, &job->error)
                : scree_problem_read(&job->problem, name, job->options, &job->error);
}

bool job_load_problem(struct job *job)
{
    bool ok = job_load_source(job, parse_problem);
    if (ok && !job->quiet)
        print_diagnostics(scree_problem_warnings(job->problem));
    for (size_t i = 0; ok && i < job->data_count; i++)
        ok = load_data(job, job->data[i]);
    if (ok)
        job_show_data_notes(job);
    return ok;
}

bool job_read_points(struct job *job)
{
    return job_check(job, scree_points_read(&job->points, job->problem,
                                            input_path(job->points_path), NULL, &job->error));
}

bool job_open_device(struct job *job)
{
    return job_check(job, scree_device_open(&job->device, job->device_choice, &job->error));
}

bool job_open_shared_device(struct job *job)
{
    return job_check(job, scree_cluster_open_device(&job->device, job->cluster, job->device_choice,
                                                    &job->error)) &&
           ranks_agree(job);
}

bool job_open_plot(struct job *job)
{
    if (!job->plot_path || !job_leads(job))
        return true;
    const char *ending = strrchr(job->plot_path, '.');
    if (!ending || strcasecmp(ending, ".svg") != 0)
        return fail_usage(job, "--plot must be a name that ends in .svg, not '%s'", job->plot_path);
    if (job->output && scree_file_is_same(job->plot_path, job->output))
        return fail_usage(job, "--plot and --output cannot both be %s", job->output);
    return job_check(job, scree_file_create(&job->plot, job->plot_path, &job->error));
}

bool job_output_is_stdout(const struct job *job)
{
    return job->output && strcmp(job->output, STANDARD_OUTPUT) == 0;
}

void job_free(struct job *job)
{
    free(job->data);
    free((void *)job->transitions);
    scree_file_free(job->plot);
    scree_device_free(job->device);
    scree_points_free(job->points);
    scree_problem_free(job->problem);
    scree_model_free(job->model);
    scree_options_free(job->options);
    scree_error_free(job->error);
    scree_cluster_free(job->cluster);
}
