/* A few sets, spread through the batch, show where its answers lie and what a good fit looks like.
 */
#include "fit/batch.h"

#include "support/sizes.h"
#include "support/vector.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_FIRST_STEPS 30
#define MOST_FIRST_STEPS 500
#define TELLING_LOSS 1e-6

struct pilots {
    size_t count;
    size_t sets[MAX_PILOTS];
    const double *best[MAX_PILOTS];
    double *guessed[MAX_PILOTS];
    double steps[MAX_PILOTS];
    double *ends;
};

static void take_hunts(struct pilots *pilots, struct party *party)
{
    const struct model *model = &party->worker->fitting->model;
    size_t bytes = END_WIDTH(model) * sizeof(double);
    for (const struct hunt *hunt = party->hunts; hunt < party->hunts + party->count; hunt++) {
        if (hunt->count == 0 || end_freedom(model, hunt->kept->end) < 0)
            continue;
        size_t k = pilots->count++;
        double *room = pilots->ends + 2 * k * END_WIDTH(model);
        worker_mirror(party->worker, hunt->set, hunt->guess, hunt->kept->end);
        pilots->best[k] = memcpy(room, hunt->kept->end, bytes);
        pilots->guessed[k] = memcpy(room + END_WIDTH(model), hunt->guessed.end, bytes);
        pilots->sets[k] = hunt->set;
        pilots->steps[k] = hunt->guessed.steps;
    }
    party_clear(party);
}

static bool search_pilots(struct hand *hand, struct pilots *pilots)
{
    const struct fitting *fitting = hand->batch->fitting;
    bool guessed = is_complete(&fitting->model, guess_for(fitting, 0));
    size_t least = guessed ? 16 : 128;
    if (guessed && fixed_starts(fitting))
        return true;
    struct effort effort = { least,          128,        least,    .seconds = 0.005,
                             .patience = 16, .votes = 2, .kept = 4 };
    struct party party;
    bool ok = party_make(&party, &hand->worker, effort, MAX_PILOTS) || fail_memory(&hand->error);
    for (size_t k = 0; ok && k <= MAX_PILOTS; k++) {
        size_t set = k < MAX_PILOTS ? sampled_row(k, MAX_PILOTS, fitting->data->sets) : 0;
        if (k == MAX_PILOTS || !party_has_room(&party, set)) {
            ok = party_run(&party, &hand->error);
            take_hunts(pilots, &party);
        }
        if (k < MAX_PILOTS && dataset_rows(fitting->data, set) <= hand->batch->longest)
            party_add(&party, set, guess_for(fitting, set), NULL);
    }
    party_free(&party);
    return ok;
}

static bool complete_first_guess(struct batch *batch)
{
    const struct model *model = &batch->fitting->model;
    const double *guess = guess_for(batch->fitting, 0);
    const double *typical = typical_example(&batch->screen, model);
    batch->first_guess = ALLOCATE(double, model->n);
    for (size_t i = 0; batch->first_guess && i < model->n; i++) {
        bool given = guess && !isnan(guess[i]);
        batch->first_guess[i] = given     ? guess[i]
                                : typical ? typical[i]
                                          : side_clamp(&model->box.sides[i], 1);
        batch->first_opens |= !given;
    }
    return batch->first_guess != NULL;
}

/* Descends from the first guess as every set will, where the search did not begin there. */
static bool descend_from_first_guess(struct hand *hand, struct pilots *pilots)
{
    const struct batch *batch = hand->batch;
    struct descents *descents = &hand->worker.descents;
    const struct model *model = descents->model;
    for (size_t done = 0, count = 0; done < pilots->count; done += count) {
        descents_clear(descents);
        for (count = 0; done + count < pilots->count &&
                        descents_have_room(descents, pilots->sets[done + count]);
             count++)
            memcpy(descents_add_job(descents, descents_place(descents, pilots->sets[done + count]),
                                    true),
                   batch->first_guess, model->n * sizeof(double));
        if (!descents_run(descents, MOST_FIRST_STEPS, batch->fitting->options->tolerance,
                          &hand->error))
            return false;
        for (size_t k = 0; k < count; k++) {
            const double *end = descents_end(descents, k);
            tally_end(&hand->worker.tally, model, end);
            memcpy(pilots->guessed[done + k], end, END_WIDTH(model) * sizeof(double));
            pilots->steps[done + k] = END_FIELD(model, end, END_STEPS);
        }
    }
    return true;
}

/* The screen is no use if it would have passed a first descent that a search bettered. */
static bool screen_is_sound(const struct batch *batch, const struct pilots *pilots)
{
    const struct model *model = &batch->fitting->model;
    for (size_t k = 0; k < pilots->count; k++) {
        const double *first = pilots->guessed[k];
        double best = END_FIELD(model, pilots->best[k], END_SQUARES);
        if (screen_passes(&batch->screen, model, first) && !is_exact(model, first) &&
            END_FIELD(model, first, END_SQUARES) >
                (1 + TELLING_LOSS) * best +
                    16 * rounding_noise(best, END_FIELD(model, first, END_FLOOR)))
            return false;
    }
    return true;
}

bool run_pilots(struct hand *hand)
{
    struct batch *batch = hand->batch;
    const struct model *model = &batch->fitting->model;
    struct pilots pilots = { .ends = allocate((size_t)2 * MAX_PILOTS,
                                              END_WIDTH(model) * sizeof(double)) };
    bool ok = (pilots.ends || fail_memory(&hand->error)) && search_pilots(hand, &pilots) &&
              ((screen_make(&batch->screen, model, pilots.best, pilots.count) &&
                complete_first_guess(batch)) ||
               fail_memory(&hand->error)) &&
              (!batch->first_opens || descend_from_first_guess(hand, &pilots));
    batch->trusts_screen = ok && screen_is_sound(batch, &pilots);
    batch->first_steps =
        (int32_t)fmin(fmax(3 * sorted_quantile(pilots.steps, pilots.count, 0.5), LEAST_FIRST_STEPS),
                      MOST_FIRST_STEPS);
    if (fixed_starts(batch->fitting))
        batch->first_steps = MOST_FIRST_STEPS;
    free(pilots.ends);
    return ok;
}
