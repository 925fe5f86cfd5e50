/* Prepares a fit, and runs it on one data set or on a batch. */
#include "fit/fitting.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_ENTANGLED_ROWS 5000 /* where the time grows as their square */

static bool check_request(const struct fitting *fitting, struct error *error)
{
    const struct search_options *options = fitting->options;
    const struct dataset *data = fitting->data;
    const struct problem *problem = fitting->model.problem;
    if (options->method == METHOD_LM && fitting->general) {
        (void)fail_input(
            error,
            "the method lm takes no constraint, no sum over the data and at most %d variables",
            MAX_KERNEL_VARIABLES);
        error_hint(error, "leave out --method");
        return false;
    }
    if (fitting->model.reads_all_rows && data->longest > MOST_ENTANGLED_ROWS) {
        (void)fail_at(error, problem->first_data,
                      "this sums over the data for each row, which takes too long for %zu rows: "
                      "the most is %d",
                      data->longest, MOST_ENTANGLED_ROWS);
        error_hint(error, data->is_batch ? "give the sum's value as a column"
                                         : "write it as 'minimize sum((L - R)^2 for row in data)'");
        return false;
    }
    if (options->initial && data->is_batch && options->starts != 1 && options->starts != data->sets)
        return fail_input(
            error, "init has %" PRIu64 " rows, but needs one, or one for each of the %zu data sets",
            options->starts, data->sets);
    return !options->initial ||
           box_check_starts(&fitting->model.box, problem, options->initial, options->starts, error);
}

static bool check_enough(const struct fitting *fitting, double terms, struct error *error)
{
    const struct model *model = &fitting->model;
    if (are_enough(model, terms))
        return true;
    (void)fail_input(error, "%s %.0f usable value%s, too few to fit %zu variable%s",
                     fitting->data->is_batch ? "no data set has more than" : "the data has", terms,
                     terms == 1 ? "" : "s", model->free_count, model->free_count == 1 ? "" : "s");
    if (fitting->data->is_batch && !fitting->data->table.groups.count)
        error_hint(error, "a 2-D array has a row for each data set; save one set as a 1-D array");
    return false;
}

static bool build_programs(struct fitting *fitting, struct fit_program wanted, struct error *error)
{
    const struct search_options *options = fitting->options;
    size_t more = fitting->data->is_batch ? options->more_device_count : 0;
    fitting->program = wanted;
    fitting->more_programs = ALLOCATE(struct fit_program, options->more_device_count);
    bool ok = (fitting->more_programs || fail_memory(error)) &&
              fit_program_build(&fitting->program, KERNEL_DESCEND, &fitting->model, fitting->data,
                                fitting->device, options->lanes, error);
    for (size_t i = 0; ok && i < more; i++) {
        fitting->more_programs[i] = wanted;
        ok = fit_program_build(&fitting->more_programs[i], KERNEL_DESCEND, &fitting->model,
                               fitting->data, options->more_devices[i], options->lanes, error);
    }
    return ok;
}

static bool prepare(struct fitting *fitting, struct problem *problem, struct error *error)
{
    const struct search_options *options = fitting->options;
    struct model *model = &fitting->model;
    if (!fitting->data->is_batch && fits_need_all_rows(problem)) {
        if (!bind_rows(problem, fitting->data, 0, error))
            return false;
        if (problem->graph.data_rows > 0)
            fold_data_sums(problem);
    }
    if (!model_make(model, problem, options->start_low, options->start_high, error))
        return false;
    fitting->general = (options->method != METHOD_AUTO && options->method != METHOD_LM) ||
                       problem->constraints.count || model->n > MAX_KERNEL_VARIABLES ||
                       model->reads_all_rows;
    if (!check_request(fitting, error) ||
        !check_enough(fitting, (double)(fitting->data->longest * model->fits), error))
        return false;
    if (fitting->general)
        return true;

    struct row_evaluator rows;
    bool ok = (row_evaluator_make(&rows, model) && find_symmetries(&fitting->symmetries, &rows)) ||
              fail_memory(error);
    row_evaluator_free(&rows);
    /* In a batch the descents are the refinement too: f32 before them would save nothing. */
    bool has_f64 = device_describe(fitting->device)->has_f64;
    bool may_narrow =
        options->precision == PRECISION_F32 && !(fitting->data->is_batch && options->polish);
    struct fit_program wanted = { .f64 = options->precision == PRECISION_F64 ||
                                         (has_f64 && !may_narrow),
                                  .shares = fitting->data->longest <= longest_batched(fitting) };
    return ok && build_programs(fitting, wanted, error);
}

static bool report_one_set(struct worker *worker, struct error *error)
{
    struct fitting *fitting = worker->fitting;
    struct fit_result *result = fitting->result;
    if (!fitting->found->best.x) {
        free(result->covariance);
        result->covariance = NULL;
        return true;
    }
    if (!check_enough(fitting, worker->polisher.here.terms, error))
        return false;
    result->rows = (uint64_t)worker->polisher.here.rows;
    result->rows_left_out = fitting->data->longest - result->rows;
    result->freedom = worker->estimate.freedom;
    note_rows_left_out(result->rows_left_out, fitting->data->longest, &fitting->found->advice);
    advise_on_one_set(worker, fitting->found);
    result->errors = worker->estimate.errors;
    worker->estimate.errors = NULL;
    return true;
}

static bool fit_alone(struct fitting *fitting, struct error *error)
{
    size_t n = fitting->model.n;
    struct worker worker;
    bool ok = worker_open(&worker, fitting, room_for_one_set(fitting), 0, error);
    worker.leads = true;
    worker.estimate.covariance = fitting->result->covariance = allocate(n, n * sizeof(double));
    ok = ok && (worker.estimate.covariance || fail_memory(error)) &&
         fit_one_set(&worker, 0, fitting->found, error) && report_one_set(&worker, error);
    fitting->found->search_seconds = watch_seconds(&fitting->watch);
    worker_close(&worker);
    return ok;
}

bool fit_run(struct problem *problem, const struct dataset *data, struct device *device,
             const struct search_options *options, struct search_result *found,
             struct fit_result *result, struct error *error)
{
    *found = (struct search_result){ .chance_of_new = NAN };
    *result = (struct fit_result){ 0 };
    struct fitting fitting = { .options = options,
                               .data = data,
                               .device = device,
                               .found = found,
                               .result = result,
                               .watch = watch_start(options) };
    bool ok = prepare(&fitting, problem, error);
    watch_built(&fitting.watch, fitting.watch.began);
    ok = ok && (data->is_batch ? fit_batch : fit_alone)(&fitting, error);
    found->compile_seconds = fitting.watch.build_seconds;
    found->f64 |= fitting.program.f64;
    result->rows_left_out += data->table.rows_left_out;
    if (ok && !fitting.interrupted) {
        fitting.watch.fraction = 1;
        watch_report(&fitting.watch);
    }
    if (fitting.interrupted || fitting.watch.interrupted)
        found->status = SEARCH_INTERRUPTED;

    long_set_close(&fitting.long_set);
    fit_program_free(&fitting.program);
    for (size_t i = 0; fitting.more_programs && i < options->more_device_count; i++)
        fit_program_free(&fitting.more_programs[i]);
    free(fitting.more_programs);
    free(fitting.symmetries.items);
    model_free(&fitting.model);
    return ok;
}

void fit_result_free(struct fit_result *result)
{
    free(result->errors);
    free(result->covariance);
    free(result->table);
}
