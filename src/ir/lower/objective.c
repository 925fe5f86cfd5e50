/* Lowers what the file asks for: a function, a loss, an objective, equations and constraints. */
#include "ir/lower/lowering.h"

bool lower_stated(struct lowering *lowering, const struct ast *node, node_id *out)
{
    if (!lower_number(lowering, node, out))
        return false;
    if (lowering->last_written)
        lowering->problem->transcript.entries.items[lowering->last_written - 1].is_stated = true;
    return true;
}

static bool lower_function(struct lowering *lowering, const struct declared *function)
{
    const struct outline *outline = lowering->outline;
    const struct ast *head = function->statement->head;
    if (!begin_statement(lowering, function))
        return false;
    for (const struct ast *argument = head ? head->first : NULL; argument;
         argument = argument->next) {
        const struct declared *variable =
            outline->has_var ? argument->name->declared : outline->variables.items[argument->slot];
        struct value *slot = slot_at(lowering, argument->slot);
        *slot = *variable->value;
        slot->is_input = true;
    }
    return lower_stated(lowering, function->statement->value, &lowering->problem->objective);
}

static void bind_loss_argument(struct lowering *lowering, const struct ast *argument, node_id input,
                               struct array *row)
{
    struct graph *graph = lowering->graph;
    struct value *slot = slot_at(lowering, argument->slot);
    if (argument->kind == AST_NAME) {
        *slot = number_value(node_binary(graph, OP_LOAD, input, lowering->zero));
        slot->is_input = true;
        return;
    }
    *row = (struct array){ .shape = { .name = (char *)argument->name->text, .rank = 1 },
                           .data = input,
                           .columns = node_symbol(graph, SYMBOL_COLUMNS) };
    *slot = (struct value){ .kind = VALUE_ARRAY, .array = row };
}

static bool lower_loss(struct lowering *lowering, const struct declared *loss)
{
    struct problem *problem = lowering->problem;
    const struct ast *head = loss->statement->head;
    struct array rows[2];
    if (!begin_statement(lowering, loss))
        return false;
    bind_loss_argument(lowering, head->first, problem->input, &rows[0]);
    bind_loss_argument(lowering, head->last,
                       node_input(lowering->graph, INPUT_TARGETS, problem->variable_count),
                       &rows[1]);
    problem->minimum_columns = 1;
    problem->loss_by_row = head->first->kind == AST_ELEMENT;
    if (problem->loss_by_row) {
        const struct ast *length = head->first->first;
        *slot_at(lowering, length->slot) =
            number_value(node_symbol(lowering->graph, SYMBOL_COLUMNS));
        lowering->index_names[0] = length->name->text;
    }
    return lower_stated(lowering, loss->statement->value, &problem->objective);
}

static bool add_equation(struct lowering *lowering, const struct terms *terms,
                         struct relation equation)
{
    struct graph *graph = lowering->graph;
    struct problem *problem = lowering->problem;
    graph->span = equation.span;
    node_id square = node_power(graph, node_sub(graph, equation.left, equation.right), 2);
    node_id total = reduce_loops(graph, terms, OP_SUM, node_where(graph, equation.filter, square));
    problem->objective = node_accumulate(graph, problem->objective, total);
    return LIST_PUSH(&problem->equations, equation) || fail_memory(lowering->error);
}

static bool lower_equation(struct lowering *lowering, const struct ast *written,
                           const struct terms *terms, struct relation equation)
{
    equation.equality = true;
    equation.right = lowering->zero;
    bool lowered = written->kind == AST_COMPARISON
                       ? lower_stated(lowering, written->first, &equation.left) &&
                             lower_stated(lowering, written->last, &equation.right)
                       : lower_stated(lowering, written, &equation.left);
    return lowered && add_equation(lowering, terms, equation);
}

static bool lower_constraint(struct lowering *lowering, const struct ast *chain,
                             struct relation constraint)
{
    node_id before = NO_NODE;
    node_id after = NO_NODE;
    if (!lower_stated(lowering, chain->first, &before))
        return false;
    for (const struct ast *side = chain->first->next; side; side = side->next, before = after) {
        if (!lower_stated(lowering, side, &after))
            return false;
        constraint.equality = side->link == LINK_EQ;
        constraint.left = side->link == LINK_GE ? after : before;
        constraint.right = side->link == LINK_GE ? before : after;
        if (!LIST_PUSH(&lowering->problem->constraints, constraint))
            return fail_memory(lowering->error);
    }
    return true;
}

static bool check_equation_form(struct lowering *lowering, const struct ast *written)
{
    if (written->kind != AST_COMPARISON || (written->count == 2 && written->last->link == LINK_EQ))
        return true;
    error_set(lowering->error, ERROR_INPUT, written->span, "'solve' takes one equation, L = R");
    error_hint(lowering->error, "an inequality begins with 'subject to'");
    return false;
}

static bool check_constraint_form(struct lowering *lowering, const struct ast *written)
{
    enum link link = written->kind == AST_COMPARISON ? written->last->link : LINK_NONE;
    bool two_sided = written->count == 3 && link != LINK_EQ && link != LINK_NONE &&
                     written->first->next->link == link;
    if ((link == LINK_LE || link == LINK_GE || link == LINK_EQ) &&
        (written->count == 2 || two_sided))
        return true;
    error_set(lowering->error, ERROR_INPUT, written->span,
              "a constraint is L <= R, L >= R, L = R or two-sided, as in 0 <= u <= 1");
    if (link == LINK_LT || link == LINK_GT)
        error_hint(lowering->error, "an answer may lie on the boundary, so write '<=' or '>='");
    return false;
}

static bool lower_relation(struct lowering *lowering, const struct statement *statement)
{
    bool solves = statement->kind == STATEMENT_SOLVE;
    struct terms terms;
    if (solves ? !check_equation_form(lowering, statement->value)
               : !check_constraint_form(lowering, statement->value))
        return false;
    if (!open_clauses(lowering, statement->clauses, &terms))
        return false;
    if (lowering->context.row) {
        error_set(lowering->error, ERROR_INPUT, statement->clauses->span,
                  "a family cannot have a member for each row of the data");
        error_hint(lowering->error,
                   solves ? "'fit L = R' makes L - R small in every row"
                          : "bound the worst row, as in max(L - R for row in data) <= 0");
        return false;
    }
    if (is_lane_or_param(lowering->graph, terms.filter.node))
        return fail_at(lowering->error, statement->clauses->span,
                       "the filter of a family cannot depend on a variable or a param");
    if (!terms.body)
        return true;
    struct relation relation = { .scope = terms.loop,
                                 .filter = terms.filter.node,
                                 .span = statement->span };
    return solves ? lower_equation(lowering, statement->value, &terms, relation)
                  : lower_constraint(lowering, statement->value, relation);
}

static bool lower_unnamed(struct lowering *lowering, const struct declared *declared)
{
    if (declared->kind == STATEMENT_FIT)
        return lower_fit(lowering, declared);
    if (declared->kind == STATEMENT_SOLVE || declared->kind == STATEMENT_CONSTRAINT)
        return lower_relation(lowering, declared->statement);
    return lower_stated(lowering, declared->statement->value, &lowering->problem->objective);
}

bool lower_objective(struct lowering *lowering)
{
    const struct outline *outline = lowering->outline;
    struct problem *problem = lowering->problem;
    if (problem->goal == GOAL_FUNCTION)
        return lower_function(lowering, outline->function);
    if (problem->goal == GOAL_LOSS)
        return lower_loss(lowering, outline->function);

    struct span goal = { 0 };
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        if (declared->name)
            continue;
        if (declared->kind != STATEMENT_CONSTRAINT)
            goal = declared->span;
        if (!begin_statement(lowering, declared) || !lower_unnamed(lowering, declared))
            return false;
    }
    return problem->objective ||
           fail_at(lowering->error, goal, "there is no equation to solve: the family is empty");
}
