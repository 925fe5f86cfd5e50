/* Puts each statement after those that it uses, without recursion, and orders free variables. */
#include "ir/lower/outline.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES_IN_CYCLE 8

struct visit {
    struct declared *declared;
    const struct use *next;
};

typedef LIST(struct visit) visit_list;

static bool fail_cycle(struct outline *outline, const visit_list *path, const struct use *closing)
{
    size_t start = path->count - 1;
    while (path->items[start].declared != closing->declared)
        start--;
    const char *name = closing->declared->name->text;
    error_set(outline->error, ERROR_INPUT, closing->span, "'%s' is defined in terms of itself",
              name);

    struct text cycle = { 0 };
    for (size_t k = start; k < path->count && k < start + MAX_NAMES_IN_CYCLE; k++)
        text_printf(&cycle, "%s uses ", path->items[k].declared->name->text);
    if (path->count - start > 1)
        error_hint(outline->error, "%s%s%s", text_or_excuse(&cycle),
                   path->count - start > MAX_NAMES_IN_CYCLE ? "... uses " : "", name);
    else if (closing->declared->kind == STATEMENT_DEFINITION && !is_function(closing->declared))
        error_hint(outline->error, "an equation begins with 'solve'");
    text_free(&cycle);
    return blame_override(path->items[path->count - 1].declared, outline->error);
}

static bool fail_not_constant(struct outline *outline, const struct declared *declared,
                              const struct use *use)
{
    static const char *const reasons[] = { [STATEMENT_DEFINITION] =
                                               "depends on a variable, a param or the data",
                                           [STATEMENT_PARAM] = "is a param",
                                           [STATEMENT_VAR] = "is a variable",
                                           [STATEMENT_DATA] = "is a column of data" };
    error_set(outline->error, ERROR_INPUT, use->span, "this must be a constant, but '%s' %s",
              use->declared->name->text, reasons[use->declared->kind]);
    if (declared->kind == STATEMENT_VAR && use->declared->kind != STATEMENT_PARAM)
        error_hint(outline->error, "a bound that depends on a variable is written 'subject to'");
    return blame_override(declared, outline->error);
}

bool reads_row(const struct ast *node)
{
    if (node->meaning == MEANS_DECLARED && node->name->declared->reads_row)
        return true;
    for (const struct ast *clause = node->kind == AST_GENERATOR ? node->first->first : NULL; clause;
         clause = clause->next)
        if (clause->kind == AST_ROWS || reads_row(clause))
            return clause->kind != AST_ROWS;
    for (const struct ast *child = node->kind == AST_GENERATOR ? node->last : node->first; child;
         child = child->next)
        if (reads_row(child))
            return true;
    return false;
}

static bool finish(struct outline *outline, struct declared *declared)
{
    enum statement_kind kind = declared->kind;
    for (const struct use *use = declared->uses; use; use = use->next) {
        if (use->declared->run_time && is_declaration(kind))
            return fail_not_constant(outline, declared, use);
        declared->run_time |= use->declared->run_time;
    }
    declared->run_time |=
        kind == STATEMENT_VAR || kind == STATEMENT_PARAM || kind == STATEMENT_DATA;
    declared->reads_row = kind == STATEMENT_DATA ||
                          (kind == STATEMENT_DEFINITION && reads_row(declared->statement->value));
    declared->state = ORDERED;
    return LIST_PUSH(&outline->ordered, declared) || fail_memory(outline->error);
}

static bool enter(struct outline *outline, visit_list *path, struct declared *declared)
{
    declared->state = ORDERING;
    return LIST_PUSH(path, (struct visit){ declared, declared->uses }) ||
           fail_memory(outline->error);
}

static bool order_from(struct outline *outline, visit_list *path, struct declared *root)
{
    if (root->state == UNORDERED && !enter(outline, path, root))
        return false;
    while (path->count > 0) {
        struct visit *top = &path->items[path->count - 1];
        const struct use *use = top->next;
        if (!use) {
            path->count--;
            if (!finish(outline, top->declared))
                return false;
            continue;
        }
        top->next = use->next;
        if (use->declared->state == ORDERING)
            return fail_cycle(outline, path, use);
        if (use->declared->state == UNORDERED && !enter(outline, path, use->declared))
            return false;
    }
    return true;
}

bool order_statements(struct outline *outline)
{
    visit_list path = { 0 };
    bool ordered = true;
    for (size_t k = 0; ordered && k < outline->statements.count; k++)
        ordered = order_from(outline, &path, outline->statements.items[k]);
    free(path.items);

    for (size_t k = outline->ordered.count; ordered && k-- > 0;) {
        struct declared *declared = outline->ordered.items[k];
        declared->reached |= !declared->name || declared == outline->function;
        for (const struct use *use = declared->uses; use; use = use->next) {
            use->declared->used = true;
            use->declared->reached |= declared->reached;
        }
    }
    return ordered;
}

/* Steps over a digit, plain or subscript, and gives its value. -1 at anything else. */
static int take_digit(const char **text)
{
    const unsigned char *at = (const unsigned char *)*text;
    bool subscript = at[0] == 0xE2 && at[1] == 0x82 && at[2] <= 0x89;
    if (!subscript && (*at < '0' || *at > '9'))
        return -1;
    *text += subscript ? 3 : 1;
    return subscript ? at[2] - 0x80 : *at - '0';
}

static bool starts_with_digit(const char *text)
{
    return take_digit(&text) >= 0;
}

static int take_first_significant_digit(const char **text)
{
    int digit = take_digit(text);
    while (digit == 0)
        digit = take_digit(text);
    return digit;
}

/* Steps over both runs of digits if they are equal. */
static int compare_numbers(const char **a, const char **b)
{
    int order = 0;
    int a_digit = take_first_significant_digit(a);
    int b_digit = take_first_significant_digit(b);
    for (; a_digit >= 0 && b_digit >= 0; a_digit = take_digit(a), b_digit = take_digit(b))
        order = order ? order : a_digit - b_digit;
    return a_digit == b_digit ? order : a_digit - b_digit;
}

/* Runs of digits compare as numbers. */
static int compare_naturally(const char *a, const char *b)
{
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (starts_with_digit(a) && starts_with_digit(b))
            order = compare_numbers(&a, &b);
        else
            order = (unsigned char)*a++ - (unsigned char)*b++;
    }
    return order;
}

static int compare_variables(const void *left, const void *right)
{
    const char *a = (*(const struct declared *const *)left)->name->text;
    const char *b = (*(const struct declared *const *)right)->name->text;
    int order = compare_naturally(a, b);
    return order != 0 ? order : strcmp(a, b);
}

void sort_variables_naturally(struct outline *outline)
{
    struct declared **variables = outline->variables.items;
    size_t count = outline->variables.count;
    size_t sorted = 1;
    while (sorted < count && compare_variables((const void *)&variables[sorted - 1],
                                               (const void *)&variables[sorted]) < 0)
        sorted++;
    if (sorted < count)
        qsort((void *)variables, count, sizeof *variables, compare_variables);
}
