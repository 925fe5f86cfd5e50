/* The objective at given points. A pack is LANES points, and arrays are [element][pack]. */

/* With no directions, `derivatives` gets the gradients. Otherwise it gets that many rows of each
 * Hessian, starting from `first_direction`. */
kernel void evaluate(global const vreal *x, global const real *params, global vreal *values,
                     global vreal *derivatives, int packs, int first_direction, int directions)
{
    int item = get_global_id(0);
    if (directions == 0 && item < packs)
        values[item] = objective_evaluate(x + item, params, packs, derivatives + item);
#if HESSIAN
    int direction = item / packs;
    int pack = item - direction * packs;
    if (direction < directions)
        objective_hessian_row(x + pack, params, packs, first_direction + direction,
                              derivatives + direction * VARIABLES * packs + pack);
#endif
}
