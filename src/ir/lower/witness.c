/* Branch and bound over boxes of indices, by interval arithmetic. */
#include "ir/lower/witness.h"

#include "ir/analyse.h"
#include "ir/interval.h"
#include "ir/ops.h"

#include <stdlib.h>

/* A row's length is known only at run time, so a loss is checked at many lengths. */
#define CLEAN_RUN_OF_LENGTHS 64
#define LONGEST_ROW_TRIED 16384

#define SAMPLED_PASSES 16

struct box {
    struct interval index[MAX_LOOP_DEPTH + 1]; /* by depth; at 0, the row's length */
};

struct step {
    struct node node;
    uint32_t operand[MAX_OPERANDS]; /* as steps */
    bool on_path, matters;
    bool holds; /* wherever the goal does */
    bool exact; /* its value is the same all over the box */
    struct interval value;
    struct interval allowed; /* where the goal holds */
};

/* All that a goal and the loops around it are computed from. Step 0 is NO_NODE. */
struct query {
    struct lowering *lowering;
    node_list nodes;
    struct step *steps;
    uint32_t goal;
    unsigned depth;
    uint32_t loops[MAX_LOOP_DEPTH + 1]; /* their steps, by depth */
    bool symbolic, has_reduction;
    struct query *inner; /* must find nothing, for a point to count */
};

static uint32_t step_of(const struct query *query, node_id node)
{
    size_t low = 0;
    size_t high = query->nodes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (query->nodes.items[middle] <= node)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static void query_free(struct query *query)
{
    free(query->nodes.items);
    free(query->steps);
    *query = (struct query){ 0 };
}

/* An index matters if `fault` uses it, or the ends of a loop that matters do. */
static void mark_what_matters(struct query *query, node_id fault)
{
    query->steps[step_of(query, fault)].matters = true;
    for (size_t k = query->nodes.count; k > 0; k--) {
        const struct step *step = &query->steps[k];
        for (int j = step->node.op == OP_INDEX; step->matters && j < MAX_OPERANDS; j++)
            query->steps[step->operand[j]].matters = true;
    }
}

/* Intervals alone prove `x[i + j]` safe under `i + j < n` only a pass at a time along the edge. */
static void note_what_goal_allows(struct query *query)
{
    query->steps[query->goal].holds = true;
    for (size_t k = query->nodes.count; k > 0; k--) {
        const struct step *step = &query->steps[k];
        struct step *a = &query->steps[step->operand[0]];
        struct step *b = &query->steps[step->operand[1]];
        enum op op = step->node.op;
        if (step->holds && op == OP_AND)
            a->holds = b->holds = true;
        if (!step->holds || (op != OP_LT && op != OP_LE) || a->node.type != TYPE_WHOLE ||
            b->node.type != TYPE_WHOLE)
            continue;
        a->allowed.high = fmin(a->allowed.high, b->node.range.high - (op == OP_LT));
        b->allowed.low = fmax(b->allowed.low, a->node.range.low + (op == OP_LT));
    }
}

static bool query_create(struct query *query, struct lowering *lowering, node_id loop, node_id goal,
                         const struct question *question)
{
    struct graph *graph = lowering->graph;
    node_id roots[MAX_RANK + 3] = { loop, goal, question->fault };
    for (int k = 0; k < MAX_RANK; k++)
        roots[k + 3] = question->shown[k];
    *query = (struct query){ .lowering = lowering, .depth = node_at(graph, loop)->depth };
    graph_reach(graph, roots, COUNT_OF(roots), 0, &query->nodes);
    query->steps = ALLOCATE(struct step, query->nodes.count + 1);
    if (!query->steps || graph->failed)
        return fail_memory(lowering->error);

    for (size_t k = 0; k < query->nodes.count; k++) {
        struct step *step = &query->steps[k + 1];
        step->node = *node_at(graph, query->nodes.items[k]);
        step->allowed = WHOLE_LINE;
        for (int j = 0; j < MAX_OPERANDS; j++)
            step->operand[j] = step_of(query, step->node.operand[j]);
        query->symbolic |= step->node.op == OP_SYMBOL;
        query->has_reduction |= is_reduction(step->node.op);
    }
    query->steps[0].exact = true;
    for (; loop != ROOT_SCOPE; loop = operand_of(graph, loop, 0)) {
        query->loops[node_at(graph, loop)->depth] = step_of(query, loop);
        query->steps[step_of(query, loop)].on_path = true;
    }
    query->goal = step_of(query, goal);
    mark_what_matters(query, question->fault);
    note_what_goal_allows(query);
    return true;
}

/* Intervals cannot see into a reduction, so a goal that holds one is read from a table. */
static bool query_prepare(struct query *query, struct lowering *lowering, node_id loop,
                          node_id goal, const struct question *question)
{
    if (!query_create(query, lowering, loop, goal, question))
        return false;
    if (!query->has_reduction || query->symbolic)
        return true;
    query_free(query);
    node_id unused = NO_NODE;
    goal = node_select(lowering->graph, goal, lowering->one, lowering->zero);
    return tabulate_whole(lowering, goal, question->span, &goal, &unused) &&
           query_create(query, lowering, loop, goal, question);
}

static bool is_point(struct interval interval)
{
    return interval.low == interval.high;
}

static struct interval bound_load(const struct query *query, const struct step *step)
{
    const struct node *array = &query->steps[step->operand[0]].node;
    struct interval position = query->steps[step->operand[1]].value;
    if (array->op != OP_TABLE || !is_point(position) || position.low < 0 ||
        position.low >= array->size)
        return step->node.range;
    const struct table *table = table_of(query->lowering->graph, array);
    return interval_point(table->values[(size_t)position.low]);
}

static struct interval bound_step(const struct query *query, const struct step *step)
{
    enum op op = step->node.op;
    const struct step *a = &query->steps[step->operand[0]];
    const struct step *b = &query->steps[step->operand[1]];
    if (op == OP_LOAD)
        return bound_load(query, step);
    if (op == OP_MARK)
        return a->value;
    if (op == OP_CONST || !op_table[op].evaluate)
        return step->node.range;

    struct interval operands[] = { a->value, b->value, query->steps[step->operand[2]].value };
    struct interval value = op_bound(op, operands, step->node.value);
    if (step->node.type == TYPE_WHOLE)
        return (struct interval){ fmax(value.low, step->node.range.low),
                                  fmin(value.high, step->node.range.high) };
    /* An interval may hide a NaN, for which a comparison is false. */
    bool compares = op >= OP_LT && op <= OP_TIED;
    if (compares && !step->exact && (a->node.type != TYPE_WHOLE || b->node.type != TYPE_WHOLE))
        value.low = 0;
    return value;
}

/* Narrows the box to the loops' ends, and bounds every step. False if the goal cannot hold there.
 */
static bool evaluate(struct query *query, struct box *box)
{
    struct step *steps = query->steps;
    query->lowering->left.checks -= (double)query->nodes.count + 1;
    for (struct step *step = steps + 1; step <= steps + query->nodes.count; step++) {
        if (step->on_path) {
            struct interval *index = &box->index[step->node.depth];
            index->low = fmax(index->low, steps[step->operand[1]].value.low);
            index->high = fmin(index->high, steps[step->operand[2]].value.high);
            if (index->low > index->high)
                return false;
        }
        if (step->on_path || step->node.op == OP_SYMBOL) {
            step->value = box->index[step->node.depth];
            step->exact = is_point(step->value);
        } else {
            step->exact = step->node.op != OP_INDEX && steps[step->operand[0]].exact &&
                          steps[step->operand[1]].exact && steps[step->operand[2]].exact;
            step->value = bound_step(query, step);
        }
        if (step->node.type != TYPE_WHOLE)
            continue;
        step->value.low = fmax(step->value.low, step->allowed.low);
        step->value.high = fmin(step->value.high, step->allowed.high);
        if (step->value.low > step->value.high)
            return false;
    }
    return true;
}

/* The outermost index that matters, else the outermost that is no point yet, else 0. */
static unsigned choose_split(const struct query *query, const struct box *box)
{
    unsigned chosen = 0;
    for (unsigned depth = 1; depth <= query->depth; depth++) {
        if (is_point(box->index[depth]))
            continue;
        if (query->steps[query->loops[depth]].matters)
            return depth;
        if (chosen == 0)
            chosen = depth;
    }
    return chosen;
}

/* Leaves the point that it finds in `box`. Recurses at most 32 times for each index. */
static bool find_point(struct query *query, struct box *box)
{
    while (query->lowering->left.checks > 0 && evaluate(query, box) &&
           query->steps[query->goal].value.high != 0) {
        unsigned depth = choose_split(query, box);
        struct box half = *box;
        if (depth == 0)
            return !query->inner || !find_point(query->inner, &half);
        double middle = floor((box->index[depth].low + box->index[depth].high) / 2);
        half.index[depth].high = middle;
        if (find_point(query, &half)) {
            *box = half;
            return true;
        }
        box->index[depth].low = middle + 1;
    }
    return false;
}

static struct box whole_box(double columns)
{
    struct box box = { { interval_point(columns) } };
    for (int depth = 1; depth <= MAX_LOOP_DEPTH; depth++)
        box.index[depth] = (struct interval){ -MAX_WHOLE, MAX_WHOLE };
    return box;
}

static bool find_at_length(struct query *query, double columns, struct box *box)
{
    *box = whole_box(columns);
    return find_point(query, box);
}

/* Finds a fault that long rows have, at the shortest length that shows it. */
static bool find_at_any_length(struct query *query, bool in_table, struct box *box)
{
    uint32_t *maximum = &query->lowering->problem->maximum_columns;
    uint32_t *minimum = &query->lowering->problem->minimum_columns;
    bool lasting = find_at_length(query, LONGEST_ROW_TRIED, box) ||
                   find_at_length(query, LONGEST_ROW_TRIED + 1, box);
    uint32_t last_fault = 0;
    for (uint32_t columns = 1; lasting || columns <= last_fault + CLEAN_RUN_OF_LENGTHS; columns++) {
        if (query->lowering->left.checks <= 0)
            return false;
        if (!find_at_length(query, columns, box))
            continue;
        if (lasting && in_table && columns > 1) {
            if (!*maximum || *maximum >= columns)
                *maximum = columns - 1;
            return false;
        }
        if (lasting || columns > LONGEST_ROW_TRIED)
            return true;
        last_fault = columns;
    }
    if (*minimum <= last_fault)
        *minimum = last_fault + 1;
    return false;
}

static void answer(struct query *query, const struct question *question, struct witness *witness)
{
    struct box box;
    bool symbolic = query->symbolic || (query->inner && query->inner->symbolic);
    witness->found = symbolic ? find_at_any_length(query, question->in_table, &box)
                              : find_at_length(query, 0, &box);
    if (!witness->found)
        return;
    for (unsigned depth = 0; depth <= query->depth; depth++)
        witness->index[depth] = box.index[depth].low;
    for (int k = 0; k < MAX_RANK; k++) {
        struct interval value = query->steps[step_of(query, question->shown[k])].value;
        witness->shown[k] = is_point(value) ? value.low : NAN;
    }
}

bool find_witness(struct lowering *lowering, const struct question *question,
                  struct witness *witness)
{
    node_id goal = node_and(lowering->graph, question->condition, question->fault);
    *witness = (struct witness){ 0 };
    if (goal == lowering->zero)
        return true;
    struct query outer = { 0 };
    struct query inner = { 0 };
    bool prepared = query_prepare(&outer, lowering, question->loop, goal, question) &&
                    (!question->inner ||
                     query_prepare(&inner, lowering, question->inner, question->filter, question));
    if (prepared) {
        outer.inner = question->inner ? &inner : NULL;
        answer(&outer, question, witness);
    }
    query_free(&outer);
    query_free(&inner);
    if (!prepared || lowering->left.checks > 0)
        return prepared;
    error_set(lowering->error, ERROR_INPUT, question->span,
              "there are too many cases to check this at every value of its indices");
    error_hint(lowering->error, "use simpler subscripts and filters, or shorter ranges");
    return false;
}

void describe_witness(const struct lowering *lowering, node_id loop, const struct witness *witness,
                      struct text *out)
{
    const char *separator = " when ";
    for (unsigned depth = witness->index[0] == 0; depth <= node_at(lowering->graph, loop)->depth;
         depth++) {
        if (!lowering->index_names[depth])
            continue; /* the data's rows, which are all alike */
        text_printf(out, "%s%s = %.0f", separator, lowering->index_names[depth],
                    witness->index[depth] + 0.0);
        separator = ", ";
    }
}

static double passes_along(struct query *query, double share)
{
    double rows = query->lowering->graph->data_rows;
    struct box box = whole_box(rows > 0 ? rows : CLEAN_RUN_OF_LENGTHS);
    double passes = 1;
    for (unsigned depth = 1; depth <= query->depth; depth++) {
        if (!evaluate(query, &box))
            return 0;
        struct interval index = box.index[depth];
        passes *= index.high - index.low + 1;
        box.index[depth] = interval_point(floor(index.low + share * (index.high - index.low)));
    }
    return passes;
}

bool sample_passes(struct lowering *lowering, node_id loop, double *passes)
{
    struct query query;
    bool created = query_create(&query, lowering, loop, NO_NODE, &(struct question){ 0 });
    if (created)
        *passes = fmax(passes_along(&query, 0.5), passes_along(&query, 1));
    /* Irrational steps fall in with no range whose length repeats. */
    for (int k = 0; created && k < SAMPLED_PASSES; k++)
        *passes = fmax(*passes, passes_along(&query, fmod(k * M_SQRT2, 1)));
    query_free(&query);
    return created;
}
