/* All that does not wait for the step before is an ordinary product, over both directions at once.
 * The rest walks along the tape, as kernels/nn/lstm/walk.cl describes. */
#include "codegen/lstm_cell.h"
#include "launch/launch.h"
#include "nn/job.h"
#include "nn/layer.h"
#include "nn/product.h"
#include "nn/transposition.h"

#include <stdio.h>

#define GATES 4
#define PEEPHOLES 3
#define CPU_BUNDLE 12
#define GPU_BUNDLE 4

/* Each is listed for one direction and then for the other, so that the two lie together. */
enum { INPUT_WEIGHT, HIDDEN_WEIGHT, INPUT_BIAS, HIDDEN_BIAS, PEEPHOLE };
enum { CELL_INPUTS(AS_ENUMERATOR) };

struct plan {
    uint32_t units, directions, peepholes;
    size_t run;        /* the units, in whole packs */
    size_t columns;    /* of the tape, for each direction */
    size_t gate_step;  /* in lines, from one direction's gates to the other's */
    size_t gate_lines; /* for both */
    size_t extra_step; /* the same, for the peepholes' slopes and the output of the step before */
};

static struct plan plan_of(const struct layer *layer, bool trains, const struct geometry *g)
{
    struct plan plan = { layer->units, layer->direction == DIRECTION_BOTH ? 2 : 1,
                         layer->has_peepholes ? PEEPHOLES : 0,
                         .run = round_up(layer->units, (size_t)g->target.lanes) };
    plan.columns = plan.run * (trains ? GATES + 3 + plan.peepholes : GATES);
    plan.gate_step = round_up((size_t)GATES * plan.units, g->tile_rows);
    plan.gate_lines = plan.directions * plan.gate_step;
    if (trains)
        plan.extra_step = (size_t)plan.peepholes * plan.units + round_up(plan.units, g->block);
    return plan;
}

static bool list_parameters(parameter_list *list, const struct layer *layer, size_t number)
{
    static const char *const names[] = { "weight_ih", "weight_hh", "bias_ih", "bias_hh",
                                         "peephole" };
    size_t units = layer->units;
    const struct parameter shapes[] = {
        { .rank = 2, .shape = { GATES * units, layer->input.size }, .fan_in = units },
        { .rank = 2, .shape = { GATES * units, units }, .fan_in = units },
        { .rank = 1, .shape = { GATES * units }, .fan_in = units },
        { .rank = 1, .shape = { GATES * units }, .fan_in = units },
        { .rank = 2, .shape = { PEEPHOLES, units }, .fan_in = units },
    };
    for (int kind = 0; kind < PEEPHOLE + layer->has_peepholes; kind++)
        for (int second = 0; second <= (layer->direction == DIRECTION_BOTH); second++) {
            char suffix[32];
            (void)snprintf(suffix, sizeof suffix, "%s_l0%s", names[kind], second ? "_reverse" : "");
            if (!add_parameter(list, layer, number, suffix, shapes[kind]))
                return false;
        }
    return true;
}

static struct room measure(const struct layer *layer, const struct engine_request *request,
                           const struct geometry *geometry)
{
    struct plan plan = plan_of(layer, request->loss != NULL, geometry);
    return (struct room){ .lines = plan.gate_lines + plan.directions * plan.extra_step,
                          .tape = plan.directions * plan.columns };
}

/* One layer, while its stages are written. */
struct lstm {
    struct author *author;
    const struct placed_layer *placed;
    struct plan plan;
    struct value gates; /* of both directions; their deltas take the same lines */
    struct placement input_weights;
};

static const struct placement *parameter_of(const struct lstm *lstm, int kind, uint32_t direction)
{
    return &lstm->placed->parameters[(uint32_t)kind * lstm->plan.directions + direction];
}

static struct lstm begin_pass(struct author *author, const struct placed_layer *placed)
{
    struct lstm lstm = { author, placed,
                         plan_of(placed->layer, author->request->loss != NULL, author->geometry),
                         .input_weights = placed->parameters[INPUT_WEIGHT] };
    lstm.input_weights.rows += (uint32_t)(lstm.plan.gate_lines - lstm.plan.gate_step);
    lstm.gates = (struct value){ .size = lstm.input_weights.rows,
                                 .lines = placed->output->own_lines,
                                 .delta = placed->output->own_lines,
                                 .slope = NO_SLOPE };
    (void)snprintf(lstm.gates.name, sizeof lstm.gates.name, "gates%zu",
                   placed->output->first_layer);
    return lstm;
}

static void add_input_product(const struct lstm *lstm, enum phase phase)
{
    add_product(lstm->author,
                (struct product){ &lstm->input_weights, NULL, lstm->placed->input, &lstm->gates },
                phase);
}

static struct runs runs_of(const struct lstm *lstm, uint32_t first_run, uint32_t count,
                           size_t first_line, size_t line_step)
{
    const struct plan *plan = &lstm->plan;
    return (struct runs){ .size = plan->units,
                          .across = count,
                          .down = plan->directions,
                          .line_step = (uint32_t)line_step,
                          .column_step = (uint32_t)plan->columns,
                          .first_line = (uint32_t)first_line,
                          .first_column =
                              lstm->placed->output->tape + first_run * (uint32_t)plan->run };
}

/* The runs of the tape that follow the gates. A prediction writes over the gates instead. */
static uint32_t hidden_run(const struct lstm *lstm)
{
    return lstm->author->request->loss ? GATES : 0;
}

static uint32_t extra_run(const struct lstm *lstm)
{
    return hidden_run(lstm) + 2;
}

static void define_offset(const struct lstm *lstm, const char *name, int kind)
{
    define_text(lstm->author, name, "(direction ? %uu : %uu)",
                parameter_of(lstm, kind, lstm->plan.directions - 1)->offset,
                parameter_of(lstm, kind, 0)->offset);
}

static void define_weights(const struct lstm *lstm)
{
    const struct plan *plan = &lstm->plan;
    struct author *author = lstm->author;
    define(author, "UNITS", plan->units);
    define(author, "RUN_LENGTH", (int64_t)plan->run);
    define(author, "DIRECTIONS", plan->directions);
    define(author, "PEEPHOLES", plan->peepholes);
    define_offset(lstm, "HIDDEN_WEIGHTS", HIDDEN_WEIGHT);
    define(author, "PITCH", parameter_of(lstm, HIDDEN_WEIGHT, 0)->pitch);
    define_offset(lstm, "INPUT_BIASES", INPUT_BIAS);
    define_offset(lstm, "HIDDEN_BIASES", HIDDEN_BIAS);
    /* Without peepholes, these are never read. */
    int peephole = plan->peepholes ? PEEPHOLE : HIDDEN_WEIGHT;
    define_offset(lstm, "PEEPHOLE_WEIGHTS", peephole);
    define(author, "PEEPHOLE_PITCH", parameter_of(lstm, peephole, 0)->pitch);
}

static size_t add_packing(const struct lstm *lstm)
{
    struct author *author = lstm->author;
    const struct geometry *g = author->geometry;
    size_t reals = lstm->plan.directions * lstm->plan.run * GATES * lstm->plan.units;
    size_t packed = take_workspace(author, reals);
    begin_stage(author, PHASE_FORWARD);
    author->stage.domain = OVER_BATCH;
    author->stage.parts = (uint32_t)lesser(divide_up(reals, g->group), g->workers);
    define_weights(lstm);
    define(author, "PACKED", (int64_t)packed);
    end_stage(author, "lstm/pack");
    return packed;
}

static void add_walk(const struct lstm *lstm, enum phase phase, size_t packed)
{
    static const struct named_value cell_names[] = { CELL_INPUTS(NAMED) };
    struct author *author = lstm->author;
    const struct geometry *g = author->geometry;
    const struct layer *layer = lstm->placed->layer;
    bool is_held = g->style != STYLE_VECTOR && 2 * layer->units <= g->group;
    begin_stage(author, phase);
    struct stage *stage = &author->stage;
    stage->domain = OVER_BUNDLES;
    stage->parts = lstm->plan.directions;
    stage->bundle = is_held ? 1 : g->style == STYLE_VECTOR ? CPU_BUNDLE : GPU_BUNDLE;
    stage->scratch = is_held ? 3 * g->group + g->group / 2 : 1;
    define_weights(lstm);
    for (size_t i = 0; i < COUNT_OF(cell_names); i++)
        define(author, cell_names[i].name, (int64_t)cell_names[i].value);
    define(author, "PACKED", (int64_t)packed);
    define(author, "BUNDLE", stage->bundle);
    define(author, "BACKWARD", phase == PHASE_BACKWARD);
    define(author, "TRAINS", author->request->loss != NULL);
    define(author, "FIRST_IS_REVERSED", layer->direction == DIRECTION_REVERSE);
    define(author, "COLUMN", lstm->placed->output->tape);
    define(author, "DIRECTION_COLUMNS", (int64_t)lstm->plan.columns);
    define(author, "HIDDEN", hidden_run(lstm));
    define(author, "STATE", hidden_run(lstm) + 1);
    define(author, "EXTRA", extra_run(lstm));
    emit_lstm_cell(&author->unit, layer->has_peepholes, phase == PHASE_BACKWARD, &author->body);
    add_template_file(&author->body, "lstm/walk");
    end_stage(author, is_held ? "lstm/held" : "lstm/streamed");
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    struct lstm lstm = begin_pass(author, placed);
    write_value(author, &lstm.gates);
    add_input_product(&lstm, PHASE_FORWARD);
    add_to_tape(author, PHASE_FORWARD,
                runs_of(&lstm, 0, GATES, lstm.gates.lines, lstm.plan.gate_step));
    add_walk(&lstm, PHASE_FORWARD, add_packing(&lstm));
    add_from_tape(author, runs_of(&lstm, hidden_run(&lstm), 1, 0, lstm.plan.units), placed->output);
}

static void add_direction_gradient(const struct lstm *lstm, uint32_t direction,
                                   uint32_t extra_lines)
{
    const struct plan *plan = &lstm->plan;
    uint32_t extra = extra_lines + direction * (uint32_t)plan->extra_step;
    struct value before = { .size = plan->units, .lines = extra + plan->peepholes * plan->units };
    struct value gates = { .size = GATES * plan->units,
                           .delta = lstm->gates.delta + direction * (uint32_t)plan->gate_step };
    add_product(lstm->author,
                (struct product){ parameter_of(lstm, HIDDEN_WEIGHT, direction),
                                  parameter_of(lstm, HIDDEN_BIAS, direction), &before, &gates },
                PHASE_GRADIENT);
    add_line_sums(lstm->author, gates.delta, gates.size,
                  parameter_of(lstm, INPUT_BIAS, direction)->offset);
    for (uint32_t i = 0; i < plan->peepholes; i++) {
        const struct placement *peephole = parameter_of(lstm, PEEPHOLE, direction);
        add_line_sums(lstm->author, extra + i * plan->units, plan->units,
                      peephole->offset + i * peephole->pitch);
    }
}

/* This comes before `backward`, and leaves it the gates' deltas. */
static void gradient(struct author *author, const struct placed_layer *placed)
{
    struct lstm lstm = begin_pass(author, placed);
    const struct plan *plan = &lstm.plan;
    uint32_t extra_lines = lstm.gates.lines + (uint32_t)plan->gate_lines;
    add_to_tape(
        author, PHASE_BACKWARD,
        runs_of(&lstm, extra_run(&lstm) + plan->peepholes, 1, placed->output->delta, plan->units));
    add_walk(&lstm, PHASE_BACKWARD, 0);
    add_from_tape(author, runs_of(&lstm, 0, GATES, lstm.gates.delta, plan->gate_step), NULL);
    add_from_tape(
        author,
        runs_of(&lstm, extra_run(&lstm), plan->peepholes + 1, extra_lines, plan->extra_step), NULL);
    add_input_product(&lstm, PHASE_GRADIENT);
    for (uint32_t direction = 0; direction < plan->directions; direction++)
        add_direction_gradient(&lstm, direction, extra_lines);
}

static void backward(struct author *author, const struct placed_layer *placed)
{
    struct lstm lstm = begin_pass(author, placed);
    add_input_product(&lstm, PHASE_BACKWARD);
}

const struct layer_class lstm_class = { .multiplies = true,
                                        .off_chip = true,
                                        .is_recurrent = true,
                                        .measure = measure,
                                        .list_parameters = list_parameters,
                                        .forward = forward,
                                        .backward = backward,
                                        .gradient = gradient };
