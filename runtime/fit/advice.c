/* Notes for the user on a fit. */
#include "fit/fitting.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_NAMED 12

/* Of the variables whose mark, `stride` apart, is set. */
static size_t add_names(const struct model *model, const size_t *marks, size_t stride,
                        struct text *out)
{
    size_t count = 0;
    for (size_t i = 0; i < model->n; i++)
        count += marks[i * stride] > 0;
    for (size_t i = 0, named = 0; out && i < model->n && named < MOST_NAMED; i++) {
        if (!marks[i * stride])
            continue;
        text_add(out, named == 0 ? "" : named + 1 == count ? " and " : ", ");
        problem_scalar_name(model->problem, (uint32_t)i, out);
        named++;
    }
    if (out && count > MOST_NAMED)
        text_printf(out, " and %zu more", count - MOST_NAMED);
    return count;
}

void advise_on_doubts(const struct model *model, const size_t *doubted, size_t sets,
                      struct text *advice)
{
    static const struct {
        const char *before, *after;
    } wordings[DOUBT_COUNT] = {
        [DOUBT_NO_EFFECT] = { "the data cannot determine ",
                              ", with no effect on the fit here: the standard error is infinite" },
        [DOUBT_CONFOUNDED] = { "the data cannot tell apart ",
                               ": other values of them fit equally well, so fix one, simplify "
                               "the model, or centre any column that lies far from 0" },
        [DOUBT_CORRELATED] = { "the data can hardly tell apart ",
                               ": each standard error is larger than its value" },
        [DOUBT_VAGUE] = { "the data can hardly determine ",
                          ", with almost no effect on the fit here" },
    };
    for (size_t doubt = DOUBT_NO_EFFECT; doubt < DOUBT_COUNT; doubt++) {
        size_t most = 0;
        for (size_t i = 0; i < model->n; i++)
            most =
                doubted[i * DOUBT_COUNT + doubt] > most ? doubted[i * DOUBT_COUNT + doubt] : most;
        if (most == 0)
            continue;
        if (sets)
            text_printf(advice, "in %zu of %zu data sets, ", most, sets);
        text_add(advice, wordings[doubt].before);
        add_names(model, doubted + doubt, DOUBT_COUNT, advice);
        text_printf(advice, "%s\n", wordings[doubt].after);
    }
}

void note_rows_left_out(uint64_t left_out, uint64_t rows, struct text *notes)
{
    if (left_out)
        text_printf(notes, "left out %" PRIu64 " of %" PRIu64 " rows with a NaN in a used column\n",
                    left_out, rows);
}

void note_crowd(size_t searched_rows, size_t rows, struct text *advice)
{
    text_add(advice, "several other minima fit about as well");
    if (searched_rows < rows)
        text_printf(advice, " on the %zu rows that the search sampled", searched_rows);
    text_add(advice, ": if the data has a narrow peak or a high frequency, give a guess for it\n");
}

void advise_on_one_set(const struct worker *worker, struct search_result *found)
{
    const struct model *model = &worker->fitting->model;
    struct text *advice = &found->advice;
    size_t *marks = allocate(model->n, (DOUBT_COUNT + 1) * sizeof *marks);
    advice->failed |= !marks;
    if (!marks)
        return;
    size_t *at_bound = marks + model->n * DOUBT_COUNT;
    for (size_t i = 0; i < model->n; i++) {
        const struct side *side = &model->box.sides[i];
        marks[i * DOUBT_COUNT + worker->estimate.doubts[i]] = 1;
        at_bound[i] = side->lower < side->upper &&
                      (found->best.x[i] == side->lower || found->best.x[i] == side->upper);
    }
    advise_on_doubts(model, marks, 0, advice);
    if (add_names(model, at_bound, 1, NULL)) {
        text_add(advice, "the standard errors take no account of the bound on ");
        add_names(model, at_bound, 1, advice);
        text_add(advice, "\n");
    }
    if (model->inequalities)
        text_add(advice, "the standard errors take no account of inequality constraints\n");
    if (worker->estimate.freedom <= 0)
        text_add(advice, "no degree of freedom is left, so the standard errors are unknown\n");
    if (found->status == SEARCH_NOT_CONVERGED && !worker->fitting->general)
        text_add(advice, "the sum of squares was still falling: the best fit may lie at infinity, "
                         "and bounds or a better guess may help\n");
    free(marks);
}
