#include "codegen/writer.h"

#include "codegen/teamwork.h"
#include "ir/build.h"
#include "ir/ops.h"
#include "ir/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_INLINED 48 /* characters */

static bool are_partners(enum op a, enum op b)
{
    return (a == OP_SIN && b == OP_COS) || (a == OP_SIN_TURNS && b == OP_COS_TURNS);
}

static void mention(struct writer *w, node_id id, int times, uint32_t block)
{
    if (!w->step_of[id])
        return;
    struct step_use *use = &w->uses[w->step_of[id] - 1];
    use->mentions += (uint32_t)times;
    use->leaves |= use->block != block;
}

static void pair_trigonometry(struct writer *w, uint32_t step, node_id id)
{
    enum op op = op_of(w->e.graph, id);
    if (op != OP_SIN && op != OP_COS && op != OP_SIN_TURNS && op != OP_COS_TURNS)
        return;
    if (dialect_of(&w->e.unit->target)->sincos == SINCOS_ABSENT)
        return;
    uint32_t *last = &w->trig_of[operand_of(w->e.graph, id, 0)];
    if (*last && w->uses[*last - 1].block == w->uses[step].block && !w->uses[*last - 1].partner) {
        enum op other = op_of(w->e.graph, w->steps.items[*last - 1].node);
        bool spelled = op == OP_SIN || op == OP_COS || routine_of(&w->e, id);
        if (spelled && (are_partners(op, other) || are_partners(other, op))) {
            w->uses[*last - 1].partner = id;
            w->uses[step].made_by_partner = true;
            return;
        }
    }
    *last = step + 1;
}

static void count_mentions(struct writer *w)
{
    uint32_t block = 0;
    for (uint32_t i = 0; i < w->steps.count; i++) {
        struct step step = w->steps.items[i];
        const struct node *node = node_at(w->e.graph, step.node);
        w->uses[i].block = block;
        if (step.kind == STEP_COMPUTE) {
            const char *template = template_of(&w->e, step.node);
            for (int k = 0; k < op_table[node->op].arity; k++)
                mention(w, node->operand[k], template ? template_mentions(template, k) : 1, block);
            w->step_of[step.node] = i + 1;
            pair_trigonometry(w, i, step.node);
        } else if (step.kind == STEP_ACCUMULATE) {
            mention(w, step.node, op_of(w->e.graph, step.target) < OP_LEAST ? 1 : 2, block);
        } else if (step.kind == STEP_SCATTER) {
            mention(w, node->operand[0], 1, block);
            mention(w, node->operand[1], 1, block);
        } else if (step.kind == STEP_LOOP) {
            mention(w, node->operand[1], 1, block);
            mention(w, node->operand[2], 1, block);
            block = i + 1;
        } else if (step.kind == STEP_END) {
            block = w->uses[block - 1].block;
        }
    }
}

/* The driver may fuse products into sums unless a tie, or a sum left unfused, needs them as is. */
static bool must_round_as_written(const struct writer *w)
{
    const struct graph *graph = w->e.graph;
    for (size_t i = 0; i < w->steps.count; i++) {
        const struct node *node = node_at(graph, w->steps.items[i].node);
        if (node->op == OP_TIED)
            return true;
        for (int k = 0; k < 2 && (node->op == OP_ADD || node->op == OP_SUB); k++) {
            const struct node *term = node_at(graph, node->operand[k]);
            if ((term->op == OP_MUL || term->op == OP_POWI) && term->type == TYPE_REAL)
                return true;
        }
    }
    return false;
}

void begin_line(struct writer *w)
{
    if (w->wants_gap && w->block_has_lines)
        text_add(w->out, "\n");
    w->wants_gap = false;
    w->block_has_lines = true;
    for (unsigned i = 0; i < w->depth + (unsigned)w->e.frame->indent; i++)
        text_add(w->out, "    ");
}

/* Writes the type and the name, which stands for the node from now on. */
static void declare_as(struct writer *w, node_id id, const char *qualifier, const char *name)
{
    set_phrase(&w->e, id, name, BINDS_ATOM);
    begin_line(w);
    text_add(w->out, qualifier);
    text_add(w->out, type_name(&w->e, id));
    text_add(w->out, " ");
    text_add(w->out, name);
}

void declare_numbered(struct writer *w, node_id id, const char *qualifier, const char *stem)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s%u", stem, ++w->names);
    declare_as(w, id, qualifier, name);
}

/* x[i] is named x_i, and anything else by its type. */
static void declare_result(struct writer *w, node_id id)
{
    const struct graph *graph = w->e.graph;
    const struct node *node = node_at(graph, id);
    if (node->op != OP_LOAD || op_of(graph, node->operand[0]) != OP_INPUT ||
        op_of(graph, node->operand[1]) != OP_INDEX) {
        declare_numbered(w, id, "const ",
                         node->type == TYPE_BOOL ? "test"
                         : is_whole(graph, id)   ? "n"
                                                 : "v");
        return;
    }
    struct text name = { 0 };
    text_printf(&name, "%s_", w->e.frame->inputs[(size_t)value_of(graph, node->operand[0])]);
    add_plain(&w->e, node->operand[1], BINDS_NOTHING, &name);
    declare_as(w, id, "const ", text_string(&name));
    w->e.graph->failed |= name.failed;
    text_free(&name);
}

static void write_sincos(struct writer *w, node_id id, node_id partner)
{
    struct emitter *e = &w->e;
    enum op op = op_of(e->graph, id);
    bool is_sine = op == OP_SIN || op == OP_SIN_TURNS;
    node_id cosine = is_sine ? partner : id;
    node_id sine = is_sine ? id : partner;
    const char *routine = op == OP_SIN || op == OP_COS ? "scree_sincos" : "scree_sincos_turns";

    declare_numbered(w, cosine, "", "cos");
    text_add(w->out, ";\n");
    bool stores_both = dialect_of(&e->unit->target)->sincos == SINCOS_STORES_BOTH;
    declare_numbered(w, sine, stores_both ? "" : "const ", "sin");
    text_add(w->out, stores_both ? ";\n" : " = ");
    if (stores_both)
        begin_line(w);
    if (routine_of(e, id)) {
        need_routine(e, routine);
        text_printf(w->out, "%s(", routine);
    } else {
        add_calls(&e->unit->target, "sincos(", strlen("sincos("), w->out);
    }
    add_real(e, operand_of(e->graph, id, 0), BINDS_NOTHING, w->out);
    if (stores_both) {
        text_add(w->out, ", &");
        add_plain(e, sine, BINDS_NOTHING, w->out);
    }
    text_add(w->out, ", &");
    add_plain(e, cosine, BINDS_NOTHING, w->out);
    text_add(w->out, ");\n");
}

/* Says no more than a name would, so it is written out wherever it is used. */
static bool is_trivial(const struct writer *w, node_id id)
{
    const struct graph *graph = w->e.graph;
    const struct node *node = node_at(graph, id);
    if (node->op == OP_LOAD)
        return is_const(graph, node->operand[1]);
    if (node->op == OP_NEG)
        return w->e.phrases[node->operand[0]].binding == BINDS_ATOM && w->scratch.length < 12;
    return node->type == TYPE_WHOLE && w->scratch.length < 12;
}

static void write_compute(struct writer *w, node_id id, struct step_use use)
{
    if (use.partner)
        write_sincos(w, id, use.partner);
    if (use.partner || use.made_by_partner)
        return;
    w->scratch.length = 0;
    enum binding binding = add_expression(&w->e, id, &w->scratch);
    if (is_trivial(w, id) ||
        (use.mentions <= 1 && !use.leaves && w->scratch.length <= LONGEST_INLINED)) {
        set_phrase(&w->e, id, text_string(&w->scratch), binding);
        return;
    }
    declare_result(w, id);
    text_add(w->out, " = ");
    text_add(w->out, text_string(&w->scratch));
    text_add(w->out, ";\n");
}

static void write_clear(struct writer *w, node_id array)
{
    struct emitter *e = &w->e;
    uint32_t size = node_at(e->graph, array)->size;
    if (!size && !e->frame->symbols[SYMBOL_COLUMNS])
        return; /* the gradient of a function with no variables */
    if (!size && w->fills_at_once)
        return;
    if (!e->phrases[array].length) {
        declare_numbered(w, array, "", "stored");
        text_printf(w->out, "[%u];\n", size);
    }
    begin_line(w);
    if (has_team(w) && e->phrases[array].is_output)
        write_own_elements(w);
    else if (size)
        text_printf(w->out, "for (int i = 0; i < %u; i++)\n", size);
    else
        text_printf(w->out, "for (int i = 0; i < %s; i++)\n", e->frame->symbols[SYMBOL_COLUMNS]);
    begin_line(w);
    text_add(w->out, "    ");
    add_plain(e, array, BINDS_NOTHING, w->out);
    if (e->frame->stride && e->phrases[array].is_output)
        text_printf(w->out, "[i * %s] = 0;\n", e->frame->stride);
    else
        text_add(w->out, "[i] = 0;\n");
    w->wants_gap = true;
}

static void write_reset(struct writer *w, node_id id)
{
    if (is_array(w->e.graph, id)) {
        write_clear(w, id);
        return;
    }
    if (sums_in_double(w, id)) {
        char name[32];
        (void)snprintf(name, sizeof name, "sum%u", ++w->names);
        set_phrase(&w->e, id, name, BINDS_ATOM);
        begin_line(w);
        text_printf(w->out, "double %s = 0.0;\n", name);
        return;
    }
    declare_numbered(w, id, "", op_table[op_of(w->e.graph, id)].name);
    text_add(w->out, " = ");
    add_real_literal(w->out, reduction_identity(op_of(w->e.graph, id)), w->e.unit->target.f64);
    text_add(w->out, ";\n");
}

static void add_loop_limit(struct writer *w, node_id index)
{
    const struct graph *graph = w->e.graph;
    node_id last = operand_of(graph, index, 2);
    if (is_value(graph, operand_of(graph, index, 1), 0) && is_const(graph, last)) {
        text_printf(w->out, " < %.0f", value_of(graph, last) + 1);
        return;
    }
    bool stops_short =
        op_of(graph, last) == OP_SUB && is_value(graph, operand_of(graph, last, 1), 1);
    bool is_plain = stops_short && op_table[op_of(graph, operand_of(graph, last, 0))].arity == 0;
    text_add(w->out, is_plain ? " < " : " <= ");
    add_plain(&w->e, is_plain ? operand_of(graph, last, 0) : last, BINDS_SUM, w->out);
}

static void write_loop(struct writer *w, size_t at)
{
    node_id index = w->steps.items[at].node;
    bool is_outermost = w->e.frame->sharing != SHARING_NONE && !w->depth;
    bool can_share = is_outermost && can_share_loop(w->e.graph, &w->steps, at);
    bool is_shared = can_share && has_team(w);
    if (is_shared)
        w->shared_loop = at + 1;
    else if (can_share)
        write_vector_pragma(w, at);
    else if (is_outermost && !is_const(w->e.graph, operand_of(w->e.graph, index, 2)))
        w->e.unit->has_unshared_loop = true;
    char name[16] = { 0 };
    if (w->depth < 3)
        name[0] = "ijk"[w->depth];
    else
        (void)snprintf(name, sizeof name, "i%u", w->depth + 1);
    set_phrase(&w->e, index, name, BINDS_ATOM);
    begin_line(w);
    text_printf(w->out, "for (int %s = %s", name, is_shared ? "team_first(team, " : "");
    add_plain(&w->e, operand_of(w->e.graph, index, 1), BINDS_NOTHING, w->out);
    text_printf(w->out, "%s; %s", is_shared ? ")" : "", name);
    add_loop_limit(w, index);
    text_printf(w->out, "; %s%s) {\n", name, is_shared ? " += team.size" : "++");
    w->depth++;
    w->block_has_lines = false;
}

static void write_update(struct writer *w, struct step step)
{
    struct emitter *e = &w->e;
    enum op operation = reduction_operation(op_of(e->graph, step.target));
    node_id term = step.node;
    begin_line(w);
    if (step.kind == STEP_SCATTER && w->fills_at_once && e->phrases[step.target].is_output) {
        const char *ending = begin_keeping(w);
        add_real(e, operand_of(e->graph, term, 1), BINDS_NOTHING, w->out);
        text_add(w->out, ending);
        return;
    }
    if (step.kind == STEP_SCATTER) {
        if (has_team(w) && e->phrases[step.target].is_output && !w->shared_loop) {
            text_add(w->out, "if (team_owns(team, ");
            add_plain(e, operand_of(e->graph, term, 0), BINDS_NOTHING, w->out);
            text_add(w->out, ")) ");
        }
        add_element(e, step.target, operand_of(e->graph, term, 0), w->out);
        term = operand_of(e->graph, term, 1);
    } else {
        add_plain(e, step.target, BINDS_NOTHING, w->out);
    }
    if (sums_in_double(w, step.target)) {
        text_add(w->out, " += (double)");
        add_real(e, term, BINDS_PREFIX, w->out);
    } else if (operation == OP_ADD && op_of(e->graph, term) == OP_NEG &&
               e->phrases[term].binding != BINDS_ATOM) {
        text_add(w->out, " -= ");
        add_real(e, operand_of(e->graph, term, 0), BINDS_NOTHING, w->out);
    } else if (operation == OP_ADD || operation == OP_MUL) {
        text_printf(w->out, " %s= ", op_table[operation].name);
        add_real(e, term, BINDS_NOTHING, w->out);
    } else {
        text_add(w->out, " = ");
        add_template(e, step.target, op_table[operation].opencl, (node_id[]){ term, step.target },
                     w->out);
    }
    text_add(w->out, ";\n");
}

static void write_step(struct writer *w, size_t i)
{
    struct step step = w->steps.items[i];
    bool follows_reset = i > 0 && w->steps.items[i - 1].kind == STEP_RESET;
    w->wants_gap |= (step.kind == STEP_RESET || step.kind == STEP_LOOP) && !follows_reset;
    switch (step.kind) {
    case STEP_COMPUTE:
        write_compute(w, step.node, w->uses[i]);
        break;
    case STEP_RESET:
        write_reset(w, step.node);
        break;
    case STEP_LOOP:
        write_loop(w, i);
        break;
    case STEP_END:
        w->depth--;
        w->wants_gap = false;
        begin_line(w);
        text_add(w->out, "}\n");
        if (w->shared_loop && !w->depth)
            write_team_totals(w, i);
        else if (!w->depth)
            write_narrowed_sums(w, i);
        w->wants_gap = true;
        break;
    default:
        write_update(w, step);
    }
}

static void write_output(struct writer *w, node_id id, struct destination to)
{
    begin_line(w);
    if (to.statement)
        text_add(w->out, to.statement);
    else if (w->e.frame->stride)
        text_printf(w->out, "%s[%u * %s] = ", to.array, to.element, w->e.frame->stride);
    else
        text_printf(w->out, "%s[%u] = ", to.array, to.element);
    add_real(&w->e, id, BINDS_NOTHING, w->out);
    text_add(w->out, ";\n");
}

static void write_body(struct writer *w, const char *opening, const node_id *outputs,
                       const struct destination *destinations, size_t count)
{
    w->e.unfused = must_round_as_written(w);
    w->e.unit->has_unfused_function |= w->e.unfused;
    count_mentions(w);
    for (size_t k = 0; k < count; k++) {
        mention(w, outputs[k], 1, 0);
        if (is_array(w->e.graph, outputs[k])) {
            set_phrase(&w->e, outputs[k], destinations[k].array, BINDS_ATOM);
            w->e.phrases[outputs[k]].is_output = true;
            w->row = destinations[k].array;
        }
    }
    const char *pragma = dialect_of(&w->e.unit->target)->unfused_pragma;
    if (w->e.unfused && pragma)
        text_add(w->out, pragma);
    text_add(w->out, opening ? opening : "");
    w->block_has_lines = w->wants_gap = opening && *opening;
    w->fills_at_once =
        w->e.frame->sharing != SHARING_NONE && fills_row_at_once(w->e.graph, &w->steps);
    for (size_t i = 0; i < w->steps.count; i++)
        write_step(w, i);
    if (has_team(w) && !w->fills_at_once)
        write_keeping_of_row(w);
    w->wants_gap |= count > 1;
    for (size_t k = 0; k < count; k++)
        if (!is_array(w->e.graph, outputs[k]))
            write_output(w, outputs[k], destinations[k]);
}

void emit_body(struct unit *unit, const struct frame *frame, const char *opening,
               const node_id *outputs, const struct destination *destinations, size_t count,
               struct text *out)
{
    struct graph *graph = unit->graph;
    struct writer w = {
        .e = { unit, graph, frame, ALLOCATE(struct phrase, graph->nodes.count), { 0 }, false },
        .out = out,
        .step_of = ALLOCATE(uint32_t, graph->nodes.count),
        .trig_of = ALLOCATE(uint32_t, graph->nodes.count)
    };
    schedule_outputs(graph, outputs, count, &w.steps);
    w.uses = ALLOCATE(struct step_use, w.steps.count);
    if (w.e.phrases && w.step_of && w.trig_of && w.uses && !graph->failed)
        write_body(&w, opening, outputs, destinations, count);
    else
        graph->failed = true;

    graph->failed |= w.scratch.failed || out->failed;
    free(w.e.phrases);
    text_free(&w.e.phrase_text);
    text_free(&w.scratch);
    free(w.steps.items);
    free(w.uses);
    free(w.step_of);
    free(w.trig_of);
}
