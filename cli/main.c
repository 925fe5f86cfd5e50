#include "arguments.h"
#include "job/interrupt.h"
#include "job/lost_file.h"
#include "job/messages.h"
#include "job/ranks.h"
#include "job/streams.h"
#include "spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_overview(FILE *to)
{
    (void)fputs("usage: scree COMMAND [FILE] [FLAG...]\n\n"
                "Compiles formulas to OpenCL kernels, to search from many starts or to train a "
                "network.\n\n",
                to);
    for (const struct command *const *command = commands; *command; command++)
        (void)fprintf(to, "  %-10s %s\n", (*command)->name, (*command)->summary);
    (void)fputs(
        "\nFor example: scree minimize -e '(x - 1)^2 + (x*y - 3)^2'\n"
        "'scree COMMAND --help' lists a command's flags, and 'scree --version' the version.\n",
        to);
}

static void print_version(void)
{
    printf("scree %s\n", scree_version());
}

static void explain_unknown_command(const char *name)
{
    struct spelling spelling = { .typed = name, .length = strlen(name) };
    for (const struct command *const *command = commands; *command; command++)
        spelling_offer(&spelling, (*command)->name);
    spelling_offer(&spelling, "--help");
    spelling_offer(&spelling, "--version");

    print_error(name[0] == '-' ? "expected a command before '%s'" : "unknown command '%s'", name);
    if (strncmp(name, "max", strlen("max")) == 0)
        print_hint("'scree minimize' also runs a source whose goal is 'maximize'");
    else if (spelling.best)
        print_hint("did you mean '%s'?", spelling.best);
    else
        print_hint("'scree --help' lists the commands");
}

/* NVIDIA's driver opens eight channels to a GPU, which takes a quarter of a short run. Only a
 * network, whose batches are copied beside its kernels, needs more than one. */
static void spare_channels(const struct command *command)
{
    if (!command || command->bit & (FOR_NETWORKS | FOR_DECODE))
        return;
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    (void)setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
}

static const struct command *find_command(const char *name)
{
    if (strcmp(name, "minimise") == 0)
        name = minimize_command.name;
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return *command;
    return NULL;
}

static void run_command(struct job *job, const char *name, char *const *arguments)
{
    job->command = find_command(name);
    if (!job->command) {
        explain_unknown_command(name);
        job->exit_code = EXIT_BAD_INPUT;
        return;
    }
    if (!job_check(job, scree_options_create(&job->options, &job->error)) ||
        !read_arguments(job, arguments))
        return;
    if (job->help)
        print_command_help(job->command);
    else if (job->version)
        print_version();
    else if (ranks_begin(job, arguments))
        job->command->run(job);
}

static void run(struct job *job, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(message_stream());
        job->exit_code = EXIT_BAD_INPUT;
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_overview(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        print_version();
    } else {
        run_command(job, argv[1], argv + 2);
    }
}

int main(int argc, char **argv)
{
    /* PoCL then compiles each kernel once, into a binary that the cache can keep. */
    (void)setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    if (argc > 1)
        spare_channels(find_command(argv[1]));
    guard_streams();
    exit_on_interrupt();
    exit_on_lost_file();

    struct job job = { .began = seconds_now() };
    if (ranks_join(&job))
        run(&job, argc, argv);

    flush_output();
    if (output_failure())
        (void)fail_with(&job, EXIT_SYSTEM, "cannot write to standard output: %s",
                        strerror(output_failure()));
    ranks_leave(&job);
    job_free(&job);
    return (int)job.exit_code;
}
