/* Adds a product of `depth` terms to a squad's UNITS_DOWN by UNITS_ACROSS units.
 * A_SPACE holds the first operand, and A_PITCH and B_PITCH part the lines of each. The lines of the
 * first run along the depth unless it is TRANSPOSED, and those of the second only if it CORRELATES. */

#define A_OFFSET(row, k) (TRANSPOSED ? (k) * A_PITCH + (row) : (row) * A_PITCH + (k))
#define B_OFFSET(k, n) (CORRELATES ? (n) * B_PITCH + (k) : (k) * B_PITCH + (n))
#define A_AT(type, row, k) (*(A_SPACE const type *)(a + A_OFFSET(row, k)))
#define B_AT(type, k, n) (*(local const type *)(b + B_OFFSET(k, n)))

/* The pointers are to the member's own first elements, so that every offset is a constant. */
#if MATH == MATH_F32

INLINE void OWN(step)(vreal *sum, A_SPACE const real *a, local const real *b)
{
    vreal rows[UNITS_DOWN][4], packs[UNITS_ACROSS][4];
    UNROLL for (int u = 0; u < UNITS_DOWN; u++) {
        FOR_FOUR(i)
            rows[u][i] = A_AT(vreal, u * UNIT_ROWS + (TRANSPOSED ? 0 : i), TRANSPOSED ? i : 0);
        if (TRANSPOSED)
            transpose(rows[u]);
    }
    UNROLL for (int w = 0; w < UNITS_ACROSS; w++) {
        FOR_FOUR(i)
            packs[w][i] = B_AT(vreal, CORRELATES ? 0 : i, w * BLOCK + (CORRELATES ? PACKS * i : 0));
        if (CORRELATES)
            transpose(packs[w]);
    }
    FOR_UNITS(u, w) FOR_FOUR(i) {
        vreal *to = sum + (u * UNITS_ACROSS + w) * 4 + i;
        *to = FMA(rows[u][i].x, packs[w][0], *to);
        *to = FMA(rows[u][i].y, packs[w][1], *to);
        *to = FMA(rows[u][i].z, packs[w][2], *to);
        *to = FMA(rows[u][i].w, packs[w][3], *to);
    }
}

#else

INLINE void OWN(step)(vreal *sum, A_SPACE const real *a, local const real *b)
{
    vreal rows[UNITS_DOWN][2], packs[UNITS_ACROSS][4];
    UNROLL for (int h = 0; h < 2; h++) {
        const int k = 8 * h;
        UNROLL for (int u = 0; u < UNITS_DOWN; u++) {
            const float2 one = A_AT(float2, u * UNIT_ROWS, k);
            const float2 other = A_AT(float2, u * UNIT_ROWS + !TRANSPOSED, k + TRANSPOSED);
            rows[u][h] = TRANSPOSED ? (vreal)(one, other) : (vreal)(one.x, other.x, one.y, other.y);
        }
        UNROLL for (int w = 0; w < UNITS_ACROSS; w++) {
#if CORRELATES
            float2 lines[4];
            FOR_FOUR(i)
                lines[i] = B_AT(float2, k, w * BLOCK + PACKS * i);
            packs[w][2 * h] = (vreal)(lines[0].x, lines[1].x, lines[2].x, lines[3].x);
            packs[w][2 * h + 1] = (vreal)(lines[0].y, lines[1].y, lines[2].y, lines[3].y);
#else
            packs[w][2 * h] = B_AT(vreal, k, w * BLOCK);
            packs[w][2 * h + 1] = B_AT(vreal, k + 1, w * BLOCK);
#endif
        }
    }
    FOR_UNITS(u, w)
        multiply_on_tensor_cores(sum + (u * UNITS_ACROSS + w) * 4, rows[u], packs[w]);
}

#endif

INLINE void OWN(multiply)(vreal *sum, A_SPACE const real *a, local const real *b, int depth)
{
    a += A_OFFSET(unit_row(0), first_depth());
    b += B_OFFSET(first_depth(), loaded_pack(CORRELATES) * (CORRELATES ? 1 : LANES));
    _Pragma("unroll 4")
    for (int k = 0; k < depth; k += DEPTH_STEP) {
        OWN(step)(sum, a, b);
        a += A_OFFSET(0, DEPTH_STEP);
        b += B_OFFSET(DEPTH_STEP, 0);
    }
}

#undef A_OFFSET
#undef B_OFFSET
#undef A_AT
#undef B_AT
