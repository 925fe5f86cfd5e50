#include "nn/geometry.h"

#include "launch/launch.h"
#include "nn/layer.h"

#define GPU_LANES 4
#define GPU_PACKS 8
#define STAGED_SQUADS 8
#define CPU_PACKS 2

#define PREDICTED_BYTES (32 << 20) /* of activations, in a batch that scree chooses */
#define MAX_PREDICTED_ROWS 65536

#define CPU_SPAN_ROWS 64              /* keeps a wide layer's input in the second cache */
#define CPU_REVISIT_BYTES (256 << 10) /* of weights, whose gradient then stays there too */
#define CPU_REVISITORS 8              /* for each core, so that a slow one can be given less */
#define CPU_SPLIT_WORK 1000000        /* from here on, a layer is worth a launch of its own */
#define CPU_REUSE 4                   /* multiplications for each weight and row */
#define CHIP_REVISITORS 2             /* for each compute unit */
#define SLICE_WEIGHTS 4096            /* a group's share of a partial gradient */
#define LEAST_SLICE_BLOCKS 8

bool geometry_begin(struct geometry *geometry, const struct device *device,
                    const struct engine_request *request, enum style style, uint32_t squads,
                    struct error *error)
{
    const struct device_info *info = device_describe(device);
    struct target target;
    if (!choose_target(&target, device, request->f64, 0, error))
        return false;
    bool is_vector = style == STYLE_VECTOR;
    if (!is_vector || target.lanes < 2)
        target.lanes = GPU_LANES;
    bool has_tensor_cores = !is_vector && !request->f64 && info->nvidia_capability >= 80;
    *geometry =
        (struct geometry){ .style = style,
                           .target = target,
                           .math = has_tensor_cores ? request->math : MATH_F32,
                           .workers = info->compute_units ? info->compute_units : 1,
                           .local_bytes = info->local_bytes,
                           .buffer_bytes = info->max_buffer_bytes,
                           .group = SQUAD_SIZE * (style == STYLE_CHIP ? squads : STAGED_SQUADS),
                           .packs = is_vector ? CPU_PACKS : GPU_PACKS,
                           .tile_rows = UNIT_ROWS,
                           .span = 1,
                           .parts = 1,
                           .joins = !request->layer_by_layer };
    geometry->reads_f64 = request->f64 || (info->kind == DEVICE_CPU && info->has_f64);
    geometry->block = geometry->packs * (uint32_t)target.lanes;
    if (is_vector) {
        geometry->group = 1;
        /* There are 32 registers of 64 bytes, but only 16 of 32. */
        geometry->tile_rows = pack_bytes(geometry) == 64 ? 8 : 6;
    }
    return true;
}

size_t pack_bytes(const struct geometry *geometry)
{
    return (size_t)geometry->target.lanes * real_size(geometry->target.f64);
}

static size_t most_partials(const struct geometry *g, size_t weights)
{
    size_t fitting = g->buffer_bytes / (weights * real_size(g->target.f64));
    return fitting ? fitting : 1;
}

static void finish_vector(struct geometry *g, const struct engine_request *request,
                          const struct network_layout *layout)
{
    /* Where weights are used many times for each row, it is the lines that fill the cache. Each
     * core then takes one block at a time through every stage, in the same lines. */
    bool reuses = layout->work >= (size_t)CPU_REUSE * layout->weights && !request->keeps_lines;
    uint32_t usual = reuses ? 1 : (uint32_t)divide_up(CPU_SPAN_ROWS, g->block);
    g->span = (uint32_t)lesser(usual, divide_up(g->blocks, g->workers));
    bool cores_idle = 2 * g->blocks <= g->workers;
    if (!g->joins || (cores_idle && layout->work >= CPU_SPLIT_WORK)) {
        g->joins = false;
        g->parts = g->workers;
        return;
    }
    uint32_t spans = (uint32_t)divide_up(g->blocks, g->span);
    bool is_small = layout->weights * real_size(g->target.f64) <= CPU_REVISIT_BYTES;
    if (reuses)
        g->revisitors = (uint32_t)lesser(spans, g->workers);
    else if (!request->keeps_lines && (!request->loss || (is_small && spans >= 4 * g->workers)))
        g->revisitors = (uint32_t)lesser(spans, (size_t)CPU_REVISITORS * g->workers);
}

/* A long batch and few weights would leave most of a GPU idle, so the batch is sliced. */
static void finish_staged(struct geometry *g, size_t weights)
{
    size_t slices = lesser(g->blocks / LEAST_SLICE_BLOCKS,
                           (size_t)4 * g->workers / divide_up(weights, SLICE_WEIGHTS));
    slices = lesser(slices, most_partials(g, weights));
    if (slices >= 4)
        g->gradient_span = (uint32_t)divide_up(g->blocks, slices);
}

void geometry_finish(struct geometry *geometry, const struct engine_request *request,
                     const struct network_layout *layout)
{
    size_t lines = layout->lines;
    size_t rows = request->batch_rows;
    if (!rows && is_recurrent(&request->network->network))
        rows = MAX_PREDICTED_ROWS; /* a guess, since the sequences set the real size */
    if (!rows) {
        /* The inputs may be twice as wide as their lines, and the rows are rounded up. */
        size_t bytes = lesser(PREDICTED_BYTES, geometry->buffer_bytes / 4);
        rows = lesser(bytes / (lines * real_size(request->f64)), MAX_PREDICTED_ROWS);
        rows = round_up(rows ? rows : 1, geometry->block);
    }
    geometry->batch_rows = rows;
    geometry->blocks = geometry->gradient_span = (uint32_t)divide_up(rows, geometry->block);
    if (geometry->style == STYLE_VECTOR)
        finish_vector(geometry, request, layout);
    else if (geometry->style == STYLE_STAGED)
        finish_staged(geometry, layout->weights);
    else
        geometry->revisitors =
            (uint32_t)lesser(geometry->blocks, (size_t)CHIP_REVISITORS * geometry->workers);
    if (request->loss)
        geometry->revisitors =
            (uint32_t)lesser(geometry->revisitors, most_partials(geometry, layout->weights));
    if (geometry->revisitors)
        geometry->gradient_span = geometry->span;
}

bool has_partials(const struct geometry *geometry)
{
    return geometry->revisitors || geometry->gradient_span < geometry->blocks;
}

uint32_t count_partials(const struct geometry *geometry, uint32_t blocks)
{
    size_t spans = divide_up(blocks, geometry->gradient_span);
    return (uint32_t)(geometry->revisitors ? lesser(spans, geometry->revisitors) : spans);
}

uint32_t count_homed_blocks(const struct geometry *geometry, uint32_t blocks)
{
    return geometry->revisitors
               ? (uint32_t)lesser(blocks, (size_t)geometry->revisitors * geometry->span)
               : blocks;
}
