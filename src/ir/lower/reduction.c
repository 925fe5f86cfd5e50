/* Lowers sum, prod, mean, min, max, logsumexp, norm and dot. */
#include "ir/lower/witness.h"
#include "ir/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each level of nesting doubles the tries at a subscript that is out of range wherever it stands.
 */
#define MAX_FAILED_RETRIES 1024

static node_id reduce(struct graph *graph, const struct terms *terms, enum op op, node_id body)
{
    node_id identity = node_const(graph, reduction_identity(op));
    return reduce_loops(graph, terms, op, node_select(graph, terms->filter.node, body, identity));
}

static bool can_be_differentiated(const struct lowering *lowering, node_id node)
{
    return lowering->open_marks > 0 || is_lane_or_param(lowering->graph, node);
}

/* The derivative is that of the mean of the tied terms. */
static node_id reduce_to_extreme(struct lowering *lowering, const struct terms *terms, enum op op)
{
    struct graph *graph = lowering->graph;
    node_id extreme = reduce(graph, terms, op, terms->body);
    if (!can_be_differentiated(lowering, extreme))
        return extreme;
    struct terms tied = *terms;
    tied.filter.node =
        node_and(graph, terms->filter.node, node_binary(graph, OP_TIED, terms->body, extreme));
    node_id mean = node_div(graph, reduce(graph, &tied, OP_SUM, terms->body),
                            reduce(graph, &tied, OP_SUM, lowering->one));
    return node_binary(graph, OP_SURROGATE, extreme, mean);
}

/* The shift has no derivative, so the slopes add up to 1 however large the terms are. */
static node_id reduce_to_logsumexp(struct lowering *lowering, const struct terms *terms)
{
    struct graph *graph = lowering->graph;
    node_id greatest = reduce(graph, terms, OP_GREATEST, terms->body);
    node_id finite =
        node_binary(graph, OP_LT, node_unary(graph, OP_ABS, greatest), node_const(graph, INFINITY));
    node_id shift = node_where(graph, finite, greatest);
    if (can_be_differentiated(lowering, shift))
        shift = node_binary(graph, OP_SURROGATE, shift, lowering->zero);
    node_id scaled = node_unary(graph, OP_EXP, node_sub(graph, terms->body, shift));
    return node_add(graph, shift, node_unary(graph, OP_LOG, reduce(graph, terms, OP_SUM, scaled)));
}

static bool reduce_to_mean(struct lowering *lowering, const struct terms *terms, struct span span,
                           node_id *out)
{
    struct graph *graph = lowering->graph;
    node_id count = reduce(graph, terms, OP_SUM, lowering->one);
    if (!fold_if_closed(lowering, &count, span))
        return false;
    *out = node_div(graph, reduce(graph, terms, OP_SUM, terms->body), count);
    return true;
}

static bool reduce_terms(struct lowering *lowering, const struct ast *call,
                         const struct terms *terms, node_id *out)
{
    struct graph *graph = lowering->graph;
    const struct builtin *builtin = call->name->function;
    graph->span = call->span;
    if (!terms->body)
        *out = builtin->op == OP_PROD ? lowering->one : lowering->zero;
    else if (builtin->form == FORM_EXTREME)
        *out = reduce_to_extreme(lowering, terms, builtin->op);
    else if (builtin->form == FORM_LOGSUMEXP)
        *out = reduce_to_logsumexp(lowering, terms);
    else if (builtin->form == FORM_NORM)
        *out = node_unary(graph, OP_SQRT,
                          reduce(graph, terms, OP_SUM, node_power(graph, terms->body, 2)));
    else if (builtin->form != FORM_MEAN)
        *out = reduce(graph, terms, builtin->op, terms->body);
    else if (!reduce_to_mean(lowering, terms, call->span, out))
        return false;
    return fold_if_closed(lowering, out, call->span);
}

/* A condition on the outer indices that holds at least wherever there is no term. */
static node_id may_be_empty(struct lowering *lowering, const struct terms *terms)
{
    struct graph *graph = lowering->graph;
    if (!terms->body || terms->filter.when_true != lowering->one)
        return lowering->one;
    node_id empty = lowering->zero;
    for (node_id loop = terms->loop; loop != terms->parent && loop != ROOT_SCOPE;
         loop = operand_of(graph, loop, 0)) {
        node_id backwards =
            node_binary(graph, OP_LT, operand_of(graph, loop, 2), operand_of(graph, loop, 1));
        if (node_at(graph, backwards)->depth > node_at(graph, terms->parent)->depth)
            return lowering->one;
        empty = node_binary(graph, OP_OR, empty, backwards);
    }
    return empty;
}

static bool check_not_empty(struct lowering *lowering, const struct ast *call,
                            const struct terms *terms, node_id condition)
{
    enum builtin_form form = call->name->function->form;
    if (form == FORM_TOTAL || form == FORM_NORM)
        return true;
    struct question question = { .loop = terms->parent,
                                 .condition = condition,
                                 .fault = may_be_empty(lowering, terms),
                                 .inner = terms->body ? terms->loop : NO_NODE,
                                 .filter = terms->filter.when_true,
                                 .span = call->span };
    struct witness witness;
    if (!find_witness(lowering, &question, &witness))
        return false;
    if (question.fault != lowering->zero)
        lowering->reliance |= RELIES_ON_REACH;
    if (!witness.found)
        return true;
    struct text when = { 0 };
    describe_witness(lowering, terms->parent, &witness, &when);
    error_set(lowering->error, ERROR_INPUT, call->span, "'%s' has no terms%s", call->name->text,
              text_or_excuse(&when));
    text_free(&when);
    lowering->blames_reach = true;
    return false;
}

/* Lowers the generator with `context` for its surroundings, and then restores the real ones. */
static bool lower_generator_in(struct lowering *lowering, const struct ast *call,
                               struct context context, node_id *out)
{
    const struct ast *generator = call->first;
    struct context outer = lowering->context;
    size_t names_size = (node_at(lowering->graph, outer.loop)->depth + 1U) * sizeof(const char *);
    const char **names = malloc(names_size);
    if (!names)
        return fail_memory(lowering->error);
    memcpy((void *)names, (const void *)lowering->index_names, names_size);

    struct terms terms;
    lowering->context = context;
    lowering->open_generators++;
    bool lowered = open_clauses(lowering, generator->first, &terms) &&
                   (!terms.body || lower_number(lowering, generator->last, &terms.body)) &&
                   check_not_empty(lowering, call, &terms, context.condition) &&
                   reduce_terms(lowering, call, &terms, out);
    lowering->open_generators--;
    lowering->context = outer;
    memcpy((void *)lowering->index_names, (const void *)names, names_size);
    free((void *)names);
    return lowered;
}

/* A generator is hoisted out of every loop that it does not use. It stays where it is written
 * only if its subscripts need the loops and conditions there to keep them in range. */
static bool lower_generator(struct lowering *lowering, const struct ast *call, node_id *out)
{
    const struct graph *graph = lowering->graph;
    struct context hoisted = lowering->context;
    hoisted.loop = hoisted.floor;
    for (const struct capture *used = call->first->captures; used; used = used->next) {
        node_id scope = node_at(graph, slot_at(lowering, used->slot)->node)->scope;
        hoisted.loop = deeper_scope(graph, hoisted.loop, scope);
    }
    if (hoisted.row && reads_row(call->first))
        hoisted.loop = deeper_scope(graph, hoisted.loop, node_at(graph, hoisted.row)->scope);
    if (node_at(graph, hoisted.condition)->depth > node_at(graph, hoisted.loop)->depth)
        hoisted.condition = lowering->one;

    lowering->reliance |= RELIES_ON_FLOOR;
    if (lowering->open_generators == 0)
        lowering->failed_retries = 0;
    if (lower_generator_in(lowering, call, hoisted, out))
        return true;
    if (!lowering->blames_reach || hoisted.loop == lowering->context.loop ||
        lowering->failed_retries >= MAX_FAILED_RETRIES)
        return false;
    struct context in_place = lowering->context;
    in_place.floor = in_place.loop;
    lowering->blames_reach = false;
    lowering->reliance |= RELIES_ON_REACH;
    if (lower_generator_in(lowering, call, in_place, out))
        return true;
    lowering->failed_retries++;
    return false;
}

static bool open_array_loops(struct lowering *lowering, const struct array *array, struct span span,
                             node_id *steps)
{
    struct graph *graph = lowering->graph;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        double first = array->shape.first[axis];
        node_id last = last_subscript(graph, array, axis);
        unsigned depth = node_at(graph, lowering->context.loop)->depth;
        const char *name = depth < MAX_LOOP_DEPTH ? lowering->index_names[depth + 1] : NULL;
        if (!open_loop(lowering, node_const(graph, first), last, name, span))
            return false;
        steps[axis] = node_plus(graph, lowering->context.loop, -first);
    }
    return true;
}

/* Over the elements of `array`, each times that of `other` if there is one. */
static bool reduce_array(struct lowering *lowering, const struct ast *call,
                         const struct array *array, const struct array *other, node_id *out)
{
    struct graph *graph = lowering->graph;
    node_id outer = lowering->context.loop;
    node_id steps[MAX_RANK] = { NO_NODE };
    struct terms terms = { .parent = lowering->context.floor, .filter.node = lowering->one };
    lowering->reliance |= RELIES_ON_FLOOR;
    lowering->context.loop = terms.parent;
    bool opened = open_array_loops(lowering, array, call->span, steps);
    terms.loop = lowering->context.loop;
    lowering->context.loop = outer;
    if (!opened)
        return false;
    terms.body = load_element(graph, array, steps);
    if (other)
        terms.body = node_mul(graph, terms.body, load_element(graph, other, steps));
    return reduce_terms(lowering, call, &terms, out);
}

static bool fail_not_array(struct lowering *lowering, const struct ast *call, struct span span)
{
    const char *name = call->name->text;
    if (call->name->function->form == FORM_DOT)
        return fail_at(lowering->error, span, "'%s' takes two arrays", name);
    error_set(lowering->error, ERROR_INPUT, span, "'%s' takes an array or a generator", name);
    error_hint(lowering->error, "give it one, as in %s(x[i] for i in 1..n)", name);
    return false;
}

static bool lower_dot(struct lowering *lowering, const struct ast *call, const struct array *array,
                      node_id *out)
{
    struct value other;
    if (!lower_value(lowering, call->last, &other))
        return false;
    if (other.kind != VALUE_ARRAY)
        return fail_not_array(lowering, call, call->last->span);
    if (same_extents(&array->shape, &other.array->shape))
        return reduce_array(lowering, call, array, other.array, out);
    struct text shapes = { 0 };
    describe_shape(&array->shape, &shapes);
    text_add(&shapes, " and ");
    describe_shape(&other.array->shape, &shapes);
    error_set(lowering->error, ERROR_INPUT, call->span, "dot needs arrays of one shape, not %s",
              text_or_excuse(&shapes));
    text_free(&shapes);
    return false;
}

static node_id extreme_of_several(struct lowering *lowering, enum op op, const node_id *terms,
                                  size_t count)
{
    struct graph *graph = lowering->graph;
    node_id extreme = terms[0];
    for (size_t k = 1; k < count; k++)
        extreme = node_binary(graph, op, extreme, terms[k]);
    if (count <= 2 || !can_be_differentiated(lowering, extreme))
        return extreme;
    node_id total = NO_NODE;
    node_id ties = NO_NODE;
    for (size_t k = 0; k < count; k++) {
        node_id tied = node_binary(graph, OP_TIED, terms[k], extreme);
        total = node_accumulate(graph, total, node_where(graph, tied, terms[k]));
        ties = node_accumulate(graph, ties, node_where(graph, tied, lowering->one));
    }
    return node_binary(graph, OP_SURROGATE, extreme, node_div(graph, total, ties));
}

static bool lower_extreme_of_several(struct lowering *lowering, const struct ast *call,
                                     node_id first, node_id *out)
{
    if (call->count == 1 && !warn_about(lowering->outline, call->name, call->span,
                                        "a function of one number, which it leaves as it is",
                                        "a goal begins with 'minimize' or 'maximize'"))
        return false;
    node_id *terms = ALLOCATE(node_id, call->count);
    if (!terms)
        return fail_memory(lowering->error);
    size_t count = 0;
    bool lowered = true;
    terms[count++] = first;
    for (const struct ast *term = call->first->next; lowered && term; term = term->next) {
        struct written pair = { .form = WRITTEN_PAIR, .source = { lowering->last_written } };
        lowered = lower_number(lowering, term, &terms[count++]);
        pair.source[1] = lowering->last_written;
        transcribe(lowering, pair, "");
    }
    lowering->graph->span = call->span;
    if (lowered)
        *out = extreme_of_several(lowering, reduction_operation(call->name->function->op), terms,
                                  count);
    free(terms);
    return lowered;
}

bool lower_reduction(struct lowering *lowering, const struct ast *call, node_id *out)
{
    enum builtin_form form = call->name->function->form;
    struct value first;
    if (call->first->kind == AST_GENERATOR)
        return lower_generator(lowering, call, out);
    if (!lower_value(lowering, call->first, &first))
        return false;
    if (form == FORM_EXTREME && (call->count > 1 || first.kind != VALUE_ARRAY))
        return expect_number(lowering, first, call->first->span) &&
               lower_extreme_of_several(lowering, call, first.node, out);
    if (first.kind != VALUE_ARRAY)
        return fail_not_array(lowering, call, call->first->span);
    if (form == FORM_DOT)
        return lower_dot(lowering, call, first.array, out);
    return reduce_array(lowering, call, first.array, NULL, out);
}
