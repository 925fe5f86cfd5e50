/* Writes a network's source: copies of the templates in kernels/nn, each with its parameters. */
#ifndef SCREE_NN_STAGE_H
#define SCREE_NN_STAGE_H

#include "codegen/emit.h"
#include "nn/layout.h"

enum phase {
    PHASE_FORWARD, /* with the loss */
    PHASE_BACKWARD,
    PHASE_GRADIENT,
    PHASE_REDUCE,
    PHASE_TALLY
};

/* What has `parts` items. Only stages over spans have lines, or share a launch in a chain. */
enum domain {
    OVER_SPANS,
    OVER_BUNDLES, /* of sequences; c->home is the bundle's number */
    OVER_BATCH
};

struct stage {
    enum phase phase;
    uint32_t span, parts;
    size_t scratch; /* packs of local memory */
    bool closes;    /* it has an OWN(close) */
    enum domain domain;
    uint32_t bundle; /* the most sequences in one */
    uint32_t pass;
};

/* Running out of memory sets body.failed. */
struct author {
    const struct engine_request *request;
    const struct geometry *geometry;
    const struct network_layout *layout;
    struct unit unit, loss_unit;
    struct text body, undefines;
    struct stage stage; /* the one being written */
    LIST(struct stage) stages;
    size_t workspace; /* reals */
    uint32_t pass;    /* that new stages belong to; it only rises. The host runs one at a time. */
};

/* These hold until the next copy is made. */
void define(struct author *author, const char *name, int64_t value);
void define_text(struct author *author, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* Defines PUT as the function that stores a value, or its delta. */
void define_put(struct author *author, const struct value *value, bool delta);

/* Writes those two functions. */
void write_value(struct author *author, const struct value *value);

/* Gives the offset of `reals` of c->workspace, which begin as zeros and are aligned for packs. */
size_t take_workspace(struct author *author, size_t reals);

/* Appends kernels/nn/NAME.cl. */
void add_template_file(struct text *out, const char *name);

/* The same, for the body; and forgets its parameters. */
void copy_template(struct author *author, const char *name);

/* Between these two, define the parameters, and change `stage` if the usual span or parts do not
 * suit. Stage n is named stageN. */
void begin_stage(struct author *author, enum phase phase);
void end_stage(struct author *author, const char *template_name);

/* For a stage whose teams each take a pack of rows of this size: its SIZE, SIDE and parts. */
void share_rows(struct author *author, uint32_t size);

#endif
