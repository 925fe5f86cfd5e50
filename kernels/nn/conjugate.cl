/* Conjugate gradients on phi(x) = x'(G + damping I)x/2 + g'x. runtime/nn/conjugate.h explains them.
 *
 * Between two products, an iteration runs measure, advance and turn. Each group has a
 * stretch of every vector, and leaves its part of the sums for the next kernel to add up. Iteration 0
 * takes a whole step along the warm start. Once a record does not say GOES_ON, nothing changes. */

typedef JOIN(REAL_NAME, 4) four; /* sums that are taken together */

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define WORK_ITEM (GROUP > 1 ? (uint)get_local_id(0) : 0u)
#define STRETCH_START(group) (uint)((ulong)(group) * packs / get_num_groups(0))
#define FOR_STRETCH(i) \
    for (uint i = STRETCH_START(get_group_id(0)) + WORK_ITEM, end = STRETCH_START(get_group_id(0) + 1); \
         i < end; i += GROUP)

/* The direction follows the weights, and the flag that halts the products follows that. */
#define ITERATION_ARGUMENTS                                                                       \
    global vreal *weights, global const vreal *product, global const vreal *gradient,             \
    global vreal *solution, global vreal *residual, global vreal *kept, global four *curvatures,  \
    global four *sums, global iterate *records, uint packs, uint iteration, real damping
#define DIRECTION(i) weights[packs + (i)]
#define HAS_STOPPED (iteration > 0 && records[iteration - 1].verdict != GOES_ON)

INLINE real sum_lanes(vreal v)
{
    real lanes[LANES], total = 0;
    JOIN(vstore, LANES)(v, 0, lanes);
    for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    return total;
}

INLINE four sum_in_group(four own, local four *scratch)
{
#if GROUP > 1
    scratch[WORK_ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = GROUP / 2; gap > 0; gap /= 2) {
        if (WORK_ITEM < gap)
            scratch[WORK_ITEM] += scratch[WORK_ITEM + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    own = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return own;
}

INLINE void leave_part(global four *parts, four own, local four *scratch)
{
    own = sum_in_group(own, scratch);
    if (WORK_ITEM == 0)
        parts[get_group_id(0)] = own;
}

INLINE four add_parts(global const four *parts, local four *scratch)
{
    four own = 0;
    for (uint group = WORK_ITEM; group < get_num_groups(0); group += GROUP)
        own += parts[group];
    return sum_in_group(own, scratch);
}

INLINE bool can_step(real curvature)
{
    return curvature > 0 && curvature <= REAL_MAX;
}

KERNEL measure(ITERATION_ARGUMENTS)
{
    local four scratch[GROUP];
    if (HAS_STOPPED)
        return;
    vreal curvature = 0;
    FOR_STRETCH(i)
        curvature += DIRECTION(i) * (product[i] + damping * DIRECTION(i));
    leave_part(curvatures, (four)sum_lanes(curvature), scratch);
}

KERNEL advance(ITERATION_ARGUMENTS)
{
    local four scratch[GROUP];
    if (HAS_STOPPED)
        return;
    const real curvature = add_parts(curvatures, scratch).x;
    if (iteration > 0 && !can_step(curvature))
        return;
    const real stride = iteration > 0 ? records[iteration - 1].residual / curvature : 1;
    vreal rr = 0, xg = 0, xr = 0, gg = 0;
    FOR_STRETCH(i) {
        const vreal p = DIRECTION(i), g = gradient[i];
        const vreal x = (iteration > 0 ? solution[i] : (vreal)0) + stride * p;
        const vreal r = (iteration > 0 ? residual[i] : -g) - stride * (product[i] + damping * p);
        solution[i] = x;
        residual[i] = r;
        if (kept)
            kept[i] = x;
        rr += r * r, xg += x * g, xr += x * r, gg += g * g;
    }
    leave_part(sums, (four)(sum_lanes(rr), sum_lanes(xg), sum_lanes(xr), sum_lanes(gg)), scratch);
}

INLINE bool has_slowed(global const iterate *records, uint iteration, real phi)
{
    const uint window = max(10u, iteration / 10);
    return iteration >= window && phi < 0 &&
           (phi - records[iteration - window].phi) / phi < REAL(0.0005) * window;
}

KERNEL turn(ITERATION_ARGUMENTS)
{
    local four scratch[GROUP];
    if (HAS_STOPPED)
        return;
    const real curvature = add_parts(curvatures, scratch).x;
    const four total = add_parts(sums, scratch);
    /* The residual is -g - (G + damping I)x, so phi needs no product of its own. */
    iterate now = { GOES_ON, total.x, (total.y - total.z) / 2, total.y };
    if (!(total.w <= REAL_MAX))
        now.verdict = BAD_GRADIENT;
    else if (iteration > 0 && !can_step(curvature))
        now.verdict = curvature == 0 ? UNDERFLOWED : curvature < 0 ? BAD_CURVATURE : OVERFLOWED;
    else if (!(now.residual <= REAL_MAX))
        now.verdict = BAD_RESIDUAL;
    else if (now.residual <= REAL_EPSILON * REAL_EPSILON * total.w || iteration == MAX_ITERATIONS ||
             has_slowed(records, iteration, now.phi))
        now.verdict = SETTLED;

    if (get_global_id(0) == 0) {
        records[iteration] = now;
        *(global real *)&DIRECTION(packs) = now.verdict != GOES_ON;
    }
    if (now.verdict != GOES_ON)
        return;
    const real carried = iteration > 0 ? now.residual / records[iteration - 1].residual : 0;
    FOR_STRETCH(i)
        DIRECTION(i) = residual[i] + carried * DIRECTION(i);
}

/* out = base + factor * change, where `out` begins at pack `first`. Either operand may be absent. */
KERNEL combine(global vreal *out, uint first, global const vreal *base, global const vreal *change,
               real factor, uint packs)
{
    FOR_STRETCH(i)
        out[first + i] = (base ? base[i] : (vreal)0) + (change ? factor * change[i] : (vreal)0);
}
