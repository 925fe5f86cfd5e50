#include "commands/commands.h"
#include "commands/generated.h"

#include <ctype.h>
#include <string.h>

#define MAX_NAME 256

/* The file's stem, with _ for each run of what an identifier cannot hold; f where that fails. */
static void name_after_file(char name[MAX_NAME], const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *stem = slash ? slash + 1 : path;
    const char *dot = strrchr(stem, '.');
    const char *end = dot && dot > stem ? dot : stem + strlen(stem);

    size_t length = 0;
    bool after_gap = false;
    for (const char *at = stem; at < end && length < MAX_NAME - sizeof "f_0"; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_') {
            after_gap = length > 0;
            continue;
        }
        if (length == 0 && isdigit((unsigned char)*at)) {
            name[length++] = 'f';
            after_gap = true;
        }
        if (after_gap)
            name[length++] = '_';
        name[length++] = *at;
        after_gap = false;
    }
    if (length == 0)
        name[length++] = 'f';
    name[length] = '\0';
}

static void run(struct job *job)
{
    if (job->path && !job->name) {
        char name[MAX_NAME];
        name_after_file(name, job->path);
        if (!job_check(job, scree_options_set(job->options, "name", name, &job->error)))
            return;
    }
    print_generated(job, scree_compile);
}

const struct command compile_command = {
    .name = "compile",
    .bit = FOR_COMPILE,
    .operands = "FILE [FLAG...]",
    .summary = "write OpenCL, CUDA or C for the value and the derivatives",
    .details =
        "Writes source that stands alone, for a function or a loss. Its first comment says how\n"
        "to call it. The default precision is f32. FILE is - for standard input.\n",
    .run = run,
};
