/* The training loop. Where its slices fall changes no number. */
#include "cluster/collective.h"
#include "support/clock.h"
#include "support/sizes.h"
#include "train/run.h"

#include <inttypes.h>
#include <math.h>

/* Rows times weights. It is not set by the clock, since the order of a sum would then vary. */
#define SCORED_AT_ONCE 4e9
#define STALLED_STEPS 5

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

/* Every rank comes here at the same points, and so all stop at the same step. */
static void tell(struct run *run, struct network_progress progress)
{
    pace_report(&run->pace, progress);
    double votes = run->pace.interrupted;
    run->has_lost_ranks = run->has_lost_ranks ||
                          !cluster_sum(run->request->ranks, &votes, 1, true, &run->loss_of_ranks);
    run->pace.interrupted = votes > 0 || run->has_lost_ranks;
}

static void report_start(struct run *run)
{
    struct network_progress progress = progress_of(run);
    progress.warnings = text_string(&run->result->warnings);
    progress.notes = text_string(&run->result->notes);
    tell(run, progress);
}

static void report(struct run *run, const struct epoch_record *ended)
{
    struct network_progress progress = progress_of(run);
    progress.epoch = ended;
    tell(run, progress);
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

/* But for its samples. */
static struct step_request next_step(const struct run *run)
{
    const struct train_plan *plan = &run->plan;
    return (struct step_request){ .seed = plan->seed,
                                  .epoch = run->position.epochs,
                                  .number = run->position.steps + 1,
                                  .shuffle = plan->shuffle,
                                  .rate = plan->rate,
                                  .momentum = plan->momentum };
}

static bool count_step(struct run *run, double loss)
{
    run->position.steps++;
    run->position.open.loss += loss;
    if (!isfinite(loss))
        diverge(run, isnan(loss) ? "the loss is NaN at" : "the loss is infinite at");
    return isfinite(loss);
}

static bool queue_steps(struct run *run, size_t count, struct error *error)
{
    struct step_request step = next_step(run);
    step.first = steps_into_epoch(run) * run->batch;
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
    /* An epoch's last few steps say little of how many would fill a slice. Ranks keep to one,
     * since their clocks differ. */
    if (count == run->slice && !run->request->ranks)
        run->slice = next_slice(count, seconds, MAX_QUEUED_STEPS);

    for (size_t i = 0; i < count; i++)
        if (!count_step(run, losses[i]))
            break;
    return true;
}

static bool report_within_step(void *run)
{
    report(run, NULL);
    return goes_on(run);
}

static void warn_of_curvature(struct run *run)
{
    text_printf(&run->result->warnings,
                "warning: the curvature is negative or not finite at step %" PRIu64 ", so such "
                "steps are cut short and the damping rises; either the loss is not convex in the "
                "outputs, or it is as low as the precision allows\n",
                run->position.steps);
    run->has_warned_of_curvature = true;
}

static void note_stall(struct run *run)
{
    text_printf(&run->result->notes,
                "no move lowered the loss in steps %" PRIu64 " to %" PRIu64 "; either it is at a "
                "minimum, or its changes are lost in rounding%s\n",
                run->position.steps - STALLED_STEPS + 1, run->position.steps,
                run->plan.f64 ? "" : ", which --precision f64 may cure");
    run->has_noted_stall = true;
}

/* Each is said once, and at once. */
static void remark_on_step(struct run *run, const struct hessian_free_step *step)
{
    const struct train_result *result = run->result;
    size_t warned = result->warnings.length;
    size_t noted = result->notes.length;
    run->idle_steps = step->has_moved || step->is_curvature_bad ? 0 : run->idle_steps + 1;
    if (step->is_curvature_bad && !run->has_warned_of_curvature)
        warn_of_curvature(run);
    else if (run->idle_steps == STALLED_STEPS && !run->has_noted_stall)
        note_stall(run);
    else
        return;
    struct network_progress progress = progress_of(run);
    progress.warnings = result->warnings.failed ? NULL : text_string(&result->warnings) + warned;
    progress.notes = result->notes.failed ? NULL : text_string(&result->notes) + noted;
    tell(run, progress);
}

/* An epoch is cut evenly, since the method would overfit a short last batch. From epoch to epoch
 * the curvature sample moves along the batch, so that it changes even if the order does not. */
static struct hessian_free_step plan_hessian_free_step(const struct run *run)
{
    struct step_request step = next_step(run);
    uint64_t place = steps_into_epoch(run);
    step.first = place * run->data.samples / run->steps_per_epoch;
    step.samples = (place + 1) * run->data.samples / run->steps_per_epoch - step.first;
    size_t few = lesser(run->plan.curvature_batch, step.samples);
    size_t skipped = lesser(step.epoch % divide_up(step.samples, few) * few, step.samples - few);
    return (struct hessian_free_step){ { run->resident_data, step, 0, step.samples },
                                       { run->resident_data, step, skipped, few },
                                       .damping = run->position.damping };
}

static bool run_hessian_free_step(struct run *run, struct error *error)
{
    struct hessian_free_step step = plan_hessian_free_step(run);
    double began = clock_seconds();
    if (!hessian_free_take(&run->hessian_free, &step, error))
        return false;
    if (step.end == STEP_ABANDONED)
        return true;
    run->position.open.seconds += clock_seconds() - began;
    run->position.damping = step.damping;
    if (count_step(run, step.loss) && step.end != STEP_TAKEN)
        diverge(run, step.end == STEP_BAD_GRADIENT ? "the gradient is NaN or too large at"
                                                   : "the curvature is NaN or too large at");
    if (run->result->end != TRAIN_DIVERGED)
        remark_on_step(run, &step);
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
        if (!(run->hessian_free.solver ? run_hessian_free_step : run_slice)(run, error))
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
    run->position.epochs++;
    run->position.open = (struct epoch_record){ 0 };
    if (!keep(run, error))
        return false;
    report(run, &record);
    return true;
}

static bool run_pretraining(struct run *run, struct error *error)
{
    const struct train_request *request = run->request;
    struct pretraining pretraining = { .device = request->device,
                                       .network = &request->network->network,
                                       .parameters = &request->weights->parameters,
                                       .layers = run->pretrained_layers,
                                       .plan = &run->plan,
                                       .examples = &run->data,
                                       .data = run->resident_data,
                                       .engine = run->engine,
                                       .pace = &run->pace };
    if (cluster_rank(request->ranks) == 0 && !pretrain(&pretraining, error))
        return false;
    if (!engine_follow_leader(run->engine, error) ||
        !cluster_broadcast(request->ranks, &run->pace.interrupted, sizeof(bool), error))
        return false;
    if (run->pace.interrupted)
        return true;
    bool finite = true;
    run->pretrained_layers = 0;
    if (!keeper_keep(&run->keeper, run->position, &finite, error))
        return false;
    if (finite)
        return true;
    run->result->end = TRAIN_DIVERGED;
    text_add(&run->result->cause, "a weight is NaN or infinite after pre-training");
    return true;
}

bool run_epochs(struct run *run, struct error *error)
{
    /* A kill may have left the model file older than the state. */
    if ((run->request->resume || (run->plan.epochs == 0 && !run->pretrained_layers)) &&
        !keep(run, error))
        return false;
    run->slice = run->hessian_free.slice = 1;
    run->hessian_free.keeps_slice = run->request->ranks != NULL;
    run->hessian_free.engine = run->engine;
    run->hessian_free.goes_on = report_within_step;
    run->hessian_free.context = run;
    report_start(run);
    if (run->pretrained_layers && goes_on(run) && !run_pretraining(run, error))
        return false;
    while (goes_on(run) && run->position.epochs < run->plan.epochs)
        if (!run_epoch(run, error))
            return false;
    if (run->has_lost_ranks) {
        *error = run->loss_of_ranks;
        return false;
    }
    if (run->result->end == TRAIN_DIVERGED ||
        (run->position.epochs == run->plan.epochs && !run->pretrained_layers))
        return true;
    run->result->end = TRAIN_INTERRUPTED;
    /* Before the first step, this leaves any older model alone. */
    return run->position.steps == run->keeper.checkpoint.position.steps || keep(run, error);
}
