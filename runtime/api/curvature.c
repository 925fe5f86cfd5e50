#include "nn/curvature.h"
#include "api/model.h"

#include <stdlib.h>

struct scree_curvature {
    const struct weights *weights; /* for their shapes */
    struct device *device;
    bool f64;
    struct engine *engine;
    struct resident *data;
    struct subsample sample;
};

static enum element_type type_of(const scree_curvature *curvature)
{
    return curvature->f64 ? ELEMENT_F64 : ELEMENT_F32;
}

static bool check_model(const scree_model *model, const struct problem *loss,
                        const struct given_pair *pair, struct error *error)
{
    if (loss->goal != GOAL_LOSS) {
        (void)fail_input(error, "the network has no loss, and so no curvature");
        error_hint(error, "add a line such as 'loss = cross_entropy', or set the option 'loss'");
        return false;
    }
    if (model->weights.count == 0)
        return fail_input(error, "the network has no weights, and so no curvature");
    if (!pair->x.tensor || !pair->y.tensor)
        return fail_input(error, "a curvature needs both x and y");
    return check_r_operators(&model->network->problem.network, error);
}

static bool start(scree_curvature *curvature, scree_model *model, struct device *device,
                  const struct given_pair *pair, const scree_options *options, struct error *error)
{
    struct settings given = options_settings(options);
    struct settings settings = { .words[SETTING_PRECISION] = given.words[SETTING_PRECISION],
                                 .words[SETTING_MATH] = given.words[SETTING_MATH],
                                 .words[SETTING_SEED] = given.words[SETTING_SEED] };
    struct problem *network = &model->network->problem;
    struct problem *loss = model->loss ? &model->loss->problem : network;
    struct train_plan plan;
    struct examples examples;
    if (!settings_resolve(&plan, &settings, error) || !check_model(model, loss, pair, error) ||
        !examples_from_pair(&examples, &network->network, pair, NULL, plan.f64, error) ||
        !check_targets_suit_loss(&examples, &pair->y, loss, error))
        return false;
    struct engine_request request = { .network = network,
                                      .loss = loss,
                                      .math = plan.math,
                                      .f64 = plan.f64,
                                      .batch_rows =
                                          rows_that_fit(&network->network, device, plan.f64,
                                                        examples.samples * examples.steps),
                                      .purpose = PURPOSE_CURVATURE };
    curvature->weights = &model->weights;
    curvature->f64 = plan.f64;
    curvature->device = device;
    if (!engine_create(&curvature->engine, device, &request, error) ||
        !weights_send(&model->weights, curvature->engine, plan.f64, error) ||
        !resident_create(&curvature->data, curvature->engine, &examples, error))
        return false;
    curvature->sample = (struct subsample){ .data = curvature->data,
                                            .step = { .seed = plan.seed, .number = 1 },
                                            .samples = examples.samples };
    return engine_hold(curvature->engine, &curvature->sample, error) &&
           device_finish(device, error);
}

scree_status scree_curvature_create(scree_curvature **out, scree_model *model, scree_device *device,
                                    const scree_tensor *x, const scree_tensor *y,
                                    const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct given_pair pair = { given_tensor(x, "x"), given_tensor(y, "y") };
    struct error cause;
    *out = ALLOCATE(scree_curvature, 1);
    if (*out ? start(*out, model, device->device, &pair, &settings, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_curvature_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, model->network);
}

static bool check_direction(const scree_curvature *curvature, const struct tensor *direction,
                            struct error *error)
{
    size_t count = curvature->weights->count;
    if (direction->rank != 1 || direction->count != count)
        return fail_input(error, "the direction has the shape %s, but the weights need [%zu]",
                          tensor_shape_text(direction).text, count);
    size_t at = find_nonfinite(direction, 0, count, curvature->f64);
    return at == count ||
           fail_input(error, "element %zu of the direction, counting from 1, is not finite in %s",
                      at + 1, element_name(type_of(curvature)));
}

static bool run_pieces(scree_curvature *curvature, struct pace *pace, struct error *error)
{
    const struct subsample *sample = &curvature->sample;
    size_t pieces = count_pieces(curvature->engine, sample);
    for (size_t piece = 0; piece < pieces; piece++) {
        pace_report(pace, (struct network_progress){ .fraction = (double)piece / (double)pieces });
        if (pace->interrupted)
            break;
        if (!engine_multiply_piece(curvature->engine, sample, piece, error) ||
            (pace->progress && !device_finish(curvature->device, error)))
            return false;
    }
    return true;
}

static bool multiply(char *out, scree_curvature *curvature, const struct tensor *direction,
                     struct pace *pace, struct error *error)
{
    const parameter_list *parameters = &curvature->weights->parameters;
    bool ok = true;
    for (size_t i = 0, first = 0; ok && i < parameters->count; i++) {
        struct tensor part = tensor_piece(direction, first, parameters->items[i].count);
        ok = engine_write(curvature->engine, i, PLANE_DIRECTION, 0, &part, error);
        first += part.count;
    }
    ok = ok && run_pieces(curvature, pace, error);
    for (size_t i = 0; ok && !pace->interrupted && i < parameters->count; i++) {
        size_t count = parameters->items[i].count;
        ok = engine_read(curvature->engine, i, PLANE_SUM, 0, count, out, error);
        out += count * element_bytes(type_of(curvature));
    }
    return ok;
}

scree_status scree_curvature_multiply(scree_tensor **out, scree_curvature *curvature,
                                      const scree_tensor *direction, const scree_options *options,
                                      scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct pace pace = options_pace(&settings);
    size_t count = curvature->weights->count;
    struct tensor layout = { type_of(curvature), 1, { count }, count, NULL };
    struct error cause;
    *out = NULL;
    bool ok = check_direction(curvature, &direction->tensor, &cause) &&
              tensor_handle_create(out, &layout, &cause) &&
              multiply((*out)->owned, curvature, &direction->tensor, &pace, &cause);
    if (!ok || pace.interrupted) {
        scree_tensor_free(*out);
        *out = NULL;
    }
    return ok ? SCREE_OK : report_failure(error, &cause, NULL);
}

void scree_curvature_free(scree_curvature *curvature)
{
    if (!curvature)
        return;
    resident_free(curvature->data);
    engine_free(curvature->engine);
    free(curvature);
}
