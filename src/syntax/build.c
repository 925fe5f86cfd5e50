/* The grammar's actions: they build the tree, and refuse what can be read in two ways. */
#include "syntax/parsing.h"

#include <math.h>
#include <string.h>

static void *new_part(struct parsing *parsing, size_t size)
{
    void *part = arena_allocate(&parsing->syntax->arena, 1, size);
    if (!part)
        (void)fail_memory(parsing->error);
    return part;
}

struct ast *build_node(struct parsing *parsing, enum ast_kind kind, struct span span)
{
    if (parsing->syntax->node_count == MAX_SYNTAX_NODES) {
        error_set(parsing->error, ERROR_INPUT, span,
                  "the source has more than %d numbers, names and brackets", MAX_SYNTAX_NODES);
        return NULL;
    }
    struct ast *node = new_part(parsing, sizeof *node);
    if (!node)
        return NULL;
    node->kind = (uint8_t)kind;
    node->span = recorded_span(parsing, span);
    parsing->syntax->node_count++;
    return node;
}

struct ast *build_child(struct parsing *parsing, struct ast *parent, struct ast *child)
{
    if (!parent || !child)
        return NULL;
    if (child->height >= MAX_NESTING) {
        report_too_deep(parsing, child->span);
        return NULL;
    }
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    if (parsing->syntax->tallest < parent->height)
        parsing->syntax->tallest = parent->height;
    if (parent->span.end < child->span.end)
        parent->span.end = child->span.end;
    if (parent->last)
        parent->last->next = child;
    else
        parent->first = child;
    parent->last = child;
    parent->count++;
    return parent;
}

struct ast *build_unary(struct parsing *parsing, enum ast_kind kind, struct span span,
                        struct ast *child)
{
    return child ? build_child(parsing, build_node(parsing, kind, span), child) : NULL;
}

struct ast *build_binary(struct parsing *parsing, enum ast_kind kind, struct span span,
                         struct ast *first, struct ast *second)
{
    return build_child(parsing, build_unary(parsing, kind, span, first), second);
}

struct ast *build_number(struct parsing *parsing, double number, struct span span)
{
    struct ast *node = build_node(parsing, AST_NUMBER, span);
    if (node)
        node->number = number;
    return node;
}

struct ast *build_name(struct parsing *parsing, struct name *name, bool qualified, struct span span)
{
    if (!name)
        (void)fail_memory(parsing->error);
    struct ast *node = name ? build_node(parsing, AST_NAME, span) : NULL;
    if (!node)
        return NULL;
    node->name = name;
    node->flags = qualified ? AST_QUALIFIED : 0;
    return node;
}

struct ast *build_applied(struct parsing *parsing, enum ast_kind kind, struct span span,
                          struct ast *name, const struct ast *list)
{
    if (!list)
        return NULL;
    name->kind = (uint8_t)kind;
    name->name->is_index |= kind == AST_FOR;
    name->span = recorded_span(parsing, span);
    name->first = list->first;
    name->last = list->last;
    name->count = list->count;
    name->height = list->height;
    return name;
}

struct ast *build_bracketed(struct parsing *parsing, struct ast *inner, struct span span)
{
    inner->flags |= AST_BRACKETED;
    inner->span = recorded_span(parsing, span);
    return inner;
}

struct ast *build_power(struct parsing *parsing, struct ast *base, struct ast *exponent,
                        bool superscript)
{
    if (!exponent)
        return NULL;
    struct ast *power =
        build_binary(parsing, AST_POWER, span_between(base->span, exponent->span), base, exponent);
    if (power && superscript)
        power->flags |= AST_SUPERSCRIPT;
    if (exponent->kind != AST_NUMBER)
        base->flags |= AST_EXPONENTIAL;
    return power;
}

static bool is_open(const struct ast *node, enum ast_kind kind)
{
    return node->kind == kind && !(node->flags & AST_BRACKETED);
}

/* `outer` is followed by `factor` with no sign, and `inner` is the end of `outer`. */
static bool fail_ambiguous(struct parsing *parsing, struct span outer, struct span inner,
                           struct span factor)
{
    struct span whole = span_between(outer, factor);
    if (parsing->place)
        return fail_at(parsing->error, whole, "a product with no '*' can be read in two ways here");
    const char *text = parsing->text;
    struct excerpt lead = excerpt_of(text, (struct span){ outer.begin, inner.begin });
    struct excerpt middle = excerpt_of(text, inner);
    struct excerpt last = excerpt_of(text, factor);
    return fail_at(parsing->error, whole,
                   "'%s' can be read in two ways: write (%s%s)*%s or %s(%s*%s)",
                   excerpt_of(text, whole).text, lead.text, middle.text, last.text, lead.text,
                   middle.text, last.text);
}

static bool check_implicit_product(struct parsing *parsing, struct ast *left,
                                   const struct ast *right)
{
    struct ast *factor = is_open(left, AST_PRODUCT) ? left->last : left;
    if (factor->link == LINK_OVER || factor->link == LINK_MODULO)
        return fail_ambiguous(parsing, left->span, factor->span, right->span);
    while (is_open(factor, AST_NEGATE))
        factor = factor->first;
    if (!is_open(factor, AST_POWER))
        return true;
    struct ast *base = is_open(factor->first, AST_NAME) ? factor->first : NULL;
    if (factor->flags & AST_SUPERSCRIPT) {
        if (base)
            base->flags |= AST_LIKE_CALL;
        return true;
    }
    (void)fail_ambiguous(parsing, factor->span, factor->last->span, right->span);
    if (base && base->name->length > 2)
        error_hint(parsing->error, "a function is raised to a power as in %s(x)^2",
                   base->name->text);
    return false;
}

struct ast *build_chain(struct parsing *parsing, enum ast_kind kind, struct ast *left,
                        enum link link, struct ast *right)
{
    if (link == LINK_BESIDE && !check_implicit_product(parsing, left, right))
        return NULL;
    right->link = (uint8_t)link;
    if (!is_open(left, kind))
        return build_binary(parsing, kind, left->span, left, right);
    if (kind == AST_COMPARISON && (link == LINK_NE || left->last->link == LINK_NE)) {
        error_set(parsing->error, ERROR_INPUT, span_between(left->span, right->span),
                  "a chain of comparisons cannot hold '!='");
        error_hint(parsing->error, "join the comparisons with 'and'");
        return NULL;
    }
    return build_child(parsing, left, right);
}

struct ast *build_equation(struct parsing *parsing, struct ast *left, struct ast *right)
{
    right->link = LINK_EQ;
    return build_binary(parsing, AST_COMPARISON, left->span, left, right);
}

static bool is_word(const struct ast *node, const char *word)
{
    return node->kind == AST_NAME && !node->flags && strcmp(node->name->text, word) == 0;
}

struct ast *build_rows(struct parsing *parsing, struct span span, const struct ast *index,
                       const struct ast *source)
{
    if (is_word(index, "row") && is_word(source, "data"))
        return build_node(parsing, AST_ROWS, span);
    error_set(parsing->error, ERROR_INPUT, source->span, "expected a range");
    error_hint(parsing->error, "write 'for %s in 1..n', which includes both ends%s",
               index->name->text, is_word(source, "data") ? ", or 'for row in data'" : "");
    return NULL;
}

struct statement *build_statement(struct parsing *parsing, struct statement parts)
{
    struct statement *statement = new_part(parsing, sizeof *statement);
    if (!statement)
        return NULL;
    *statement = parts;
    statement->span = recorded_span(parsing, parts.span);
    if (parsing->statements.last)
        parsing->statements.last->next = statement;
    else
        parsing->statements.first = statement;
    parsing->statements.last = statement;
    return statement;
}

static bool is_plain(const struct ast *node, enum ast_kind kind)
{
    return node->kind == kind && !node->flags;
}

static bool can_be_defined(const struct ast *head)
{
    if (!is_plain(head, AST_CALL))
        return is_plain(head, AST_NAME);
    for (const struct ast *argument = head->first; argument; argument = argument->next) {
        bool row = is_plain(argument, AST_ELEMENT) && argument->count == 1 &&
                   is_plain(argument->first, AST_NAME);
        if (!row && !is_plain(argument, AST_NAME))
            return false;
    }
    return true;
}

struct statement *build_definition(struct parsing *parsing, struct ast *head, struct ast *value)
{
    struct span span = span_between(head->span, value->span);
    if (can_be_defined(head))
        return build_statement(parsing, (struct statement){ STATEMENT_DEFINITION, span,
                                                            .head = head, .value = value });
    error_set(parsing->error, ERROR_INPUT, head->span,
              "only a name, or a function such as f(x, y), can be defined");
    if (head->kind == AST_ELEMENT)
        error_hint(parsing->error,
                   "write a function, %s(i) = ..., or begin an equation with 'solve'",
                   head->name->text);
    else if (head->kind == AST_CALL && strcmp(head->name->text, "loss") == 0)
        error_hint(parsing->error, "a row's length is a name, as in loss(y[k], t[k]) = ...");
    else
        error_hint(parsing->error, "an equation begins with 'solve'");
    return NULL;
}

static bool check_declared(struct parsing *parsing, const struct statement *statement)
{
    const struct ast *head = statement->head;
    const struct ast *value = statement->value;
    if (head->flags & AST_QUALIFIED)
        return fail_at(parsing->error, head->span, "this names a built-in, so cannot be declared");
    if (statement->kind == STATEMENT_PARAM && head->kind == AST_ELEMENT)
        return fail_at(parsing->error, head->span, "a param is one number, not an array");
    if (statement->kind == STATEMENT_DATA && value &&
        (value->number < 1 || value->number != floor(value->number)))
        return fail_at(parsing->error, value->span, "columns are numbered 1, 2, 3 and so on");
    return true;
}

bool build_declaration(struct parsing *parsing, enum statement_kind kind, struct statement *first,
                       struct ast *clauses)
{
    struct statement *unbounded = first;
    for (struct statement *statement = first; statement; statement = statement->next) {
        statement->kind = kind;
        statement->clauses = clauses;
        if (!check_declared(parsing, statement))
            return false;
        for (; statement->lower && unbounded != statement->next; unbounded = unbounded->next) {
            unbounded->lower = statement->lower;
            unbounded->upper = statement->upper;
        }
    }
    return true;
}
