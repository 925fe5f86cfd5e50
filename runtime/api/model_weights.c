/* A model's weights, one named tensor at a time. */
#include "api/model.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

/* The narrower of f32 and f64 that holds them all exactly. */
static enum element_type common_type(const struct weights *weights)
{
    if (weights->held)
        return weights->held_type;
    for (size_t i = 0; i < weights->file.tensors.count; i++)
        if (weights->file.tensors.items[i].tensor.type == ELEMENT_F64)
            return ELEMENT_F64;
    return ELEMENT_F32;
}

void describe_weights(scree_model *model)
{
    const parameter_list *parameters = &model->weights.parameters;
    enum element_type type = common_type(&model->weights);
    for (size_t i = 0; i < parameters->count; i++) {
        struct stored_tensor part = { .name = parameters->items[i].name,
                                      .tensor = parameter_layout(&parameters->items[i], type) };
        describe_tensor(&model->parts[i], &part);
    }
}

const scree_tensor_info *scree_model_weight_info(const scree_model *model, size_t index)
{
    return index < model->weights.parameters.count ? &model->parts[index].info : NULL;
}

static bool find_weight(size_t *index, const struct weights *weights, const char *name,
                        struct error *error)
{
    struct suggestion suggestion = { .typed = name };
    for (*index = 0; *index < weights->parameters.count; ++*index) {
        if (strcmp(name, weights->parameters.items[*index].name) == 0)
            return true;
        suggestion_offer(&suggestion, weights->parameters.items[*index].name);
    }
    (void)fail_input(error, "the network has no weights named '%s'", name);
    suggestion_hint(&suggestion, error);
    return false;
}

/* Takes the parameters from `first` up to `end`, one after another. */
struct gathering {
    size_t first, end;
    enum element_type type;
    char *to;
};

static bool gather_piece(void *context, size_t index, size_t first, const struct tensor *values,
                         struct error *error)
{
    (void)first, (void)error;
    struct gathering *gathering = context;
    if (index >= gathering->first && index < gathering->end) {
        tensor_copy(values, 0, values->count, gathering->type, gathering->to);
        gathering->to += values->count * element_bytes(gathering->type);
    }
    return true;
}

static bool get_weight(scree_tensor **out, struct weights *weights, const char *name,
                       struct error *error)
{
    size_t index = 0;
    if (!find_weight(&index, weights, name, error))
        return false;
    struct tensor layout =
        parameter_layout(&weights->parameters.items[index], common_type(weights));
    return tensor_handle_create(out, &layout, error) &&
           weights_visit(weights, gather_piece,
                         &(struct gathering){ index, index + 1, layout.type, (*out)->owned },
                         error);
}

scree_status scree_model_get_weight(scree_tensor **out, scree_model *model, const char *name,
                                    scree_error **error)
{
    struct error cause;
    *out = NULL;
    if (get_weight(out, &model->weights, name, &cause))
        return SCREE_OK;
    scree_tensor_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

static bool check_weight(const struct parameter *parameter, const struct tensor *given,
                         struct error *error)
{
    struct tensor wanted = parameter_layout(parameter, given->type);
    if (!element_is_float(given->type))
        return fail_input(error, "the tensor for '%s' is %s, but weights are f16, bf16, f32 or f64",
                          parameter->name, element_name(given->type));
    if (given->rank != wanted.rank ||
        memcmp(given->shape, wanted.shape, (size_t)wanted.rank * sizeof *wanted.shape) != 0)
        return fail_input(error, "the tensor for '%s' has the shape %s, but the network needs %s",
                          parameter->name, tensor_shape_text(given).text,
                          tensor_shape_text(&wanted).text);
    return find_nonfinite(given, 0, given->count, true) == given->count ||
           fail_input(error, "the tensor for '%s' has an element that is NaN or infinite",
                      parameter->name);
}

static bool hold_all(struct weights *weights, enum element_type type, struct error *error)
{
    if (weights->held && weights->held_type == type)
        return true;
    void *held = allocate_to_fill(weights->count, element_bytes(type));
    if (!held)
        return fail_memory(error);
    if (!weights_visit(weights, gather_piece,
                       &(struct gathering){ 0, weights->parameters.count, type, held }, error)) {
        free(held);
        return false;
    }
    weights_take_memory(weights, held, type, weights->inputs);
    return true;
}

scree_status scree_model_set_weight(scree_model *model, const char *name,
                                    const scree_tensor *tensor, scree_error **error)
{
    struct weights *weights = &model->weights;
    const struct tensor *given = &tensor->tensor;
    enum element_type type = given->type == ELEMENT_F64 ? ELEMENT_F64 : common_type(weights);
    struct error cause;
    size_t index = 0;
    if (!find_weight(&index, weights, name, &cause) ||
        !check_weight(&weights->parameters.items[index], given, &cause) ||
        !hold_all(weights, type, &cause))
        return report_failure(error, &cause, NULL);
    size_t first = 0;
    for (size_t i = 0; i < index; i++)
        first += weights->parameters.items[i].count;
    tensor_copy(given, 0, given->count, type, (char *)weights->held + first * element_bytes(type));
    model_describe(model);
    return SCREE_OK;
}
