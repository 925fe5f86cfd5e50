/* Decides what a file asks for, and where its variables come from. */
#include "ir/lower/names.h"
#include "support/embedded.h"
#include "support/suggest.h"

#include <string.h>

#define LOSS_LIBRARY "grammar/losses.expr"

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

static bool fail_stray_expression(struct outline *program, const struct declared *stray)
{
    const struct ast *first = stray->statement->value;
    while (first->kind != AST_NUMBER && first->kind != AST_NAME && first->kind != AST_CALL &&
           first->kind != AST_ELEMENT && first->first)
        first = first->first;
    char sign = program->text[stray->span.begin];
    error_set(program->error, ERROR_INPUT, stray->span,
              "an expression can stand alone only as the file's one statement");
    if (first->span.begin > stray->span.begin && sign != '(')
        error_hint(program->error, "indent this line to go on with the statement above");
    else
        error_hint(program->error, "begin it with 'minimize', 'maximize', 'solve' or 'f ='");
    return false;
}

static bool note_goal(struct outline *program, const struct declared *declared)
{
    enum goal goal = goal_of(declared->kind);
    enum goal earlier = program->problem->goal;
    if (goal == GOAL_FUNCTION)
        return true;
    if (earlier != GOAL_FUNCTION && (goal != earlier || (goal != GOAL_SOLVE && goal != GOAL_FIT))) {
        error_set(program->error, ERROR_INPUT, declared->span, "the file already has a goal");
        if (goal == GOAL_SOLVE || earlier == GOAL_SOLVE)
            error_hint(program->error, "an equation beside an objective begins with 'subject to'");
        return false;
    }
    program->problem->goal = goal;
    return true;
}

static bool pick_library_loss(struct outline *program, const struct ast *choice)
{
    struct statement *library = NULL;
    if (!syntax_parse(&program->syntax, embedded_text(LOSS_LIBRARY), &choice->span, &library,
                      program->error))
        return false;
    struct suggestion suggestion = { .typed = choice->name->text };
    struct text names = { 0 };
    for (; library && library->head->name != choice->name; library = library->next) {
        suggestion_offer(&suggestion, library->head->name->text);
        text_printf(&names, "%s%s", names.length ? ", " : "", library->head->name->text);
    }
    if (library) {
        program->function = program->library = program_add_statement(program, library);
    } else {
        error_set(program->error, ERROR_INPUT, choice->span, "there is no loss named '%s'",
                  choice->name->text);
        error_hint(program->error, "the standard library has %s", text_string(&names));
        suggestion_hint(&suggestion, program->error);
    }
    text_free(&names);
    return program->library != NULL;
}

/* `loss = NAME` is no definition, so it leaves the list of statements. */
static bool pick_named_loss(struct outline *program, struct declared *loss)
{
    size_t kept = 0;
    for (size_t k = 0; k < program->statements.count; k++) {
        if (program->statements.items[k] != loss)
            program->statements.items[kept++] = program->statements.items[k];
    }
    program->statements.count = kept;
    loss->name->declared = NULL;

    const struct ast *choice = loss->statement->value;
    program->function = choice->name->declared;
    if (program->function && is_function(program->function))
        return true;
    return pick_library_loss(program, choice);
}

static bool has_loss_form(const struct ast *head)
{
    if (head->count != 2 || head->first->kind != head->last->kind)
        return false;
    return head->first->kind == AST_NAME || head->first->first->name == head->last->first->name;
}

static bool choose_loss(struct outline *program, struct declared *loss)
{
    program->problem->goal = GOAL_LOSS;
    program->function = loss;
    if (!is_function(loss) && loss->statement->value->kind == AST_NAME &&
        !pick_named_loss(program, loss))
        return false;
    const struct ast *head = program->function->statement->head;
    if (has_loss_form(head))
        return head->first->kind == AST_ELEMENT ||
               program_add_variable(program, head->first->name, head->first->span);
    error_set(program->error, ERROR_INPUT, head->span,
              "a loss takes an output and a target: two numbers, or two rows of one length");
    error_hint(program->error, "write loss(y, t) = ..., loss(y[k], t[k]) = ... or loss = NAME");
    return false;
}

/* The arguments are the file's variables, so other definitions may use them too. They do not
 * take over a name that already means something there. */
static bool make_arguments_variables(struct outline *program)
{
    const struct ast *head = program->function->statement->head;
    for (const struct ast *argument = head->first; argument; argument = argument->next) {
        double unused = 0;
        struct name *name = argument->name;
        struct declared *variable = program_add_variable(program, name, argument->span);
        if (!variable)
            return false;
        if (!name->declared && !builtin_constant(name->text, &unused))
            name->declared = variable;
    }
    return true;
}

static bool check_arguments_are_variables(struct outline *program)
{
    const struct ast *head = program->function->statement->head;
    for (const struct ast *argument = head->first; argument; argument = argument->next) {
        const struct declared *declared = argument->name->declared;
        if (!declared || declared->kind != STATEMENT_VAR) {
            error_set(program->error, ERROR_INPUT, argument->span,
                      "the last definition is the function, but its argument '%s' is not a var",
                      argument->name->text);
            error_hint(program->error, "declare it, or state a goal with 'minimize' or 'solve'");
            return false;
        }
    }
    return true;
}

static bool choose_function(struct outline *program)
{
    for (size_t k = 0; k < program->statements.count; k++) {
        struct declared *declared = program->statements.items[k];
        if (declared->kind == STATEMENT_CONSTRAINT)
            return fail_at(program->error, declared->span,
                           "a constraint needs a goal: 'minimize', 'maximize' or 'solve'");
        if (declared->kind == STATEMENT_DEFINITION || declared->kind == STATEMENT_EXPRESSION)
            program->function = declared;
    }
    if (!program->function) {
        (void)fail_input(program->error, "there is no expression, definition or goal");
        error_hint(program->error, "write a formula such as x^2 + y^2");
        return false;
    }
    if (program->has_var)
        return check_arguments_are_variables(program);

    const struct name *loss = syntax_find_name(&program->syntax, "loss", strlen("loss"));
    if (loss && loss->declared && loss->declared->kind == STATEMENT_DEFINITION)
        return choose_loss(program, loss->declared);
    program->takes_free_names = !is_function(program->function);
    return program->takes_free_names || make_arguments_variables(program);
}

bool find_goal(struct outline *program)
{
    for (size_t k = 0; k < program->statements.count; k++) {
        const struct declared *declared = program->statements.items[k];
        if (declared->kind == STATEMENT_EXPRESSION && program->statements.count > 1) {
            /* A line that begins with a sign is the likelier slip, so it is the one shown. */
            const struct declared *second = program->statements.items[1];
            bool both = k == 0 && second->kind == STATEMENT_EXPRESSION;
            return fail_stray_expression(program, both ? second : declared);
        }
        if (!note_goal(program, declared))
            return false;
    }
    if (program->problem->goal == GOAL_FUNCTION)
        return choose_function(program);
    program->takes_free_names = !program->has_var;
    return true;
}
