/* Whether a loss suits a network. */
#include "ir/build.h"
#include "ir/problem.h"

static const struct layer *last_layer(const struct network *network)
{
    return &network->layers.items[network->layers.count - 1];
}

bool check_loss_fits(const struct problem *network, const struct problem *loss, struct error *error)
{
    const struct layer *last = last_layer(&network->network);
    if (loss->maximum_columns && last->output.size > loss->maximum_columns)
        return fail_at(error, last->span,
                       "a table in the loss has elements for %u output%s, but '%s' gives %u",
                       loss->maximum_columns, loss->maximum_columns == 1 ? "" : "s", last->name,
                       last->output.size);
    return last->output.size >= loss->minimum_columns ||
           fail_at(error, last->span, "the loss needs at least %u outputs, but '%s' gives %u",
                   loss->minimum_columns, last->name, last->output.size);
}

bool doubt_loss(const struct problem *network, const struct problem *loss, struct error *warning)
{
    const struct layer *last = last_layer(&network->network);
    if (!loss->loss_takes_logits)
        return false;
    if (loss->loss_by_row && last->output.size == 1) {
        error_set(warning, ERROR_INPUT, last->span,
                  "'%s' gives one output, so the loss %s is always 0", last->name, loss->name);
        error_hint(warning, "give it an output for each class, or use binary_%s", loss->name);
        return true;
    }
    while (last->kind == LAYER_DROPOUT && last > network->network.layers.items)
        last--;
    bool is_softmax = last->kind == LAYER_SOFTMAX;
    if (!is_softmax &&
        !(last->activation && op_of(&network->graph, last->activation) == OP_SIGMOID))
        return false;
    error_set(warning, ERROR_INPUT, last->span,
              "'%s' gives probabilities, but the loss %s takes logits", last->name, loss->name);
    error_hint(warning, "to train, leave out %s: the loss makes the probabilities itself",
               is_softmax ? "this layer" : "the activation");
    return true;
}

bool gives_class_logits(const struct problem *network, const struct problem *loss)
{
    struct error doubt;
    return loss->loss_takes_logits && loss->loss_by_row && !doubt_loss(network, loss, &doubt);
}
