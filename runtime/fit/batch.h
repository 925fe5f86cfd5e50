/* What the parts of a batch fit share. */
#ifndef SCREE_FIT_BATCH_H
#define SCREE_FIT_BATCH_H

#include "fit/hunt.h"

#include <pthread.h>

struct batch {
    struct fitting *fitting;
    size_t longest; /* of the sets that go in chunks; each longer one is fitted on its own */
    size_t block;   /* The ranks take this many sets each, in turn. */

    /* From the pilots. */
    struct screen screen;
    bool trusts_screen;
    double *first_guess; /* the user's, completed */
    bool first_opens;
    int32_t first_steps;

    pthread_mutex_t starting; /* held until every thread is made */
    pthread_mutex_t lock;     /* of `next`; also held until the pilots end */
    size_t next;              /* the first set that no hand has taken */
    size_t share_bytes;       /* of the table, for each thread to map */
    atomic_bool failed;
};

struct set_counts {
    size_t sets[SET_STATUS_COUNT], first_undefined, strays;
    uint64_t rows, rows_left_out;
};

/* A worker on a batch, with what it has found. */
struct hand {
    struct worker worker;
    struct batch *batch;
    LIST(double) doubtful; /* for each set that awaits a search, its number and its first end */
    struct party party;

    struct set_counts counts;
    size_t *doubted; /* sets, for each variable and doubt */

    pthread_t thread;
    char *table_share;
    bool started, ok;
    struct error error;
};

/* pilots.c. Searches a few sets in full, and sets the batch's fields from them. */
bool run_pilots(struct hand *hand);

/* ranks.c */
size_t choose_block(size_t sets, size_t ranks);
/* The first of this rank's sets from `set` on, or else the number of sets. */
size_t next_own_set(const struct batch *batch, size_t set);
/* Brings every rank's rows and counts to the first rank's hand. */
bool join_ranks(struct hand *hand);

/* hand.c */
void hand_add(struct hand *hand, const struct set_counts *counts, const size_t *doubted,
              struct tally tally);
const double *first_guess(const struct batch *batch, size_t set);
/* Takes chunks of sets until there are none. */
bool work_on_chunks(struct hand *hand);
/* Searches every set in full, for a batch too small for pilots. */
bool search_every_set(struct hand *hand);
bool fit_set_alone(struct hand *hand, size_t set);

#endif
