/* What the two forms of an LSTM's time loop share. An item walks a bundle of sequences in one
 * direction, which is its part; if it is BACKWARD, it takes the deltas the opposite way.
 *
 * A direction has DIRECTION_COLUMNS of each row of the tape, from COLUMN on, in runs of RUN_LENGTH:
 *   0 to 3   the inputs' share of each gate; if it TRAINS, then the whole sum, and then its delta
 *   HIDDEN   the output
 *   STATE    the cell's state; on the way back, the delta that is carried
 *   EXTRA    the slope of each of the PEEPHOLES; and then a run that brings the output's delta, and
 *            takes away the output of the step before
 *
 *   HIDDEN_WEIGHTS, INPUT_BIASES, HIDDEN_BIASES, PEEPHOLE_WEIGHTS   offsets, given `direction`
 *   PITCH, PEEPHOLE_PITCH   of the two matrices
 *   PACKED                  where pack.cl leaves its copy */

typedef struct {
    global real *start; /* the first row that is visited */
    uint length;
} OWN(path);

/* From one visited row to the next. */
INLINE long OWN(stride)(uint direction)
{
    return (direction || FIRST_IS_REVERSED) != BACKWARD ? -TAPE_PITCH : TAPE_PITCH;
}

/* c->sequences has a first row and a length for each, the longest first; without it all are alike. */
INLINE OWN(path) OWN(find_path)(const context *c, uint sequence, uint direction)
{
    const uint first = c->sequences ? c->sequences[2 * sequence] : sequence * c->job.steps;
    const uint length = c->sequences ? c->sequences[2 * sequence + 1] : c->job.steps;
    global real *row = tape(c, OWN(stride)(direction) < 0 ? first + length - 1 : first);
    OWN(path) path = { row + COLUMN + direction * DIRECTION_COLUMNS, length };
    return path;
}
