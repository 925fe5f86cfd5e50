#include "nn/boltzmann_stages.h"

#include "codegen/layer_functions.h"
#include "nn/layer.h"
#include "nn/product.h"

bool list_visible_biases(parameter_list *list, const struct network *stack)
{
    for (size_t i = 0; i < stack->layers.count; i++) {
        const struct layer *layer = &stack->layers.items[i];
        struct parameter bias = { .rank = 1, .shape = { layer->input.size } };
        if (!add_parameter(list, layer, i, "visible_bias", bias))
            return false;
    }
    return true;
}

void write_units(struct author *author, const struct value *value)
{
    define_text(author, "STAGE", "%s", value->name);
    define(author, "VALUE", value->lines);
    define(author, "DELTA", value->delta);
    define(author, "IS_INPUT", !value->has_delta);
    emit_activation(&author->unit, author->request->network->network.layers.items[0].activation,
                    &author->body);
    copy_template(author, "units");
}

static void add_machine(struct author *author, size_t layer)
{
    const struct network_layout *layout = author->layout;
    const struct placement *matrix = &layout->placements.items[2 * layer];
    const struct placement *hidden_bias = matrix + 1;
    const struct placement *visible_bias =
        &layout->placements.items[2 * (layout->values.count - 1) + layer];
    const struct value *visible = &layout->values.items[layer];
    struct value hidden = visible[1];
    hidden.is_masked = true; /* so that its PUT is told the true row and unit */

    author->pass = pass_of_machine(layer, PASS_UP);
    add_product(author, (struct product){ matrix, hidden_bias, visible, &hidden }, PHASE_FORWARD);
    author->pass = pass_of_machine(layer, PASS_DOWN);
    add_product(author, (struct product){ matrix, visible_bias, visible, &hidden }, PHASE_BACKWARD);

    author->pass = pass_of_machine(layer, PASS_CORRELATE);
    hidden.delta = hidden.lines; /* the probabilities, not the states */
    add_product(author, (struct product){ matrix, hidden_bias, visible, &hidden }, PHASE_GRADIENT);
    define(author, "HAS_STRAY_ROWS", 1);
    add_line_sums(author, visible->lines, visible->size, visible_bias->offset);
}

void add_machine_stages(struct author *author)
{
    for (size_t layer = 0; layer + 1 < author->layout->values.count; layer++)
        add_machine(author, layer);
}
