/* The loops around an emitted loss named f. _cpu.py defines BY_ROW before this, and `real`, PARAMS,
 * EACH, SLOPE and LABELS as in cuda_kernels.cuh. The chunks and the order of their sum are fixed,
 * so the result does not depend on the threads. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#define CHUNK 16384 /* elements */

struct job {
    const real *y;
    const void *t;
    const real *params;
    real *losses, *slope;
    size_t count, columns, per_chunk, chunks;
    real factor;
    double *sums; /* of each chunk */
    atomic_size_t next, done;
};

#if BY_ROW

/* `spare` is a row of zeros for a label's targets, and then one for slopes that nobody wants. */
static double run_chunk(const struct job *j, size_t first, size_t end, real *spare)
{
    const size_t columns = j->columns;
    const real factor = j->factor;
    double sum = 0;
    for (size_t row = first; row < end; row++) {
        const int64_t label = LABELS ? ((const int64_t *)j->t)[row] : 0;
        const real *t = LABELS ? spare : (const real *)j->t + row * columns;
        real *slope = SLOPE ? j->slope + row * columns : spare + columns;
        if (LABELS)
            spare[label] = 1;
        const real loss = f_row(j->y + row * columns, t, j->params, slope, (int)columns);
        if (LABELS)
            spare[label] = 0;
        for (size_t i = 0; SLOPE && i < columns; i++)
            slope[i] *= factor;
        if (EACH)
            j->losses[row] = loss;
        sum += loss;
    }
    return sum;
}

#else

static double run_chunk(const struct job *j, size_t first, size_t end, real *spare)
{
    const real *y = j->y, *t = j->t, factor = j->factor;
    real *losses = j->losses, *slopes = j->slope, params[PARAMS];
    double sum = 0;
    (void)spare;
    for (int k = 0; k < PARAMS; k++)
        params[k] = j->params[k];
#pragma omp simd reduction(+ : sum)
    for (size_t at = first; at < end; at++) {
        real slope;
        const real loss = f_element(y + at, t + at, params, &slope);
        if (SLOPE)
            slopes[at] = slope * factor;
        if (EACH)
            losses[at] = loss;
        sum += loss;
    }
    return sum;
}

#endif

/* A loop runs on vectors only if all that it calls is inlined. */
__attribute__((flatten)) static void work(void *context)
{
    struct job *j = context;
    const bool needs_spare = BY_ROW && (LABELS || !SLOPE);
    real *spare = needs_spare ? calloc(2 * j->columns, sizeof(real)) : NULL;
    if (needs_spare && !spare)
        return;
    for (size_t chunk = j->next++; chunk < j->chunks; chunk = j->next++, j->done++) {
        const size_t first = chunk * j->per_chunk, end = first + j->per_chunk;
        j->sums[chunk] = run_chunk(j, first, end < j->count ? end : j->count, spare);
    }
    free(spare);
}

/* GOMP_parallel, from the OpenMP runtime that PyTorch has loaded. */
typedef void parallel_runner(void (*work)(void *), void *context, unsigned threads, unsigned flags);

/* `parallel` may be null. Returns false if memory ran out. */
bool forward(const real *y, const void *t, const real *params, real *losses, real *slope,
             size_t count, size_t columns, double factor, parallel_runner *parallel,
             unsigned threads)
{
    const size_t per_chunk = (CHUNK + columns - 1) / columns;
    const size_t chunks = (count + per_chunk - 1) / per_chunk;
    struct job j = { .y = y,
                     .t = t,
                     .params = params,
                     .losses = losses,
                     .slope = slope,
                     .count = count,
                     .columns = columns,
                     .per_chunk = per_chunk,
                     .chunks = chunks,
                     .factor = (real)factor,
                     .sums = malloc(chunks * sizeof(double)) };
    if (j.sums && parallel && threads > 1 && chunks > 1)
        parallel(work, &j, threads, 0);
    else if (j.sums)
        work(&j);
    const bool finished = j.sums && j.done == chunks;
    double sum = 0;
    for (size_t chunk = 0; finished && chunk < chunks; chunk++)
        sum += j.sums[chunk];
    if (!EACH)
        *losses = (real)(sum * factor);
    free(j.sums);
    return finished;
}
