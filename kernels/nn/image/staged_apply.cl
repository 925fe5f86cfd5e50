/* The operands of product/staged.cl, to apply a convolution to one block. Each BLOCK columns of a
 * tile are one position.
 *
 * Going back, positions that lie STRIDE apart meet the same weights. They form a lattice, of which
 * there are LATTICES_ACROSS side by side, and a tile keeps to one. */

#define SPACING (TRANSPOSED ? STRIDE : 1)
#define LATTICE_HEIGHT ((HEIGHT - 1) / SPACING + 1)
#define LATTICE_WIDTH ((WIDTH - 1) / SPACING + 1)
#define LATTICES_ACROSS (SPACING < WIDTH ? SPACING : WIDTH)

typedef struct {
    uint y, x;  /* of the lattice's corner */
    uint first; /* of the tile's positions in the lattice */
    uint depth;
} OWN(place);

INLINE OWN(place) OWN(locate)(const context *c, uint number)
{
    const uint each = TILE_ACROSS / BLOCK, tiles = (LATTICE_HEIGHT * LATTICE_WIDTH - 1) / each + 1;
    const uint lattice = SPACING == 1 ? 0 : number / tiles;
    const OWN(place) place = { lattice / LATTICES_ACROSS, lattice % LATTICES_ACROSS,
                               (number - lattice * tiles) * each, CHANNELS * REACH * REACH };
    return place;
}

/* False if the tile's pack lies outside the image. */
INLINE bool OWN(position)(OWN(place) place, uint pack, uint *y, uint *x)
{
    const uint number = place.first + pack / PACKS;
    *y = place.y + number / LATTICE_WIDTH * SPACING;
    *x = place.x + number % LATTICE_WIDTH * SPACING;
    return number < LATTICE_HEIGHT * LATTICE_WIDTH && (SPACING == 1 || (*y < HEIGHT && *x < WIDTH));
}

INLINE vreal OWN(first)(const context *c, OWN(place) place, uint line, uint pack)
{
#if TRANSPOSED
    const uint channel = line / (REACH * REACH), down = line / REACH % REACH, across = line % REACH;
    const bool inside = line < place.depth && OWN(has_weight)(place.y, down) && OWN(has_weight)(place.x, across);
    const uint at = WEIGHTS + channel * PITCH + OWN(weight_of)(place.y, down) * SIZE + OWN(weight_of)(place.x, across);
    real lanes[LANES];
    UNROLL for (uint i = 0, row = pack * LANES; i < LANES; i++, row++)
        lanes[i] = inside && (ROWS % TILE_DOWN == 0 || row < ROWS) ? c->weights[at + row * SIZE * SIZE] : 0;
    return LOAD_LANES(lanes);
#else
    const bool inside = line < ROWS && pack * LANES < place.depth;
    return inside ? *(global const vreal *)(c->weights + WEIGHTS + line * PITCH + pack * LANES) : (vreal)0;
#endif
}

INLINE vreal OWN(second)(const context *c, OWN(place) place, uint line, uint pack)
{
    uint y, x;
    return OWN(position)(place, pack, &y, &x) ? OWN(window)(c, line, y, x, pack % PACKS) : (vreal)0;
}

INLINE void OWN(finish)(const context *c, OWN(place) place, uint row, uint pack, vreal sum)
{
    uint y, x;
    if (OWN(position)(place, pack, &y, &x) && row < ROWS)
        PUT(c, (row * HEIGHT + y) * WIDTH + x, pack % PACKS, biased(c, BIAS, row, sum), 0);
}

#undef SPACING
#undef LATTICE_HEIGHT
#undef LATTICE_WIDTH
#undef LATTICES_ACROSS
