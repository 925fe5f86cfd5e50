#include "api/model.h"

#include <stdlib.h>
#include <string.h>

struct recipe model_recipe(const scree_model *model)
{
    return (struct recipe){ .source = model->network->source.text,
                            .loss = model->loss ? model->loss->source.text : NULL,
                            .defines = model->defines,
                            .params = model->params };
}

void model_describe(scree_model *model)
{
    const struct weights *weights = &model->weights;
    model->info =
        (scree_model_info){ .warnings = text_string(&model->warnings),
                            .weight_count = weights->count,
                            .is_untrained = weights->count > 0 && weights_are_drawn(weights) };
    describe_weights(model);
}

struct given_tensor given_tensor(const scree_tensor *tensor, const char *role)
{
    if (!tensor)
        return (struct given_tensor){ 0 };
    return (struct given_tensor){ &tensor->tensor, tensor->file.path ? tensor->file.path : role,
                                  &tensor->file };
}

/* Any doubt about the network's own loss is its last warning, and goes when that loss does. */
static bool gather_warnings(scree_model *model, struct error *error)
{
    const struct problem *network = &model->network->problem;
    const struct source *source = &model->network->source;
    struct error doubt;
    size_t count = network->warnings.count;
    if (model->loss && doubt_loss(network, network, &doubt))
        count--;
    for (size_t i = 0; i < count; i++)
        source_render(source, &network->warnings.items[i], SEVERITY_WARNING, &model->warnings);
    if (model->loss) {
        text_add(&model->warnings, scree_problem_warnings(model->loss));
        if (doubt_loss(network, &model->loss->problem, &doubt))
            source_render(source, &doubt, SEVERITY_WARNING, &model->warnings);
    }
    return !model->warnings.failed || fail_memory(error);
}

/* `file` has the weights, and may be NULL. */
static bool make_weights(scree_model *model, struct tensor_file *file, uint64_t seed,
                         struct error *error)
{
    if (!weights_create(&model->weights, &model->network->problem.network, seed, error))
        return false;
    model->parts = ALLOCATE(struct tensor_description, model->weights.parameters.count);
    return (model->parts || fail_memory(error)) &&
           (!file || weights_take_file(&model->weights, file, error));
}

static scree_status create(scree_model **out, struct source_bytes network,
                           const struct recipe *stored, struct tensor_file *file,
                           const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    scree_model *model = ALLOCATE(scree_model, 1);
    *out = NULL;
    if (!model) {
        (void)fail_memory(&cause);
        return report_failure(error, &cause, NULL);
    }
    scree_status status = model_compile(model, network, stored, &settings, error);
    if (status == SCREE_OK && !(gather_warnings(model, &cause) &&
                                make_weights(model, file, settings.search.seed, &cause)))
        status = report_problem_failure(error, &cause, model->network);
    if (status != SCREE_OK) {
        scree_model_free(model);
        return status;
    }
    model_describe(model);
    *out = model;
    return SCREE_OK;
}

scree_status scree_model_parse(scree_model **out, const char *name, const char *source,
                               size_t length, const scree_options *options, scree_error **error)
{
    return create(out, (struct source_bytes){ name, length ? source : "", length },
                  &(struct recipe){ 0 }, NULL, options, error);
}

static scree_status read_model_file(scree_model **out, const char *path,
                                    const scree_options *options, scree_error **error)
{
    struct tensor_file file;
    struct recipe recipe;
    struct error cause;
    scree_status status =
        tensor_file_open(&file, path, &cause) && recipe_from_metadata(&recipe, &file, &cause)
            ? create(out, (struct source_bytes){ path, recipe.source, strlen(recipe.source) },
                     &recipe, &file, options, error)
            : report_failure(error, &cause, NULL);
    tensor_file_free(&file);
    return status;
}

scree_status scree_model_read(scree_model **out, const char *path, const scree_options *options,
                              scree_error **error)
{
    *out = NULL;
    struct error cause;
    bool is_model = has_extension(path, ".safetensors");
    if (!is_model && !detect_safetensors_file(&is_model, path, &cause))
        return report_failure(error, &cause, NULL);
    if (is_model)
        return read_model_file(out, path, options, error);
    struct text contents = { 0 };
    scree_status status =
        file_read_up_to(&contents, path, MAX_SOURCE_BYTES, &cause)
            ? scree_model_parse(out, path, text_string(&contents), contents.length, options, error)
            : report_failure(error, &cause, NULL);
    text_free(&contents);
    return status;
}

const scree_model_info *scree_model_describe(const scree_model *model)
{
    return &model->info;
}

scree_status scree_model_read_weights(scree_model *model, const char *path,
                                      const scree_options *options, scree_error **error)
{
    (void)options;
    struct error cause;
    if (!weights_read(&model->weights, path, &cause))
        return report_failure(error, &cause, NULL);
    model_describe(model);
    return SCREE_OK;
}

scree_status scree_model_write(scree_model *model, const char *path, const scree_options *options,
                               scree_error **error)
{
    (void)options;
    struct recipe recipe = model_recipe(model);
    struct error cause;
    if (!weights_write(&model->weights, &recipe, path, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

void scree_model_free(scree_model *model)
{
    if (!model)
        return;
    weights_free(&model->weights);
    scree_problem_free(model->network);
    scree_problem_free(model->loss);
    free(model->parts);
    free(model->defines);
    free(model->params);
    text_free(&model->warnings);
    free(model);
}
