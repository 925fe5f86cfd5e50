/* The gradient of a convolution's biases, on a CPU: the sum of each channel's deltas. */

DEFINE_STAGE
{
    for (size_t first = part * LANES; first < ROWS; first += PARTS * LANES) {
        real sums[LANES] = { 0 };
        for (size_t i = 0; i < LANES && first + i < ROWS; i++)
            for (size_t block = 0; block < c->blocks; block++) {
                global const vreal *lines = slot(c, DELTA + (first + i) * POSITIONS, block * PACKS);
                vreal total = 0;
                for (size_t at = 0; at < POSITIONS; at++) {
                    vreal line = lines[at * PACKS];
                    UNROLL for (int pack = 1; pack < PACKS; pack++)
                        line += lines[at * PACKS + pack];
                    total += line;
                }
                sums[i] += sum_lanes(total);
            }
        deposit(c, BIAS + first, LOAD_LANES(sums));
    }
}
