/* Where a pack of the gradient goes: into update() at once, if the span is the
 * whole batch, and else into the span's partial gradient. `at` counts reals. */

#define PACK_AT(array, at) (*(global vreal *)((array) + (at)))

#if CURVATURE

/* The pieces of a sample add up in the last plane. */
INLINE void update(const context *c, ordinal at, vreal gradient)
{
    global vreal *sum = &PACK_AT(c->second_moments, at);
    *sum = c->job.round ? *sum + gradient : gradient;
}

#elif BOLTZMANN

/* The data's correlation waits in the last plane for that of the reconstruction. */
INLINE void update(const context *c, ordinal at, vreal correlation)
{
    if (c->job.round)
        PACK_AT(c->weights, at) += c->settings.rate * (PACK_AT(c->second_moments, at) - correlation);
    else
        PACK_AT(c->second_moments, at) = correlation;
}

#else

INLINE void follow_rule(global real *weights, global real *first_moments, global real *second_moments,
                        job_settings settings, ordinal at, vreal gradient)
{
    vreal state[3] = { PACK_AT(weights, at), 0, 0 };
    if (PLANES > 0)
        state[1] = PACK_AT(first_moments, at);
    if (PLANES > 1)
        state[2] = PACK_AT(second_moments, at);
    update_rule(state[0], state[1], state[2], gradient, settings, state);
    PACK_AT(weights, at) = state[0];
    if (PLANES > 0)
        PACK_AT(first_moments, at) = state[1];
    if (PLANES > 1)
        PACK_AT(second_moments, at) = state[2];
}

#if AVERAGES

/* The gradient waits after the weights, while the host adds those of the other ranks. */
INLINE void update(const context *c, ordinal at, vreal gradient)
{
    PACK_AT(c->weights + WEIGHT_COUNT, at) = gradient;
}

/* A work-item takes `each` packs. */
kernel void apply(global real *weights, global real *first_moments, global real *second_moments,
                  uint each, job_settings settings)
{
    const uint first = get_global_id(0) * each, end = min(first + each, (uint)(WEIGHT_COUNT / LANES));
    for (ordinal at = first * LANES; at < end * LANES; at += LANES)
        follow_rule(weights, first_moments, second_moments, settings, at,
                    PACK_AT(weights + WEIGHT_COUNT, at));
}

#else

INLINE void update(const context *c, ordinal at, vreal gradient)
{
    follow_rule(c->weights, c->first_moments, c->second_moments, c->settings, at, gradient);
}

#endif
#endif

INLINE global real *partial_gradient(const context *c)
{
    return c->partials + (size_t)c->home * WEIGHT_COUNT;
}

INLINE void deposit(const context *c, ordinal at, vreal gradient)
{
#if PARTIAL
    global vreal *to = &PACK_AT(partial_gradient(c), at);
    *to = c->is_revisit ? *to + gradient : gradient;
#else
    update(c, at, gradient);
#endif
}

INLINE void prepare_deposit(const context *c, ordinal at)
{
#if CURVATURE && !PARTIAL
    PREFETCH(c->second_moments + at);
#elif AVERAGES && !PARTIAL
    PREFETCH(c->weights + WEIGHT_COUNT + at);
#elif !PARTIAL
    PREFETCH(c->weights + at);
    if (PLANES > 0)
        PREFETCH(c->first_moments + at);
    if (PLANES > 1)
        PREFETCH(c->second_moments + at);
#endif
}
