/* Readies a run, cheapest checks first, and clears up after it. */
#include "cluster/collective.h"
#include "support/clock.h"
#include "support/sizes.h"
#include "train/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define LEAST_PIECE_ROWS 512
#define LEAST_SOUND_ROWS 2000 /* in a batch of hessian-free */
#define LEAST_SOUND_STEPS 40  /* of its run, over which the damping can fall to 1e-7 */

static bool is_hessian_free(const struct run *run)
{
    return run->plan.optimizer == OPTIMIZER_HESSIAN_FREE;
}

static bool check_methods_suit(struct run *run, struct error *error)
{
    const struct problem *network = run->request->network;
    return (!is_hessian_free(run) || check_r_operators(&network->network, error)) &&
           (!run->plan.pretrains || run->request->resume ||
            count_rbm_layers(&run->pretrained_layers, network, &run->request->weights->parameters,
                             &run->result->notes, error));
}

static void note_small_batch(struct run *run)
{
    if (is_hessian_free(run) && run->steps_per_epoch > 1 &&
        run->batch * run->data.steps < LEAST_SOUND_ROWS)
        text_printf(
            &run->result->notes,
            "hessian-free fits each batch closely, so one as small as %zu can make the loss "
            "on the others rise; a --batch of thousands is safer\n",
            run->batch);
}

/* Of defaults that may do too little. */
static void note_short_runs(struct run *run)
{
    const struct settings *given = &run->request->settings;
    uint64_t steps = run->plan.epochs * run->steps_per_epoch;
    if (is_hessian_free(run) && !*given->words[SETTING_EPOCHS].text && steps < LEAST_SOUND_STEPS)
        text_printf(
            &run->result->notes,
            "this run has only %" PRIu64
            " steps, and hessian-free needs dozens to lower its damping; give more --epochs\n",
            steps);
    if (run->pretrained_layers && !*given->words[SETTING_RBM_STEPS].text)
        text_add(&run->result->notes, "by default, pre-training is so short that it barely moves "
                                      "the weights; give --rbm-steps for an epoch or more\n");
}

static bool read_data(struct run *run, struct error *error)
{
    const struct train_request *request = run->request;
    const struct network *network = &request->network->network;
    if (!examples_from_pair(&run->data, network, &request->data, NULL, run->plan.f64, error) ||
        !check_targets_suit_loss(&run->data, &request->data.y, request->loss, error))
        return false;
    note_scaling(&run->result->notes, &run->data, &request->data);
    run->batch = lesser(run->plan.batch, run->data.samples);
    run->steps_per_epoch = divide_up(run->data.samples, run->batch);
    note_small_batch(run);
    note_short_runs(run);
    if (run->pretrained_layers && !check_inputs_suit_rbm(&run->data, &request->data.x, error))
        return false;
    if (!request->validation.x.tensor)
        return true;
    if (!examples_from_pair(&run->validation, network, &request->validation, &run->data,
                            run->plan.f64, error) ||
        !check_targets_suit_loss(&run->validation, &request->validation.y, request->loss, error))
        return false;
    run->has_accuracy = examples_are_classes(&run->validation, request->loss);
    return true;
}

/* `before` is what the first weights were trained on. */
static void compare_input_scales(struct run *run, enum input_scale before)
{
    const struct given_tensor *x = &run->request->data.x;
    const struct given_tensor *val_x = &run->request->validation.x;
    struct text *warnings = &run->result->warnings;
    enum input_scale data = input_scale_of(x->tensor, 0, x->tensor->count);
    bool learns = run->plan.epochs > 0 || run->pretrained_layers;
    enum input_scale after = learns ? input_scale_after(before, data) : before;
    run->keeper.checkpoint.inputs = after;
    (void)warn_of_input_scale(warnings, x->name, data, NULL, before);
    if (!val_x->tensor)
        return;
    enum input_scale validation = input_scale_of(val_x->tensor, 0, val_x->tensor->count);
    if (!warn_of_input_scale(warnings, val_x->name, validation, x->name, data))
        (void)warn_of_input_scale(warnings, val_x->name, validation, NULL, after);
}

static uint64_t params_hash(const struct problem *problem, uint64_t seed)
{
    return XXH3_64bits_withSeed(problem->params,
                                problem->param_names.count * sizeof *problem->params, seed);
}

static void hash_ingredients(struct run *run)
{
    const struct train_request *request = run->request;
    const struct recipe *recipe = request->recipe;
    uint64_t *hashes = run->identity.hashes;
    hashes[INGREDIENT_NETWORK] = source_hash(recipe->source);
    hashes[INGREDIENT_LOSS] = source_hash(recipe->loss);
    hashes[INGREDIENT_DEFINES] = XXH3_64bits(recipe->defines, strlen(recipe->defines));
    hashes[INGREDIENT_PARAMS] = params_hash(request->loss, params_hash(request->network, 0));
    hashes[INGREDIENT_X] = examples_hash(&run->data, run->data.x);
    hashes[INGREDIENT_Y] = examples_hash(&run->data, run->data.t);
}

static bool find_position(struct run *run, struct tensor_file *state, struct error *error)
{
    if (!state_check_ingredients(state, &run->identity, error) ||
        !state_read_position(&run->position, &run->result->epochs, state, run->steps_per_epoch,
                             error) ||
        (is_hessian_free(run) && !state_read_damping(&run->position.damping, state, error)))
        return false;
    uint64_t reached = divide_up(run->position.steps, run->steps_per_epoch);
    if (run->position.epochs == run->plan.epochs && reached == run->plan.epochs)
        text_printf(&run->result->notes,
                    "the run had ended already; to go on, give --epochs more than %" PRIu64 "\n",
                    reached);
    if (reached <= run->plan.epochs)
        return true;
    (void)fail_input(error,
                     "cannot resume: epochs is %" PRIu64 ", but the run in %s has reached epoch "
                     "%" PRIu64,
                     run->plan.epochs, state->path, reached);
    error_hint(error, "--epochs counts from the start of the run");
    return false;
}

static uint64_t hash_settings(const struct settings *settings)
{
    uint64_t hash = 0;
    for (const struct digits *word = settings->words; word < settings->words + SETTING_COUNT;
         word++)
        hash = XXH3_64bits_withSeed(word->text, strlen(word->text), hash + 1);
    return hash;
}

static bool check_same_run(const struct run *run, struct error *error)
{
    const struct train_request *request = run->request;
    if (!request->ranks)
        return true;
    const uint64_t *hashes = run->identity.hashes;
    const struct examples *validation = &run->validation;
    const struct hallmark marks[] = {
        { "the network", hashes[INGREDIENT_NETWORK] },
        { "the loss", hashes[INGREDIENT_LOSS] },
        { "the value of a const or a param",
          hashes[INGREDIENT_DEFINES] + hashes[INGREDIENT_PARAMS] },
        { "a setting of the training", hash_settings(&run->identity.settings) },
        { "the data", hashes[INGREDIENT_X] + 3 * hashes[INGREDIENT_Y] },
        { "the validation data", validation->x ? examples_hash(validation, validation->x) +
                                                     3 * examples_hash(validation, validation->t)
                                               : 0 },
        { "the checkpoint", request->resume + 2 * (run->position.steps + run->position.epochs) },
        { "the kind of device", kind_of_device(device_describe(request->device)) },
    };
    return cluster_check_alike(request->ranks, marks, COUNT_OF(marks), error);
}

/* An engine for hessian-free holds the curvature sample if it can, and takes a batch in pieces. */
static size_t engine_rows(const struct run *run)
{
    size_t ranks = cluster_size(run->request->ranks);
    size_t rows = divide_up(run->batch, ranks) * run->data.steps;
    if (!is_hessian_free(run))
        return rows;
    size_t held = divide_up(lesser(run->plan.curvature_batch, run->batch), ranks) * run->data.steps;
    return rows_that_fit(&run->request->network->network, run->request->device, run->plan.f64,
                         lesser(rows, held > LEAST_PIECE_ROWS ? held : LEAST_PIECE_ROWS));
}

static bool start_engine(struct run *run, struct tensor_file *state, struct error *error)
{
    const struct train_request *request = run->request;
    const struct train_plan *plan = &run->plan;
    struct engine_request wanted = { .network = request->network,
                                     .loss = request->loss,
                                     .optimizer = plan->optimizer,
                                     .math = plan->math,
                                     .f64 = plan->f64,
                                     .batch_rows = engine_rows(run),
                                     .ranks = request->ranks,
                                     .purpose =
                                         is_hessian_free(run) ? PURPOSE_CURVATURE : PURPOSE_PLAIN };
    if (!engine_create(&run->engine, request->device, &wanted, error) ||
        (is_hessian_free(run) && !conjugate_create(&run->hessian_free.solver, run->engine, error)))
        return false;
    run->result->math = engine_math(run->engine);
    note_math(&run->result->notes, run->engine, plan->math);

    int planes = 1 + optimizer_planes(plan->optimizer);
    struct keeper *keeper = &run->keeper;
    keeper->snapshot = (struct snapshot){ .engine = run->engine,
                                          .weights = request->weights,
                                          .type = plan->f64 ? ELEMENT_F64 : ELEMENT_F32,
                                          .planes = planes };
    keeper->checkpoint.recipe = request->recipe;
    keeper->checkpoint.identity = &run->identity;
    keeper->checkpoint.epochs = &run->result->epochs;
    return (request->resume
                ? state_send(state, run->engine, &request->weights->parameters, planes, error)
                : weights_send(request->weights, run->engine, plan->f64, error)) &&
           engine_follow_leader(run->engine, error) &&
           keeper_start(keeper, request->max_copy_bytes, error) &&
           resident_create(&run->resident_data, run->engine, &run->data, error) &&
           (!run->validation.x ||
            resident_create(&run->resident_validation, run->engine, &run->validation, error));
}

static bool start_run(struct run *run, struct tensor_file *state, struct error *error)
{
    const struct train_request *request = run->request;
    struct settings *settings = &run->identity.settings;
    if (request->weights->count == 0)
        return fail_input(error, "the network has no weights to train");
    if (!keeper_open(&run->keeper, request->output, request->state_path, error))
        return false;
    if (request->resume && !run->keeper.checkpoints && cluster_rank(request->ranks) == 0)
        return fail_input(error, "cannot resume unless the output is the model file of a run");
    if (request->resume && !state_open(state, request->state_path, settings, error)) {
        if (cluster_rank(request->ranks) > 0)
            error_hint(error, "every rank reads the checkpoint: copy rank 0's to each machine");
        return false;
    }
    if (!settings_resolve(&run->plan, settings, error) || !check_methods_suit(run, error) ||
        !read_data(run, error))
        return false;
    run->position.damping = is_hessian_free(run) ? FIRST_DAMPING : 0;
    compare_input_scales(run,
                         request->resume ? inputs_from_metadata(state) : request->weights->inputs);
    if (run->keeper.checkpoints || request->ranks)
        hash_ingredients(run);
    return (!request->resume || find_position(run, state, error)) && check_same_run(run, error) &&
           start_engine(run, state, error);
}

bool train(struct train_result *result, const struct train_request *request, struct error *error)
{
    *result = (struct train_result){ 0 };
    struct run run = { .request = request,
                       .result = result,
                       .identity.settings = request->settings,
                       .pace = request->pace };
    struct tensor_file state = { 0 };
    bool ok = start_run(&run, &state, error);
    tensor_file_free(&state);
    run.pace.began = clock_seconds();
    ok = ok && run_epochs(&run, error);
    resident_free(run.resident_data);
    resident_free(run.resident_validation);
    conjugate_free(run.hessian_free.solver);
    engine_free(run.engine);

    /* What was kept before a failure is still worth saving. */
    struct error later;
    ok = keeper_finish(&run.keeper, request->weights, ok ? error : &later) && ok;
    result->steps = run.position.steps;
    result->kept_steps = run.keeper.checkpoint.position.steps;
    result->has_kept = run.keeper.has_snapshot;
    keeper_free(&run.keeper);
    return ok && ((!result->cause.failed && !result->warnings.failed && !result->notes.failed) ||
                  fail_memory(error));
}

void train_result_free(struct train_result *result)
{
    free(result->epochs.items);
    text_free(&result->cause);
    text_free(&result->warnings);
    text_free(&result->notes);
}
