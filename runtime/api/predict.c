#include "api/predictor.h"

#include <stdio.h>
#include <stdlib.h>

static bool start(scree_predictor *predictor, scree_model *model, struct device *device,
                  const scree_options *options, struct error *error)
{
    struct settings given = options_settings(options);
    struct settings settings = { .words[SETTING_PRECISION] = given.words[SETTING_PRECISION],
                                 .words[SETTING_MATH] = given.words[SETTING_MATH] };
    struct train_plan plan;
    if (!settings_resolve(&plan, &settings, error))
        return false;
    struct engine_request request = { .network = &model->network->problem,
                                      .math = plan.math,
                                      .f64 = plan.f64 };
    predictor->network = model->network;
    predictor->device = device;
    predictor->f64 = plan.f64;
    predictor->gives_logits =
        gives_class_logits(request.network, model->loss ? &model->loss->problem : request.network);
    predictor->trained_on = model->weights.inputs;
    if (!engine_create(&predictor->engine, device, &request, error) ||
        !conveyor_create(&predictor->conveyor, predictor->engine, error) ||
        !weights_send(&model->weights, predictor->engine, plan.f64, error))
        return false;
    note_math(&predictor->notes, predictor->engine, plan.math);
    predictor->info = (scree_predictor_info){ .math = math_name(engine_math(predictor->engine)),
                                              .notes = text_string(&predictor->notes),
                                              .warnings = "" };
    return !predictor->notes.failed || fail_memory(error);
}

scree_status scree_predictor_create(scree_predictor **out, scree_model *model, scree_device *device,
                                    const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    *out = ALLOCATE(scree_predictor, 1);
    if (*out ? start(*out, model, device->device, &settings, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_predictor_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, model->network);
}

const scree_predictor_info *scree_predictor_describe(const scree_predictor *predictor)
{
    return &predictor->info;
}

bool predictor_begin(struct predictions *all, scree_predictor *predictor, scree_tensor *const *xs,
                     size_t count, struct pace *pace, struct error *error)
{
    text_free(&predictor->warnings);
    *all = (struct predictions){ .device = predictor->device,
                                 .engine = predictor->engine,
                                 .conveyor = predictor->conveyor,
                                 .network = &predictor->network->problem.network,
                                 .f64 = predictor->f64,
                                 .gives_logits = predictor->gives_logits,
                                 .trained_on = predictor->trained_on,
                                 .warnings = &predictor->warnings,
                                 .pace = pace,
                                 .items = ALLOCATE(struct prediction, count),
                                 .count = count };
    if (!all->items)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        struct prediction *item = &all->items[i];
        if (!xs[i])
            return fail_input(error, "x[%zu] is NULL", i);
        (void)snprintf(item->role, sizeof item->role, count > 1 ? "x[%zu]" : "x", i);
        item->x = given_tensor(xs[i], item->role);
    }
    return predictions_lay_out(all, error);
}

void predictor_end(struct predictions *all, scree_predictor *predictor)
{
    predictor->info.warnings = text_string(&predictor->warnings);
    free(all->items);
}

static bool place_outputs(struct predictions *all, scree_tensor **outs, const char *const *paths,
                          struct error *error)
{
    for (size_t i = 0; i < all->count; i++) {
        struct prediction *item = &all->items[i];
        item->path = paths ? paths[i] : NULL;
        if (!outs && !item->path)
            return fail_input(error, "the outputs have no place: give `out` or a file for them");
        if (outs && !tensor_handle_create(&outs[i], &item->layout, error))
            return false;
        item->out = outs ? outs[i]->owned : NULL;
    }
    return true;
}

scree_status scree_predict_each(scree_tensor **outs, scree_predictor *predictor,
                                scree_tensor *const *xs, const char *const *paths, size_t count,
                                const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct pace pace = options_pace(&settings);
    struct predictions all;
    struct error cause;
    for (size_t i = 0; outs && i < count; i++)
        outs[i] = NULL;
    bool ok = predictor_begin(&all, predictor, xs, count, &pace, &cause) &&
              place_outputs(&all, outs, paths, &cause) && predictions_run(&all, &cause);
    predictor_end(&all, predictor);
    for (size_t i = 0; outs && (!ok || pace.interrupted) && i < count; i++) {
        scree_tensor_free(outs[i]);
        outs[i] = NULL;
    }
    return ok ? SCREE_OK : report_failure(error, &cause, NULL);
}

scree_status scree_predict(scree_tensor **out, scree_predictor *predictor, const scree_tensor *x,
                           const scree_options *options, scree_error **error)
{
    const char *path = options_or_defaults(options).output;
    scree_tensor *only = (scree_tensor *)x;
    return scree_predict_each(out, predictor, &only, &path, 1, options, error);
}

void scree_predictor_free(scree_predictor *predictor)
{
    if (!predictor)
        return;
    conveyor_free(predictor->conveyor);
    engine_free(predictor->engine);
    text_free(&predictor->warnings);
    text_free(&predictor->notes);
    free(predictor);
}
