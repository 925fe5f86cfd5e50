/* The training loop. Where its slices fall changes no number. */
#include "optim/launch.h"
#include "support/clock.h"
#include "train/run.h"

#include <inttypes.h>
#include <math.h>

/* Rows times weights. It is not set by the clock, since the order of a sum would then vary. */
#define SCORED_AT_ONCE 4e9

static bool goes_on(const struct run *run)
{
    return run->result->end != TRAIN_DIVERGED && !run->pace.interrupted;
}

static struct network_progress progress_of(const struct run *run)
{
    double total = (double)run->plan.epochs * (double)run->steps_per_epoch;
    return (struct network_progress){ .fraction = (double)run->position.steps / fmax(total, 1),
                                      .steps = run->position.steps,
                                      .epochs = run->position.epochs };
}

static void report_start(struct run *run)
{
    struct network_progress progress = progress_of(run);
    progress.warnings = text_string(&run->result->warnings);
    progress.notes = text_string(&run->result->notes);
    pace_report(&run->pace, progress);
}

static void report(struct run *run, const struct epoch_record *ended)
{
    struct network_progress progress = progress_of(run);
    progress.epoch = ended;
    pace_report(&run->pace, progress);
}

static void diverge(struct run *run, const char *what)
{
    uint64_t step = run->position.steps;
    run->result->end = TRAIN_DIVERGED;
    text_printf(&run->result->cause, "%s step %" PRIu64 ", in epoch %" PRIu64, what, step,
                (uint64_t)divide_up(step, run->steps_per_epoch));
}

static uint64_t steps_into_epoch(const struct run *run)
{
    return run->position.steps - run->position.epochs * run->steps_per_epoch;
}

static bool queue_steps(struct run *run, size_t count, struct error *error)
{
    const struct train_plan *plan = &run->plan;
    struct step_request step = { .seed = plan->seed,
                                 .epoch = run->position.epochs,
                                 .number = run->position.steps + 1,
                                 .shuffle = plan->shuffle,
                                 .first = steps_into_epoch(run) * run->batch,
                                 .rate = plan->rate,
                                 .momentum = plan->momentum };
    for (size_t i = 0; i < count; i++, step.number++, step.first += run->batch) {
        step.samples = lesser(run->data.samples - step.first, run->batch);
        if (!engine_step(run->engine, run->resident_data, &step, error))
            return false;
    }
    return true;
}

static bool run_slice(struct run *run, struct error *error)
{
    struct run_position *position = &run->position;
    size_t count = lesser(run->steps_per_epoch - steps_into_epoch(run), run->slice);
    double losses[MAX_QUEUED_STEPS];
    double began = clock_seconds();
    if (!queue_steps(run, count, error) || !engine_collect(run->engine, losses, error))
        return false;
    double seconds = clock_seconds() - began;
    position->open.seconds += seconds;
    /* An epoch's last few steps say little of how many would fill a slice. */
    if (count == run->slice)
        run->slice = next_slice(count, seconds, MAX_QUEUED_STEPS);

    for (size_t i = 0; i < count; i++) {
        position->steps++;
        position->open.loss += losses[i];
        if (!isfinite(losses[i])) {
            diverge(run, isnan(losses[i]) ? "the loss is NaN at" : "the loss is infinite at");
            break;
        }
    }
    return true;
}

/* Leaves the record as it was if the run is interrupted. */
static bool validate(struct run *run, struct epoch_record *record, struct error *error)
{
    size_t rows = run->validation.samples * run->validation.steps;
    size_t batch_rows = run->batch * run->data.steps;
    double batch_cost = (double)batch_rows * (double)run->request->weights->count;
    size_t slice = batch_rows * (size_t)ceil(SCORED_AT_ONCE / batch_cost);
    double loss = 0;
    double hits = 0;
    for (size_t first = 0; first < rows; first += slice) {
        if (first > 0)
            report(run, NULL);
        if (!goes_on(run))
            return true;
        if (!engine_score(run->engine, run->resident_validation, first, lesser(rows - first, slice),
                          &loss, &hits, error))
            return false;
    }
    record->val_loss = loss / (double)run->validation.samples;
    record->val_accuracy = run->has_accuracy ? hits / (double)rows : NAN;
    record->is_validated = 1;
    return true;
}

static bool keep(struct run *run, struct error *error)
{
    bool finite = true;
    if (!keeper_keep(&run->keeper, run->position, &finite, error))
        return false;
    if (!finite)
        diverge(run, "a weight is NaN or infinite after");
    return true;
}

static bool run_epoch(struct run *run, struct error *error)
{
    while (goes_on(run) && steps_into_epoch(run) < run->steps_per_epoch) {
        if (!run_slice(run, error))
            return false;
        if (goes_on(run) && steps_into_epoch(run) < run->steps_per_epoch)
            report(run, NULL);
    }
    struct epoch_record record = { .loss = run->position.open.loss / (double)run->data.samples,
                                   .val_loss = NAN,
                                   .val_accuracy = NAN,
                                   .seconds = run->position.open.seconds };
    if (run->resident_validation && !validate(run, &record, error))
        return false;
    if (!goes_on(run))
        return true;
    if (!LIST_PUSH(&run->result->epochs, record))
        return fail_memory(error);
    run->position =
        (struct run_position){ .steps = run->position.steps, .epochs = run->result->epochs.count };
    if (!keep(run, error))
        return false;
    report(run, &record);
    return true;
}

bool run_epochs(struct run *run, struct error *error)
{
    /* A kill may have left the model file older than the state. */
    if ((run->request->resume || run->plan.epochs == 0) && !keep(run, error))
        return false;
    run->slice = 1;
    report_start(run);
    while (goes_on(run) && run->position.epochs < run->plan.epochs)
        if (!run_epoch(run, error))
            return false;
    if (run->result->end == TRAIN_DIVERGED || run->position.epochs == run->plan.epochs)
        return true;
    run->result->end = TRAIN_INTERRUPTED;
    /* Before the first step, this leaves any older model alone. */
    return run->position.steps == run->keeper.checkpoint.position.steps || keep(run, error);
}
