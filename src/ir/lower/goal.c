/* Decides what a file asks for, and where its variables come from. */
#include "ir/lower/outline.h"

#include <string.h>

static enum goal goal_of(enum statement_kind kind)
{
    switch (kind) {
    case STATEMENT_MINIMIZE:
        return GOAL_MINIMIZE;
    case STATEMENT_MAXIMIZE:
        return GOAL_MAXIMIZE;
    case STATEMENT_SOLVE:
        return GOAL_SOLVE;
    case STATEMENT_FIT:
        return GOAL_FIT;
    default:
        return GOAL_FUNCTION;
    }
}

static bool fail_stray_expression(struct outline *outline, const struct declared *stray)
{
    const struct ast *first = stray->statement->value;
    while (first->kind != AST_NUMBER && first->kind != AST_NAME && first->kind != AST_CALL &&
           first->kind != AST_ELEMENT && first->first)
        first = first->first;
    char sign = outline->text[stray->span.begin];
    error_set(outline->error, ERROR_INPUT, stray->span,
              "an expression can stand alone only as the file's one statement");
    if ((first->kind == AST_NAME || first->kind == AST_CALL || first->kind == AST_ELEMENT) &&
        strcmp(first->name->text, "input") == 0)
        error_hint(outline->error, "a network's input is written 'input 784' or 'input 1, 28, 28'");
    else if (sign == '+' || (first->span.begin > stray->span.begin && sign != '('))
        error_hint(outline->error, "indent this line to go on with the statement above");
    else
        error_hint(outline->error, "begin it with 'minimize', 'maximize', 'solve' or 'f ='");
    return false;
}

static bool note_goal(struct outline *outline, const struct declared *declared)
{
    enum goal goal = goal_of(declared->kind);
    enum goal earlier = outline->problem->goal;
    if (goal == GOAL_FUNCTION)
        return true;
    if (earlier != GOAL_FUNCTION && (goal != earlier || (goal != GOAL_SOLVE && goal != GOAL_FIT))) {
        error_set(outline->error, ERROR_INPUT, declared->span, "the file already has a goal");
        if (goal == GOAL_SOLVE || earlier == GOAL_SOLVE)
            error_hint(outline->error, "an equation beside an objective begins with 'subject to'");
        return false;
    }
    outline->problem->goal = goal;
    return true;
}

/* `loss = NAME` is no definition, so it leaves the list of statements. */
static bool pick_named_loss(struct outline *outline, struct declared *loss)
{
    size_t kept = 0;
    for (size_t k = 0; k < outline->statements.count; k++) {
        if (outline->statements.items[k] != loss)
            outline->statements.items[kept++] = outline->statements.items[k];
    }
    outline->statements.count = kept;
    loss->name->declared = NULL;

    const struct ast *choice = loss->statement->value;
    outline->function = choice->name->declared;
    if (outline->function && is_function(outline->function))
        return true;
    return pick_library_loss(outline, choice);
}

static bool has_loss_form(const struct ast *head)
{
    if (head->count != 2 || head->first->kind != head->last->kind)
        return false;
    return head->first->kind == AST_NAME || head->first->first->name == head->last->first->name;
}

static bool is_named_one_of(const struct ast *argument, const char *const *names, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        if (strcmp(argument->name->text, names[k]) == 0)
            return true;
    }
    return false;
}

/* Keras, scikit-learn and many books put the target first. */
static bool warn_of_swapped_arguments(struct outline *outline, const struct ast *head)
{
    static const char *const targets[] = { "t", "target", "targets", "y_true", "label", "labels" };
    static const char *const outputs[] = { "y_pred", "y_hat", "yhat", "pred", "output", "logits" };
    const char *hint = "a loss takes the output first, as in loss(y, t)";
    if (is_named_one_of(head->first, targets, COUNT_OF(targets)))
        return warn_about(outline, head->first->name, head->first->span,
                          "the output, not the target", hint);
    return !is_named_one_of(head->last, outputs, COUNT_OF(outputs)) ||
           warn_about(outline, head->last->name, head->last->span, "the target, not the output",
                      hint);
}

static bool choose_loss(struct outline *outline, struct declared *loss)
{
    outline->problem->goal = GOAL_LOSS;
    outline->function = loss;
    if (!is_function(loss) && loss->statement->value->kind == AST_NAME &&
        !pick_named_loss(outline, loss))
        return false;
    const struct ast *head = outline->function->statement->head;
    if (has_loss_form(head))
        return warn_of_swapped_arguments(outline, head) &&
               (head->first->kind == AST_ELEMENT ||
                outline_add_variable(outline, head->first->name, head->first->span));
    error_set(outline->error, ERROR_INPUT, head->span,
              "a loss takes an output and a target: two numbers, or two rows of one length");
    error_hint(outline->error, "write loss(y, t) = ..., loss(y[k], t[k]) = ... or loss = NAME");
    return false;
}

/* The arguments are the file's variables, so other definitions may use them too. They do not
 * take over a name that already means something there. */
static bool make_arguments_variables(struct outline *outline)
{
    const struct ast *head = outline->function->statement->head;
    for (const struct ast *argument = head->first; argument; argument = argument->next) {
        double unused = 0;
        struct name *name = argument->name;
        struct declared *variable = outline_add_variable(outline, name, argument->span);
        if (!variable)
            return false;
        name->is_argument = true;
        if (!name->declared && !builtin_constant(name->text, &unused))
            name->declared = variable;
    }
    return true;
}

static bool check_arguments_are_variables(struct outline *outline)
{
    const struct ast *head = outline->function->statement->head;
    for (const struct ast *argument = head->first; argument; argument = argument->next) {
        const struct declared *declared = argument->name->declared;
        if (!declared || declared->kind != STATEMENT_VAR) {
            error_set(outline->error, ERROR_INPUT, argument->span,
                      "the last definition is the function, but its argument '%s' is not a var",
                      argument->name->text);
            error_hint(outline->error, "declare it, or state a goal with 'minimize' or 'solve'");
            return false;
        }
    }
    return true;
}

static struct declared *find_loss(const struct outline *outline)
{
    const struct name *name = syntax_find_name(&outline->syntax, "loss", strlen("loss"));
    struct declared *loss = name ? name->declared : NULL;
    return loss && loss->kind == STATEMENT_DEFINITION ? loss : NULL;
}

static bool choose_function(struct outline *outline)
{
    for (size_t k = 0; k < outline->statements.count; k++) {
        struct declared *declared = outline->statements.items[k];
        if (declared->kind == STATEMENT_CONSTRAINT)
            return fail_at(outline->error, declared->span,
                           "a constraint needs a goal: 'minimize', 'maximize' or 'solve'");
        if (declared->kind == STATEMENT_DEFINITION || declared->kind == STATEMENT_EXPRESSION)
            outline->function = declared;
    }
    if (!outline->function) {
        (void)fail_input(outline->error, "there is no expression, definition or goal");
        error_hint(outline->error, "write a formula such as x^2 + y^2");
        return false;
    }
    if (outline->has_var)
        return check_arguments_are_variables(outline);

    struct declared *loss = find_loss(outline);
    if (loss)
        return choose_loss(outline, loss);
    outline->takes_free_names = !is_function(outline->function);
    return outline->takes_free_names || make_arguments_variables(outline);
}

bool find_goal(struct outline *outline)
{
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        if (declared->kind == STATEMENT_EXPRESSION &&
            declared->statement->value->kind == AST_COMPARISON) {
            error_set(outline->error, ERROR_INPUT, declared->span,
                      "a comparison cannot stand alone");
            error_hint(outline->error,
                       "begin an equation with 'solve', and a constraint with 'subject to'");
            return false;
        }
        if (declared->kind == STATEMENT_EXPRESSION && outline->statements.count > 1) {
            /* A line that begins with a sign is the likelier slip, so it is the one shown. */
            const struct declared *second = outline->statements.items[1];
            bool both = k == 0 && second->kind == STATEMENT_EXPRESSION;
            return fail_stray_expression(outline, both ? second : declared);
        }
        if (!note_goal(outline, declared))
            return false;
    }
    if (outline->is_network) {
        struct declared *loss = find_loss(outline);
        return read_network(outline) && (!loss || choose_loss(outline, loss));
    }
    if (outline->problem->goal == GOAL_FUNCTION)
        return choose_function(outline);
    outline->takes_free_names = !outline->has_var;
    return true;
}
