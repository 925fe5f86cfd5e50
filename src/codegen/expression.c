#include "codegen/emitter.h"

#include "ir/build.h"
#include "ir/ops.h"

#include <string.h>

static const char *real_name(const struct target *target, bool varying)
{
    if (target->standalone)
        return real_type_name(target->f64);
    return varying ? "vreal" : "real";
}

static bool is_varying(const struct emitter *e, node_id id)
{
    return node_at(e->graph, id)->flags & NODE_VARYING;
}

const char *type_name(const struct emitter *e, node_id id)
{
    const struct target *target = &e->unit->target;
    if (node_at(e->graph, id)->type == TYPE_BOOL)
        return target->standalone ? "bool" : is_varying(e, id) ? "vmask" : "int";
    return is_whole(e->graph, id) ? "int" : real_name(target, is_varying(e, id));
}

static bool works_on_wholes(const struct graph *graph, node_id id)
{
    const struct node *node = node_at(graph, id);
    if (node->type == TYPE_BOOL)
        return is_whole(graph, node->operand[0]) && is_whole(graph, node->operand[1]);
    return node->type == TYPE_WHOLE;
}

const char *template_of(const struct emitter *e, node_id id)
{
    enum op op = op_of(e->graph, id);
    const struct op_info *info = &op_table[op];
    const struct dialect *dialect = dialect_of(&e->unit->target);
    if (works_on_wholes(e->graph, id)) {
        const char *whole = dialect->whole[op] ? dialect->whole[op] : info->opencl_whole;
        return whole ? whole : info->opencl;
    }
    if (e->unfused && dialect->unfused[op])
        return dialect->unfused[op];
    return dialect->real[op] ? dialect->real[op] : info->opencl;
}

const char *routine_of(const struct emitter *e, node_id id)
{
    const struct op_info *info = &op_table[op_of(e->graph, id)];
    const struct target *target = &e->unit->target;
    if (info->opencl_whole && works_on_wholes(e->graph, id))
        return NULL;
    bool fits = is_varying(e, id) || target->lanes == 1;
    return !info->opencl || (target->own_math && fits) ? info->routine : NULL;
}

void need_routine(struct emitter *e, const char *name)
{
    for (size_t i = 0; i < e->unit->routines.count; i++)
        if (strcmp(e->unit->routines.items[i], name) == 0)
            return;
    e->graph->failed |= !LIST_PUSH(&e->unit->routines, name);
}

void set_phrase(struct emitter *e, node_id id, const char *text, enum binding binding)
{
    e->phrases[id] = (struct phrase){ (uint32_t)e->phrase_text.length, (uint32_t)strlen(text),
                                      (uint8_t)binding, false };
    text_add(&e->phrase_text, text);
    e->graph->failed |= e->phrase_text.failed || e->phrase_text.length > UINT32_MAX / 2;
}

void add_plain(struct emitter *e, node_id id, enum binding needed, struct text *out)
{
    const struct node *node = node_at(e->graph, id);
    if (node->op == OP_CONST) {
        text_printf(out, node->value < 0 && needed == BINDS_ATOM ? "(%d)" : "%d", (int)node->value);
    } else if (node->op == OP_SYMBOL) {
        text_add(out, e->frame->symbols[(size_t)node->value]);
    } else if (!e->graph->failed) {
        struct phrase phrase = e->phrases[id];
        text_add(out, phrase.binding < needed ? "(" : "");
        text_add_bytes(out, text_string(&e->phrase_text) + phrase.begin, phrase.length);
        text_add(out, phrase.binding < needed ? ")" : "");
    }
}

void add_real(struct emitter *e, node_id id, enum binding needed, struct text *out)
{
    if (is_const(e->graph, id)) {
        add_real_literal(out, value_of(e->graph, id), e->unit->target.f64);
    } else if (is_whole(e->graph, id)) {
        text_printf(out, "(%s)", real_name(&e->unit->target, false));
        add_plain(e, id, BINDS_PREFIX, out);
    } else {
        add_plain(e, id, needed, out);
    }
}

static void add_table_name(struct emitter *e, node_id table, struct text *out)
{
    struct unit *unit = e->unit;
    size_t at = (size_t)value_of(e->graph, table);
    while (!e->graph->failed && unit->table_numbers.count <= at)
        e->graph->failed = !LIST_PUSH(&unit->table_numbers, 0);
    if (e->graph->failed)
        return;
    if (!unit->table_numbers.items[at]) {
        e->graph->failed = !LIST_PUSH(&unit->tables, table);
        unit->table_numbers.items[at] = (uint32_t)unit->tables.count;
    }
    add_table_number(unit, unit->table_numbers.items[at], out);
}

void add_element(struct emitter *e, node_id array, node_id position, struct text *out)
{
    const struct frame *frame = e->frame;
    bool strided = frame->stride && e->phrases[array].is_output;
    if (op_of(e->graph, array) == OP_INPUT) {
        size_t input = (size_t)value_of(e->graph, array);
        size_t at = is_const(e->graph, position) ? (size_t)value_of(e->graph, position) : SIZE_MAX;
        if (at < frame->named[input] && frame->element_names[input][at]) {
            text_add(out, frame->element_names[input][at]);
            return;
        }
        text_add(out, frame->inputs[input]);
        strided = frame->stride && is_varying(e, array);
    } else if (op_of(e->graph, array) == OP_TABLE) {
        add_table_name(e, array, out);
    } else {
        add_plain(e, array, BINDS_NOTHING, out);
    }
    text_add(out, "[");
    add_plain(e, position, strided ? BINDS_PRODUCT : BINDS_NOTHING, out);
    if (strided)
        text_printf(out, " * %s", frame->stride);
    text_add(out, "]");
}

/* Operators widen a scalar by themselves; calls and choices do not. */
static bool must_widen(const struct emitter *e, node_id id)
{
    enum op op = op_of(e->graph, id);
    bool is_operator = (op >= OP_ADD && op <= OP_DIV) || node_at(e->graph, id)->type == TYPE_BOOL;
    return e->unit->target.lanes > 1 && is_varying(e, id) && !is_operator;
}

static void add_operand(struct emitter *e, node_id user, node_id operand, enum binding needed,
                        struct text *out)
{
    if (works_on_wholes(e->graph, user) || node_at(e->graph, operand)->type == TYPE_BOOL) {
        add_plain(e, operand, needed, out);
    } else if (must_widen(e, user) && !is_varying(e, operand)) {
        text_add(out, "(vreal)(");
        add_real(e, operand, BINDS_NOTHING, out);
        text_add(out, ")");
    } else {
        add_real(e, operand, needed, out);
    }
}

enum binding add_template(struct emitter *e, node_id id, const char *template,
                          const node_id *operand, struct text *out)
{
    const struct target *target = &e->unit->target;
    const char *at = template;
    for (const char *mark = strchr(at, '$'); mark; at = mark + 2, mark = strchr(at, '$')) {
        if (works_on_wholes(e->graph, id))
            text_add_bytes(out, at, (size_t)(mark - at));
        else
            add_calls(target, at, (size_t)(mark - at), out);
        if (mark[1] == 'p') {
            text_add(out, e->unit->prefix);
        } else if (mark[1] == 'r') {
            text_add(out, target->f64 ? "d" : "f");
        } else if (mark[1] == 'v') {
            text_printf(out, "%d", (int)value_of(e->graph, id));
        } else if (mark[1] == 'z' || mark[1] == 'u') {
            text_add(out, must_widen(e, id) ? "(vreal)" : "");
            add_real_literal(out, mark[1] == 'u', target->f64);
        } else {
            add_operand(e, id, operand[mark[1] - '0'], binding_needed(template, mark), out);
        }
    }
    text_add(out, at);
    return template_binding(template);
}

static void add_routine_call(struct emitter *e, node_id id, const char *routine, struct text *out)
{
    const struct node node = *node_at(e->graph, id);
    bool widened = e->unit->target.lanes > 1 && !is_varying(e, id);
    need_routine(e, routine);
    text_printf(out, "%s%s(", e->unit->prefix, strchr(routine, '_'));
    for (int k = 0; k < op_table[node.op].arity; k++) {
        node_id operand = node.operand[k];
        bool scalar = e->unit->target.lanes > 1 && !is_varying(e, operand);
        text_add(out, k ? ", " : "");
        if (node.op == OP_POLYGAMMA && k == 0) {
            text_printf(out, "%d", (int)value_of(e->graph, operand));
            continue;
        }
        text_add(out, scalar ? "(vreal)(" : "");
        add_real(e, operand, BINDS_NOTHING, out);
        text_add(out, scalar ? ")" : "");
    }
    text_add(out, widened ? ").s0" : ")");
}

enum binding add_expression(struct emitter *e, node_id id, struct text *out)
{
    const struct node *node = node_at(e->graph, id);
    if (node->op == OP_LOAD) {
        add_element(e, node->operand[0], node->operand[1], out);
        return BINDS_ATOM;
    }
    const char *routine = routine_of(e, id);
    if (routine) {
        add_routine_call(e, id, routine, out);
        return BINDS_ATOM;
    }
    e->unit->has_fma |= node->op == OP_FMA;
    return add_template(e, id, template_of(e, id), node->operand, out);
}
