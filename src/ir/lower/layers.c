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

static bool slide_window(struct layer *layer, struct window window, uint32_t channels,
                         struct error *error)
{
    const uint32_t *image = layer->input.extent;
    struct row_shape output = { .rank = 3, .extent = { channels } };
    for (int axis = 1; axis <= 2; axis++) {
        uint64_t padded = image[axis] + 2 * (uint64_t)window.padding;
        if ((double)padded > MAX_WHOLE)
            return fail_at(error, layer->span,
                           "the padding of '%s' is too large: the limit of a side is %.0f",
                           layer->name, MAX_WHOLE);
        if (padded < window.size) {
            error_set(error, ERROR_INPUT, layer->span,
                      "the window of '%s' is %u by %u, but its images are only %u by %u%s",
                      layer->name, window.size, window.size, image[1] + 2 * window.padding,
                      image[2] + 2 * window.padding, window.padding ? " with their padding" : "");
            error_hint(error, "make it smaller, or keep the images larger with conv's 'padding'");
            return false;
        }
        output.extent[axis] = (uint32_t)((padded - window.size) / window.stride + 1);
    }
    if ((double)channels * output.extent[1] * output.extent[2] > MAX_WHOLE)
        return fail_at(error, layer->span,
                       "'%s' is too large: it gives %u by %u by %u outputs, and the limit is %.0f",
                       layer->name, channels, output.extent[1], output.extent[2], MAX_WHOLE);
    output.size = channels * output.extent[1] * output.extent[2];
    layer->output = output;
    layer->window = window;
    return true;
}

static bool finish_conv(struct layer *layer, const struct layer_value *values, struct error *error)
{
    uint32_t channels = (uint32_t)values[0].number;
    struct window window = { .size = (uint32_t)values[1].number,
                             .stride = values[3].number > 0 ? (uint32_t)values[3].number : 1,
                             .padding = (uint32_t)values[4].number };
    layer->activation = values[2].function;
    if (!slide_window(layer, window, channels, error))
        return false;
    return (double)channels * layer->input.extent[0] * window.size * window.size <= MAX_WHOLE ||
           fail_at(error, layer->span,
                   "'%s' is too large: it has %u by %u by %u by %u weights, and the limit is %.0f",
                   layer->name, channels, layer->input.extent[0], window.size, window.size,
                   MAX_WHOLE);
}

static bool finish_pool(struct layer *layer, const struct layer_value *values, struct error *error)
{
    uint32_t size = (uint32_t)values[0].number;
    return slide_window(layer, (struct window){ .size = size, .stride = size },
                        layer->input.extent[0], error);
}

static bool finish_lstm(struct layer *layer, const struct layer_value *values, struct error *error)
{
    uint32_t units = (uint32_t)values[0].number;
    uint32_t widest = units > layer->input.size ? units : layer->input.size;
    if (4.0 * units * widest > MAX_WHOLE)
        return fail_at(error, layer->span,
                       "'%s' is too large: it has 4 by %u by %u weights, and the limit is %.0f",
                       layer->name, units, widest, MAX_WHOLE);
    layer->units = units;
    layer->direction = (enum direction)values[1].number;
    layer->has_peepholes = values[2].number > 0;
    uint32_t size = layer->direction == DIRECTION_BOTH ? 2 * units : units;
    layer->output = (struct row_shape){ .rank = 1, .extent = { size }, .size = size };
    return true;
}

/* clang-format off */
static const struct layer_form forms[] = {
    { "dense", "dense(units) or dense(units, activation)", LAYER_DENSE, .required = 1,
      .arguments = { { "units", ARGUMENT_SIZE }, { "activation", ARGUMENT_ACTIVATION } },
      .finish = finish_dense },
    { "dropout", "dropout(p)", LAYER_DROPOUT, .required = 1,
      .arguments = { { "p", ARGUMENT_RATE } }, .finish = finish_dropout },
    { "softmax", "softmax()", LAYER_SOFTMAX, .finish = finish_softmax },
    { "conv", "conv(channels, size) or conv(channels, size, activation, stride = 1, padding = 0)",
      LAYER_CONV, TAKES_IMAGES, .required = 2,
      .arguments = { { "channels", ARGUMENT_SIZE }, { "size", ARGUMENT_SIZE },
                     { "activation", ARGUMENT_ACTIVATION }, { "stride", ARGUMENT_SIZE },
                     { "padding", ARGUMENT_PADDING } },
      .finish = finish_conv },
    { "maxpool", "maxpool(size)", LAYER_MAXPOOL, TAKES_IMAGES, .required = 1,
      .arguments = { { "size", ARGUMENT_SIZE } }, .finish = finish_pool },
    { "avgpool", "avgpool(size)", LAYER_AVGPOOL, TAKES_IMAGES, .required = 1,
      .arguments = { { "size", ARGUMENT_SIZE } }, .finish = finish_pool },
    { "lstm", "lstm(units) or lstm(units, direction = both, peephole = true)",
      LAYER_LSTM, TAKES_SEQUENCES, .required = 1,
      .arguments = { { "units", ARGUMENT_SIZE },
                     { "direction", ARGUMENT_WORD, { [DIRECTION_FORWARD] = "forward",
                                                     [DIRECTION_REVERSE] = "reverse",
                                                     [DIRECTION_BOTH] = "both" } },
                     { "peephole", ARGUMENT_WORD, { "false", "true" } } },
      .finish = finish_lstm },
};
/* clang-format on */

static void hint_at_kinds(struct error *error)
{
    struct text names = { 0 };
    for (size_t k = 0; k < COUNT_OF(forms); k++)
        text_printf(&names, "%s%s", names.length ? ", " : "", forms[k].name);
    error_hint(error, "the layers are %s", text_or_excuse(&names));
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
        return true;
    }
    error_set(error, ERROR_INPUT, written->span, "there is no kind of layer named '%s'", name);
    hint_at_kinds(error);
    suggestion_hint(&suggestion, error);
    if (strcmp(name, "flatten") == 0)
        error_hint(error, "leave it out: a dense layer flattens its input");
    if (written->name->declared || builtin_function(name, &function))
        error_hint(error, "an activation belongs to a layer, as in dense(10, %s)", name);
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

static bool read_word(const struct layer_argument *argument, const struct ast *written, size_t *out,
                      struct error *error)
{
    bool is_word = written->kind == AST_NAME && !written->flags;
    struct suggestion suggestion = { .typed = is_word ? written->name->text : "" };
    const char *const *words = argument->words;
    for (*out = 0; is_word && *out < MAX_LAYER_WORDS && words[*out]; ++*out) {
        if (strcmp(words[*out], written->name->text) == 0)
            return true;
        suggestion_offer(&suggestion, words[*out]);
    }
    if (words[2])
        error_set(error, ERROR_INPUT, written->span, "'%s' must be the word %s, %s or %s",
                  argument->name, words[0], words[1], words[2]);
    else
        error_set(error, ERROR_INPUT, written->span, "'%s' must be the word %s or %s",
                  argument->name, words[0], words[1]);
    suggestion_hint(&suggestion, error);
    return false;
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
    for (size_t k = 0; k < MAX_LAYER_ARGUMENTS; k++) {
        if (!out->arguments[k] || out->form->arguments[k].type != ARGUMENT_WORD)
            continue;
        if (!read_word(&out->form->arguments[k], out->arguments[k], &out->words[k], error))
            return false;
        out->arguments[k] = NULL;
    }
    return true;
}

bool check_layer_input(const struct layer_form *form, const struct network *network,
                       const struct layer *layer, struct error *error)
{
    if (form->takes == TAKES_SEQUENCES && !network->is_sequence) {
        error_set(error, ERROR_INPUT, layer->span,
                  "%s takes sequences, but the network's input has no steps", form->name);
        error_hint(error, "give the features of one step, as in 'input steps, 4'");
        return false;
    }
    if (form->takes != TAKES_IMAGES || layer->input.rank == 3)
        return true;
    error_set(error, ERROR_INPUT, layer->span,
              "%s takes images, but '%s' is given %s of %u feature%s", form->name, layer->name,
              network->is_sequence ? "steps" : "a row", layer->input.size,
              layer->input.size == 1 ? "" : "s");
    error_hint(error, network->input.rank == 3
                          ? "a dense layer flattens images, so put this layer before it"
                          : "give channels, height and width, as in 'input 1, 28, 28'");
    return false;
}
