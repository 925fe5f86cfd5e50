/* The steps of lowering, in order. */
#include "ir/lower/lowering.h"
#include "support/stack.h"

#include <stdlib.h>
#include <string.h>

/* A formula with no more levels than this fits on any thread's stack. */
#define SHALLOW_LEVELS 64

/* Each is lowered after all that it uses, so a chain of any length needs no recursion. */
static bool lower_named_values(struct lowering *lowering, bool run_time)
{
    const declared_list *ordered = &lowering->outline->ordered;
    for (size_t k = 0; k < ordered->count; k++) {
        struct declared *declared = ordered->items[k];
        struct value unused;
        if (declared->run_time != run_time || declared->reads_row)
            continue;
        if (declared->kind == STATEMENT_CONST && !lower_const(lowering, declared))
            return blame_override(declared, lowering->error);
        if (declared->kind == STATEMENT_DEFINITION && !is_function(declared) &&
            declared != lowering->outline->function &&
            !(begin_statement(lowering, declared) &&
              lower_definition(lowering, declared, NULL, &unused)))
            return false;
    }
    return true;
}

static bool lower_outline(void *context)
{
    struct lowering *lowering = context;
    struct outline *outline = lowering->outline;
    struct problem *problem = lowering->problem;
    if (!outline_resolve(outline))
        return false;
    const struct name *name = outline->function ? outline->function->name : NULL;
    problem->name = strdup(name ? name->text : "f");
    if (!problem->name || !graph_init(&problem->graph))
        return fail_memory(lowering->error);
    lowering->zero = node_const(lowering->graph, 0);
    lowering->one = node_const(lowering->graph, 1);
    lowering->left.steps += STEPS_FOR_EACH_NODE * (double)outline->syntax.node_count;

    bool lowered = lower_named_values(lowering, false) && lower_variables(lowering) &&
                   lower_params(lowering) && lower_columns(lowering) &&
                   lower_named_values(lowering, true) &&
                   (outline->is_network ? lower_network(lowering) : lower_objective(lowering));
    if (!problem->graph.failed)
        return lowered && check_evaluation_work(problem, lowering->error);
    (void)fail_memory(lowering->error);
    graph_explain_failure(&problem->graph, lowering->error);
    return false;
}

/* No definition calls itself, so each is open at most once. */
static bool is_shallow(const struct outline *outline)
{
    size_t open = 1;
    for (size_t k = 0; k < outline->statements.count; k++)
        open += outline->statements.items[k]->kind == STATEMENT_DEFINITION;
    return open * (outline->syntax.tallest + 1) <= SHALLOW_LEVELS;
}

bool problem_from_source(struct problem *problem, const struct source *source,
                         const struct definition_override *overrides, size_t override_count,
                         struct error *error)
{
    return problem_from_source_within(problem, source, overrides, override_count, 1, error);
}

bool problem_from_source_within(struct problem *problem, const struct source *source,
                                const struct definition_override *overrides, size_t override_count,
                                double share, struct error *error)
{
    struct outline outline = { .text = source->text, .problem = problem, .error = error };
    struct lowering lowering = { .outline = &outline,
                                 .problem = problem,
                                 .graph = &problem->graph,
                                 .error = error,
                                 .left = { .steps = share * MAX_ADDED_STEPS,
                                           .checks = share * MAX_CHECK_STEPS,
                                           .constant_work = share * MAX_CONSTANT_WORK,
                                           .table_elements = share * MAX_TABLE_ELEMENTS,
                                           .variables = share * MAX_ELEMENTS } };
    *problem = (struct problem){ 0 };
    bool lowered = outline_parse(&outline, overrides, override_count) &&
                   (is_shallow(&outline) ? lower_outline(&lowering)
                                         : run_on_deep_stack(lower_outline, &lowering, error));
    free(lowering.slots.items);
    free((void *)lowering.memos);
    outline_free(&outline);
    if (!lowered)
        problem_free(problem);
    return lowered;
}
