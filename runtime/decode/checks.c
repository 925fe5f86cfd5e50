/* What a decoder accepts, and why it refuses or doubts the rest. */
#include "decode/running.h"
#include "support/number.h"
#include "support/sizes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct subject {
    char text[1024];
};

static struct subject subject_of(const char *name, size_t number)
{
    struct subject subject;
    if (number)
        (void)snprintf(subject.text, sizeof subject.text, "sequence %zu of %s", number, name);
    else
        (void)snprintf(subject.text, sizeof subject.text, "%s", name);
    return subject;
}

/* 0 if there is none. */
static uint32_t k_of(size_t states)
{
    for (uint32_t k = MIN_K; k <= MAX_K; k++)
        if (states == (size_t)1 << (2 * k))
            return k;
    return 0;
}

bool find_k(uint32_t *k, const struct decode_rules *rules, size_t columns, const char *name,
            struct error *error)
{
    *k = k_of(columns - rules->drop_junk);
    if (*k)
        return true;
    (void)fail_input(error, "%s has %zu columns, but %s", name, columns,
                     rules->drop_junk ? "--drop-junk needs 4^k + 1: 17, 65, 257, 1025 or 4097"
                                      : "decoding needs 4^k: 16, 64, 256, 1024 or 4096");
    if (k_of(columns))
        error_hint(error, "it has no column of junk, so leave out --drop-junk");
    else if (k_of(columns - 1))
        error_hint(error, "if the last column is the class of junk, add --drop-junk");
    return false;
}

bool check_input_shape(const struct decode_rules *rules, const struct given_tensor *input,
                       const struct given_tensor *weights, struct error *error)
{
    const struct tensor *x = input->tensor;
    uint32_t k = 0;
    if (x->rank != 2 && x->rank != 3)
        return fail_input(error,
                          "%s has the shape %s, but decoding needs [events, states] or "
                          "[sequences, events, states]",
                          input->name, tensor_shape_text(x).text);
    if (!find_k(&k, rules, x->shape[x->rank - 1], input->name, error))
        return false;
    if (x->count == 0)
        return fail_input(error, "%s has no events", input->name);
    const struct tensor *w = weights ? weights->tensor : NULL;
    if (!w)
        return true;
    if (rules->auto_transitions)
        return fail_input(error, "the transitions are both auto and given, as %s", weights->name);
    if (w->rank == x->rank && w->shape[w->rank - 1] == MOVES &&
        (x->rank == 2 || w->shape[0] == x->shape[0]))
        return true;
    (void)fail_input(error, "%s has the shape %s, which does not suit %s, of shape %s",
                     weights->name, tensor_shape_text(w).text, input->name,
                     tensor_shape_text(x).text);
    error_hint(error, "transitions have the input's shape, but three columns: stay, step and skip");
    return false;
}

static bool fail_element(const char *subject, double value, size_t row, size_t column,
                         struct error *error)
{
    const char *what = value < 0 ? "a negative probability" : "a number above 1e30";
    if (isnan(value))
        what = "NaN";
    return fail_input(error, "%s has %s in row %zu, column %zu, counting from 1", subject, what,
                      row + 1, column + 1);
}

bool fail_event(const struct decoder *decoder, const struct device_sequence *sequence, size_t row,
                enum verdict verdict, struct error *error)
{
    struct subject subject = subject_of(sequence->origin.name, sequence->origin.number);
    bool is_log = decoder->request.rules.log || sequence->is_logits;
    if (verdict == EVENT_IMPOSSIBLE) {
        (void)fail_input(error, "%s has %s for every state in row %zu, counting from 1",
                         subject.text, is_log ? "-inf" : "a probability of 0", row + 1);
        if (!decoder->request.f64)
            error_hint(error, "if that is only so once it is rounded to f32, use --precision f64");
        return false;
    }
    size_t columns = sequence->columns;
    double *values = ALLOCATE(double, columns);
    if (!values)
        return fail_memory(error);
    if (buffer_read_reals(sequence->buffer, decoder->request.f64,
                          (sequence->first_row + row) * columns, columns, values, error)) {
        struct tensor event = { ELEMENT_F64, 1, { columns }, columns, values };
        size_t at = find_outside(&event, 0, columns - 1, is_log ? -INFINITY : 0, GREATEST_INPUT);
        (void)fail_element(subject.text, values[at], row, at, error);
        if (values[at] < 0)
            error_hint(error, "if these are logarithms, add --log");
    }
    free(values);
    return false;
}

void warn_of_events(struct text *warnings, const struct device_sequence *sequence,
                    const uint8_t *verdicts)
{
    size_t junk = 0;
    size_t unlike = 0;
    size_t above = 0;
    for (size_t row = 0; row < sequence->rows; row++) {
        junk += verdicts[row] == EVENT_JUNK;
        unlike += verdicts[row] == EVENT_UNLIKE_LOGARITHMS;
        above += verdicts[row] == EVENT_ABOVE_CERTAINTY;
    }
    const struct sequence_origin *origin = &sequence->origin;
    if (junk == sequence->rows)
        text_printf(warnings, "warning: every event of %s is junk, so its path is empty\n",
                    subject_of(origin->name, origin->number).text);
    else if (junk + unlike == sequence->rows && origin->number <= 1)
        text_printf(warnings,
                    "warning: %s looks like probabilities, but --log reads it as logarithms\n",
                    origin->name);
    else if (above > 0 && origin->number <= 1)
        text_printf(warnings,
                    "warning: %s stands for probabilities above 1, and is decoded as it is; logits "
                    "or counts should first be normalised\n",
                    origin->name);
}

static bool check_weight_rows(const struct device_sequence *sequence, size_t rows, size_t length,
                              struct error *error)
{
    if (rows == length || rows + 1 == length)
        return true;
    (void)fail_input(error, "%s has transitions for %zu events, but %s has %zu%s",
                     sequence->weights.name, rows,
                     subject_of(sequence->origin.name, sequence->origin.number).text, length,
                     length < sequence->rows ? " that are not junk" : "");
    error_hint(error, "give a row for each event that is kept; the last may be left out");
    return false;
}

bool read_weights(double *out, const struct device_sequence *sequence, size_t length,
                  struct text *warnings, struct error *error)
{
    const double ways[MOVES] = { 0, log(4), log(16) };
    const struct tensor *given = sequence->weights.tensor;
    size_t rows = given->shape[given->rank - 2];
    size_t number = given->rank > 2 ? sequence->origin.number : 0;
    size_t first = number ? (number - 1) * rows : 0;
    bool like_probabilities = length > 1 && number <= 1;
    if (!check_weight_rows(sequence, rows, length, error))
        return false;
    for (size_t row = 0; row + 1 < length; row++, out += WEIGHT_REALS) {
        tensor_copy(given, (first + row) * MOVES, MOVES, ELEMENT_F64, out);
        like_probabilities &= fabs(out[0] + out[1] + out[2] - 1) < 0.01;
        for (size_t move = 0; move < MOVES; move++) {
            if (!(out[move] <= GREATEST_INPUT))
                return fail_element(subject_of(sequence->weights.name, number).text, out[move], row,
                                    move, error);
            like_probabilities &= out[move] >= 0;
            out[move] -= ways[move];
        }
    }
    if (like_probabilities)
        text_printf(warnings,
                    "warning: %s looks like probabilities, but transitions are logarithms\n",
                    sequence->weights.name);
    return true;
}
