/* How the R-forward pass stores a value's tangent: its rate of change along the direction.
 *
 *   TANGENT  its first line
 *   SLOPE    as in value.cl. A slope holds the dropout masks, so it is their R-operator too. */

INLINE void OWN(put)(const context *c, ordinal feature, ordinal pack, vreal tangent, vreal *held)
{
#if SLOPE != NO_SLOPE
    tangent = tangent == 0 ? (vreal)0 : tangent * *slot(c, SLOPE + feature, pack);
#endif
    *slot(c, TANGENT + feature, pack) = tangent;
}

/* For a tangent that is the sum of two terms. */
INLINE void OWN(first_put)(const context *c, ordinal feature, ordinal pack, vreal term, vreal *held)
{
    *slot(c, TANGENT + feature, pack) = term;
}

INLINE void OWN(second_put)(const context *c, ordinal feature, ordinal pack, vreal term, vreal *held)
{
    OWN(put)(c, feature, pack, *slot(c, TANGENT + feature, pack) + term, held);
}
