#include "ir/lower/layers.h"

#include "support/suggest.h"

#include <string.h>

static bool finish_dense(struct layer *layer, const struct layer_value *values, struct error *error)
{
    uint32_t units = (uint32_t)values[0].number;
    if ((double)units * layer->input.size > MAX_WHOLE)
        return fail_at(error, layer->span,
                       "'%s' is too large: it has %u by %u weights, and the limit is %.0f",
                       layer->name, units, layer->input.size, MAX_WHOLE);
    layer->output = (struct row_shape){ .rank = 1, .extent = { units }, .size = units };
    layer->activation = values[1].function;
    return true;
}

static bool finish_dropout(struct layer *layer, const struct layer_value *values,
                           struct error *error)
{
    (void)error;
    layer->rate = values[0].number;
    return true;
}

static bool finish_softmax(struct layer *layer, const struct layer_value *values,
                           struct error *error)
{
    const struct row_shape *input = &layer->input;
    (void)values;
    if (input->rank == 1)
        return true;
    error_set(error, ERROR_INPUT, layer->span,
              "softmax takes a row of features, but '%s' is given images of %u by %u by %u",
              layer->name, input->extent[0], input->extent[1], input->extent[2]);
    error_hint(error, "put a dense layer before it");
    return false;
}

/* clang-format off */
static const struct layer_form forms[] = {
    { "dense", "dense(units) or dense(units, activation)", LAYER_DENSE, .required = 1,
      .arguments = { { "units", ARGUMENT_SIZE }, { "activation", ARGUMENT_ACTIVATION } },
      .finish = finish_dense },
    { "dropout", "dropout(p)", LAYER_DROPOUT, .required = 1,
      .arguments = { { "p", ARGUMENT_RATE } }, .finish = finish_dropout },
    { "softmax", "softmax()", LAYER_SOFTMAX, .finish = finish_softmax },
    { .name = "conv" },
    { .name = "maxpool" },
    { .name = "avgpool" },
    { .name = "lstm" },
};
/* clang-format on */

static void hint_at_kinds(struct error *error)
{
    struct text names = { 0 };
    for (size_t k = 0; k < COUNT_OF(forms); k++) {
        if (forms[k].finish)
            text_printf(&names, "%s%s", names.length ? ", " : "", forms[k].name);
    }
    error_hint(error, "the layers are %s", text_string(&names));
    text_free(&names);
}

static bool find_form(const struct ast *written, const struct layer_form **out, struct error *error)
{
    const char *name = written->name->text;
    struct suggestion suggestion = { .typed = name };
    struct builtin function;
    for (const struct layer_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        suggestion_offer(&suggestion, form->name);
        if (strcmp(form->name, name) != 0)
            continue;
        *out = form;
        if (form->finish)
            return true;
        error_set(error, ERROR_INPUT, written->span, "%s layers are not supported yet", name);
        hint_at_kinds(error);
        return false;
    }
    error_set(error, ERROR_INPUT, written->span, "there is no kind of layer named '%s'", name);
    hint_at_kinds(error);
    suggestion_hint(&suggestion, error);
    if (written->name->declared || builtin_function(name, &function))
        error_hint(error, "an activation belongs to a dense layer, as in dense(10, %s)", name);
    return false;
}

static size_t argument_count(const struct layer_form *form)
{
    size_t count = 0;
    while (count < MAX_LAYER_ARGUMENTS && form->arguments[count].name)
        count++;
    return count;
}

static bool hint_at_usage(const struct layer_form *form, struct error *error)
{
    error_hint(error, "write %s", form->usage);
    return false;
}

static bool find_keyword(const struct layer_form *form, const struct ast *keyword, size_t *place,
                         struct error *error)
{
    struct suggestion suggestion = { .typed = keyword->name->text };
    for (*place = 0; *place < argument_count(form); ++*place) {
        if (strcmp(form->arguments[*place].name, keyword->name->text) == 0)
            return true;
        suggestion_offer(&suggestion, form->arguments[*place].name);
    }
    error_set(error, ERROR_INPUT, keyword->span, "%s has no argument named '%s'", form->name,
              keyword->name->text);
    (void)hint_at_usage(form, error);
    suggestion_hint(&suggestion, error);
    return false;
}

static bool match_arguments(const struct ast *written, struct layer_call *call, struct error *error)
{
    const struct layer_form *form = call->form;
    struct ast *argument = written->first;
    for (size_t place = 0; argument && argument->kind != AST_KEYWORD; argument = argument->next) {
        if (place == argument_count(form))
            return fail_at(error, argument->span, "this is one argument more than %s takes",
                           form->name) ||
                   hint_at_usage(form, error);
        call->arguments[place++] = argument;
    }
    for (size_t place = 0; argument; argument = argument->next) {
        if (argument->kind != AST_KEYWORD)
            return fail_at(error, argument->span,
                           "an argument with no name cannot follow one with a name");
        if (!find_keyword(form, argument, &place, error))
            return false;
        if (call->arguments[place])
            return fail_at(error, argument->span, "'%s' is given twice", argument->name->text);
        call->arguments[place] = argument->first;
    }
    return true;
}

bool read_layer_call(const struct ast *written, struct layer_call *out, struct error *error)
{
    *out = (struct layer_call){ 0 };
    if (!find_form(written, &out->form, error) || !match_arguments(written, out, error))
        return false;
    for (size_t k = 0; k < out->form->required; k++) {
        if (!out->arguments[k])
            return fail_at(error, written->span, "%s needs its argument '%s'", out->form->name,
                           out->form->arguments[k].name) ||
                   hint_at_usage(out->form, error);
    }
    return true;
}
