#include "nn/convolution.h"
#include "nn/layer.h"

enum { WEIGHT, BIAS };

static bool list_parameters(parameter_list *list, const struct layer *layer, size_t number)
{
    size_t in = layer->input.extent[0];
    size_t out = layer->output.extent[0];
    size_t size = layer->window.size;
    size_t fan_in = in * size * size;
    struct parameter weight = { .rank = 4, .shape = { out, in, size, size }, .fan_in = fan_in };
    struct parameter bias = { .rank = 1, .shape = { out }, .fan_in = fan_in };
    return add_parameter(list, layer, number, "weight", weight) &&
           add_parameter(list, layer, number, "bias", bias);
}

/* Each weight is used at every position. */
static struct room measure(const struct layer *layer, const struct engine_request *request,
                           const struct geometry *geometry)
{
    (void)request, (void)geometry;
    size_t terms = (size_t)layer->input.extent[0] * layer->window.size * layer->window.size;
    return (struct room){ .work = terms * (layer->output.size - layer->output.extent[0]) };
}

static void add_pass(struct author *author, const struct placed_layer *placed, enum phase phase)
{
    struct product product = { .matrix = &placed->parameters[WEIGHT],
                               .bias = phase == PHASE_BACKWARD ? NULL : &placed->parameters[BIAS],
                               .input = placed->input,
                               .output = placed->output };
    add_convolution(author, placed->layer, product, phase);
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    add_pass(author, placed, PHASE_FORWARD);
}

static void backward(struct author *author, const struct placed_layer *placed)
{
    add_pass(author, placed, PHASE_BACKWARD);
}

static void gradient(struct author *author, const struct placed_layer *placed)
{
    add_pass(author, placed, PHASE_GRADIENT);
}

const struct layer_class conv_class = { .multiplies = true,
                                        .off_chip = true,
                                        .measure = measure,
                                        .list_parameters = list_parameters,
                                        .forward = forward,
                                        .backward = backward,
                                        .gradient = gradient };
