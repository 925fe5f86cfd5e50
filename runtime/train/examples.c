#include "train/examples.h"

#include "support/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <xxhash.h>

#define BYTE_SCALE (1.0 / 255)
enum { PIECE = 1024 };

struct place {
    char text[96];
};

static double element_at(const struct tensor *tensor, size_t index)
{
    double value = 0;
    tensor_copy(tensor, index, 1, ELEMENT_F64, &value);
    return value;
}

size_t find_outside(const struct tensor *tensor, size_t first, size_t count, double least,
                    double greatest)
{
    const size_t end = first + count;
    double values[PIECE];
    for (; first < end; first += PIECE) {
        size_t piece = end - first < PIECE ? end - first : PIECE;
        tensor_copy(tensor, first, piece, ELEMENT_F64, values);
        for (size_t i = 0; i < piece; i++)
            if (!(values[i] >= least && values[i] <= greatest))
                return first + i;
    }
    return end;
}

/* With no branch, so that it is vectorised. */
static bool are_finite(const float *values, size_t count)
{
    int others = 0;
    for (size_t i = 0; i < count; i++)
        others |= !(fabsf(values[i]) <= FLT_MAX);
    return !others;
}

size_t find_nonfinite(const struct tensor *tensor, size_t first, size_t count, bool f64)
{
    if (tensor->type == ELEMENT_F32 && are_finite((const float *)tensor->data + first, count))
        return first + count;
    const double limit = f64 ? DBL_MAX : FLT_MAX;
    return element_is_float(tensor->type) ? find_outside(tensor, first, count, -limit, limit)
                                          : first + count;
}

static struct place place_of(const struct examples *examples, size_t row)
{
    struct place place;
    size_t steps = examples->steps;
    if (steps > 1 && examples->samples > 1)
        (void)snprintf(place.text, sizeof place.text, "row %zu of sequence %zu", row % steps + 1,
                       row / steps + 1);
    else
        (void)snprintf(place.text, sizeof place.text, "row %zu", row + 1);
    return place;
}

bool warn_of_nonfinite_outputs(struct text *warnings, const struct examples *examples,
                               const char *name, const struct tensor *outputs, size_t first_row)
{
    size_t at = find_nonfinite(outputs, 0, outputs->count, true);
    if (at == outputs->count)
        return false;
    text_printf(warnings,
                "warning: some outputs for %s are not finite; the first is %s, in %s, counting "
                "from 1\n",
                name, isnan(element_at(outputs, at)) ? "NaN" : "infinite",
                place_of(examples, first_row + at / outputs->shape[1]).text);
    return true;
}

bool check_finite_rows(const struct examples *examples, const struct given_tensor *given,
                       size_t first_row, size_t rows, bool f64, struct error *error)
{
    if (rows == 0)
        return true;
    size_t width = given->tensor->count / (examples->samples * examples->steps);
    size_t at = find_nonfinite(given->tensor, first_row * width, rows * width, f64);
    if (at == (first_row + rows) * width)
        return true;
    double value = element_at(given->tensor, at);
    (void)fail_input(error, "%s has %s in %s, column %zu, counting from 1%s", given->name,
                     isnan(value) ? "NaN" : format_double(value).text,
                     place_of(examples, at / width).text, at % width + 1,
                     isfinite(value) ? "; that is outside the range of f32" : "");
    error_hint(error, isfinite(value) ? "scale the data, or use --precision f64"
                                      : "leave that row out, or fill in a number");
    return false;
}

static struct shape_text row_shape_text(const struct row_shape *shape)
{
    struct tensor layout = { .rank = shape->rank };
    for (int i = 0; i < shape->rank; i++)
        layout.shape[i] = shape->extent[i];
    return tensor_shape_text(&layout);
}

static size_t size_from_axis(const struct tensor *tensor, int axis)
{
    size_t size = 1;
    for (; axis < tensor->rank; axis++)
        size *= tensor->shape[axis];
    return size;
}

/* To reshape such images, whose channels may come last, would scramble them. */
static bool has_other_axes(const struct tensor *tensor, const struct row_shape *input)
{
    if (input->rank == 1 || tensor->rank != 1 + input->rank)
        return false;
    int axis = 1;
    for (int i = 0; i < input->rank; i++) {
        if (input->extent[i] == 1)
            continue;
        while (axis < input->rank && tensor->shape[axis] == 1)
            axis++;
        if (axis > input->rank || tensor->shape[axis++] != input->extent[i])
            return true;
    }
    return false;
}

static void hint_at_axes(struct error *error)
{
    error_hint(error, "an image's axes are channels, height and width, in that order; if the "
                      "channels come last, save its transpose(0, 3, 1, 2)");
}

static bool fail_inputs(const struct network *network, const struct given_tensor *x,
                        struct error *error)
{
    const struct tensor *tensor = x->tensor;
    uint32_t size = network->input.size;
    if (network->is_sequence)
        return fail_input(error,
                          "%s has the shape %s, but the network takes [steps, %u] or "
                          "[batch, steps, %u]",
                          x->name, tensor_shape_text(tensor).text, size, size);
    (void)fail_input(error, "%s has the shape %s, but the network takes [samples, %s", x->name,
                     tensor_shape_text(tensor).text, row_shape_text(&network->input).text + 1);
    if (tensor->rank == 2 && tensor->shape[0] == size)
        error_hint(error, "each sample must be a row: transpose it");
    else if (tensor->rank > 0 && tensor_row_size(tensor) == size)
        hint_at_axes(error);
    else if (tensor->rank > 0)
        error_hint(error, "each of its samples has %zu elements, and 'input' asks for %u",
                   tensor_row_size(tensor), size);
    return false;
}

bool examples_from_inputs(struct examples *out, const struct network *network,
                          const struct given_tensor *x, struct error *error)
{
    const struct tensor *tensor = x->tensor;
    size_t size = network->input.size;
    *out = (struct examples){ .x = tensor,
                              .x_scale = tensor->type == ELEMENT_U8 ? BYTE_SCALE : 1,
                              .t_scale = 1 };
    bool has_batch = network->is_sequence && tensor->rank > 2;
    bool is_lone_sample = !network->is_sequence && tensor->rank == 1 && tensor->count == size;
    if (!is_lone_sample && (tensor->rank == 0 || size_from_axis(tensor, 1 + has_batch) != size))
        return fail_inputs(network, x, error);
    if (has_other_axes(tensor, &network->input))
        return fail_inputs(network, x, error);
    out->samples = is_lone_sample || (network->is_sequence && !has_batch) ? 1 : tensor->shape[0];
    out->steps = network->is_sequence ? tensor->shape[has_batch] : 1;
    return true;
}

/* How many of the targets' axes count rows, or 0 if they do not count the inputs' rows. */
static int count_row_axes(const struct examples *examples, const struct network *network,
                          const struct tensor *y)
{
    if (!network->is_sequence)
        return y->rank > 0 && y->shape[0] == examples->samples;
    if (examples->x->rank <= 2)
        return y->rank > 0 && y->shape[0] == examples->steps;
    return y->rank > 1 && y->shape[0] == examples->samples && y->shape[1] == examples->steps ? 2
                                                                                             : 0;
}

static bool fail_targets(const struct examples *examples, const struct network *network,
                         const struct given_pair *pair, struct error *error)
{
    struct tensor rows = { .rank = network->is_sequence && examples->x->rank > 2 ? 2 : 1 };
    rows.shape[0] = examples->samples;
    if (network->is_sequence)
        rows.shape[rows.rank - 1] = examples->steps;
    struct tensor outputs = rows;
    const struct row_shape *output = network_output(network);
    for (int i = 0; i < output->rank; i++)
        outputs.shape[outputs.rank++] = output->extent[i];
    (void)fail_input(error, "%s has the shape %s, but the network gives %s for %s, which is %s",
                     pair->y.name, tensor_shape_text(pair->y.tensor).text,
                     tensor_shape_text(&outputs).text, pair->x.name,
                     tensor_shape_text(examples->x).text);
    if (output->rank > 1 && pair->y.tensor->count == examples->samples * output->size)
        hint_at_axes(error);
    else if (output->size > 1)
        error_hint(error, "give targets of the output's shape, or labels of the shape %s",
                   tensor_shape_text(&rows).text);
    return false;
}

static bool check_labels(const struct examples *examples, const struct given_tensor *y,
                         uint32_t classes, struct error *error)
{
    for (size_t row = 0; row < y->tensor->count; row++) {
        double label = element_at(y->tensor, row);
        if (label >= 0 && label < classes && label == floor(label))
            continue;
        (void)fail_input(error,
                         "%s has the label %s in %s, counting from 1, but the network's %u outputs "
                         "take whole numbers from 0 to %u",
                         y->name, format_double(label).text, place_of(examples, row).text, classes,
                         classes - 1);
        if (label != floor(label))
            error_hint(error, "one column holds labels; to predict a number, end with dense(1)");
        else if (label == classes)
            error_hint(error, "if the labels start at 1, subtract 1");
        return false;
    }
    return true;
}

static bool has_bytes_above_one(const struct tensor *tensor)
{
    const uint8_t *bytes = tensor->data;
    for (size_t i = 0; tensor->type == ELEMENT_U8 && i < tensor->count; i++)
        if (bytes[i] > 1)
            return true;
    return false;
}

/* Bytes are also how one-hot rows, masks and counts are stored, and those must stay as they are. */
static bool targets_are_images(const struct tensor *y, int row_axes, const struct network *network)
{
    size_t width = size_from_axis(y, row_axes);
    return width > 1 && (y->rank - row_axes > 1 || width == network->input.size) &&
           has_bytes_above_one(y);
}

bool examples_from_pair(struct examples *out, const struct network *network,
                        const struct given_pair *pair, const struct examples *like, bool f64,
                        struct error *error)
{
    if (!examples_from_inputs(out, network, &pair->x, error))
        return false;
    size_t rows = out->samples * out->steps;
    if (rows == 0)
        return fail_input(error, "%s has the shape %s, so it has no samples", pair->x.name,
                          tensor_shape_text(out->x).text);
    const struct tensor *y = out->t = pair->y.tensor;
    uint32_t outputs = network_output(network)->size;
    int row_axes = count_row_axes(out, network, y);
    size_t width = size_from_axis(y, row_axes);
    if (row_axes == 0 || (width != outputs && width != 1) ||
        (width == outputs && has_other_axes(y, network_output(network))))
        return fail_targets(out, network, pair, error);
    out->labels = width != outputs;
    if (like && like->t->type == y->type && !like->labels && !out->labels)
        out->t_scale = like->t_scale;
    else if (targets_are_images(y, row_axes, network))
        out->t_scale = BYTE_SCALE;
    return check_finite_rows(out, &pair->x, 0, rows, f64, error) &&
           check_finite_rows(out, &pair->y, 0, rows, f64 || out->labels, error) &&
           (!out->labels || check_labels(out, &pair->y, outputs, error));
}

bool check_targets_suit_loss(const struct examples *examples, const struct given_tensor *y,
                             const struct problem *loss, struct error *error)
{
    if (!loss->loss_takes_logits || examples->labels || examples->t_scale != 1)
        return true;
    size_t count = y->tensor->count;
    size_t width = count / (examples->samples * examples->steps);
    size_t at = find_outside(y->tensor, 0, count, 0, loss->loss_by_row ? INFINITY : 1);
    if (at == count)
        return true;
    (void)fail_input(error,
                     "%s has %s in %s, column %zu, counting from 1, but the loss %s takes "
                     "targets %s",
                     y->name, format_double(element_at(y->tensor, at)).text,
                     place_of(examples, at / width).text, at % width + 1, loss->name,
                     loss->loss_by_row ? "of at least 0" : "from 0 to 1");
    if (width == 1)
        error_hint(error, "write two classes as 0 and 1; for more, give the network an output for "
                          "each, and use cross_entropy");
    return false;
}

bool examples_are_classes(const struct examples *examples, const struct problem *loss)
{
    if (examples->labels || (loss->loss_takes_logits && loss->loss_by_row))
        return true;
    size_t rows = examples->samples * examples->steps;
    size_t width = examples->t->count / rows;
    for (size_t row = 0; row < rows; row++) {
        size_t ones = 0;
        for (size_t i = 0; i < width; i++) {
            double target = element_at(examples->t, row * width + i) * examples->t_scale;
            if (target != 0 && target != 1)
                return false;
            ones += target == 1;
        }
        if (width > 1 && ones != 1)
            return false;
    }
    return true;
}

void note_scaling(struct text *notes, const struct examples *examples,
                  const struct given_pair *pair)
{
    if (examples->x->type == ELEMENT_U8 && !has_bytes_above_one(examples->x))
        text_printf(notes,
                    "%s is uint8, so it is divided by 255, though it holds only 0 and 1; save it "
                    "as bool or float32 to keep it so\n",
                    pair->x.name);
    if (examples->t_scale != 1)
        text_printf(notes, "%s holds uint8 images, so the targets are divided by 255\n",
                    pair->y.name);
    else if (!examples->labels && has_bytes_above_one(examples->t))
        text_printf(notes, "%s is uint8 but holds no images, so the targets are not scaled\n",
                    pair->y.name);
}

uint64_t examples_hash(const struct examples *examples, const struct tensor *tensor)
{
    const uint64_t layout[] = { tensor->type, examples->samples, examples->steps,
                                tensor == examples->t && examples->t_scale != 1 };
    return XXH3_64bits_withSeed(tensor->data, tensor_bytes(tensor),
                                XXH3_64bits(layout, sizeof layout));
}
