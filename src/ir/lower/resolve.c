/* Ties each name in a statement to a slot, a declaration or a built-in, and checks its calls. */
#include "ir/lower/layers.h"

#include <stdlib.h>
#include <string.h>

struct slot {
    enum meaning meaning;
    uint32_t hidden;   /* what the name's `local` was before */
    uint32_t captured; /* the open generators up to this serial number already list the slot */
};

struct open_generator {
    struct ast *generator;
    uint32_t first_slot, serial;
    const struct open_generator *outer;
};

struct resolver {
    struct outline *outline;
    struct declared *declared;
    struct error *error;
    LIST(struct slot) slots;
    LIST(struct name *) names; /* of the slots */
    const struct open_generator *generator;
    uint32_t serial;
};

static bool resolve(struct resolver *resolver, struct ast *node);

static bool bind(struct resolver *resolver, struct ast *node, enum meaning meaning,
                 size_t first_sibling)
{
    struct name *name = node->name;
    if (name->local > first_sibling)
        return fail_at(resolver->error, node->span, "'%s' is already the name of an %s here",
                       name->text, meaning == MEANS_INDEX ? "index" : "argument");
    node->slot = (uint32_t)resolver->slots.count;
    if (!LIST_PUSH(&resolver->slots, (struct slot){ meaning, name->local, 0 }) ||
        !LIST_PUSH(&resolver->names, name))
        return fail_memory(resolver->error);
    name->local = node->slot + 1;
    if (resolver->declared->slot_count < name->local)
        resolver->declared->slot_count = name->local;
    return true;
}

static void unbind(struct resolver *resolver, size_t first_slot)
{
    while (resolver->names.count > first_slot) {
        size_t slot = --resolver->names.count;
        resolver->names.items[slot]->local = resolver->slots.items[slot].hidden;
    }
    resolver->slots.count = first_slot;
}

static bool use_slot(struct resolver *resolver, struct ast *node)
{
    node->slot = node->name->local - 1;
    struct slot *slot = &resolver->slots.items[node->slot];
    node->meaning = (uint8_t)slot->meaning;
    for (const struct open_generator *open = resolver->generator;
         open && open->first_slot > node->slot && open->serial > slot->captured;
         open = open->outer) {
        struct capture *capture = ARENA_NEW(&resolver->outline->syntax.arena, struct capture, 1);
        if (!capture)
            return fail_memory(resolver->error);
        *capture = (struct capture){ node->slot, open->generator->captures };
        open->generator->captures = capture;
    }
    slot->captured = resolver->serial;
    return true;
}

static bool warn(struct resolver *resolver, const struct ast *node, const char *meaning,
                 const char *hint)
{
    return warn_about(resolver->outline, node->name, node->span, meaning, hint);
}

static bool use_declared(struct resolver *resolver, struct ast *node)
{
    struct use *use = ARENA_NEW(&resolver->outline->syntax.arena, struct use, 1);
    if (!use)
        return fail_memory(resolver->error);
    *use = (struct use){ node->name->declared, node->span, resolver->declared->uses };
    resolver->declared->uses = use;
    node->meaning = MEANS_DECLARED;
    const struct outline *outline = resolver->outline;
    if (use->declared != outline->function || outline->problem->goal != GOAL_FUNCTION)
        return true;
    return warn(resolver, node, "the last definition, so it is the file's function",
                "put the function that you mean last, or state a goal");
}

static const struct declared *visible(const struct resolver *resolver, const struct ast *node)
{
    bool hidden = (node->flags & AST_QUALIFIED) || resolver->declared->from_library;
    return hidden ? NULL : node->name->declared;
}

static bool is_local(const struct resolver *resolver, const struct ast *node)
{
    return resolver->slots.count > 0 && node->name->local && !(node->flags & AST_QUALIFIED);
}

static bool use_constant(struct resolver *resolver, struct ast *node)
{
    const struct outline *outline = resolver->outline;
    node->meaning = MEANS_BUILTIN;
    if (node->flags & AST_QUALIFIED)
        return true;
    if (outline->takes_free_names && !is_declaration(resolver->declared->kind) &&
        strcmp(node->name->text, "e") == 0 && !(node->flags & AST_EXPONENTIAL))
        return warn(resolver, node, "Euler's number, 2.718..., not a variable",
                    "write exp(1) if you mean that number; for a variable, use another name");
    if (resolver->declared != outline->function && node->name->is_argument)
        return warn(resolver, node, "the built-in constant, not the last definition's argument",
                    "declare the variables with 'var' to use them in every definition");
    return true;
}

static bool is_free_variable(const struct declared *declared)
{
    return !declared || !declared->statement;
}

static bool use_free_name(struct resolver *resolver, struct ast *node)
{
    struct outline *outline = resolver->outline;
    struct builtin function;
    bool can_be_free = outline->takes_free_names && !is_declaration(resolver->declared->kind) &&
                       !(node->flags & AST_QUALIFIED);
    if (node->kind == AST_ELEMENT && (can_be_free || builtin_function(node->name->text, &function)))
        return fail_undeclared_array(outline, node);
    if (node->flags & AST_QUALIFIED)
        return fail_at(resolver->error, node->span, "there is no built-in constant named '%s'",
                       node->name->text);
    if (!can_be_free)
        return fail_unknown_name(outline, node->name, node->span,
                                 (struct locals){ resolver->names.items, resolver->names.count });
    node->name->declared = outline_add_variable(outline, node->name, node->span);
    return node->name->declared && use_declared(resolver, node);
}

static bool fail_raised_function(struct resolver *resolver, const struct ast *node)
{
    const char *name = node->name->text;
    error_set(resolver->error, ERROR_INPUT, node->span,
              "'%s' can be read as a function or as a factor here", name);
    error_hint(resolver->error,
               "write %s(x)^2 for a power of the function, and asin(x) or the like for an inverse",
               name);
    return false;
}

static bool resolve_value(struct resolver *resolver, struct ast *node)
{
    const struct declared *declared = visible(resolver, node);
    struct builtin function;
    double constant = 0;
    if (is_local(resolver, node))
        return use_slot(resolver, node);
    if ((node->flags & AST_LIKE_CALL) && is_free_variable(declared) &&
        builtin_function(node->name->text, &function))
        return fail_raised_function(resolver, node);
    if (declared && is_function(declared)) {
        error_set(resolver->error, ERROR_INPUT, node->span,
                  "'%s' is a function, and needs its arguments", node->name->text);
        if (!declared->from_library)
            error_hint(resolver->error, "it is defined as %s",
                       excerpt_of(resolver->outline->text, declared->span).text);
        return false;
    }
    if (declared)
        return use_declared(resolver, node);
    if (builtin_constant(node->name->text, &constant))
        return use_constant(resolver, node);
    return use_free_name(resolver, node);
}

static bool resolve_children(struct resolver *resolver, struct ast *node)
{
    for (struct ast *child = node->first; child; child = child->next) {
        if (!resolve(resolver, child))
            return false;
    }
    return true;
}

static bool check_arguments(struct resolver *resolver, const struct ast *call, int arity,
                            bool takes_generator)
{
    const char *name = call->name->text;
    if (call->count == 1 && call->first->kind == AST_GENERATOR && !takes_generator) {
        error_set(resolver->error, ERROR_INPUT, call->span, "'%s' does not take a generator", name);
        error_hint(resolver->error, "sum, prod, mean, min, max, logsumexp and norm do");
        return false;
    }
    if (arity == ANY_ARITY ? call->count > 0 : call->count == (uint32_t)arity)
        return true;
    if (arity == ANY_ARITY)
        return fail_at(resolver->error, call->span, "'%s' needs at least one argument", name);
    error_set(resolver->error, ERROR_INPUT, call->span, "'%s' takes %d argument%s, not %u", name,
              arity, arity == 1 ? "" : "s", call->count);
    if (takes_generator)
        error_hint(resolver->error,
                   "it takes an array or a generator, as in %s(x[i] for i in 1..n)", name);
    else if (call->count == 2 && strcmp(name, "log") == 0)
        error_hint(resolver->error, "write log(x)/log(b) for the base b");
    return false;
}

static bool look_up_builtin(struct resolver *resolver, struct name *name)
{
    struct builtin found;
    if (name->function || !builtin_function(name->text, &found))
        return true;
    struct builtin *kept = ARENA_NEW(&resolver->outline->syntax.arena, struct builtin, 1);
    if (!kept)
        return fail_memory(resolver->error);
    *kept = found;
    name->function = kept;
    return true;
}

static bool resolve_call(struct resolver *resolver, struct ast *call)
{
    struct outline *outline = resolver->outline;
    if (!resolve_children(resolver, call))
        return false;
    if ((outline->is_network || outline->problem->goal == GOAL_LOSS) && !is_local(resolver, call) &&
        !declare_library_function(outline, call))
        return false;
    const struct declared *declared = visible(resolver, call);
    bool defined = declared && declared->kind == STATEMENT_DEFINITION &&
                   declared->statement->head->kind == AST_CALL;
    bool is_value = is_local(resolver, call) || (declared && !defined);
    if (!defined && !look_up_builtin(resolver, call->name))
        return false;
    const struct builtin *builtin = call->name->function;
    if (!defined && !builtin)
        return fail_unknown_function(outline, call, is_value);
    bool is_free =
        !is_local(resolver, call) && is_free_variable(declared) && outline->takes_free_names;
    if (is_value && !is_free && call->count == 1 &&
        !warn(resolver, call, "the function, not the value of that name",
              "write '*' before the bracket to multiply"))
        return false;

    if (!defined) {
        call->meaning = MEANS_BUILTIN;
        return check_arguments(resolver, call, builtin->arity, builtin->form >= FORM_TOTAL);
    }
    const struct ast *head = declared->statement->head;
    if (head->first && head->first->kind == AST_ELEMENT) {
        error_set(resolver->error, ERROR_INPUT, call->span,
                  "'%s' is a loss over a row, which cannot be called", call->name->text);
        error_hint(
            resolver->error,
            "write 'loss = %s' to use it alone, or write its formula out in loss(y[k], t[k])",
            call->name->text);
        return false;
    }
    return check_arguments(resolver, call, (int)head->count, false) && use_declared(resolver, call);
}

/* Leaves the indices bound. */
static bool resolve_clauses(struct resolver *resolver, struct ast *clauses)
{
    size_t first_slot = resolver->slots.count;
    for (struct ast *clause = clauses ? clauses->first : NULL; clause; clause = clause->next) {
        if (clause->kind == AST_ROWS && is_declaration(resolver->declared->kind))
            return fail_at(resolver->error, clause->span,
                           "this must be a constant, so cannot depend on the data");
        resolver->declared->run_time |= clause->kind == AST_ROWS;
        if (!resolve_children(resolver, clause))
            return false;
        if (clause->kind == AST_FOR && !bind(resolver, clause, MEANS_INDEX, first_slot))
            return false;
    }
    return true;
}

static bool resolve_generator(struct resolver *resolver, struct ast *generator)
{
    struct open_generator open = { generator, (uint32_t)resolver->slots.count, ++resolver->serial,
                                   resolver->generator };
    generator->captures = NULL;
    resolver->generator = &open;
    bool resolved =
        resolve_clauses(resolver, generator->first) && resolve(resolver, generator->last);
    resolver->generator = open.outer;
    unbind(resolver, open.first_slot);
    return resolved;
}

static bool resolve(struct resolver *resolver, struct ast *node)
{
    if (!node)
        return true;
    struct outline *outline = resolver->outline;
    if (++outline->visits > MAX_ADDED_STEPS + outline->syntax.node_count)
        return fail_at(resolver->error, node->span,
                       "the formula grows too large here, once this is written out for each name "
                       "that shares it");
    switch (node->kind) {
    case AST_NAME:
    case AST_ELEMENT:
        return resolve_value(resolver, node) && resolve_children(resolver, node);
    case AST_CALL:
        return resolve_call(resolver, node);
    case AST_GENERATOR:
        return resolve_generator(resolver, node);
    default:
        return resolve_children(resolver, node);
    }
}

/* A loss over a row has its length in the slot after its two arguments. */
static bool bind_arguments(struct resolver *resolver, struct ast *head)
{
    const struct outline *outline = resolver->outline;
    bool is_loss = outline->problem->goal == GOAL_LOSS && resolver->declared == outline->function;
    bool over_row = head->count == 2 && head->first->kind == AST_ELEMENT &&
                    head->last->kind == AST_ELEMENT && outline->problem->goal == GOAL_LOSS;
    for (struct ast *argument = head->first; argument; argument = argument->next) {
        if (argument->kind == AST_ELEMENT && !is_loss && !over_row) {
            error_set(resolver->error, ERROR_INPUT, argument->span,
                      "only the arguments of a loss have a length");
            error_hint(resolver->error, "declare an array with 'var', and pass it by name");
            return false;
        }
        if (!bind(resolver, argument, MEANS_ARGUMENT, 0))
            return false;
    }
    return !over_row || bind(resolver, head->first->first, MEANS_ARGUMENT, 0);
}

static bool resolve_layer(struct resolver *resolver, const struct layer_call *call)
{
    for (size_t k = 0; k < MAX_LAYER_ARGUMENTS; k++) {
        if (!resolve(resolver, call->arguments[k]))
            return false;
    }
    return true;
}

static bool resolve_parts(struct resolver *resolver, const struct statement *statement)
{
    struct ast *head = statement->head;
    if (statement->kind == STATEMENT_LAYER)
        return resolve_layer(resolver, resolver->declared->call);
    if (statement->kind == STATEMENT_DEFINITION && !bind_arguments(resolver, head))
        return false;
    return resolve_clauses(resolver, statement->clauses) &&
           (!is_declaration(statement->kind) || resolve_children(resolver, head)) &&
           resolve(resolver, statement->value) && resolve(resolver, statement->lower) &&
           resolve(resolver, statement->upper) && resolve(resolver, statement->weight);
}

bool resolve_statement(struct outline *outline, struct declared *declared)
{
    struct resolver resolver = { .outline = outline,
                                 .declared = declared,
                                 .error = outline->error };
    bool resolved = resolve_parts(&resolver, declared->statement);
    unbind(&resolver, 0);
    free(resolver.slots.items);
    free((void *)resolver.names.items);
    return resolved;
}
