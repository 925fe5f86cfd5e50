/* Where a network's weights and activations lie on the device.
 *
 * Products work on whole tiles, so weights and lines are padded. Padding is 0, and stays so. */
#ifndef SCREE_NN_LAYOUT_H
#define SCREE_NN_LAYOUT_H

#include "nn/geometry.h"

enum { NO_SLOPE = -1, SLOPE_HELD = -2 };

/* A parameter among the weights, as a matrix. A vector is one row. */
struct placement {
    uint32_t offset, rows, columns, pitch;
    uint32_t first_held; /* on chip: the first of the registers that sum its gradient */
};

/* The input, or a layer's output. A layer that works by element changes the value before it. */
struct value {
    char name[32]; /* which begins those of its functions */
    uint32_t size;
    size_t first_layer, end_layer; /* those that make it */
    bool has_delta;                /* the loss's slope in it is needed */
    bool is_activated, is_masked;
    uint32_t lines, delta; /* the first of each */
    uint32_t tangent;      /* likewise, for a curvature; as a rule, they are the delta's */
    int32_t slope;         /* the first line, NO_SLOPE or SLOPE_HELD */
    uint32_t first_held;
    uint32_t own_lines, tape; /* where its first layer's room begins */
};

struct network_layout {
    parameter_list parameters;
    LIST(struct placement) placements; /* one for each parameter */
    LIST(struct value) values;
    uint32_t weights, lines, targets; /* two counts, and a first line */
    uint32_t held;                    /* packs of registers */
    uint32_t tape;                    /* reals for each row */
    size_t work;                      /* multiplications for each row, going forward */
};

/* Free the layout even after a failure. */
bool network_layout_make(struct network_layout *layout, const struct engine_request *request,
                         const struct geometry *geometry, struct error *error);
void network_layout_free(struct network_layout *layout);

bool fits_on_chip(const struct network_layout *layout, const struct geometry *geometry);

#endif
