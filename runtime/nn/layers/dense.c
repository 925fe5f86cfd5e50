#include "nn/layer.h"
#include "nn/product.h"
#include "nn/tangents.h"

enum { WEIGHT, BIAS };

static bool list_parameters(parameter_list *list, const struct layer *layer, size_t number)
{
    size_t in = layer->input.size;
    size_t out = layer->output.size;
    return add_parameter(list, layer, number, "weight",
                         (struct parameter){ .rank = 2, .shape = { out, in }, .fan_in = in }) &&
           add_parameter(list, layer, number, "bias",
                         (struct parameter){ .rank = 1, .shape = { out }, .fan_in = in });
}

static struct product product_of(const struct placed_layer *placed)
{
    return (struct product){ &placed->parameters[WEIGHT], &placed->parameters[BIAS], placed->input,
                             placed->output };
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    add_product(author, product_of(placed), PHASE_FORWARD);
}

static void backward(struct author *author, const struct placed_layer *placed)
{
    struct product product = product_of(placed);
    product.bias = NULL;
    add_product(author, product, PHASE_BACKWARD);
}

static void gradient(struct author *author, const struct placed_layer *placed)
{
    add_product(author, product_of(placed), PHASE_GRADIENT);
}

/* The direction's weights times the input, with its biases; and the weights times the input's
 * tangent. */
static void tangent(struct author *author, const struct placed_layer *placed)
{
    bool has_two_terms = placed->input->has_delta;
    struct placement matrix = direction_of(author, &placed->parameters[WEIGHT]);
    struct placement bias = direction_of(author, &placed->parameters[BIAS]);
    struct value output = tangent_of(placed->output, has_two_terms ? FIRST_TERM : WHOLE_TANGENT);
    add_product(author, (struct product){ &matrix, &bias, placed->input, &output }, PHASE_FORWARD);
    if (!has_two_terms)
        return;
    struct value input = tangent_of(placed->input, WHOLE_TANGENT);
    output = tangent_of(placed->output, SECOND_TERM);
    add_product(author, (struct product){ &placed->parameters[WEIGHT], NULL, &input, &output },
                PHASE_FORWARD);
}

const struct layer_class dense_class = { .multiplies = true,
                                         .list_parameters = list_parameters,
                                         .forward = forward,
                                         .backward = backward,
                                         .gradient = gradient,
                                         .tangent = tangent };
