/* Reads a file's statements, declares their names, and runs the passes over names. */
#include "ir/lower/outline.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

static struct declared *add_declared(struct outline *outline, declared_list *list,
                                     struct declared parts)
{
    struct declared *declared = ARENA_NEW(&outline->syntax.arena, struct declared, 1);
    if (!declared || !LIST_PUSH(list, declared)) {
        (void)fail_memory(outline->error);
        return NULL;
    }
    *declared = parts;
    return declared;
}

struct declared *outline_add_statement(struct outline *outline, const struct statement *statement)
{
    const struct ast *head = statement->head;
    bool declares = head && statement->kind != STATEMENT_LAYER;
    return add_declared(outline, &outline->statements,
                        (struct declared){ .kind = statement->kind,
                                           .name = declares ? head->name : NULL,
                                           .span = head ? head->span : statement->span,
                                           .statement = statement });
}

struct declared *outline_add_variable(struct outline *outline, struct name *name, struct span span)
{
    return add_declared(outline, &outline->variables,
                        (struct declared){ .kind = STATEMENT_VAR, .name = name, .span = span });
}

unsigned outline_line(const struct outline *outline, struct span span)
{
    struct source source = { .text = (char *)outline->text, .length = span.end };
    return source_locate(&source, span).line;
}

static bool fail_declared_twice(struct outline *outline, const struct declared *again)
{
    const struct declared *first = again->name->declared;
    error_set(outline->error, ERROR_INPUT, again->span, "'%s' is already declared, on line %u",
              again->name->text, outline_line(outline, first->span));
    if (first->kind == STATEMENT_VAR && again->kind == STATEMENT_DEFINITION)
        error_hint(outline->error,
                   "an equation begins with 'solve', and a first guess is written "
                   "'var %s = 1'",
                   again->name->text);
    return false;
}

static bool declare(struct outline *outline, const struct statement *statement)
{
    struct declared *declared = outline_add_statement(outline, statement);
    if (!declared)
        return false;
    if (declared->name) {
        if (declared->name->declared)
            return fail_declared_twice(outline, declared);
        declared->name->declared = declared;
    }
    if (declared->kind == STATEMENT_FIT && !outline->problem->first_data.end)
        outline->problem->first_data = statement->span;
    outline->is_network |= declared->kind == STATEMENT_INPUT || declared->kind == STATEMENT_LAYER;
    if (declared->kind != STATEMENT_VAR)
        return true;
    outline->has_var = true;
    return LIST_PUSH(&outline->variables, declared) || fail_memory(outline->error);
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

static bool fail_no_such_const(struct outline *outline, const char *name,
                               const struct declared *other)
{
    struct suggestion suggestion = { .typed = name };
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        if (declared->kind == STATEMENT_CONST)
            suggestion_offer(&suggestion, declared->name->text);
    }
    (void)fail_input(outline->error, "-D %s: there is no const named '%s'", name, name);
    if (other && other->kind == STATEMENT_PARAM)
        error_hint(outline->error, "'%s' is a param: set it with --param", name);
    else
        suggestion_hint(&suggestion, outline->error);
    return false;
}

static bool parse_override(struct outline *outline, struct declared *declared)
{
    struct source source;
    struct statement *parsed = NULL;
    bool read =
        source_decode(&source, "-D", declared->override, strlen(declared->override),
                      outline->error) &&
        syntax_parse(&outline->syntax, source.text, &declared->span, &parsed, outline->error);
    source_free(&source);
    if (!read) {
        outline->error->span = declared->span;
        return false;
    }
    if (!parsed || parsed->next || parsed->kind != STATEMENT_EXPRESSION)
        return fail_at(outline->error, declared->span, "expected one constant expression");
    struct ast *value = parsed->value;
    *parsed = *declared->statement;
    parsed->value = value;
    declared->statement = parsed;
    return true;
}

static struct declared *find_declared(const struct outline *outline, const char *spelling)
{
    const struct name *name = syntax_find_name(&outline->syntax, spelling, strlen(spelling));
    for (size_t k = 0; !name && k < outline->statements.count; k++) {
        const struct name *candidate = outline->statements.items[k]->name;
        if (candidate && strcmp(candidate->spelling, spelling) == 0)
            name = candidate;
    }
    return name ? name->declared : NULL;
}

static bool apply_override(struct outline *outline, struct definition_override override)
{
    struct declared *declared = find_declared(outline, override.name);
    if (!declared || declared->kind != STATEMENT_CONST)
        return fail_no_such_const(outline, override.name, declared);
    declared->override = override.text;
    return parse_override(outline, declared) || blame_override(declared, outline->error);
}

static bool accept_free_names(struct outline *outline)
{
    for (size_t k = 0; k < outline->variables.count; k++) {
        const struct declared *variable = outline->variables.items[k];
        if (!check_free_name(outline, variable) || !warn_if_doubtful(outline, variable))
            return false;
    }
    sort_variables_naturally(outline);
    return true;
}

bool outline_parse(struct outline *outline, const struct definition_override *overrides,
                   size_t override_count)
{
    struct statement *statements = NULL;
    if (!syntax_parse(&outline->syntax, outline->text, NULL, &statements, outline->error))
        return false;
    for (const struct statement *statement = statements; statement; statement = statement->next) {
        if (!declare(outline, statement))
            return false;
    }
    for (size_t k = 0; k < override_count; k++) {
        if (!apply_override(outline, overrides[k]))
            return false;
    }
    return true;
}

bool outline_resolve(struct outline *outline)
{
    if (!find_goal(outline))
        return false;
    for (size_t k = 0; k < outline->statements.count; k++) {
        struct declared *declared = outline->statements.items[k];
        if (!resolve_statement(outline, declared))
            return blame_override(declared, outline->error);
    }
    if (!order_statements(outline) || !note_redefinitions(outline))
        return false;
    return !outline->takes_free_names || accept_free_names(outline);
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    syntax_free(&outline->syntax);
    free((void *)outline->statements.items);
    free((void *)outline->variables.items);
    free((void *)outline->ordered.items);
}
