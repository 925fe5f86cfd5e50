#include "codegen/lstm_cell.h"

#include "codegen/function.h"
#include "ir/build.h"
#include "ir/derive.h"

#define AS_ENUMERATOR(name) name,
enum { CELL_INPUTS(AS_ENUMERATOR) };

static node_id gate(struct graph *graph, node_id sum, node_id peephole, node_id state)
{
    return node_unary(graph, OP_SIGMOID,
                      peephole ? node_add(graph, sum, node_mul(graph, peephole, state)) : sum);
}

void emit_lstm_cell(struct unit *unit, bool has_peepholes, bool backward, struct text *out)
{
    static const struct frame frame = { .inputs = { "in" }, .indent = 1 };
    struct graph *g = unit->graph;
    node_id inputs = node_input(g, INPUT_VARIABLES, CELL_INPUT_COUNT);
    node_id in[CELL_INPUT_COUNT];
    for (int i = 0; i < CELL_INPUT_COUNT; i++) {
        bool is_absent = !has_peepholes && i >= CELL_PEEPHOLES && i <= CELL_PEEP_OUTPUT;
        in[i] = is_absent ? NO_NODE : node_binary(g, OP_LOAD, inputs, node_const(g, i));
    }
    node_id before = in[CELL_BEFORE];
    node_id kept = node_mul(g, gate(g, in[CELL_FORGET], in[CELL_PEEP_FORGET], before), before);
    node_id added = node_mul(g, gate(g, in[CELL_GATES], in[CELL_PEEPHOLES], before),
                             node_unary(g, OP_TANH, in[CELL_CANDIDATE]));
    node_id state = node_add(g, kept, added);
    node_id hidden = node_mul(g, gate(g, in[CELL_OUTPUT], in[CELL_PEEP_OUTPUT], state),
                              node_unary(g, OP_TANH, state));

    /* A driver's tanh branches, and the gates would then wait for each other. */
    struct target usual = unit->target;
    unit->target.own_math = true;
    struct function function = { .unit = unit };
    if (backward) {
        node_id loss = node_add(g, node_mul(g, in[CELL_HIDDEN_DELTA], hidden),
                                node_mul(g, in[CELL_STATE_DELTA], state));
        function_add_array(&function, derive_gradient(g, loss, inputs), "out");
    } else {
        function_add(&function, hidden, (struct destination){ .array = "out" });
        function_add(&function, state, (struct destination){ .array = "out", .element = 1 });
    }
    function_finish(&function, NULL);
    text_add(out, "INLINE void OWN(cell)(const vreal *in, vreal *out)\n{\n");
    function_emit(&function, &frame, NULL, out);
    text_add(out, "}\n\n");
    function_free(&function);
    unit->target = usual;
}
