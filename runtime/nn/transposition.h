/* Stages that turn lines into rows, whose features lie together, and back. */
#ifndef SCREE_NN_TRANSPOSITION_H
#define SCREE_NN_TRANSPOSITION_H

#include "nn/stage.h"

/* Runs of `size` features: `across` that follow each other, and `down` of those. On the tape each
 * run is padded to whole packs. */
struct runs {
    uint32_t size, across, down;
    uint32_t line_step, column_step; /* going down */
    uint32_t first_line, first_column;
};

/* Writes a value as rows of c->outputs. */
void add_scatter(struct author *author, const struct value *value);

void add_to_tape(struct author *author, enum phase phase, struct runs runs);

/* Going forward this PUTs `value`, from whose start the lines then count; going back it is NULL. */
void add_from_tape(struct author *author, struct runs runs, const struct value *value);

#endif
