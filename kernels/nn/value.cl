/* How a layer's output is stored, and the delta that comes back to it.
 *
 *   VALUE, DELTA  their first lines
 *   SLOPE         the first line of the slopes, which may be DELTA; or NO_SLOPE, or SLOPE_HELD
 *   ACTIVATED     whether there is an OWN(activation)
 *   DROPOUTS      a call of drop() for each dropout layer that follows */

INLINE void OWN(put)(const context *c, ordinal feature, ordinal pack, vreal y, vreal *held)
{
    vreal slope = 1;
#if ACTIVATED
    y = OWN(activation)(y, c->params, &slope);
#endif
    DROPOUTS
    *slot(c, VALUE + feature, pack) = y;
#if SLOPE == SLOPE_HELD
    *held = slope;
#elif SLOPE != NO_SLOPE
    *slot(c, SLOPE + feature, pack) = slope;
#endif
}

INLINE void OWN(put_delta)(const context *c, ordinal feature, ordinal pack, vreal delta, vreal *held)
{
#if SLOPE == SLOPE_HELD
    delta = delta == 0 ? (vreal)0 : delta * *held;
#elif SLOPE != NO_SLOPE
    delta = delta == 0 ? (vreal)0 : delta * *slot(c, SLOPE + feature, pack);
#endif
    *slot(c, DELTA + feature, pack) = delta;
}
