/* Shares a batch's sets among the ranks. Each runs the same pilots, so a set's fit does not depend
 * on where it runs. */
#include "fit/batch.h"

#include "support/sizes.h"

/* Several turns even out a batch whose hard sets lie together, but each must fill a device. */
#define MOST_TURNS 8
#define LEAST_BLOCK 8192

struct account {
    struct set_counts counts;
    struct tally tally;
    bool out_of_time;
};

size_t choose_block(size_t sets, size_t ranks)
{
    size_t turns = ranks > 1 ? lesser(sets / ranks / LEAST_BLOCK, MOST_TURNS) : 1;
    return divide_up(sets, ranks * (turns ? turns : 1));
}

size_t next_own_set(const struct batch *batch, size_t set)
{
    const struct cluster *ranks = batch->fitting->options->ranks;
    size_t size = cluster_size(ranks);
    size_t block = set / batch->block;
    size_t skipped = (cluster_rank(ranks) + size - block % size) % size;
    return lesser(skipped ? (block + skipped) * batch->block : set, batch->fitting->data->sets);
}

static void carry_rows(const struct batch *batch, size_t rank, struct parcel *parcel)
{
    const struct fitting *fitting = batch->fitting;
    const struct cluster *ranks = fitting->options->ranks;
    size_t sets = fitting->data->sets;
    size_t width = fit_table_width(fitting->model.n);
    for (size_t first = rank * batch->block; first < sets;
         first += cluster_size(ranks) * batch->block) {
        double *rows = fitting->result->table + first * width;
        size_t count = lesser(batch->block, sets - first);
        if (cluster_rank(ranks) > 0)
            parcel_write(parcel, rows, count, width * sizeof *rows);
        else
            parcel_read(parcel, rows, count, width * sizeof *rows);
    }
}

static bool send_share(struct hand *hand)
{
    struct fitting *fitting = hand->batch->fitting;
    struct cluster *ranks = fitting->options->ranks;
    struct account account = { hand->counts, worker_take_tally(&hand->worker),
                               fitting->out_of_time };
    struct parcel parcel = { 0 };
    PARCEL_WRITE(&parcel, account);
    parcel_write(&parcel, hand->doubted, fitting->model.n * DOUBT_COUNT, sizeof(size_t));
    carry_rows(hand->batch, cluster_rank(ranks), &parcel);
    return cluster_send(ranks, 0, &parcel, &hand->error) && cluster_flush(ranks, &hand->error);
}

/* A rank that runs out of time still finishes its sets, so only an interruption stops them. */
static bool is_interrupted(void *worker)
{
    return worker_is_interrupted(worker);
}

static bool receive_share(struct hand *hand, size_t rank, struct parcel *parcel, bool *out_of_time)
{
    struct fitting *fitting = hand->batch->fitting;
    struct patience patience = { is_interrupted, &hand->worker };
    struct account account = { 0 };
    if (!cluster_receive(fitting->options->ranks, rank, parcel, &patience, &hand->error))
        return false;
    PARCEL_READ(parcel, account);
    const size_t *doubted = parcel_view(parcel, fitting->model.n * DOUBT_COUNT, sizeof *doubted);
    carry_rows(hand->batch, rank, parcel);
    if (!check_parcel(parcel, &hand->error))
        return false;
    hand_add(hand, &account.counts, doubted, account.tally);
    *out_of_time |= account.out_of_time;
    return true;
}

bool join_ranks(struct hand *hand)
{
    struct fitting *fitting = hand->batch->fitting;
    if (cluster_rank(fitting->options->ranks) > 0)
        return send_share(hand);
    struct parcel parcel = { 0 };
    bool out_of_time = fitting->out_of_time;
    bool ok = true;
    for (size_t rank = 1; ok && rank < cluster_size(fitting->options->ranks); rank++)
        ok = receive_share(hand, rank, &parcel, &out_of_time);
    fitting->out_of_time = out_of_time;
    parcel_free(&parcel);
    return ok;
}
