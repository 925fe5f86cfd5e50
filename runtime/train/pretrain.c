#include "train/pretrain.h"

#include "ir/build.h"
#include "nn/boltzmann.h"
#include "support/clock.h"
#include "support/sizes.h"
#include "train/weights.h"

#include <stdlib.h>

#define MAX_QUEUED_ROUNDS 4096

static bool is_sigmoid_dense(const struct graph *graph, const struct layer *layer)
{
    if (layer->kind != LAYER_DENSE || !layer->activation ||
        op_of(graph, layer->activation) != OP_SIGMOID)
        return false;
    node_id argument = operand_of(graph, layer->activation, 0);
    return op_of(graph, argument) == OP_LOAD && (node_at(graph, argument)->flags & NODE_VARYING);
}

static bool has_weights_from(const parameter_list *parameters, size_t layer)
{
    return parameters->items[parameters->count - 1].layer >= layer;
}

bool count_rbm_layers(size_t *count, const struct problem *network,
                      const parameter_list *parameters, struct text *notes, struct error *error)
{
    const struct layer *layers = network->network.layers.items;
    size_t end = 0;
    for (*count = 0; has_weights_from(parameters, end); end++) {
        if (is_sigmoid_dense(&network->graph, &layers[end]))
            ++*count;
        else if (layers[end].kind != LAYER_DROPOUT)
            break;
    }
    if (*count == 0) {
        error_set(error, ERROR_INPUT, layers[end].span,
                  "--pretrain rbm must begin with a sigmoid dense layer, and '%s' is not one",
                  layers[end].name);
        error_hint(error, "write dense(units, sigmoid), or leave out --pretrain");
        return false;
    }
    if (has_weights_from(parameters, end))
        text_printf(notes, "pre-training stops below '%s', which is not a sigmoid dense layer\n",
                    layers[end].name);
    return true;
}

bool check_inputs_suit_rbm(const struct examples *examples, const struct given_tensor *x,
                           struct error *error)
{
    size_t count = x->tensor->count;
    size_t at = examples->x_scale == 1 ? find_outside(x->tensor, 0, count, 0, 1) : count;
    if (at == count)
        return true;
    double value = 0;
    size_t width = count / (examples->samples * examples->steps);
    tensor_copy(x->tensor, at, 1, ELEMENT_F64, &value);
    (void)fail_input(error,
                     "%s has %s in row %zu, column %zu, counting from 1, but --pretrain rbm takes "
                     "inputs from 0 to 1",
                     x->name, format_double(value).text, at / width + 1, at % width + 1);
    error_hint(error, "scale the inputs, or leave out --pretrain");
    return false;
}

/* The machines' layers come first in both engines, and each has a weight and a bias. */
static bool copy_weights(const struct pretraining *job, struct engine *to, struct engine *from,
                         struct error *error)
{
    double *staged = ALLOCATE(double, WEIGHTS_PIECE);
    struct tensor piece = { .type = job->plan->f64 ? ELEMENT_F64 : ELEMENT_F32, .data = staged };
    bool ok = staged || fail_memory(error);
    for (size_t i = 0; i < 2 * job->layers; i++) {
        size_t count = job->parameters->items[i].count;
        for (size_t first = 0; ok && first < count; first += piece.count) {
            piece.count = lesser(count - first, WEIGHTS_PIECE);
            ok = engine_read(from, i, 0, first, piece.count, staged, error) &&
                 engine_write(to, i, 0, first, &piece, error);
        }
    }
    free(staged);
    return ok;
}

static size_t batch_of(const struct pretraining *job)
{
    return lesser(job->plan->rbm.batch, job->examples->samples);
}

/* Steps count on from layer to layer, and take their batches as training's would. */
static bool queue_step(const struct pretraining *job, struct boltzmann *machines, uint64_t done,
                       struct error *error)
{
    const struct train_plan *plan = job->plan;
    size_t samples = job->examples->samples;
    size_t per_epoch = divide_up(samples, batch_of(job));
    struct step_request step = { .seed = plan->seed,
                                 .epoch = done / per_epoch,
                                 .number = done + 1,
                                 .shuffle = plan->shuffle,
                                 .first = done % per_epoch * batch_of(job),
                                 .rate = plan->rbm.rate };
    step.samples = lesser(samples - step.first, batch_of(job));
    return boltzmann_step(machines, done / plan->rbm.steps, plan->rbm.rounds, job->data, &step,
                          error);
}

static bool run_steps(const struct pretraining *job, struct boltzmann *machines,
                      struct error *error)
{
    uint64_t total = job->layers * job->plan->rbm.steps;
    size_t slice = 1;
    for (uint64_t done = 0; done < total && !job->pace->interrupted;) {
        double began = clock_seconds();
        for (uint64_t end = lesser(done + slice, total); done < end; done++)
            if (!queue_step(job, machines, done, error))
                return false;
        if (!device_finish(job->device, error))
            return false;
        slice =
            next_slice(slice, clock_seconds() - began, MAX_QUEUED_ROUNDS / job->plan->rbm.rounds);
        pace_report(job->pace,
                    (struct network_progress){ .fraction = (double)done / (double)total });
    }
    return true;
}

bool pretrain(const struct pretraining *job, struct error *error)
{
    struct boltzmann machines;
    struct engine_request like = { .math = job->plan->math,
                                   .f64 = job->plan->f64,
                                   .batch_rows = batch_of(job) * job->examples->steps };
    bool ok = boltzmann_create(&machines, job->device, job->network, job->layers, like, error) &&
              copy_weights(job, machines.engine, job->engine, error) &&
              run_steps(job, &machines, error) &&
              copy_weights(job, job->engine, machines.engine, error);
    boltzmann_free(&machines);
    return ok;
}
