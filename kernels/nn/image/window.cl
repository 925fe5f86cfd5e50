/* Which lines and weights meet in a convolution. runtime/nn/convolution.h explains the parameters.
 *
 * Along each axis, a coordinate of the result has REACH taps. Going back, those are only the weights
 * whose windows, STRIDE apart, fall on it. Coordinates before the image wrap round to large ones. */

INLINE uint OWN(source_of)(uint coordinate, uint tap)
{
    return TRANSPOSED ? (coordinate + PADDING) / STRIDE - tap : coordinate * STRIDE + tap - PADDING;
}

/* A tap may have no weight, and then this is SIZE or more. */
INLINE uint OWN(weight_of)(uint coordinate, uint tap)
{
    return TRANSPOSED ? (coordinate + PADDING) % STRIDE + tap * STRIDE : tap;
}

INLINE bool OWN(has_weight)(uint coordinate, uint tap)
{
    return !TRANSPOSED || SIZE % STRIDE == 0 || OWN(weight_of)(coordinate, tap) < SIZE;
}

INLINE bool OWN(meets)(uint coordinate, uint tap, uint side)
{
    return (!TRANSPOSED && PADDING == 0) ||
           (OWN(source_of)(coordinate, tap) < side && OWN(has_weight)(coordinate, tap));
}

/* A pack of the source at one position of the result, for term (channel, tap down, tap across). */
INLINE vreal OWN(window)(const context *c, uint term, uint y, uint x, uint pack)
{
    const uint channel = term / (REACH * REACH), down = term / REACH % REACH, across = term % REACH;
    if (term >= CHANNELS * REACH * REACH || !OWN(meets)(y, down, SOURCE_HEIGHT) ||
        !OWN(meets)(x, across, SOURCE_WIDTH))
        return 0;
    const uint line = (channel * SOURCE_HEIGHT + OWN(source_of)(y, down)) * SOURCE_WIDTH + OWN(source_of)(x, across);
    return *slot(c, SOURCE + line, pack);
}
