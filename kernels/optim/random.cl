/* Counter-based random numbers, and the starts that are made of them. */

#define ROTATE(x, bits) ((x) << (bits) | (x) >> (32 - (bits)))
#define MIX(bits) (a += b, b = ROTATE(b, bits) ^ a)

/* Threefry-2x32 (Salmon et al., 2011), with the 13 rounds at which it passes BigCrush. */
INLINE vuint threefry(vuint a, vuint b, uint key0, uint key1, vuint *second)
{
    uint key2 = key0 ^ key1 ^ 0x1bd11bdau;
    a += key0, b += key1;
    MIX(13), MIX(15), MIX(26), MIX(6);
    a += key1, b += key2 + 1;
    MIX(17), MIX(29), MIX(16), MIX(24);
    a += key2, b += key0 + 2;
    MIX(13), MIX(15), MIX(26), MIX(6);
    a += key0, b += key1 + 3;
    MIX(17);
    *second = b;
    return a;
}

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
