/* Shares a batch among threads, and sums up what they found. */
#include "fit/batch.h"

#include "launch/launch.h"

#include <stdlib.h>
#include <unistd.h>

#define BATCHED_WORK 1.2e7 /* of a pass over one set, as the host would count it */
#define CHUNK_BYTES ((size_t)1 << 21)
#define MOST_CHUNK_BYTES ((size_t)1 << 25) /* so that an f32 can count its numbers */
#define CHUNK_SETS 8192
#define LEAST_JOBS 4096
#define MOST_WORKERS 8
#define CHUNKS_FOR_A_WORKER 8

static size_t most_chunk_bytes(const struct fitting *fitting)
{
    return lesser(MOST_CHUNK_BYTES, device_describe(fitting->device)->max_buffer_bytes / 2);
}

size_t longest_batched(const struct fitting *fitting)
{
    return lesser((size_t)(BATCHED_WORK / fitting->model.host_work),
                  most_chunk_bytes(fitting) / sizeof(double) / (fitting->model.columns + 1));
}

static struct room choose_room(const struct batch *batch)
{
    const struct fitting *fitting = batch->fitting;
    const struct fit_program *program = &fitting->program;
    const struct device_info *device = device_describe(fitting->device);
    size_t row_bytes = program->own_columns * real_size(program->stores_f64);
    size_t longest = lesser(fitting->data->longest, batch->longest);
    /* Enough sets to keep the device busy, even if they are long. */
    size_t busy = device->compute_units * (device->kind == DEVICE_CPU ? 4 * program->lanes : 8) *
                  longest * row_bytes;
    size_t bytes = lesser(busy > CHUNK_BYTES ? busy : CHUNK_BYTES, most_chunk_bytes(fitting));
    size_t rows = lesser(bytes / row_bytes, fitting->data->sets * longest);
    size_t jobs = fitting->data->sets > LEAST_JOBS ? CHUNK_SETS : LEAST_JOBS;
    while (device->kind == DEVICE_CPU && jobs > 128 &&
           (double)jobs * 10 * step_seconds(fitting, longest) > SLICE_SECONDS)
        jobs /= 2;
    return shrink_room(fitting, (struct room){ jobs, rows > longest ? rows : longest, longest });
}

/* One thread cannot copy the sets and sort their ends as fast as a device fits them. */
static size_t count_workers(const struct batch *batch, struct room room)
{
    const struct fitting *fitting = batch->fitting;
    const struct dataset *data = fitting->data;
    if (data->sets <= MAX_PILOTS)
        return 1;
    if (fitting->options->workers)
        return fitting->options->workers;
    size_t devices = 1 + fitting->options->more_device_count;
    size_t chunks = data->sets / lesser(room.jobs, room.rows / room.set_rows) /
                    cluster_size(fitting->options->ranks);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return round_up(lesser(lesser(MOST_WORKERS * devices, cores > 0 ? (size_t)cores : 1),
                           chunks / CHUNKS_FOR_A_WORKER + 1),
                    devices);
}

static bool open_hand(struct hand *hand, struct batch *batch, struct room room, size_t seat,
                      bool leads)
{
    *hand =
        (struct hand){ .batch = batch,
                       .counts.first_undefined = SIZE_MAX,
                       .ok = true,
                       .doubted = allocate(batch->fitting->model.n, DOUBT_COUNT * sizeof(size_t)) };
    hand->ok = (hand->doubted || fail_memory(&hand->error)) &&
               worker_open(&hand->worker, batch->fitting, room, seat, &hand->error);
    hand->worker.leads = leads;
    return hand->ok;
}

static void wait_for(pthread_mutex_t *lock)
{
    (void)pthread_mutex_lock(lock);
    (void)pthread_mutex_unlock(lock);
}

/* While it waits for the pilots, it has its share of the table mapped. That holds up the making of
 * a thread's stack, so it first lets the others start. */
static void *work_in_thread(void *context)
{
    struct hand *hand = context;
    struct batch *batch = hand->batch;
    wait_for(&batch->starting);
    map_pages(hand->table_share, batch->share_bytes);
    wait_for(&batch->lock);
    hand->ok = batch->failed || work_on_chunks(hand);
    return NULL;
}

/* A thread that cannot be started only leaves more for the rest. */
static void run_chunks(struct hand *hands, size_t count)
{
    struct batch *batch = hands->batch;
    const struct fitting *fitting = batch->fitting;
    if (fitting->data->sets <= MAX_PILOTS) {
        hands->ok = search_every_set(hands);
        return;
    }
    size_t bytes = fitting->data->sets * fit_table_width(fitting->model.n) * sizeof(double);
    bool leads = cluster_rank(fitting->options->ranks) == 0;
    batch->share_bytes = count > 1 && leads ? bytes / (count - 1) : 0;
    (void)pthread_mutex_lock(&batch->lock);
    (void)pthread_mutex_lock(&batch->starting);
    for (size_t k = 1; k < count; k++) {
        hands[k].table_share = (char *)fitting->result->table + (k - 1) * batch->share_bytes;
        hands[k].started = pthread_create(&hands[k].thread, NULL, work_in_thread, &hands[k]) == 0;
    }
    (void)pthread_mutex_unlock(&batch->starting);
    bool piloted = run_pilots(hands);
    batch->failed = !piloted;
    if (!leads)
        (void)worker_take_tally(&hands->worker); /* The pilots count once. */
    (void)pthread_mutex_unlock(&batch->lock);
    hands->ok = piloted && work_on_chunks(hands);
    for (size_t k = 1; k < count; k++)
        if (hands[k].started)
            (void)pthread_join(hands[k].thread, NULL);
}

static bool is_alone(const struct batch *batch, size_t set)
{
    return batch->fitting->general || dataset_rows(batch->fitting->data, set) > batch->longest;
}

static void run_alone(struct hand *hand)
{
    struct fitting *fitting = hand->batch->fitting;
    for (size_t set = next_own_set(hand->batch, 0);
         hand->ok && set < fitting->data->sets && !worker_is_interrupted(&hand->worker);
         set = next_own_set(hand->batch, set + 1)) {
        fitting->watch.fraction = (double)set / (double)fitting->data->sets;
        hand->ok = !is_alone(hand->batch, set) || fit_set_alone(hand, set);
    }
}

static bool explain_first_undefined(struct hand *hand)
{
    struct fitting *fitting = hand->batch->fitting;
    const struct dataset *data = fitting->data;
    const struct model *model = &fitting->model;
    size_t set = hand->counts.first_undefined;
    struct text *advice = &fitting->found->advice;
    text_printf(advice, "%zu of %zu data sets could not be fitted; the first is ",
                hand->counts.sets[SET_UNDEFINED], data->sets);
    if (data->table.groups.count)
        text_printf(advice, "'%s'", data->table.groups.items[set].name);
    else
        text_printf(advice, "row %zu of the arrays, counted from 0", set);

    const double *guess = first_guess(hand->batch, set);
    double *x = hand->worker.estimate.errors;
    for (size_t i = 0; i < model->n; i++)
        x[i] = guess && !isnan(guess[i]) ? guess[i] : side_clamp(&model->box.sides[i], 1);
    bool unused = false;
    bool ok =
        model->reads_all_rows ||
        find_undefined_row(&hand->worker, set, x, &fitting->found->cause, &unused, &hand->error);
    text_add(advice, fitting->found->cause.kind == ERROR_NONE && !fitting->general
                         ? ", which has too few usable rows\n"
                         : "\n");
    return ok;
}

static bool sum_up(struct hand *hands, size_t count)
{
    struct fitting *fitting = hands->batch->fitting;
    struct fit_result *result = fitting->result;
    struct text *advice = &fitting->found->advice;
    for (size_t k = 1; k < count; k++)
        hand_add(hands, &hands[k].counts, hands[k].doubted, worker_take_tally(&hands[k].worker));
    if (!join_ranks(hands))
        return false;
    fitting->found->search_seconds = watch_seconds(&fitting->watch);
    for (int status = 0; status < SET_STATUS_COUNT; status++)
        result->sets[status] = hands->counts.sets[status];
    result->rows = hands->counts.rows;
    result->rows_left_out = hands->counts.rows_left_out;
    fitting->found->status = result->sets[SET_CONVERGED]       ? SEARCH_CONVERGED
                             : result->sets[SET_NOT_CONVERGED] ? SEARCH_NOT_CONVERGED
                                                               : SEARCH_UNDEFINED;
    if (fitting->interrupted || cluster_rank(fitting->options->ranks) > 0) {
        free(result->table);
        result->table = NULL;
        return true;
    }
    note_rows_left_out(result->rows_left_out, result->rows + result->rows_left_out, advice);
    advise_on_doubts(&fitting->model, hands->doubted, fitting->data->sets, advice);
    if (fitting->out_of_time)
        text_add(advice, "the time ran out, so later data sets had only their first start\n");
    else if (hands->counts.strays)
        text_printf(
            advice,
            "%zu of %zu data sets fit much worse than the rest: see their sums of squares\n",
            hands->counts.strays, fitting->data->sets);
    if (result->sets[SET_NOT_CONVERGED])
        text_printf(advice, "%zu of %zu data sets did not converge\n",
                    result->sets[SET_NOT_CONVERGED], fitting->data->sets);
    return !result->sets[SET_UNDEFINED] || explain_first_undefined(hands);
}

static size_t count_alone(const struct batch *batch)
{
    const struct dataset *data = batch->fitting->data;
    size_t count = 0;
    for (size_t set = 0;
         set < data->sets && (batch->fitting->general || data->longest > batch->longest); set++)
        count += is_alone(batch, set);
    return count;
}

/* The hands for chunks come first, and then one for the sets that go alone. */
static bool run_hands(struct batch *batch, struct error *error)
{
    struct fitting *fitting = batch->fitting;
    size_t alone = count_alone(batch);
    struct room room = alone < fitting->data->sets ? choose_room(batch) : (struct room){ 0 };
    size_t chunkers = room.jobs ? count_workers(batch, room) : 0;
    size_t count = chunkers + (alone > 0);
    struct hand *hands = ALLOCATE(struct hand, count);
    if (!hands)
        return fail_memory(error);
    bool ok = true;
    for (size_t k = 0; ok && k < count; k++)
        ok = open_hand(&hands[k], batch, k < chunkers ? room : room_for_one_set(fitting),
                       k < chunkers ? k % (1 + fitting->options->more_device_count) : 0,
                       k == 0 || k == chunkers);
    if (ok && chunkers)
        run_chunks(hands, chunkers);
    if (ok && alone && hands->ok && !batch->failed)
        run_alone(&hands[chunkers]);

    for (size_t k = 0; k < count; k++)
        ok = ok && hands[k].ok;
    if (ok)
        ok = hands->ok = sum_up(hands, count);
    for (size_t k = count; k-- > 0;) {
        if (hands[k].batch && !hands[k].ok)
            *error = hands[k].error;
        worker_close(&hands[k].worker);
        free(hands[k].doubted);
        free(hands[k].doubtful.items);
    }
    free(hands);
    return ok;
}

bool fit_batch(struct fitting *fitting, struct error *error)
{
    struct batch batch = { .fitting = fitting,
                           .starting = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .longest = longest_batched(fitting),
                           .block = choose_block(fitting->data->sets,
                                                 cluster_size(fitting->options->ranks)) };
    fitting->result->table =
        allocate_to_fill(fitting->data->sets, fit_table_width(fitting->model.n) * sizeof(double));
    if (!fitting->result->table)
        return fail_memory(error);
    bool ok = run_hands(&batch, error);
    (void)pthread_mutex_destroy(&batch.starting);
    (void)pthread_mutex_destroy(&batch.lock);
    free(batch.screen.examples);
    free(batch.first_guess);
    return ok;
}
