/* The steps of lowering, in order. */
#include "ir/lower/lowering.h"

#include <stdlib.h>
#include <string.h>

/* How much writing out definitions may add, in visits to the tree. */
#define SPARE_STEPS 4e6
#define STEPS_FOR_EACH_NODE 8
/* A few seconds of interval arithmetic. */
#define CHECK_STEPS 3e8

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

static bool lower_outline(struct lowering *lowering)
{
    struct outline *outline = lowering->outline;
    struct problem *problem = lowering->problem;
    const struct name *name = outline->function ? outline->function->name : NULL;
    problem->name = strdup(name ? name->text : "f");
    if (!problem->name || !graph_init(&problem->graph))
        return fail_memory(lowering->error);
    lowering->zero = node_const(lowering->graph, 0);
    lowering->one = node_const(lowering->graph, 1);
    lowering->steps_left = SPARE_STEPS + STEPS_FOR_EACH_NODE * (double)outline->syntax.node_count;
    lowering->checks_left = CHECK_STEPS;

    bool lowered = lower_named_values(lowering, false) && lower_variables(lowering) &&
                   lower_params(lowering) && lower_columns(lowering) &&
                   lower_named_values(lowering, true) &&
                   (outline->is_network ? lower_network(lowering) : lower_objective(lowering));
    return problem->graph.failed ? fail_memory(lowering->error) : lowered;
}

bool problem_from_source(struct problem *problem, const struct source *source,
                         const struct definition_override *overrides, size_t override_count,
                         struct error *error)
{
    struct outline outline = { .text = source->text, .problem = problem, .error = error };
    struct lowering lowering = {
        .outline = &outline, .problem = problem, .graph = &problem->graph, .error = error
    };
    *problem = (struct problem){ 0 };
    bool lowered = outline_read(&outline, overrides, override_count) && lower_outline(&lowering);
    free(lowering.slots.items);
    free((void *)lowering.memos);
    outline_free(&outline);
    if (!lowered)
        problem_free(problem);
    return lowered;
}
