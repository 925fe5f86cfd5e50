#include "commands/search.h"

#include "job/messages.h"
#include "job/progress.h"
#include "job/streams.h"
#include "plot/findings_plot.h"

#include <stdio.h>

static void print_result(const struct findings *found)
{
    const struct job *job = found->job;
    if (job->json)
        print_findings_json(found);
    else if (!job_output_is_stdout(job))
        print_findings_table(found);
    if (job->quiet)
        return;
    flush_output(); /* so that the notes come last, where they are seen */
    print_diagnostics(scree_result_cause(found->result));
    print_notes(scree_result_advice(found->result));
    if (job->json && found->quarry == ROOTS && scree_result_describe(found->result)->more_solutions)
        print_notes("there are more roots than those listed; --top N sets the limit\n");
}

static bool load_init(struct job *job)
{
    if (!job->points_path)
        return true;
    if (!job_read_points(job))
        return false;
    if (scree_points_count(job->points) == 0)
        return fail_usage(job, "'%s' has no rows to start from", job->points_path);
    return job_check(
        job, scree_options_set_matrix(job->options, "init", scree_points_values(job->points),
                                      scree_points_count(job->points),
                                      scree_problem_variable_count(job->problem), &job->error));
}

static enum exit_code exit_code_of(scree_outcome outcome)
{
    if (outcome == SCREE_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return outcome == SCREE_CONVERGED ? EXIT_ANSWER : EXIT_NO_ANSWER;
}

void run_search(struct job *job, enum quarry quarry)
{
    if (!job_load_problem(job) || !load_init(job) || !job_open_plot(job) ||
        !job_open_shared_device(job))
        return;
    struct progress_bar bar;
    scree_result *result = NULL;
    progress_begin(&bar, job->options, COUNT_STARTS, job->quiet);
    scree_status status = (quarry == ROOTS  ? scree_solve
                           : quarry == FITS ? scree_fit
                                            : scree_minimize)(&result, job->problem, job->device,
                                                              job->options, &job->error);
    progress_end(&bar);
    job_show_data_notes(job);

    if (job_check_shared_call(job, status)) {
        struct findings found = { job, quarry, result, scree_problem_variable_count(job->problem) };
        if (!job->plot || (quarry == FITS ? plot_fit : plot_findings)(job, &found)) {
            print_result(&found);
            job->exit_code = exit_code_of(scree_result_describe(result)->outcome);
        }
    }
    scree_result_free(result);
}
