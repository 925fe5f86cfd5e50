/* Reads a file's statements, declares their names, and runs the passes over names. */
#include "ir/lower/names.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

static struct declared *add_declared(struct outline *program, declared_list *list,
                                     struct declared parts)
{
    struct declared *declared = ARENA_NEW(&program->syntax.arena, struct declared, 1);
    if (!declared || !LIST_PUSH(list, declared)) {
        (void)fail_memory(program->error);
        return NULL;
    }
    *declared = parts;
    return declared;
}

struct declared *program_add_statement(struct outline *program, const struct statement *statement)
{
    const struct ast *head = statement->head;
    return add_declared(program, &program->statements,
                        (struct declared){ .kind = statement->kind,
                                           .name = head ? head->name : NULL,
                                           .span = head ? head->span : statement->span,
                                           .statement = statement });
}

struct declared *program_add_variable(struct outline *program, struct name *name, struct span span)
{
    return add_declared(program, &program->variables,
                        (struct declared){ .kind = STATEMENT_VAR, .name = name, .span = span });
}

static bool fail_declared_twice(struct outline *program, const struct declared *again)
{
    const struct declared *first = again->name->declared;
    struct source source = { .text = (char *)program->text, .length = first->span.end };
    error_set(program->error, ERROR_INPUT, again->span, "'%s' is already declared, on line %u",
              again->name->text, source_locate(&source, first->span).line);
    if (first->kind == STATEMENT_VAR && again->kind == STATEMENT_DEFINITION)
        error_hint(program->error,
                   "an equation begins with 'solve', and a first guess is written "
                   "'var %s = 1'",
                   again->name->text);
    return false;
}

static bool declare(struct outline *program, const struct statement *statement)
{
    struct declared *declared = program_add_statement(program, statement);
    if (!declared)
        return false;
    if (declared->name) {
        if (declared->name->declared)
            return fail_declared_twice(program, declared);
        declared->name->declared = declared;
    }
    if ((declared->kind == STATEMENT_DATA || declared->kind == STATEMENT_FIT) &&
        !program->first_data.end)
        program->first_data = statement->span;
    if (declared->kind != STATEMENT_VAR)
        return true;
    program->has_var = true;
    return LIST_PUSH(&program->variables, declared) || fail_memory(program->error);
}

bool blame_override(const struct declared *declared, struct error *error)
{
    if (declared->override && error->kind == ERROR_INPUT) {
        struct error cause = *error;
        error_set(error, ERROR_INPUT, cause.span, "-D %s=%.80s: %s", declared->name->text,
                  declared->override, cause.message);
        error_hint(error, "%s", cause.hint);
    }
    return false;
}

static bool fail_no_such_const(struct outline *program, const char *name,
                               const struct declared *other)
{
    struct suggestion suggestion = { .typed = name };
    for (size_t k = 0; k < program->statements.count; k++) {
        const struct declared *declared = program->statements.items[k];
        if (declared->kind == STATEMENT_CONST)
            suggestion_offer(&suggestion, declared->name->text);
    }
    (void)fail_input(program->error, "-D %s: there is no const named '%s'", name, name);
    if (other && other->kind == STATEMENT_PARAM)
        error_hint(program->error, "'%s' is a param: set it with --param", name);
    else
        suggestion_hint(&suggestion, program->error);
    return false;
}

static bool parse_override(struct outline *program, struct declared *declared)
{
    struct source source;
    struct statement *parsed = NULL;
    bool read =
        source_decode(&source, "-D", declared->override, strlen(declared->override),
                      program->error) &&
        syntax_parse(&program->syntax, source.text, &declared->span, &parsed, program->error);
    source_free(&source);
    if (!read) {
        program->error->span = declared->span;
        return false;
    }
    if (!parsed || parsed->next || parsed->kind != STATEMENT_EXPRESSION)
        return fail_at(program->error, declared->span, "expected one constant expression");
    struct ast *value = parsed->value;
    *parsed = *declared->statement;
    parsed->value = value;
    declared->statement = parsed;
    return true;
}

static bool apply_override(struct outline *program, struct definition_override override)
{
    const struct name *name =
        syntax_find_name(&program->syntax, override.name, strlen(override.name));
    struct declared *declared = name ? name->declared : NULL;
    if (!declared || declared->kind != STATEMENT_CONST)
        return fail_no_such_const(program, override.name, declared);
    declared->override = override.text;
    return parse_override(program, declared) || blame_override(declared, program->error);
}

bool program_read(struct outline *program, const struct definition_override *overrides,
                  size_t override_count)
{
    struct statement *statements = NULL;
    if (!syntax_parse(&program->syntax, program->text, NULL, &statements, program->error))
        return false;
    for (const struct statement *statement = statements; statement; statement = statement->next) {
        if (!declare(program, statement))
            return false;
    }
    for (size_t k = 0; k < override_count; k++) {
        if (!apply_override(program, overrides[k]))
            return false;
    }
    if (!find_goal(program))
        return false;
    for (size_t k = 0; k < program->statements.count; k++) {
        struct declared *declared = program->statements.items[k];
        if (!resolve_statement(program, declared))
            return blame_override(declared, program->error);
    }
    if (!order_statements(program))
        return false;
    if (program->takes_free_names) {
        if (!check_free_names(program))
            return false;
        sort_variables_naturally(program);
    }
    if (program->first_data.end)
        return fail_at(program->error, program->first_data,
                       "this needs a data file, and no command takes one in this version of scree");
    return true;
}

void outline_free(struct outline *program)
{
    if (!program)
        return;
    syntax_free(&program->syntax);
    free((void *)program->statements.items);
    free((void *)program->variables.items);
    free((void *)program->ordered.items);
}
