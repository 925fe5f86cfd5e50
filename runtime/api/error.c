#include "api/handles.h"

#include <stdlib.h>
#include <string.h>

struct scree_error {
    const char *message, *report;
};

/* Stands in where there is no memory for the real one. */
static const scree_error no_memory = { "out of memory", "error: out of memory\n" };

static scree_error *error_create(const char *message, const struct text *report)
{
    size_t message_size = strlen(message) + 1;
    size_t report_size = report->length + 1;
    scree_error *error = report->failed ? NULL : malloc(sizeof *error + message_size + report_size);
    if (!error)
        return (scree_error *)&no_memory;
    char *bytes = (char *)(error + 1);
    error->message = memcpy(bytes, message, message_size);
    error->report = memcpy(bytes + message_size, text_string(report), report_size);
    return error;
}

scree_status report_failure(scree_error **out, const struct error *cause,
                            const struct source *source)
{
    if (out) {
        struct text report = { 0 };
        source_render(source, cause, SEVERITY_ERROR, &report);
        *out = error_create(cause->message, &report);
        text_free(&report);
        if (*out == &no_memory)
            return SCREE_SYSTEM_FAILURE;
    }
    return cause->kind == ERROR_INPUT ? SCREE_BAD_INPUT : SCREE_SYSTEM_FAILURE;
}

scree_status report_problem_failure(scree_error **out, const struct error *cause,
                                    const scree_problem *problem)
{
    struct error explained = *cause;
    graph_explain_failure(&problem->problem.graph, &explained);
    return report_failure(out, &explained, explained.span.end ? &problem->source : NULL);
}

const char *scree_error_message(const scree_error *error)
{
    return error->message;
}

const char *scree_error_report(const scree_error *error)
{
    return error->report;
}

void scree_error_free(scree_error *error)
{
    if (error != &no_memory)
        free(error);
}
