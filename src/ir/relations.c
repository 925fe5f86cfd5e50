#include "ir/relations.h"

#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/uncertainty.h"

#include <stdlib.h>

#define MAX_PACKED_PLACES 4096 /* in all, since their tables take a kernel's constant memory. */

/* A member's place in the box that holds all passes of its loops. Multiplies *places by its size.
 */
static node_id place_in_box(struct graph *graph, node_id scope, double *places)
{
    if (!scope)
        return node_const(graph, 0);
    node_id outer = place_in_box(graph, operand_of(graph, scope, 0), places);
    struct interval range = node_at(graph, scope)->range;
    *places *= range.high - range.low + 1;
    if (*places > MAX_RELATIONS)
        return outer;
    return node_with_value(graph, OP_STRIDE, outer, node_plus(graph, scope, -range.low),
                           range.high - range.low + 1);
}

static node_id over_loops(struct graph *graph, node_id scope, node_id term)
{
    for (; scope; scope = operand_of(graph, scope, 0))
        term = node_binary(graph, OP_SUM, scope, term);
    return term;
}

static node_id scatter_members(struct graph *graph, const struct relation *relation,
                               node_id position, node_id term, double size)
{
    term = node_where(graph, relation->filter, term);
    return over_loops(graph, relation->scope,
                      node_with_value(graph, OP_SCATTER, position, term, size));
}

/* Closes the gaps that a filter or a triangle of loops leaves. Returns how many places remain. */
static uint32_t pack_places(struct graph *graph, const struct relation *relation, node_id *place,
                            uint32_t places)
{
    double *table = ALLOCATE(double, places);
    node_id used = scatter_members(graph, relation, *place, node_const(graph, 1), places);
    graph->failed |= !table || graph->failed || !evaluate_constant(graph, used, table);
    uint32_t members = 0;
    for (uint32_t i = 0; !graph->failed && i < places; i++)
        table[i] = table[i] != 0 ? members++ : 0;
    if (members < places && !graph->failed)
        *place = node_binary(graph, OP_LOAD, node_table(graph, table, places), *place);
    free(table);
    return members;
}

static bool add_family(struct relations *out, struct graph *graph, struct relation relation,
                       struct error *error)
{
    double places = 1;
    graph->span = relation.span;
    node_id place = place_in_box(graph, relation.scope, &places);
    if (out->size + places > MAX_RELATIONS)
        return fail_at(error, relation.span, "there are more than %d equations and constraints",
                       MAX_RELATIONS);
    uint32_t members = (uint32_t)places;
    if (out->packed_places + places <= MAX_PACKED_PLACES && (relation.scope || relation.filter))
        members = pack_places(graph, &relation, &place, members);
    out->packed_places += members < places ? (uint32_t)places : 0;
    struct family family = { relation, node_plus(graph, place, out->size), out->size };
    out->size += members;
    return (!graph->failed && (members == 0 || LIST_PUSH(&out->families, family))) ||
           fail_memory(error);
}

static bool add_constraints(struct relations *out, struct problem *problem, bool equality,
                            struct error *error)
{
    for (size_t i = 0; i < problem->constraints.count; i++)
        if (problem->constraints.items[i].equality == equality &&
            !add_family(out, &problem->graph, problem->constraints.items[i], error))
            return false;
    return true;
}

bool relations_make(struct relations *out, struct problem *problem, unsigned kinds,
                    struct error *error)
{
    struct graph *graph = &problem->graph;
    *out = (struct relations){ 0 };
    bool ok = true;
    if ((kinds & EQUATIONS) && problem->goal == GOAL_FUNCTION) {
        struct relation equation = { .left = problem->objective,
                                     .right = node_const(graph, 0),
                                     .equality = true };
        ok = add_family(out, graph, equation, error);
    }
    for (size_t i = 0; ok && (kinds & EQUATIONS) && i < problem->equations.count; i++)
        ok = add_family(out, graph, problem->equations.items[i], error);
    ok = ok && (!(kinds & CONSTRAINTS) || add_constraints(out, problem, true, error));
    out->equalities = out->size;
    return ok && (!(kinds & CONSTRAINTS) || add_constraints(out, problem, false, error));
}

void relations_free(struct relations *relations)
{
    free(relations->families.items);
}

node_id member_residual(struct graph *graph, const struct family *family, const void *context)
{
    (void)context;
    return node_sub(graph, family->relation.left, family->relation.right);
}

node_id member_magnitude(struct graph *graph, const struct family *family, const void *context)
{
    return derive_magnitude(graph, member_residual(graph, family, context));
}

node_id member_rounding(struct graph *graph, const struct family *family, const void *context)
{
    return derive_rounding(graph, member_residual(graph, family, context));
}

node_id relations_array(struct graph *graph, const struct relations *relations, member_rule *rule,
                        const void *context)
{
    node_id array = NO_NODE;
    for (size_t i = 0; i < relations->families.count; i++) {
        const struct family *family = &relations->families.items[i];
        graph->span = family->relation.span;
        array = node_accumulate(graph, array,
                                scatter_members(graph, &family->relation, family->position,
                                                rule(graph, family, context), relations->size));
    }
    return array;
}

node_id relations_sum(struct graph *graph, const struct relations *relations, member_rule *rule,
                      const void *context)
{
    node_id sum = NO_NODE;
    for (size_t i = 0; i < relations->families.count; i++) {
        const struct family *family = &relations->families.items[i];
        graph->span = family->relation.span;
        node_id term = node_where(graph, family->relation.filter, rule(graph, family, context));
        sum = node_accumulate(graph, sum, over_loops(graph, family->relation.scope, term));
    }
    return sum;
}

const struct family *family_at(const struct relations *relations, uint32_t position)
{
    size_t i = relations->families.count - 1;
    while (relations->families.items[i].first > position)
        i--;
    return &relations->families.items[i];
}
