/* Horner's form. Of the user's sums, only those written flat are reordered: brackets, as in (x -
 * 1e8) + (y - 1e8) or (x - 1)^8, are the writer's way to keep digits, and stay. */
#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

#define MAX_FACTORS 12
#define MAX_PRODUCT_NODES 64
#define MAX_OPENED_DEPTH 4

struct factor {
    node_id atom;
    uint32_t power;
    uint32_t terms; /* how many terms hold the atom */
};

struct term {
    node_id node;
    double multiple;    /* of `node` */
    double coefficient; /* of the factors */
    int factor_count;
    struct factor factors[MAX_FACTORS];
};

struct horner {
    struct graph *graph;
    enum regrouping regrouping;
    bool *verbatim;
    uint32_t *spine; /* for the last node of a flat sum, how many additions it has */
    LIST(struct term) terms;
    uint32_t *tally; /* by atom; all zero between sums */
    size_t tally_capacity;
};

static bool is_real_sum(const struct graph *graph, node_id id)
{
    return (op_of(graph, id) == OP_ADD || op_of(graph, id) == OP_SUB) &&
           node_at(graph, id)->type == TYPE_REAL;
}

static bool add_factor(struct term *term, node_id atom, uint32_t power)
{
    for (int i = 0; i < term->factor_count; i++) {
        if (term->factors[i].atom == atom) {
            term->factors[i].power += power;
            return true;
        }
    }
    if (term->factor_count == MAX_FACTORS)
        return false;
    term->factors[term->factor_count++] = (struct factor){ atom, power, 0 };
    return true;
}

static bool split_product(const struct graph *graph, struct term *term)
{
    node_id pending[MAX_PRODUCT_NODES + 1] = { term->node };
    int count = 1;
    for (int seen = 1; count > 0; seen++) {
        if (seen == MAX_PRODUCT_NODES)
            return false;
        node_id id = pending[--count];
        const struct node *node = node_at(graph, id);
        if (node->op == OP_CONST) {
            term->coefficient *= node->value;
        } else if (node->op == OP_NEG) {
            term->coefficient = -term->coefficient;
            pending[count++] = node->operand[0];
        } else if (node->op == OP_MUL) {
            pending[count++] = node->operand[0];
            pending[count++] = node->operand[1];
        } else {
            bool raised = node->op == OP_POWI && node->value > 0;
            if (!add_factor(term, raised ? node->operand[0] : id,
                            raised ? (uint32_t)node->value : 1))
                return false;
        }
    }
    return fabs(term->coefficient) > 1e-30 && fabs(term->coefficient) < 1e30;
}

static bool is_shifted_load(const struct graph *graph, node_id sum)
{
    enum op a = op_of(graph, operand_of(graph, sum, 0));
    enum op b = op_of(graph, operand_of(graph, sum, 1));
    return (a == OP_LOAD && b == OP_CONST) || (a == OP_CONST && b == OP_LOAD);
}

/* Whether a term is a multiple of a sum whose brackets may go. */
static bool opens(const struct horner *h, const struct term *term)
{
    node_id sum = term->factors[0].atom;
    if (h->regrouping == REGROUP_FLAT || term->factor_count != 1 || term->factors[0].power != 1 ||
        !is_real_sum(h->graph, sum))
        return false;
    if (is_shifted_load(h->graph, sum))
        return h->regrouping == REGROUP_SHIFTS;
    return op_of(h->graph, operand_of(h->graph, sum, 0)) == OP_MUL &&
           op_of(h->graph, operand_of(h->graph, sum, 1)) == OP_MUL;
}

static void add_term(struct horner *h, node_id node, double multiple, int depth)
{
    const struct term whole = { .node = node, .multiple = multiple, .coefficient = multiple };
    struct term term = whole;
    if (!split_product(h->graph, &term)) {
        term = whole;
        add_factor(&term, node, 1);
    }
    if (depth == MAX_OPENED_DEPTH || !opens(h, &term)) {
        h->graph->failed |= !LIST_PUSH(&h->terms, term);
        return;
    }
    const struct node sum = *node_at(h->graph, term.factors[0].atom);
    add_term(h, sum.operand[1], sum.op == OP_SUB ? -term.coefficient : term.coefficient, depth + 1);
    add_term(h, sum.operand[0], term.coefficient, depth + 1);
}

/* The most common atoms come first, and are factored out first. */
static int compare_factors(const void *left, const void *right)
{
    const struct factor *a = left;
    const struct factor *b = right;
    if (a->terms != b->terms)
        return a->terms > b->terms ? -1 : 1;
    if (a->atom != b->atom)
        return a->atom < b->atom ? -1 : 1;
    return (a->power < b->power) - (a->power > b->power);
}

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left;
    const struct term *b = right;
    for (int i = 0; i < a->factor_count && i < b->factor_count; i++) {
        int order = compare_factors(&a->factors[i], &b->factors[i]);
        if (order)
            return order;
    }
    if (a->factor_count != b->factor_count)
        return a->factor_count - b->factor_count;
    return (a->coefficient > b->coefficient) - (a->coefficient < b->coefficient);
}

static bool rank_factors(struct horner *h)
{
    size_t known = h->tally_capacity;
    if (!reserve(&h->tally, &h->tally_capacity, h->graph->nodes.count, sizeof *h->tally))
        return false;
    for (size_t i = known; i < h->tally_capacity; i++)
        h->tally[i] = 0;

    struct term *end = h->terms.items + h->terms.count;
    for (struct term *term = h->terms.items; term < end; term++)
        for (int i = 0; i < term->factor_count; i++)
            h->tally[term->factors[i].atom]++;
    for (struct term *term = h->terms.items; term < end; term++) {
        for (int i = 0; i < term->factor_count; i++)
            term->factors[i].terms = h->tally[term->factors[i].atom];
        qsort(term->factors, (size_t)term->factor_count, sizeof *term->factors, compare_factors);
    }
    for (struct term *term = h->terms.items; term < end; term++)
        for (int i = 0; i < term->factor_count; i++)
            h->tally[term->factors[i].atom] = 0;
    return true;
}

/* Sorted terms that agree in their first `level` factors, with those left out. */
static node_id nest(struct graph *graph, const struct term *term, const struct term *end, int level)
{
    node_id total = NO_NODE;
    for (; term < end && term->factor_count == level; term++)
        total = node_accumulate(graph, total, node_const(graph, term->coefficient));

    while (term < end) {
        node_id atom = term->factors[level].atom;
        node_id inner = NO_NODE;
        while (term < end && term->factors[level].atom == atom) {
            const struct term *first = term;
            while (term < end && !compare_factors(&term->factors[level], &first->factors[level]))
                term++;
            bool more = term < end && term->factors[level].atom == atom;
            uint32_t gap = first->factors[level].power - (more ? term->factors[level].power : 0);
            inner = node_accumulate(graph, inner, nest(graph, first, term, level + 1));
            inner = node_mul(graph, inner, node_power(graph, atom, gap));
        }
        total = node_accumulate(graph, inner, total);
    }
    return total;
}

static bool shares_a_factor(const struct term *term)
{
    return term->factor_count > 0 && term->factors[0].terms > 1;
}

static node_id rewrite_terms(struct horner *h)
{
    struct graph *graph = h->graph;
    struct term *terms = h->terms.items;
    bool curved = false;
    bool others = false;
    for (size_t i = 0; i < h->terms.count; i++) {
        bool shares = shares_a_factor(&terms[i]);
        curved |= shares && (terms[i].factor_count > 1 || terms[i].factors[0].power > 1);
        others |= !shares && terms[i].factor_count > 0;
    }
    if (!curved)
        return NO_NODE;

    /* The other terms keep their order, and the constants stay among them. */
    node_id rest = NO_NODE;
    for (size_t i = h->terms.count; others && i-- > 0;)
        if (!shares_a_factor(&terms[i]))
            rest =
                node_accumulate(graph, rest, node_times(graph, terms[i].multiple, terms[i].node));
    size_t kept = 0;
    for (size_t i = 0; i < h->terms.count; i++)
        if (!others || shares_a_factor(&terms[i]))
            terms[kept++] = terms[i];
    qsort(terms, kept, sizeof *terms, compare_terms);
    return node_accumulate(graph, nest(graph, terms, terms + kept, 0), rest);
}

static node_id rewrite_sum(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    struct horner *h = context;
    if (!h->spine[old] || h->verbatim[old])
        return NO_NODE;
    node_id left = node_rebuild(graph, old, operand);
    h->terms.count = 0;
    for (uint32_t i = 0; i < h->spine[old] && is_real_sum(graph, left); i++) {
        add_term(h, operand_of(graph, left, 1), op_of(graph, left) == OP_SUB ? -1 : 1, 0);
        left = operand_of(graph, left, 0);
    }
    add_term(h, left, 1, 0);
    graph->failed |= !rank_factors(h);
    return graph->failed ? NO_NODE : rewrite_terms(h);
}

static void measure_spines(struct horner *h, const node_id *roots, size_t count,
                           const uint32_t *uses)
{
    node_list reached = { 0 };
    graph_reach(h->graph, roots, count, 0, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        node_id id = reached.items[i];
        if (!is_real_sum(h->graph, id))
            continue;
        node_id left = operand_of(h->graph, id, 0);
        h->spine[id] = 1;
        if (uses[left] == 1 && !h->verbatim[left]) {
            h->spine[id] += h->spine[left];
            h->spine[left] = 0;
        }
    }
    free(reached.items);
}

void regroup_sums(struct graph *graph, node_id *roots, size_t count, enum regrouping regrouping)
{
    uint32_t *uses = count_uses(graph, roots, count);
    struct horner h = { .graph = graph,
                        .regrouping = regrouping,
                        .verbatim = find_verbatim(graph, roots, count, EXACT_COMPARISONS),
                        .spine = ALLOCATE(uint32_t, graph->nodes.count) };
    if (uses && h.verbatim && h.spine) {
        measure_spines(&h, roots, count, uses);
        graph_map(graph, roots, count, rewrite_sum, &h);
    } else {
        graph->failed = true;
    }
    free(uses);
    free(h.verbatim);
    free(h.spine);
    free(h.terms.items);
    free(h.tally);
}

node_id apply_horner(struct graph *graph, node_id root)
{
    regroup_sums(graph, &root, 1, REGROUP_FLAT);
    return root;
}
