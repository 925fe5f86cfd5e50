#include "train/weights.h"

#include "io/tensor_writer.h"
#include "support/scramble.h"
#include "train/examples.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES_SHOWN = 6 };

bool weights_create(struct weights *weights, const struct network *network, uint64_t seed,
                    struct error *error)
{
    *weights = (struct weights){ .seed = seed };
    if (!parameters_list(&weights->parameters, network, error))
        return false;
    for (size_t i = 0; i < weights->parameters.count; i++) {
        size_t count = weights->parameters.items[i].count;
        if (count > PTRDIFF_MAX / 4 / sizeof(double) - weights->count)
            return fail_input(error, "the network has too many weights to fit in any memory");
        weights->count += count;
    }
    return true;
}

static void forget_values(struct weights *weights)
{
    free(weights->held);
    weights->held = NULL;
    tensor_file_free(&weights->file);
}

void weights_free(struct weights *weights)
{
    forget_values(weights);
    parameters_free(&weights->parameters);
}

struct tensor parameter_layout(const struct parameter *parameter, enum element_type type)
{
    struct tensor layout = { .type = type, .rank = parameter->rank, .count = parameter->count };
    memcpy(layout.shape, parameter->shape, (size_t)parameter->rank * sizeof *layout.shape);
    return layout;
}

static bool check_layout(const struct tensor *found, const char *name, const char *path,
                         const struct parameter *parameter, struct error *error)
{
    struct tensor wanted = parameter_layout(parameter, found->type);
    if (!element_is_float(found->type))
        return fail_input(error, "'%s' in %s is %s, but weights are f16, bf16, f32 or f64", name,
                          path, element_name(found->type));
    if (found->rank == wanted.rank &&
        memcmp(found->shape, wanted.shape, (size_t)wanted.rank * sizeof *wanted.shape) == 0)
        return true;
    (void)fail_input(error, "'%s' in %s has the shape %s, but the network needs %s", name, path,
                     tensor_shape_text(found).text, tensor_shape_text(&wanted).text);
    if (found->rank == 2 && wanted.rank == 2 && found->shape[0] == wanted.shape[1] &&
        found->shape[1] == wanted.shape[0])
        error_hint(error, "a weight is [outputs, inputs], as in PyTorch: transpose it");
    return false;
}

bool load_parameter(struct tensor *out, struct tensor_file *file, const char *name,
                    const struct parameter *parameter, struct error *error)
{
    return tensor_file_load(out, file, name, error) &&
           check_layout(out, name, file->path, parameter, error);
}

struct name_list {
    struct text text;
    size_t count;
};

static void list_name(struct name_list *list, const char *name)
{
    if (list->count++ < MAX_NAMES_SHOWN)
        text_printf(&list->text, "%s'%.80s'", list->count > 1 ? ", " : "", name);
    else if (list->count == MAX_NAMES_SHOWN + 1)
        text_add(&list->text, ", ...");
}

static bool has_parameter(const parameter_list *parameters, const char *name)
{
    for (size_t i = 0; i < parameters->count; i++)
        if (strcmp(parameters->items[i].name, name) == 0)
            return true;
    return false;
}

static bool check_names(const parameter_list *parameters, const struct tensor_file *file,
                        struct error *error)
{
    struct name_list missing = { 0 };
    struct name_list extra = { 0 };
    for (size_t i = 0; i < parameters->count; i++)
        if (!tensor_file_find(file, parameters->items[i].name))
            list_name(&missing, parameters->items[i].name);
    for (size_t i = 0; i < file->tensors.count; i++)
        if (!has_parameter(parameters, file->tensors.items[i].name))
            list_name(&extra, file->tensors.items[i].name);
    if (missing.count || extra.count) {
        (void)fail_input(error, "%s does not fit the network: it %s%s%s%s%s", file->path,
                         missing.count ? "lacks " : "", text_or_excuse(&missing.text),
                         missing.count && extra.count ? "; and it " : "",
                         extra.count ? "has the extra " : "", text_or_excuse(&extra.text));
        error_hint(error, "each tensor's name begins with its layer's and a dot, as in fc1.weight");
    }
    text_free(&missing.text);
    text_free(&extra.text);
    return !missing.count && !extra.count;
}

bool weights_take_file(struct weights *weights, struct tensor_file *file, struct error *error)
{
    if (file->format != FORMAT_SAFETENSORS)
        return fail_input(error, "%s is not a safetensors file, so its weights have no names",
                          file->path);
    if (tensor_file_find(file, EPOCHS_TENSOR)) {
        (void)fail_input(error, "%s is the state of a training run, not a model", file->path);
        error_hint(error, "give the model, which has the same name without .state; to go on with "
                          "the run, name the model in -o and add --resume");
        return false;
    }
    if (!check_format_version(file, error) || !check_names(&weights->parameters, file, error))
        return false;
    for (size_t i = 0; i < weights->parameters.count; i++) {
        const struct parameter *parameter = &weights->parameters.items[i];
        if (!check_layout(&tensor_file_find(file, parameter->name)->tensor, parameter->name,
                          file->path, parameter, error))
            return false;
    }
    forget_values(weights);
    weights->inputs = inputs_from_metadata(file);
    weights->file = *file;
    *file = (struct tensor_file){ 0 };
    return true;
}

bool weights_read(struct weights *weights, const char *path, struct error *error)
{
    struct tensor_file file;
    bool ok = tensor_file_open(&file, path, error) && weights_take_file(weights, &file, error);
    tensor_file_free(&file);
    return ok;
}

void weights_take_memory(struct weights *weights, void *held, enum element_type type,
                         enum input_scale inputs)
{
    forget_values(weights);
    weights->held = held;
    weights->held_type = type;
    weights->inputs = inputs;
}

/* Uniform within 1/sqrt(fan in), as in PyTorch. Floats, so that both precisions start alike. */
static void draw(const struct parameter *parameter, size_t index, uint64_t seed, size_t first,
                 size_t count, float *out)
{
    uint64_t key = scramble(scramble(seed) + index) + first;
    double bound = 1 / sqrt((double)parameter->fan_in);
    for (size_t i = 0; i < count; i++)
        out[i] = (float)((2 * scrambled_fraction(key + i) - 1) * bound);
}

static enum element_type type_of(const struct weights *weights, size_t index)
{
    if (weights->file.path)
        return tensor_file_find(&weights->file, weights->parameters.items[index].name)->tensor.type;
    return weights->held ? weights->held_type : ELEMENT_F32;
}

bool weights_visit(struct weights *weights, weights_visitor *visitor, void *context,
                   struct error *error)
{
    size_t offset = 0;
    float *drawn = ALLOCATE(float, WEIGHTS_PIECE);
    bool ok = drawn || fail_memory(error);
    for (size_t i = 0; ok && i < weights->parameters.count; i++) {
        const struct parameter *parameter = &weights->parameters.items[i];
        struct tensor values = parameter_layout(parameter, type_of(weights, i));
        if (weights->held)
            values.data = (char *)weights->held + offset;
        else if (weights->file.path)
            ok = tensor_file_load(&values, &weights->file, parameter->name, error);
        for (size_t first = 0; ok && first < values.count; first += WEIGHTS_PIECE) {
            struct tensor piece = tensor_piece(&values, first, WEIGHTS_PIECE);
            if (!piece.data) {
                draw(parameter, i, weights->seed, first, piece.count, drawn);
                piece.data = drawn;
            }
            ok = visitor(context, i, first, &piece, error);
            if (weights->file.path)
                tensor_file_drop_pages(&weights->file, &values, first, piece.count);
        }
        offset += tensor_bytes(&values);
    }
    free(drawn);
    return ok;
}

struct delivery {
    const struct weights *weights;
    struct engine *engine;
    bool f64;
};

static bool send_one(void *context, size_t index, size_t first, const struct tensor *values,
                     struct error *error)
{
    const struct delivery *delivery = context;
    const struct weights *weights = delivery->weights;
    if (find_nonfinite(values, 0, values->count, delivery->f64) < values->count)
        return fail_input(error, "'%s' in %s has an element that is NaN or infinite in %s",
                          weights->parameters.items[index].name,
                          weights->file.path ? weights->file.path : "the model",
                          delivery->f64 ? "f64" : "f32");
    return engine_write(delivery->engine, index, 0, first, values, error);
}

bool weights_send(struct weights *weights, struct engine *engine, bool f64, struct error *error)
{
    return weights_visit(weights, send_one, &(struct delivery){ weights, engine, f64 }, error);
}

static bool write_one(void *writer, size_t index, size_t first, const struct tensor *values,
                      struct error *error)
{
    (void)index, (void)first;
    return tensor_writer_add(writer, values->data, tensor_bytes(values), error);
}

bool weights_write(struct weights *weights, const struct recipe *recipe, const char *path,
                   struct error *error)
{
    const parameter_list *parameters = &weights->parameters;
    struct named_tensor *tensors = ALLOCATE(struct named_tensor, parameters->count);
    if (!tensors)
        return fail_memory(error);
    for (size_t i = 0; i < parameters->count; i++) {
        tensors[i].name = parameters->items[i].name;
        tensors[i].tensor = parameter_layout(&parameters->items[i], type_of(weights, i));
    }
    struct metadata_entry metadata[MAX_RECIPE_ENTRIES];
    struct tensor_writer *writer = NULL;
    bool ok =
        tensor_writer_open_named(&writer, path, tensors, parameters->count, metadata,
                                 recipe_to_metadata(metadata, recipe, weights->inputs), error) &&
        weights_visit(weights, write_one, writer, error) && tensor_writer_commit(writer, error);
    tensor_writer_free(writer);
    free(tensors);
    return ok;
}
