/* One thread's part of a batch: a descent for each set, more for those in doubt, and their rows in
 * the table. */
#include "fit/batch.h"

#include "support/sizes.h"

#include <string.h>

#define REFINE_STEPS 100
#define RETRY_STARTS 16

struct chunk {
    size_t first, end; /* of its sets */
};

static double *table_row(const struct hand *hand, size_t set)
{
    const struct fitting *fitting = hand->batch->fitting;
    return fitting->result->table + set * fit_table_width(fitting->model.n);
}

static void close_row(struct hand *hand, size_t set, double squares, double rows,
                      enum set_status status)
{
    const struct fitting *fitting = hand->batch->fitting;
    size_t n = fitting->model.n;
    double *row = table_row(hand, set);
    row[2 * n] = squares;
    row[2 * n + 1] = status;
    for (size_t i = 0; status == SET_UNDEFINED && i <= 2 * n; i++)
        row[i] = NAN;
    if (status == SET_UNDEFINED)
        hand->counts.first_undefined = lesser(hand->counts.first_undefined, set);
    hand->counts.sets[status]++;
    hand->counts.rows += (uint64_t)rows;
    hand->counts.rows_left_out += dataset_rows(fitting->data, set) - (uint64_t)rows;
}

void hand_add(struct hand *hand, const struct set_counts *counts, const size_t *doubted,
              struct tally tally)
{
    struct set_counts *own = &hand->counts;
    for (int status = 0; status < SET_STATUS_COUNT; status++)
        own->sets[status] += counts->sets[status];
    own->strays += counts->strays;
    own->rows += counts->rows;
    own->rows_left_out += counts->rows_left_out;
    own->first_undefined = lesser(own->first_undefined, counts->first_undefined);
    for (size_t i = 0; i < hand->batch->fitting->model.n * DOUBT_COUNT; i++)
        hand->doubted[i] += doubted[i];
    tally_add(&hand->worker.tally, tally);
}

/* From the worker's estimate. */
static void write_refined(struct hand *hand, size_t set, double squares, bool converged)
{
    const struct worker *worker = &hand->worker;
    size_t n = worker->fitting->model.n;
    memcpy(table_row(hand, set) + n, worker->estimate.errors, n * sizeof(double));
    for (size_t i = 0; i < n; i++)
        hand->doubted[i * DOUBT_COUNT + worker->estimate.doubts[i]]++;
    close_row(hand, set, squares, worker->polisher.here.rows,
              converged ? SET_CONVERGED : SET_NOT_CONVERGED);
}

static bool refine_row(struct hand *hand, size_t set)
{
    struct worker *worker = &hand->worker;
    struct refinement task = { .set = set,
                               .max_steps = worker->fitting->out_of_time ? 0 : REFINE_STEPS };
    double *x = table_row(hand, set);
    if (!polish_fit(&worker->polisher, x, &task, &hand->error))
        return false;
    if (task.outcome == OUTCOME_UNDEFINED) {
        close_row(hand, set, NAN, worker->polisher.here.rows, SET_UNDEFINED);
        return true;
    }
    estimate_errors(&worker->estimate, &worker->polisher, x, (struct pins){ 0 });
    write_refined(hand, set, task.value, task.outcome == OUTCOME_CONVERGED);
    return true;
}

const double *first_guess(const struct batch *batch, size_t set)
{
    return batch->first_guess && !batch->fitting->options->initial ? batch->first_guess
                                                                   : guess_for(batch->fitting, set);
}

static bool write_end(struct hand *hand, size_t set, const double *end)
{
    const struct fitting *fitting = hand->batch->fitting;
    const struct model *model = &fitting->model;
    enum outcome outcome = (enum outcome)END_FIELD(model, end, END_OUTCOME);
    double squares = END_FIELD(model, end, END_SQUARES);
    double freedom = end_freedom(model, end);
    if (outcome == OUTCOME_UNDEFINED || !are_enough(model, END_FIELD(model, end, END_TERMS))) {
        close_row(hand, set, NAN, END_FIELD(model, end, END_ROWS), SET_UNDEFINED);
        return true;
    }
    double *row = memcpy(table_row(hand, set), end, 2 * model->n * sizeof *end);
    worker_mirror(&hand->worker, set, first_guess(hand->batch, set), row);
    bool well_posed = is_well_posed(model, end);
    if (fitting->options->polish &&
        !(outcome == OUTCOME_CONVERGED && well_posed && fitting->program.f64))
        return refine_row(hand, set);
    double deviation = freedom > 0 ? sqrt(squares / freedom) : NAN;
    for (size_t i = 0; i < model->n; i++) {
        bool fixed = model->box.sides[i].lower == model->box.sides[i].upper;
        row[model->n + i] = fixed ? 0 : well_posed ? deviation * row[model->n + i] : NAN;
    }
    close_row(hand, set, squares, END_FIELD(model, end, END_ROWS),
              outcome == OUTCOME_CONVERGED ? SET_CONVERGED : SET_NOT_CONVERGED);
    return true;
}

static bool search_party(struct hand *hand, struct party *party)
{
    bool ok = party->count == 0 || party_run(party, &hand->error);
    for (const struct hunt *hunt = party->hunts; ok && hunt < party->hunts + party->count; hunt++) {
        if (worker_is_interrupted(&hand->worker))
            break;
        hand->counts.strays +=
            hunt->count &&
            is_stray(&hand->batch->screen, &hand->batch->fitting->model, hunt->kept->end);
        ok = write_end(hand, hunt->set, hunt->count ? hunt->kept->end : hunt->guessed.end);
    }
    party_clear(party);
    return ok;
}

bool search_every_set(struct hand *hand)
{
    const struct fitting *fitting = hand->batch->fitting;
    size_t sets = fitting->data->sets;
    size_t least = sets < 8 ? 2048 / sets : 256;
    struct effort effort = {
        128, 128, least, .seconds = 0.05 / (double)sets, .patience = 16, .votes = 4, .kept = 8
    };
    struct party party;
    bool ok = party_make(&party, &hand->worker, effort, sets) || fail_memory(&hand->error);
    for (size_t set = next_own_set(hand->batch, 0); ok && set < sets;
         set = next_own_set(hand->batch, set + 1)) {
        if (dataset_rows(fitting->data, set) > hand->batch->longest)
            continue;
        ok = party_has_room(&party, set) || search_party(hand, &party);
        if (ok)
            party_add(&party, set, guess_for(fitting, set), NULL);
    }
    ok = ok && search_party(hand, &party);
    party_free(&party);
    return ok;
}

/* Of the sets from `first` that fit the worker's room, and are in one block. */
static size_t end_of_chunk(const struct hand *hand, size_t first)
{
    const struct dataset *data = hand->batch->fitting->data;
    const struct room *room = &hand->worker.descents.room;
    size_t most =
        lesser(lesser(data->sets, first + room->jobs), round_up(first + 1, hand->batch->block));
    if (!data->table.groups.count)
        return lesser(most, first + room->rows / data->longest);
    for (size_t set = first, rows = 0; set < most; set++) {
        size_t length = dataset_rows(data, set);
        rows += length <= hand->batch->longest ? length : 0;
        if (rows > room->rows)
            return set;
    }
    return most;
}

static struct chunk take_chunk(struct hand *hand)
{
    struct batch *batch = hand->batch;
    const struct dataset *data = batch->fitting->data;
    (void)pthread_mutex_lock(&batch->lock);
    size_t first = next_own_set(batch, batch->next);
    size_t end = end_of_chunk(hand, first);
    batch->next = end;
    (void)pthread_mutex_unlock(&batch->lock);
    if (hand->worker.leads) {
        batch->fitting->watch.fraction = (double)first / (double)data->sets;
        batch->fitting->watch.starts = first;
    }
    return (struct chunk){ first, end };
}

static bool launch_chunk(struct hand *hand, struct chunk chunk)
{
    const struct batch *batch = hand->batch;
    const struct search_options *options = batch->fitting->options;
    struct descents *descents = &hand->worker.descents;
    descents_clear(descents);
    bool alike = !descents->data->table.groups.count && !(options->initial && options->starts > 1);
    for (size_t set = chunk.first; set < (alike ? chunk.first + 1 : chunk.end); set++)
        if (dataset_rows(descents->data, set) <= batch->longest)
            memcpy(descents_add_job(descents, descents_place(descents, set), batch->first_opens),
                   first_guess(batch, set), descents->model->n * sizeof(double));
    if (alike)
        descents_repeat_job(descents, chunk.first + 1, chunk.end);
    return descents_launch(descents,
                           options->steps >= 0 ? (int32_t)options->steps : batch->first_steps,
                           options->tolerance, &hand->error);
}

static bool put_aside(struct hand *hand, size_t set, const double *end)
{
    bool ok = LIST_PUSH(&hand->doubtful, (double)set);
    for (size_t i = 0; ok && i < END_WIDTH(&hand->batch->fitting->model); i++)
        ok = LIST_PUSH(&hand->doubtful, end[i]);
    return ok || fail_memory(&hand->error);
}

/* Writes the ends that pass, and puts the others aside. That empties the chunk. */
static bool sort_ends(struct hand *hand, struct chunk *chunk)
{
    const struct batch *batch = hand->batch;
    const struct fitting *fitting = batch->fitting;
    const struct model *model = &fitting->model;
    bool may_pass = batch->trusts_screen && !fixed_starts(fitting);
    bool last_word = fixed_starts(fitting) == 1 || fitting->out_of_time;
    size_t first = chunk->first;
    size_t end = chunk->end;
    chunk->first = end;
    for (size_t set = first, job = 0; set < end; set++) {
        if (dataset_rows(fitting->data, set) > batch->longest)
            continue;
        const double *found = descents_end(&hand->worker.descents, job++);
        tally_end(&hand->worker.tally, model, found);
        if (last_word || end_freedom(model, found) < 0 ||
            (may_pass && screen_passes(&batch->screen, model, found))) {
            if (!write_end(hand, set, found))
                return false;
        } else if (!put_aside(hand, set, found)) {
            return false;
        }
    }
    return true;
}

static size_t count_doubtful(const struct hand *hand)
{
    return hand->doubtful.count / (END_WIDTH(&hand->batch->fitting->model) + 1);
}

/* Unless `all`, some are left to fill a later party. */
static bool search_doubtful(struct hand *hand, bool all)
{
    struct party *party = &hand->party;
    size_t width = END_WIDTH(&hand->batch->fitting->model) + 1;
    while (count_doubtful(hand) >= (all ? 1 : party->capacity) &&
           !worker_is_interrupted(&hand->worker)) {
        for (; hand->doubtful.count; hand->doubtful.count -= width) {
            const double *entry = hand->doubtful.items + hand->doubtful.count - width;
            size_t set = (size_t)entry[0];
            if (!party_has_room(party, set))
                break;
            party_add(party, set, first_guess(hand->batch, set), entry + 1);
        }
        if (!search_party(hand, party))
            return false;
    }
    return true;
}

/* Where it can, it sorts one chunk's ends while the device descends the next. */
static bool descend_chunk(struct hand *hand, struct chunk chunk, struct chunk *unsorted)
{
    struct descents *descents = &hand->worker.descents;
    if (!launch_chunk(hand, chunk) || !sort_ends(hand, unsorted) ||
        !descents_collect(descents, &hand->error))
        return false;
    *unsorted = chunk;
    if (relay_keeps_outputs(descents->relay) && count_doubtful(hand) < hand->party.capacity)
        return true;
    return sort_ends(hand, unsorted) && search_doubtful(hand, false);
}

bool work_on_chunks(struct hand *hand)
{
    struct batch *batch = hand->batch;
    struct effort effort = { RETRY_STARTS,
                             RETRY_STARTS,
                             RETRY_STARTS,
                             .seconds = INFINITY,
                             .patience = 3,
                             .votes = 2,
                             .kept = 2,
                             .screen = &batch->screen,
                             .trusts_screen = batch->trusts_screen };
    bool ok =
        party_make(&hand->party, &hand->worker, effort, SIZE_MAX) || fail_memory(&hand->error);
    struct chunk unsorted = { 0 };
    while (ok && !batch->failed && !worker_is_interrupted(&hand->worker)) {
        struct chunk chunk = take_chunk(hand);
        if (chunk.first == chunk.end)
            break;
        ok = descend_chunk(hand, chunk, &unsorted);
    }
    ok = ok && sort_ends(hand, &unsorted) && search_doubtful(hand, true);
    party_free(&hand->party);
    if (!ok)
        batch->failed = true;
    return ok;
}

bool fit_set_alone(struct hand *hand, size_t set)
{
    struct worker *worker = &hand->worker;
    const struct model *model = &worker->fitting->model;
    struct search_result found = { 0 };
    bool ok = fit_one_set(worker, set, &found, &hand->error);
    if (ok && found.best.x && are_enough(model, worker->polisher.here.terms)) {
        memcpy(table_row(hand, set), found.best.x, model->n * sizeof(double));
        write_refined(hand, set, found.best.value, found.status == SEARCH_CONVERGED);
    } else {
        size_t rows = dataset_complete_rows(worker->fitting->data, set, worker->scratch);
        close_row(hand, set, NAN, (double)rows, SET_UNDEFINED);
    }
    search_result_free(&found);
    return ok;
}
