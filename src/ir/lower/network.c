/* Lowers `input` and `layer`: shapes, rates and activations. */
#include "ir/lower/layers.h"
#include "ir/lower/lowering.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool lower_setting(struct lowering *lowering, const struct ast *written, double *out)
{
    node_id node = NO_NODE;
    if (!lower_number(lowering, written, &node))
        return false;
    if (!is_lane_or_param(lowering->graph, node))
        return compute_constant(lowering, node, written->span, out);
    error_set(lowering->error, ERROR_INPUT, written->span,
              "this must be a constant, but it depends on a param");
    error_hint(lowering->error, "declare it with 'const', and change it with -D");
    return false;
}

static bool lower_size(struct lowering *lowering, const struct ast *written, int least, double *out)
{
    if (!lower_setting(lowering, written, out))
        return false;
    if (!(*out >= least) || *out != floor(*out))
        return fail_at(lowering->error, written->span,
                       "this must be a whole number of at least %d, but this is %s", least,
                       format_double(*out).text);
    return *out <= MAX_WHOLE || fail_at(lowering->error, written->span,
                                        "this size is too large: it is %s, and the limit is %.0f",
                                        format_double(*out).text, MAX_WHOLE);
}

static bool lower_rate(struct lowering *lowering, const struct ast *written, double *out)
{
    if (!lower_setting(lowering, written, out))
        return false;
    if (*out >= 0 && *out < 1)
        return true;
    error_set(lowering->error, ERROR_INPUT, written->span,
              "the rate must be at least 0 and less than 1, but this is %s",
              format_double(*out).text);
    error_hint(lowering->error, "it is the share that is dropped, as in dropout(0.2)");
    return false;
}

node_id activation_argument(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    return node_binary(graph, OP_LOAD, node_input(graph, INPUT_VARIABLES, 1), lowering->zero);
}

static bool lower_activation(struct lowering *lowering, const struct ast *call, node_id *out)
{
    if (!lower_number(lowering, call, out))
        return false;
    if (*out == activation_argument(lowering))
        *out = NO_NODE;
    return true;
}

static bool lower_argument(struct lowering *lowering, const struct ast *written,
                           enum argument_type type, struct layer_value *out)
{
    switch (type) {
    case ARGUMENT_SIZE:
        return lower_size(lowering, written, 1, &out->number);
    case ARGUMENT_PADDING:
        return lower_size(lowering, written, 0, &out->number);
    case ARGUMENT_RATE:
        return lower_rate(lowering, written, &out->number);
    default:
        return lower_activation(lowering, written, &out->function);
    }
}

static bool lower_input(struct lowering *lowering, const struct ast *sizes)
{
    struct row_shape *shape = &lowering->problem->network.input;
    *shape = (struct row_shape){ .size = 1 };
    for (const struct ast *written = sizes->first; written; written = written->next) {
        double extent = 0;
        if (!lower_size(lowering, written, 1, &extent))
            return false;
        if (extent * shape->size > MAX_WHOLE)
            return fail_at(lowering->error, sizes->span,
                           "the input is too large: the limit is %.0f elements", MAX_WHOLE);
        shape->extent[shape->rank++] = (uint32_t)extent;
        shape->size *= (uint32_t)extent;
    }
    return true;
}

static bool lower_layer(struct lowering *lowering, const struct declared *declared)
{
    struct network *network = &lowering->problem->network;
    const struct layer_call *call = declared->call;
    struct layer_value values[MAX_LAYER_ARGUMENTS] = { 0 };
    for (size_t k = 0; k < MAX_LAYER_ARGUMENTS; k++) {
        values[k].number = (double)call->words[k];
        if (call->arguments[k] && !lower_argument(lowering, call->arguments[k],
                                                  call->form->arguments[k].type, &values[k]))
            return false;
    }
    struct row_shape shape = network->layers.count ? *network_output(network) : network->input;
    struct layer layer = { .name = strdup(declared->statement->head->name->spelling),
                           .kind = call->form->kind,
                           .span = declared->statement->span,
                           .input = shape,
                           .output = shape };
    if (!layer.name || !LIST_PUSH(&network->layers, layer)) {
        free(layer.name);
        return fail_memory(lowering->error);
    }
    struct layer *added = &network->layers.items[network->layers.count - 1];
    return check_layer_input(call->form, network, added, lowering->error) &&
           call->form->finish(added, values, lowering->error);
}

bool lower_network(struct lowering *lowering)
{
    const declared_list *statements = &lowering->outline->statements;
    for (size_t k = 0; k < statements->count; k++) {
        const struct declared *declared = statements->items[k];
        if (declared->kind == STATEMENT_INPUT &&
            !(begin_statement(lowering, declared) &&
              lower_input(lowering, declared->statement->value)))
            return false;
        if (declared->kind == STATEMENT_LAYER &&
            !(begin_statement(lowering, declared) && lower_layer(lowering, declared)))
            return false;
    }
    struct problem *problem = lowering->problem;
    struct error warning;
    if (problem->goal != GOAL_LOSS)
        return true;
    if (!lower_objective(lowering) || !check_loss_fits(problem, problem, lowering->error))
        return false;
    return !doubt_loss(problem, problem, &warning) || LIST_PUSH(&problem->warnings, warning) ||
           fail_memory(lowering->error);
}
