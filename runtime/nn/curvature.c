#include "nn/curvature.h"

#include "launch/launch.h"
#include "nn/layer.h"
#include "nn/running.h"
#include "nn/tangents.h"

#define HELD_BYTES (512 << 20) /* of activations */
#define LINES_FOR_UNIT 5       /* at most: a value, slope, delta, tangent and target */
#define PADDING_LINES 64

bool check_r_operators(const struct network *network, struct error *error)
{
    for (size_t i = 0; i < network->layers.count; i++) {
        const struct layer *layer = &network->layers.items[i];
        if (class_of(layer)->tangent || class_of(layer)->mask)
            continue;
        error_set(error, ERROR_INPUT, layer->span,
                  "the layer '%s' has no R-operator, which Gauss-Newton products and hessian-free "
                  "need",
                  layer->name);
        error_hint(error, "dense, dropout and softmax have one; train others with adam, momentum "
                          "or sgd");
        return false;
    }
    return true;
}

size_t rows_that_fit(const struct network *network, const struct device *device, bool f64,
                     size_t rows)
{
    size_t lines = (size_t)network->input.size + PADDING_LINES;
    for (size_t i = 0; i < network->layers.count; i++)
        lines += (size_t)LINES_FOR_UNIT * network->layers.items[i].output.size + PADDING_LINES;
    size_t bytes = lesser(HELD_BYTES, device_describe(device)->max_buffer_bytes / 2);
    return lesser(rows, divide_up(bytes, lines * real_size(f64)));
}

/* Of this rank's share. */
static size_t rows_of(const struct engine *engine, const struct subsample *sample)
{
    return own_share(engine, sample->samples).count * sample->data->job.steps;
}

size_t count_pieces(const struct engine *engine, const struct subsample *sample)
{
    return divide_up(rows_of(engine, sample), engine->geometry.batch_rows);
}

/* No row depends on another, so a piece may end within a sequence. */
static bool queue_piece(struct engine *engine, const struct subsample *sample, size_t piece,
                        enum curvature_pass pass, struct error *error)
{
    size_t most = engine->geometry.batch_rows;
    struct job_counts job = job_of_step(sample->data, &sample->step, MASK_STREAM);
    size_t first = sample->first + own_share(engine, sample->samples).first;
    job.mask_row = (uint32_t)(first * job.steps + piece * most);
    job.first_row += job.mask_row;
    job.rows = (uint32_t)lesser(rows_of(engine, sample) - piece * most, most);
    job.round = (uint32_t)piece;
    struct job_settings settings = sample->data->settings;
    settings.share = 1 / (double)sample->samples;
    return queue_pass(engine, sample->data, job, &settings, pass, error);
}

static bool sum_over_ranks(struct engine *engine, const struct subsample *sample,
                           struct error *error)
{
    return sum_plane(engine, engine->planes[PLANE_SUM], 0, rows_of(engine, sample) > 0, NULL,
                     error);
}

bool engine_loss(struct engine *engine, const struct subsample *sample, bool with_gradient,
                 double *loss, struct error *error)
{
    double hits = 0;
    *loss = 0;
    for (size_t piece = 0; piece < count_pieces(engine, sample); piece++)
        if (!queue_piece(engine, sample, piece, PASS_FORWARD, error) ||
            (with_gradient && !queue_piece(engine, sample, piece, PASS_BACKWARD, error)) ||
            (engine->queued == MAX_QUEUED_STEPS && !add_scores(engine, loss, &hits, error)))
            return false;
    return add_scores(engine, loss, &hits, error) && sum_scores(engine, loss, &hits, error) &&
           (!with_gradient || sum_over_ranks(engine, sample, error));
}

static bool queue_unscored(struct engine *engine, const struct subsample *sample, size_t piece,
                           struct error *error)
{
    bool ok = queue_piece(engine, sample, piece, PASS_FORWARD, error);
    engine->queued = 0;
    return ok;
}

bool engine_hold(struct engine *engine, const struct subsample *sample, struct error *error)
{
    return count_pieces(engine, sample) != 1 || queue_unscored(engine, sample, 0, error);
}

bool engine_multiply_piece(struct engine *engine, const struct subsample *sample, size_t piece,
                           struct error *error)
{
    return (count_pieces(engine, sample) == 1 || queue_unscored(engine, sample, piece, error)) &&
           queue_piece(engine, sample, piece, PASS_TANGENT, error) &&
           queue_piece(engine, sample, piece, PASS_BACKWARD, error);
}

bool engine_multiply(struct engine *engine, const struct subsample *sample, struct error *error)
{
    for (size_t piece = 0; piece < count_pieces(engine, sample); piece++)
        if (!engine_multiply_piece(engine, sample, piece, error))
            return false;
    return sum_over_ranks(engine, sample, error);
}

bool engine_release(struct engine *engine, struct error *error)
{
    return buffer_write_reals(engine->planes[0], engine->request.f64,
                              (size_t)2 * engine->layout.weights, 1, &(double){ 0 }, error);
}
