/* How a layer of a stack of Boltzmann machines is stored: as the hidden units of the machine below it,
 * and as the visible units of the one above.
 *
 *   VALUE, DELTA  the first lines of the probabilities, and of the states that are drawn from them
 *   IS_INPUT      whether the data gives it, and no machine */

INLINE vreal OWN(probability)(const context *c, vreal sum)
{
    vreal unused;
    return OWN(activation)(sum, c->params, &unused);
}

/* Rows past the batch's end are 0, and so add nothing to a correlation. */
INLINE void OWN(put)(const context *c, ordinal feature, ordinal pack, vreal sum, vreal *held)
{
#if IS_INPUT
    *slot(c, VALUE + feature, pack) = sum;
#else
    const vuint rows = rows_of(c, pack);
    const vreal p = TO_VMASK(rows < c->job.rows) ? OWN(probability)(c, sum) : (vreal)0;
    vuint unused;
    const vuint bits = threefry(rows, (vuint)(uint)feature, c->job.mask_key,
                                c->job.mask_key_high + c->job.round, &unused);
    *slot(c, VALUE + feature, pack) = p;
    *slot(c, DELTA + feature, pack) = TO_VREAL(bits >> 8) * REAL(0x1p-24) < p ? (vreal)1 : (vreal)0;
#endif
}

/* A reconstruction takes the place of what it reconstructs. */
INLINE void OWN(put_delta)(const context *c, ordinal feature, ordinal pack, vreal sum, vreal *held)
{
    *slot(c, VALUE + feature, pack) = OWN(probability)(c, sum);
}
