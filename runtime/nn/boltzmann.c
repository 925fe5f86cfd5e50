#include "nn/boltzmann.h"

#include "nn/boltzmann_stages.h"
#include "nn/running.h"

#include <stdlib.h>
#include <string.h>

static bool stack_layers(struct problem *stack, const struct network *network, size_t layers)
{
    struct graph *graph = &stack->graph;
    if (!graph_init(graph))
        return false;
    node_id sum =
        node_binary(graph, OP_LOAD, node_input(graph, INPUT_VARIABLES, 1), node_const(graph, 0));
    stack->network.input = network->input;
    for (size_t i = 0; stack->network.layers.count < layers; i++) {
        struct layer layer = network->layers.items[i];
        if (layer.kind != LAYER_DENSE)
            continue;
        layer.name = strdup(layer.name);
        layer.activation = node_unary(graph, OP_SIGMOID, sum);
        if (!layer.name || !LIST_PUSH(&stack->network.layers, layer)) {
            free(layer.name);
            return false;
        }
    }
    return !graph->failed;
}

bool boltzmann_create(struct boltzmann *machines, struct device *device,
                      const struct network *network, size_t layers, struct engine_request like,
                      struct error *error)
{
    *machines = (struct boltzmann){ 0 };
    like.network = &machines->stack;
    like.loss = NULL;
    like.purpose = PURPOSE_BOLTZMANN;
    return (stack_layers(&machines->stack, network, layers) || fail_memory(error)) &&
           engine_create(&machines->engine, device, &like, error);
}

void boltzmann_free(struct boltzmann *machines)
{
    engine_free(machines->engine);
    problem_free(&machines->stack);
}

bool boltzmann_step(struct boltzmann *machines, size_t layer, size_t rounds,
                    const struct resident *data, const struct step_request *step,
                    struct error *error)
{
    struct engine *engine = machines->engine;
    struct job_counts job = job_of_step(data, step, GIBBS_STREAM);
    struct job_settings settings = data->settings;
    settings.rate = step->rate / job.rows;
    bool ok = queue_pass(engine, data, job, &settings, 0, error);
    for (size_t below = 0; ok && below <= layer; below++)
        ok = queue_pass(engine, data, job, &settings, pass_of_machine(below, PASS_UP), error);

    uint32_t correlate = pass_of_machine(layer, PASS_CORRELATE);
    ok = ok && queue_pass(engine, data, job, &settings, correlate, error);
    while (ok && job.round < rounds) {
        job.round++;
        ok = queue_pass(engine, data, job, &settings, pass_of_machine(layer, PASS_DOWN), error) &&
             queue_pass(engine, data, job, &settings, pass_of_machine(layer, PASS_UP), error);
    }
    return ok && queue_pass(engine, data, job, &settings, correlate, error);
}
