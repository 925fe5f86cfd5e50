#include "nn/layer.h"
#include "nn/product.h"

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

const struct layer_class dense_class = { .multiplies = true,
                                         .list_parameters = list_parameters,
                                         .forward = forward,
                                         .backward = backward,
                                         .gradient = gradient };
