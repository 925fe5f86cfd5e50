/* Multi-start searches of several data sets at once, in rounds. What a set's search does depends on
 * the seed and the set's number, and not on the others. */
#ifndef SCREE_FIT_HUNT_H
#define SCREE_FIT_HUNT_H

#include "fit/fitting.h"
#include "fit/screen.h"
#include "fit/starts.h"

struct effort {
    size_t first_round, widest_round; /* starts for each set */
    uint64_t least;                   /* starts, unless they would take more than `seconds` */
    double seconds;
    double patience; /* times as many, while the best is in doubt */
    uint64_t votes;  /* fresh starts that must agree on it */
    size_t kept;     /* distinct ends */

    const struct screen *screen; /* has examples to start from; may be NULL */
    bool trusts_screen;          /* an end that passes is good enough */
};

struct candidate {
    double *end;
    uint64_t hits, votes;
    double steps; /* of all the launches that it took */
    bool from_guess;
};

struct hunt {
    size_t set;
    const double *guess; /* may be NULL */

    struct candidate *kept; /* best first */
    size_t count;
    struct candidate guessed; /* where the guess has got to; with no `hits`, just the last end */
    uint64_t starts, starts_at_gain;
    double seconds;
    bool done;

    struct placed_set placed;
    struct column_scale *scales;
    size_t jobs; /* in this round */
};

struct party {
    struct worker *worker;
    struct effort effort;
    struct hunt *hunts;
    size_t count, capacity, rows;

    struct candidate *candidates;
    double *ends;
    struct column_scale *scales;
    uint8_t *origins; /* of each job */
};

/* False if memory ran out. Free it either way. */
bool party_make(struct party *party, struct worker *worker, struct effort effort, size_t most_sets);
void party_free(struct party *party);

bool party_has_room(const struct party *party, size_t set);

/* `first_end` is where a descent from the guess has already ended, or NULL. */
void party_add(struct party *party, size_t set, const double *guess, const double *first_end);

/* Afterwards, read the hunts and then clear the party. */
bool party_run(struct party *party, struct error *error);

static inline void party_clear(struct party *party)
{
    party->count = party->rows = 0;
}

/* The starts that the user fixed for each set, or 0. */
uint64_t fixed_starts(const struct fitting *fitting);

/* candidates.c. Returns whether the end is a clear gain on the best so far. */
bool keep_end(struct hunt *hunt, const struct model *model, size_t most, struct candidate found);

/* Whether several other minima fit about as well as the best, as they do when each fits only noise.
 */
bool is_crowded(const struct hunt *hunt, const struct model *model);

#endif
