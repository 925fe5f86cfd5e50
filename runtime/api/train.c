#include "train/train.h"
#include "api/model.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

_Static_assert((int)SCREE_TRAINING_FINISHED == (int)TRAIN_FINISHED &&
                   (int)SCREE_TRAINING_INTERRUPTED == (int)TRAIN_INTERRUPTED &&
                   (int)SCREE_TRAINING_DIVERGED == (int)TRAIN_DIVERGED,
               "a cast turns a train_end into a scree_training_end");

struct scree_training {
    struct train_result result;
    scree_epoch *epochs;
    scree_training_summary summary;
};

struct settings options_settings(const scree_options *options)
{
    const struct search_options *shared = &options->search;
    struct settings settings = options->training;
    if (!isnan(shared->learning_rate))
        settings.words[SETTING_RATE] = format_double(shared->learning_rate);
    if (!isnan(shared->momentum))
        settings.words[SETTING_MOMENTUM] = format_double(fabs(shared->momentum));
    if (shared->precision != PRECISION_AUTO)
        (void)settings_put(&settings, SETTING_PRECISION,
                           shared->precision == PRECISION_F64 ? "f64" : "f32");
    return settings;
}

static scree_epoch view_epoch(const struct epoch_record *record, size_t number)
{
    return (scree_epoch){ .number = number,
                          .loss = record->loss,
                          .seconds = record->seconds,
                          .is_validated = record->is_validated != 0,
                          .val_loss = record->val_loss,
                          .val_accuracy = record->val_accuracy };
}

static bool on_progress(void *context, const struct network_progress *progress)
{
    const scree_options *options = context;
    scree_epoch epoch;
    scree_progress view = { .fraction = progress->fraction,
                            .seconds = progress->seconds,
                            .steps = progress->steps,
                            .rows = progress->rows,
                            .warnings = progress->warnings,
                            .notes = progress->notes };
    if (progress->epoch) {
        epoch = view_epoch(progress->epoch, progress->epochs);
        view.epoch = &epoch;
    }
    return options->progress(options->progress_context, &view);
}

struct pace options_pace(scree_options *options)
{
    return (struct pace){ .progress = options->progress ? on_progress : NULL,
                          .context = options,
                          .began = clock_seconds() };
}

static bool check_request(const struct train_request *request, struct error *error)
{
    if (request->loss->goal != GOAL_LOSS) {
        (void)fail_input(error, "the network has no loss to train with");
        error_hint(error, "add a line such as 'loss = cross_entropy' or 'loss(y, t) = (y - t)^2', "
                          "or give --loss");
        return false;
    }
    if (!request->data.x.tensor || !request->data.y.tensor)
        return fail_input(error, "training needs both x and y");
    return !request->validation.x.tensor == !request->validation.y.tensor ||
           fail_input(error, "validation needs both val_x and val_y");
}

static bool summarise(scree_training *training, struct error *error)
{
    const struct train_result *result = &training->result;
    training->epochs = ALLOCATE(scree_epoch, result->epochs.count);
    if (!training->epochs)
        return fail_memory(error);
    for (size_t i = 0; i < result->epochs.count; i++)
        training->epochs[i] = view_epoch(&result->epochs.items[i], i + 1);
    training->summary = (scree_training_summary){ .end = (scree_training_end)result->end,
                                                  .epoch_count = result->epochs.count,
                                                  .steps = result->steps,
                                                  .kept_steps = result->kept_steps,
                                                  .math = math_name(result->math),
                                                  .cause = text_string(&result->cause),
                                                  .notes = text_string(&result->notes),
                                                  .warnings = text_string(&result->warnings),
                                                  .has_kept = result->has_kept };
    return true;
}

scree_status scree_train(scree_training **out, scree_model *model, scree_device *device,
                         const scree_tensor *x, const scree_tensor *y, const scree_tensor *val_x,
                         const scree_tensor *val_y, const scree_options *options,
                         scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct recipe recipe = model_recipe(model);
    struct text state_path = { 0 };
    if (settings.output)
        text_printf(&state_path, "%s" SCREE_STATE_SUFFIX, settings.output);
    if (cluster_rank(device->cluster) > 0) {
        settings.output = NULL;
        settings.progress = NULL;
    }
    struct train_request request = { .device = device->device,
                                     .ranks = device->cluster,
                                     .network = &model->network->problem,
                                     .loss = &(model->loss ? model->loss : model->network)->problem,
                                     .recipe = &recipe,
                                     .weights = &model->weights,
                                     .data = { given_tensor(x, "x"), given_tensor(y, "y") },
                                     .validation = { given_tensor(val_x, "val_x"),
                                                     given_tensor(val_y, "val_y") },
                                     .settings = options_settings(&settings),
                                     .output = settings.output,
                                     .state_path = text_string(&state_path),
                                     .resume = settings.resume,
                                     .max_copy_bytes = MAX_COPY_BYTES,
                                     .pace = options_pace(&settings) };
    struct error cause;
    *out = ALLOCATE(scree_training, 1);
    bool ok = *out && !state_path.failed
                  ? check_request(&request, &cause) && train(&(*out)->result, &request, &cause) &&
                        summarise(*out, &cause)
                  : fail_memory(&cause);
    text_free(&state_path);
    model_describe(model);
    if (agree_on_call(device->cluster, ok, &cause))
        return SCREE_OK;
    scree_training_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, model->network);
}

const scree_training_summary *scree_training_describe(const scree_training *training)
{
    return &training->summary;
}

const scree_epoch *scree_training_epoch(const scree_training *training, size_t index)
{
    return index < training->summary.epoch_count ? &training->epochs[index] : NULL;
}

void scree_training_free(scree_training *training)
{
    if (!training)
        return;
    train_result_free(&training->result);
    free(training->epochs);
    free(training);
}
