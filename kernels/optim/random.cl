/* Random starts. */

/* One variable's coordinate. With no range to fill, it lies within 2^-5 to 2^10 times its scale
 * from its centre. Even starts take that power from `shared`, so that all their variables agree. */
INLINE vreal draw_coordinate(global const real *box, int i, vuint start, vuint shared, uint key0,
                             uint key1)
{
    vuint own;
    vuint bits = threefry(start, (vuint)(uint)i, key0, key1, &own);
    vreal u = TO_VREAL(bits >> 8) * REAL(0x1p-24);
    real lower = BOX(BOX_LOWER, i), upper = BOX(BOX_UPPER, i);
    vreal x = (1 - u) * BOX(BOX_FROM, i) + u * BOX(BOX_TO, i);
    if (BOX(BOX_OPEN, i) != 0) {
        vuint power = ((start & 1) != 0 ? own : shared) >> 28;
        vreal offset = (2 * u - 1) * TO_VREAL((vuint)1 << power) * (BOX(BOX_SCALE, i) / 32);
        x = BOX(BOX_FROM, i) + offset;
        x = x < lower || x > upper ? BOX(BOX_FROM, i) - offset : x;
    }
    return AT_MOST(AT_LEAST(x, lower), upper);
}
