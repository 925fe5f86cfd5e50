/* Keeps a search's best ends, one for each value. */
#include "fit/hunt.h"

#include <string.h>

#define CLEAR_GAIN 1e-4
#define CROWD 3
#define NEAR_IN_VARIANCES 10 /* of a residual */

static double value_of(const struct model *model, const struct candidate *candidate)
{
    return END_FIELD(model, candidate->end, END_SQUARES);
}

static bool is_finished(const struct model *model, const struct candidate *candidate)
{
    return END_FIELD(model, candidate->end, END_OUTCOME) != OUTCOME_RUNNING;
}

static bool ties(const struct model *model, const struct candidate *a, const struct candidate *b)
{
    /* The lesser floor, since an end with huge terms that cancel could tie with anything. */
    return same_value(
        value_of(model, a), value_of(model, b),
        fmin(END_FIELD(model, a->end, END_FLOOR), END_FIELD(model, b->end, END_FLOOR)));
}

static bool wins_tie(const struct hunt *hunt, const struct model *model,
                     const struct candidate *found, const struct candidate *old)
{
    if (is_finished(model, found) != is_finished(model, old))
        return is_finished(model, found);
    if (found->from_guess != old->from_guess)
        return found->from_guess;
    return distance_from_guess(model, hunt->guess, found->end) <
           distance_from_guess(model, hunt->guess, old->end);
}

static void replace(const struct model *model, struct candidate *old, struct candidate found)
{
    found.end = memcpy(old->end, found.end, END_WIDTH(model) * sizeof(double));
    *old = found;
}

bool keep_end(struct hunt *hunt, const struct model *model, size_t most, struct candidate found)
{
    for (struct candidate *old = hunt->kept; old < hunt->kept + hunt->count; old++) {
        if (!ties(model, &found, old))
            continue;
        found.hits = old->hits += found.hits;
        found.votes = old->votes += found.votes;
        if (wins_tie(hunt, model, &found, old))
            replace(model, old, found);
        return false;
    }
    double value = value_of(model, &found);
    if (hunt->count == most && value >= value_of(model, &hunt->kept[most - 1]))
        return false;
    bool gains = hunt->count == 0 || value < (1 - CLEAR_GAIN) * value_of(model, hunt->kept);
    hunt->count += hunt->count < most;
    struct candidate *place = &hunt->kept[hunt->count - 1];
    found.end = memcpy(place->end, found.end, END_WIDTH(model) * sizeof(double));
    for (; place > hunt->kept && value < value_of(model, place - 1); place--)
        *place = place[-1];
    *place = found;
    return gains;
}

bool is_crowded(const struct hunt *hunt, const struct model *model)
{
    size_t rivals = 0;
    for (const struct candidate *rival = hunt->kept + 1; rival < hunt->kept + hunt->count;
         rival++) {
        double best = value_of(model, hunt->kept);
        double loss = value_of(model, rival) - best;
        rivals += END_FIELD(model, rival->end, END_OUTCOME) == OUTCOME_CONVERGED &&
                  is_well_posed(model, rival->end) &&
                  loss * end_freedom(model, rival->end) < NEAR_IN_VARIANCES * best;
    }
    return rivals >= CROWD && !is_exact(model, hunt->kept->end);
}
