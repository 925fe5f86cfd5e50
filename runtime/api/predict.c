#include "train/predict.h"
#include "api/model.h"

#include <stdlib.h>

struct scree_predictor {
    const scree_problem *network;
    struct engine *engine;
    bool f64;
    enum input_scale trained_on;
    struct text warnings, notes;
    scree_predictor_info info;
};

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
    predictor->f64 = plan.f64;
    predictor->trained_on = model->weights.inputs;
    if (!engine_create(&predictor->engine, device, &request, error) ||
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

static bool predict(scree_tensor **out, struct prediction *prediction, const char *output,
                    struct pace *pace, struct error *error)
{
    if (!out && !output)
        return fail_input(error, "the outputs have no place: give `out` or the option 'output'");
    struct tensor_writer *writer = NULL;
    bool ok = prediction_lay_out(prediction, error) &&
              (!output || tensor_writer_open(&writer, output, &prediction->layout, error)) &&
              (!out || tensor_handle_create(out, &prediction->layout, error)) &&
              prediction_run(prediction, out ? (*out)->owned : NULL, writer, pace, error) &&
              (!writer || pace->interrupted || tensor_writer_commit(writer, error));
    tensor_writer_free(writer);
    return ok;
}

scree_status scree_predict(scree_tensor **out, scree_predictor *predictor, const scree_tensor *x,
                           const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct pace pace = options_pace(&settings);
    struct prediction prediction = { .engine = predictor->engine,
                                     .network = &predictor->network->problem.network,
                                     .f64 = predictor->f64,
                                     .x = given_tensor(x, "x"),
                                     .trained_on = predictor->trained_on,
                                     .warnings = &predictor->warnings };
    struct error cause;
    if (out)
        *out = NULL;
    text_free(&predictor->warnings);
    bool ok = predict(out, &prediction, settings.output, &pace, &cause);
    predictor->info.warnings = text_string(&predictor->warnings);
    if (out && (!ok || pace.interrupted)) {
        scree_tensor_free(*out);
        *out = NULL;
    }
    return ok ? SCREE_OK : report_failure(error, &cause, NULL);
}

void scree_predictor_free(scree_predictor *predictor)
{
    if (!predictor)
        return;
    engine_free(predictor->engine);
    text_free(&predictor->warnings);
    text_free(&predictor->notes);
    free(predictor);
}
