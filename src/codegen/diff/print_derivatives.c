#include "codegen/diff/print_derivatives.h"

#include "codegen/diff/place.h"
#include "codegen/diff/tidy.h"
#include "codegen/diff/wrap.h"
#include "codegen/diff/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct printer {
    struct problem *problem;
    struct names names;
    struct writer writer;
    const char *function_name;
    node_id function;
    case_list cases[MAX_ORDER];
};

static void put(struct printer *p, const char *text)
{
    text_add(p->writer.out, text);
}

static void put_whole(struct printer *p, int64_t value)
{
    text_printf(p->writer.out, "%" PRId64, value);
}

static void put_number(struct printer *p, double value)
{
    put(p, names_number(&p->names, value));
}

static void put_comments(struct printer *p)
{
    if (p->problem->goal == GOAL_SOLVE)
        put(p,
            names_text(&p->names, "# %s is the sum of the squared residuals.\n", p->function_name));
    if (p->problem->goal == GOAL_LOSS)
        put(p, names_text(&p->names, "# %s is the loss of one output, whose target is %s.\n",
                          p->function_name, p->writer.speller.target_name));
    if (p->problem->constraints.count)
        put(p, "# The constraints are left out.\n");
}

static void put_params(struct printer *p)
{
    if (p->problem->goal == GOAL_LOSS)
        put(p, names_text(&p->names, "param %s = 0\n", p->writer.speller.target_name));
    for (size_t i = 0; i < p->problem->param_names.count; i++) {
        put(p, names_text(&p->names, "param %s = ", p->problem->param_names.items[i]));
        put_number(p, p->problem->params[i]);
        put(p, "\n");
    }
}

/* The widest bounds of its elements, which mostly all have the same. */
static struct interval bounds_of(const struct problem *problem, const struct variable *variable)
{
    struct interval bounds = { INFINITY, -INFINITY };
    for (uint32_t i = variable->offset; i < variable->offset + variable->size; i++)
        bounds = (struct interval){ fmin(bounds.low, problem->lower[i]),
                                    fmax(bounds.high, problem->upper[i]) };
    return bounds;
}

static void put_declarator(struct printer *p, const struct variable *variable)
{
    put(p, variable->name);
    for (int axis = 0; axis < variable->rank; axis++) {
        put(p, axis ? ", " : "[");
        if (variable->first[axis] == 0) {
            put_whole(p, variable->extent[axis]);
        } else {
            put_whole(p, variable->first[axis]);
            put(p, "..");
            put_whole(p, axis_last(variable, axis));
        }
    }
    put(p, variable->rank ? "]" : "");
}

static void end_declaration(struct printer *p, struct interval bounds)
{
    if (bounds.low > -INFINITY || bounds.high < INFINITY) {
        put(p, " in [");
        put_number(p, bounds.low);
        put(p, ", ");
        put_number(p, bounds.high);
        put(p, "]");
    }
    put(p, "\n");
}

/* Neighbours with the same bounds share a declaration. */
static void put_variables(struct printer *p)
{
    struct interval open = { NAN, NAN };
    for (size_t i = 0; i < p->problem->variables.count; i++) {
        const struct variable *variable = &p->problem->variables.items[i];
        struct interval bounds = bounds_of(p->problem, variable);
        if (bounds.low == open.low && bounds.high == open.high) {
            put(p, ",");
        } else {
            if (i > 0)
                end_declaration(p, open);
            put(p, "var");
        }
        put(p, " ");
        put_declarator(p, variable);
        open = bounds;
    }
    end_declaration(p, open);
}

static void put_tables(struct printer *p)
{
    const struct graph *graph = &p->problem->graph;
    const char *const *names = p->writer.speller.table_names;
    for (size_t t = 0; names && t < graph->tables.count; t++) {
        if (!names[t])
            continue;
        put(p, names_text(&p->names, "const %s = [", names[t]));
        for (uint32_t i = 0; i < graph->tables.items[t].size; i++) {
            put(p, i ? ", " : "");
            put_number(p, graph->tables.items[t].values[i]);
        }
        put(p, "]\n");
    }
}

/* The language has these only as derivatives. */
static void put_polygammas(struct printer *p)
{
    struct speller *speller = &p->writer.speller;
    const char *u = speller->polygamma_names.count ? names_claim(&p->names, "u") : "";
    const char *previous = names_function(&p->names, "lgamma");
    for (size_t order = 0; order < speller->polygamma_names.count; order++) {
        const char *name = speller->polygamma_names.items[order];
        put(p, names_text(&p->names, "%s(%s) = %s(%s(%s), %s)\n", name, u,
                          names_function(&p->names, "diff"), previous, u, u));
        previous = name;
    }
}

static void put_range_test(struct printer *p, const char *index, int32_t low, int32_t high,
                           bool has_low, bool has_high)
{
    if (low != high && has_low && has_high) {
        put_whole(p, low);
        put(p, " <= ");
    }
    put(p, index);
    if (low == high)
        put(p, " == ");
    else
        put(p, has_high ? " <= " : " >= ");
    put_whole(p, has_high ? high : low);
}

/* Opens an `if` that keeps the free indices in their blocks, unless those are whole variables. */
static bool put_guard(struct printer *p, const struct derivative_case *term, int orders)
{
    bool any = false;
    for (int order = 0; order < orders; order++) {
        const struct block *block = &term->by[order];
        const struct variable *variable = &p->problem->variables.items[block->variable];
        for (int axis = 0; axis < variable->rank; axis++) {
            bool has_low = block->low[axis] > variable->first[axis];
            bool has_high = block->high[axis] < axis_last(variable, axis);
            if (!has_low && !has_high)
                continue;
            put(p, any ? " and " : "if(");
            put_range_test(p, names_index(&p->names, free_slot(order, variable, axis)),
                           block->low[axis], block->high[axis], has_low, has_high);
            any = true;
        }
    }
    put(p, any ? ", " : "");
    return any;
}

static void put_head(struct printer *p, const uint32_t *by, int orders)
{
    const struct variable *variables = p->problem->variables.items;
    const char *name =
        orders == 1 ? names_text(&p->names, "d%s_d%s", p->function_name, variables[by[0]].name)
                    : names_text(&p->names, "d2%s_d%s_d%s", p->function_name, variables[by[0]].name,
                                 variables[by[1]].name);
    index_set indices = 0;
    for (int order = 0; order < orders; order++)
        for (int axis = 0; axis < variables[by[order]].rank; axis++)
            indices |= (index_set)1 << free_slot(order, &variables[by[order]], axis);
    put(p, names_claim(&p->names, name));
    write_arguments(&p->writer, indices);
    put(p, " = ");
}

/* Writes the derivative by these variables, whose cases begin at `*next`, and moves past them. */
static void put_derivative(struct printer *p, const uint32_t by[MAX_ORDER], int orders,
                           size_t *next)
{
    const case_list *cases = &p->cases[orders - 1];
    size_t first = *next;
    put_head(p, by, orders);
    for (; *next < cases->count; ++*next) {
        const struct derivative_case *term = &cases->items[*next];
        if (term->by[0].variable != by[0] || term->by[1].variable != by[1])
            break;
        put(p, *next > first ? " + " : "");
        bool guarded = put_guard(p, term, orders);
        write_node(&p->writer, term->value, TIGHT_SUM);
        put(p, guarded ? ", 0)" : "");
    }
    put(p, *next > first ? "\n" : "0\n");
}

static void put_function(struct printer *p)
{
    put(p, p->function_name);
    put(p, " = ");
    write_node(&p->writer, p->function, TIGHT_SUM);
    put(p, "\n");
}

static void put_definitions(struct printer *p, bool hessian)
{
    uint32_t count = (uint32_t)p->problem->variables.count;
    /* The last definition is a file's function, and one that takes indices cannot be that. */
    bool function_last = p->problem->variables.items[count - 1].rank > 0;
    if (!function_last)
        put_function(p);
    size_t next = 0;
    for (uint32_t i = 0; i < count; i++)
        put_derivative(p, (uint32_t[]){ i, 0 }, 1, &next);
    next = 0;
    for (uint32_t i = 0; hessian && i < count; i++)
        for (uint32_t j = i; j < count; j++)
            put_derivative(p, (uint32_t[]){ i, j }, 2, &next);
    if (function_last)
        put_function(p);
}

static void claim_given_names(struct printer *p)
{
    const struct problem *problem = p->problem;
    for (size_t i = 0; i < problem->variables.count; i++)
        names_claim(&p->names, problem->variables.items[i].name);
    for (size_t i = 0; i < problem->param_names.count; i++)
        names_claim(&p->names, problem->param_names.items[i]);
    if (problem->goal == GOAL_LOSS)
        p->writer.speller.target_name = names_claim(&p->names, "t");
    /* With no goal, a definition named `loss` would make the text a loss again. */
    p->function_name = names_claim(&p->names, problem->goal == GOAL_LOSS ? "f" : problem->name);
}

static void plan(struct printer *p, bool hessian)
{
    struct graph *graph = &p->problem->graph;
    derivative_cases(p->problem, hessian ? 2 : 1, p->cases);

    node_list roots = { 0 };
    graph->failed |= !LIST_PUSH(&roots, p->problem->objective);
    for (int order = 0; order < MAX_ORDER; order++)
        for (size_t i = 0; i < p->cases[order].count; i++)
            graph->failed |= !LIST_PUSH(&roots, p->cases[order].items[i].value);
    tidy_for_reading(graph, roots.items, roots.count);
    writer_plan(&p->writer, roots.items, roots.count);

    const node_id *root = roots.items;
    if (root && !graph->failed) {
        p->function = *root++;
        for (int order = 0; order < MAX_ORDER; order++)
            for (size_t i = 0; i < p->cases[order].count; i++)
                p->cases[order].items[i].value = *root++;
    }
    free(roots.items);
}

static bool print(struct printer *p, bool hessian, struct error *error)
{
    const struct graph *graph = &p->problem->graph;
    claim_given_names(p);
    plan(p, hessian);
    if (graph->failed)
        return fail_memory(error);
    if (p->writer.speller.unspellable)
        return fail_input(error, "the derivatives need %s, which .expr text cannot spell",
                          p->writer.speller.unspellable);
    put_comments(p);
    put_params(p);
    put_variables(p);
    put_tables(p);
    put(p, "\n");
    put_polygammas(p);
    if (write_named_parts(&p->writer) || p->writer.speller.polygamma_names.count)
        put(p, "\n");
    put_definitions(p, hessian);
    return !(graph->failed || p->names.failed || p->writer.out->failed) || fail_memory(error);
}

static bool check_problem(const struct problem *problem, bool hessian, struct error *error)
{
    if (problem->loss_by_row) {
        (void)fail_input(error, "the derivatives of a loss by row depend on its length");
        error_hint(error, "'scree compile' writes them as a kernel");
        return false;
    }
    if (problem->variables.count == 0)
        return fail_input(error, "there are no variables to differentiate by");
    if (hessian && problem->variables.count > MAX_HESSIAN_NAMES) {
        (void)fail_input(error, "the Hessian of %zu separate variables is too long to print",
                         problem->variables.count);
        error_hint(error, "the limit is %d, and an array counts as one", MAX_HESSIAN_NAMES);
        return false;
    }
    return true;
}

bool print_derivatives(struct problem *problem, bool hessian, struct text *out, struct error *error)
{
    if (!check_problem(problem, hessian, error))
        return false;
    struct printer p = { .problem = problem };
    struct text unwrapped = { 0 };
    p.writer =
        (struct writer){ .speller = { .problem = problem, .names = &p.names }, .out = &unwrapped };
    bool ok = print(&p, hessian, error);
    if (ok)
        wrap_lines(text_string(&unwrapped), out);
    text_free(&unwrapped);
    for (int order = 0; order < MAX_ORDER; order++)
        free(p.cases[order].items);
    writer_free(&p.writer);
    names_free(&p.names);
    return ok && (!out->failed || fail_memory(error));
}
