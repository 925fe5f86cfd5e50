/* How a batch is cut up for a device. kernels/nn/common.cl explains packs, blocks and spans. */
#ifndef SCREE_NN_GEOMETRY_H
#define SCREE_NN_GEOMETRY_H

#include "codegen/target.h"
#include "nn/engine.h"

#define SQUAD_SIZE 32
#define UNIT_ROWS 16

enum style {
    STYLE_VECTOR, /* a CPU: groups of one, with tiles in vector registers */
    STYLE_STAGED, /* a GPU: activations in global memory, and tiles in local */
    STYLE_CHIP    /* a GPU: a block stays in local memory from its input to its gradient */
};

struct geometry {
    enum style style;
    struct target target;
    enum math_mode math;
    bool reads_f64;   /* data may be stored so: a CPU then needs no copy of it */
    uint32_t workers; /* cores, or compute units */
    size_t local_bytes, buffer_bytes;
    uint32_t group, packs;
    uint32_t block;     /* rows */
    uint32_t tile_rows; /* of weights, which a product takes together */

    size_t batch_rows;
    uint32_t blocks; /* in a whole batch */
    uint32_t span;   /* of the stages that have no wish of their own */
    uint32_t parts;  /* into which a CPU cuts such a stage */
    bool joins;      /* stages may share a launch */

    /* If not 0, this many groups each take span after span through every stage. */
    uint32_t revisitors;
    uint32_t gradient_span;
};

/* Sets what does not depend on the network. `squads` counts only for STYLE_CHIP. */
bool geometry_begin(struct geometry *geometry, const struct device *device,
                    const struct engine_request *request, enum style style, uint32_t squads,
                    struct error *error);

struct network_layout;

/* Sets the rest. */
void geometry_finish(struct geometry *geometry, const struct engine_request *request,
                     const struct network_layout *layout);

/* Whether the weights' gradient is summed in parts, which a last launch adds up. */
bool has_partials(const struct geometry *geometry);

/* How many partial gradients a batch of this many blocks fills. */
uint32_t count_partials(const struct geometry *geometry, uint32_t blocks);

/* How many of its blocks have their own lines. */
uint32_t count_homed_blocks(const struct geometry *geometry, uint32_t blocks);

size_t pack_bytes(const struct geometry *geometry);

#endif
