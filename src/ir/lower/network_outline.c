/* Checks the statements of a network, and readies its layers for their names to be resolved. */
#include "ir/lower/layers.h"

#include <string.h>

#define INPUT_HINT                                                                                 \
    "write 'input 784' for features, 'input 1, 28, 28' for channels, height and width, or "        \
    "'input steps, 4' for sequences"

/* `steps` is a keyword before one size. Elsewhere it may be a name that the file declares. */
static bool read_input(struct outline *outline, const struct declared *input)
{
    struct ast *sizes = input->statement->value;
    const struct ast *first = sizes->first;
    bool has_steps = first->kind == AST_NAME && !first->flags &&
                     strcmp(first->name->text, "steps") == 0 &&
                     (sizes->count == 2 || !first->name->declared);
    if (has_steps ? sizes->count != 2 : sizes->count != 1 && sizes->count != 3) {
        error_set(outline->error, ERROR_INPUT, sizes->span,
                  has_steps ? "a sequence has one size after 'steps'"
                            : "an input has one size, or three");
        error_hint(outline->error, INPUT_HINT);
        return false;
    }
    if (has_steps) {
        sizes->first = sizes->last;
        sizes->count = 1;
    }
    outline->problem->network.is_sequence = has_steps;
    outline->problem->network.input_span = input->span;
    return true;
}

static bool fail_not_a_name(struct outline *outline, enum layer_kind kind,
                            const struct ast *written)
{
    error_set(outline->error, ERROR_INPUT, written->span, "expected the name of an activation");
    if (written->kind == AST_NUMBER && kind == LAYER_CONV)
        error_hint(outline->error, "give the output's channels and the window's size, and name "
                                   "the rest, as in conv(16, 3, stride = 2)");
    else if (written->kind == AST_NUMBER)
        error_hint(outline->error, "give only the size of the output: the input's is known");
    else
        error_hint(outline->error, "give a name alone, as in dense(10, relu); for a formula, "
                                   "define f(x) = ... and give f");
    return false;
}

static bool check_activation(struct outline *outline, const struct ast *written)
{
    struct error *error = outline->error;
    const char *name = written->name->text;
    const struct declared *declared =
        written->flags & AST_QUALIFIED ? NULL : written->name->declared;
    struct builtin builtin;
    if (declared && is_function(declared)) {
        uint32_t count = declared->statement->head->count;
        return count == 1 ||
               fail_at(error, written->span, "an activation has one argument, but '%s' has %u",
                       name, count);
    }
    if (declared) {
        error_set(error, ERROR_INPUT, written->span,
                  "'%s' is a value, but an activation is a function", name);
        error_hint(error, "define one with its argument, as in f(x) = x*sigmoid(x)");
        return false;
    }
    if (builtin_function(name, &builtin))
        return (builtin.arity == 1 && builtin.form < FORM_TOTAL) ||
               fail_at(error, written->span,
                       "an activation is a function of one number, and '%s' is not", name);
    if (strcmp(name, "softmax") != 0)
        return fail_unknown_activation(outline, written);
    error_set(error, ERROR_INPUT, written->span, "softmax takes a whole row, so is no activation");
    error_hint(error, "it is a layer of its own, as in 'layer p = softmax()'");
    return false;
}

/* Turns the name into a call, which is then resolved and lowered like any other. */
static bool read_activation(struct outline *outline, enum layer_kind kind, struct ast *written)
{
    if (written->kind != AST_NAME)
        return fail_not_a_name(outline, kind, written);
    if (!declare_library_activation(outline, written) || !check_activation(outline, written))
        return false;
    struct ast *argument = ARENA_NEW(&outline->syntax.arena, struct ast, 1);
    if (!argument)
        return fail_memory(outline->error);
    *argument = (struct ast){ .kind = AST_ACTIVATED, .span = written->span };
    written->kind = AST_CALL;
    written->first = written->last = argument;
    written->count = written->height = 1;
    return true;
}

static bool read_layer(struct outline *outline, struct declared *layer)
{
    const struct ast *head = layer->statement->head;
    if (head->flags & AST_QUALIFIED)
        return fail_at(outline->error, head->span, "this names a built-in, so cannot name a layer");
    if (head->name->layer)
        return fail_at(outline->error, head->span,
                       "there is already a layer named '%s', on line %u", head->name->text,
                       outline_line(outline, head->name->layer->span));
    head->name->layer = layer;

    struct layer_call *call = ARENA_NEW(&outline->syntax.arena, struct layer_call, 1);
    if (!call)
        return fail_memory(outline->error);
    layer->call = call;
    if (!read_layer_call(layer->statement->value, call, outline->error))
        return false;
    for (size_t k = 0; k < MAX_LAYER_ARGUMENTS; k++) {
        if (call->arguments[k] && call->form->arguments[k].type == ARGUMENT_ACTIVATION &&
            !read_activation(outline, call->form->kind, call->arguments[k]))
            return false;
    }
    return true;
}

static bool check_belongs(struct outline *outline, const struct declared *declared)
{
    const char *what = "a goal or a constraint";
    const char *hint = "training minimises its loss: write loss(y, t) = ... or loss = NAME";
    switch (declared->kind) {
    case STATEMENT_DEFINITION:
    case STATEMENT_CONST:
    case STATEMENT_PARAM:
        return true;
    case STATEMENT_VAR:
        what = "a 'var'";
        hint = "only the layers' weights are trained; declare a setting with 'param'";
        break;
    case STATEMENT_DATA:
        what = "a 'data' statement";
        hint = "'scree train' takes the data with --x and --y";
        break;
    default:
        break;
    }
    error_set(outline->error, ERROR_INPUT, declared->span, "a network cannot have %s", what);
    error_hint(outline->error, "%s", hint);
    return false;
}

static bool fail_no_input(struct outline *outline, const struct declared *layer)
{
    error_set(outline->error, ERROR_INPUT, layer->statement->span,
              "a layer needs an 'input' statement before it");
    error_hint(outline->error, INPUT_HINT);
    return false;
}

bool read_network(struct outline *outline)
{
    const struct declared *input = NULL;
    size_t layers = 0;
    for (size_t k = 0; k < outline->statements.count; k++) {
        struct declared *declared = outline->statements.items[k];
        bool read = false;
        if (declared->kind == STATEMENT_LAYER) {
            if (++layers > MAX_NETWORK_LAYERS)
                return fail_at(outline->error, declared->span, "a network has at most %d layers",
                               MAX_NETWORK_LAYERS);
            read = input ? read_layer(outline, declared) : fail_no_input(outline, declared);
        } else if (declared->kind != STATEMENT_INPUT) {
            read = check_belongs(outline, declared);
        } else if (input) {
            return fail_at(outline->error, declared->span,
                           "the network already has an input, on line %u",
                           outline_line(outline, input->span));
        } else {
            input = declared;
            read = read_input(outline, input);
        }
        if (!read)
            return false;
    }
    if (layers > 0)
        return true;
    error_set(outline->error, ERROR_INPUT, outline->problem->network.input_span,
              "the network has no layer");
    error_hint(outline->error, "add one below, as in 'layer fc = dense(10)'");
    return false;
}
