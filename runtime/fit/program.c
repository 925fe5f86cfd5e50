#include "fit/program.h"

#include "codegen/objective.h"
#include "fit/estimate.h"
#include "fit/layout.h"
#include "optim/inputs.h"

#include <stdlib.h>

#define GPU_GROUP_SIZE 64
#define SHORT_ROW_WORK 150

static void add_names(struct text *source, const struct fit_program *program,
                      const struct model *model, const struct dataset *data)
{
    static const struct named_value names[] = { FIT_FIELDS(NAMED) END_FIELDS(NAMED) TALLIES(
        NAMED) NAMED(TERM_RESIDUAL) NAMED(TERM_MEASURED) NAMED(TERM_COUNTS) };
    add_defines(source, names, COUNT_OF(names));
    add_define(source, "COLUMNS", model->columns);
    add_define(source, "STORED_BITS", program->stores_f64 ? 64 : 32);
    add_define(source, "BLOCK_ROWS", FACTOR_BLOCK_ROWS);
    add_define(source, "VAGUE_ERROR", VAGUE_ERROR);
    add_define(source, "FREE_VARIABLES", model->free_count);
    add_define(source, "OWN_COLUMNS", program->own_columns);
    /* A GPU's lane waits for each result, unless it has other rows to go on with. */
    add_define(source, "ROW_UNROLL",
               program->lanes == 1 && program->row_work < SHORT_ROW_WORK ? 4 : 1);
    text_add(source, "#define IS_SHARED(c) (0");
    for (size_t c = 0; c < model->columns; c++)
        if (!is_own_column(program, data, c))
            text_printf(source, " || (c) == %zu", c);
    text_add(source, ")\n#define IS_LINEAR(i) (0");
    for (size_t i = 0; i < model->n; i++)
        if (model->linear[i])
            text_printf(source, " || (i) == %zu", i);
    text_add(source, ")\n");
}

static bool send_shared(struct fit_program *program, const struct dataset *data,
                        struct device *device, struct error *error)
{
    size_t count = (data->count - program->own_columns) * data->longest;
    double *values = ALLOCATE(double, count);
    if (!values)
        return fail_memory(error);
    for (size_t c = 0, sent = 0; c < data->count; c++)
        if (!is_own_column(program, data, c))
            dataset_copy(data, c, 0, 0, data->longest, true, values + data->longest * sent++);
    bool ok = upload_reals(&program->shared, device, program->f64, values, count, error);
    free(values);
    return ok;
}

bool fit_program_build(struct fit_program *program, enum fit_kernel kernel,
                       const struct model *model, const struct dataset *data, struct device *device,
                       int lanes, struct error *error)
{
    struct problem *problem = model->problem;
    struct objective_code code = { 0 };
    if (!choose_target(&code.target, device, program->f64, lanes, error) ||
        (!program->f64 && !problem_fits_float(problem, problem->objective, error)))
        return false;
    code.target.searching = code.target.own_math = true;
    program->lanes = (size_t)code.target.lanes;
    for (size_t c = 0; c < data->count; c++) {
        bool own = is_own_column(program, data, c);
        program->own_columns += own;
        program->stores_f64 |= own && program->f64 && !npy_fits_float(&data->columns[c].array);
    }

    struct text source = { 0 };
    emit_for_fit(problem, &code, &source);
    double n = (double)model->n;
    program->row_work =
        code.work + (double)model->fits * (n * (n + 5) / 2 + 10) + 2.0 * (double)data->count;
    program->step_work = n * n * n / 2 + 8 * n * n + 60 * n + 200;
    add_names(&source, program, model, data);
    add_search_prelude(&source);
    add_skeleton(&source, "kernels/optim/second_order.cl");
    add_skeleton(&source, "kernels/fit/rows.cl");
    if (kernel == KERNEL_DESCEND)
        add_skeleton(&source, "kernels/fit/normal.cl");
    add_skeleton(&source,
                 kernel == KERNEL_DESCEND ? "kernels/fit/descend.cl" : "kernels/fit/factor.cl");
    if (!build_source(&program->program, device, &code.target, &source, error) ||
        !program_kernel(&program->kernel, program->program,
                        kernel == KERNEL_DESCEND ? "descend" : "factor", error))
        return false;
    program->group_size = lesser(choose_group_size(device, program->kernel), GPU_GROUP_SIZE);
    return upload_reals(&program->params, device, program->f64, problem->params,
                        problem->param_names.count, error) &&
           upload_box(&program->box, device, program->f64, &model->box, error) &&
           send_shared(program, data, device, error);
}

void fit_program_free(struct fit_program *program)
{
    buffer_free(program->params);
    buffer_free(program->box);
    buffer_free(program->shared);
    program_free(program->program);
    *program = (struct fit_program){ 0 };
}
