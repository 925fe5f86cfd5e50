#include "commands/generated.h"

#include "print/json.h"

#include <stdio.h>

void print_generated(struct job *job, generator *generate)
{
    char *source = NULL;
    if (!job_load_problem(job) ||
        !job_check(job, generate(&source, job->problem, job->options, &job->error)))
        return;
    if (job->json) {
        struct json json = { 0 };
        json_begin_object(&json, NULL);
        json_variables(&json, job->problem);
        json_string(&json, "source", source);
        json_end_object(&json);
    } else if (!job->output) {
        (void)fputs(source, stdout);
    }
    scree_text_free(source);
}
