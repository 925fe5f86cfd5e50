/* The gates of an LSTM, generated from their formulas. */
#ifndef SCREE_CODEGEN_LSTM_CELL_H
#define SCREE_CODEGEN_LSTM_CELL_H

#include "codegen/emit.h"

/* The elements of its argument: the four gates' sums in PyTorch's order, the cell's state before,
 * the three peepholes, and the loss's slopes in the two results. */
#define CELL_INPUTS(X)                                                                             \
    X(CELL_GATES)                                                                                  \
    X(CELL_FORGET)                                                                                 \
    X(CELL_CANDIDATE)                                                                              \
    X(CELL_OUTPUT)                                                                                 \
    X(CELL_BEFORE)                                                                                 \
    X(CELL_PEEPHOLES)                                                                              \
    X(CELL_PEEP_FORGET)                                                                            \
    X(CELL_PEEP_OUTPUT)                                                                            \
    X(CELL_HIDDEN_DELTA)                                                                           \
    X(CELL_STATE_DELTA)                                                                            \
    X(CELL_INPUT_COUNT)

/* void OWN(cell)(const vreal *in, vreal *out). It gives the output and the new state or, going
 * `backward`, the loss's slope in each input. */
void emit_lstm_cell(struct unit *unit, bool has_peepholes, bool backward, struct text *out);

#endif
