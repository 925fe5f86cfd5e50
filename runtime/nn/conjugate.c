#include "nn/conjugate.h"

#include "codegen/prelude.h"
#include "launch/launch.h"
#include "nn/running.h"

#include <math.h>
#include <stdlib.h>

#define KEPT_GROWTH 1.3
#define CPU_GROUPS 64
#define GPU_GROUPS 256
#define LEAST_PACKS 4 /* for each work-item */

/* A record of all zeros is of an iteration that never ran. UNDERFLOWED and the bad ones have no
 * iterate, and BAD_RESIDUAL has spoilt the one before. */
#define VERDICTS(X)                                                                                \
    X(NOT_RUN)                                                                                     \
    X(GOES_ON)                                                                                     \
    X(SETTLED) X(UNDERFLOWED) X(OVERFLOWED) X(BAD_CURVATURE) X(BAD_RESIDUAL) X(BAD_GRADIENT)
#define RECORD_FIELDS(X) X(verdict) X(residual) X(phi) X(slope)

enum verdict { VERDICTS(AS_ENUMERATOR) };

struct record {
    RECORD_FIELDS(AS_DOUBLE)
};

enum { RECORD_REALS = sizeof(struct record) / sizeof(double), KEPT_COUNT = MAX_CANDIDATES - 1 };
enum { MEASURE, ADVANCE, TURN, COMBINE, KERNEL_COUNT };
enum { ORIGIN, GRADIENT, SOLUTION, RESIDUAL, FIRST_KEPT, VECTOR_COUNT = FIRST_KEPT + KEPT_COUNT };

struct conjugate {
    struct engine *engine;
    struct program *program;
    struct kernel *kernels[KERNEL_COUNT];
    struct buffer *vectors[VECTOR_COUNT], *curvatures, *sums, *records;
    struct buffer *kept[MAX_ITERATIONS + 1]; /* by iteration: one of the vectors, or NULL */
    uint32_t packs, groups;

    struct subsample sample;
    double damping;
    uint32_t next; /* iteration */
};

#define AS_REAL_TEXT(name) "real " #name "; "

static bool build(struct conjugate *solver, struct error *error)
{
    static const char *const names[KERNEL_COUNT] = { "measure", "advance", "turn", "combine" };
    const struct geometry *g = &solver->engine->geometry;
    const struct named_value defines[] = { { "GROUP", g->group },
                                           NAMED(MAX_ITERATIONS) VERDICTS(NAMED) };
    struct text source = { 0 };
    emit_prelude(&source, &g->target);
    add_defines(&source, defines, COUNT_OF(defines));
    text_add(&source, "typedef struct { " RECORD_FIELDS(AS_REAL_TEXT) "} iterate;\n");
    add_template_file(&source, "conjugate");
    bool ok = source.failed ? fail_memory(error)
                            : program_build_flushing(&solver->program, solver->engine->device,
                                                     text_string(&source), error);
    text_free(&source);
    for (int i = 0; ok && i < KERNEL_COUNT; i++)
        ok = program_kernel(&solver->kernels[i], solver->program, names[i], error);
    return ok;
}

static bool create_buffers(struct conjugate *solver, struct error *error)
{
    struct device *device = solver->engine->device;
    const struct geometry *g = &solver->engine->geometry;
    size_t real = real_size(g->target.f64);
    for (int i = 0; i < VECTOR_COUNT; i++)
        if (!buffer_create(&solver->vectors[i], device, solver->packs * pack_bytes(g), error)) {
            error_hint(error, "hessian-free keeps %d more vectors as long as the weights",
                       VECTOR_COUNT);
            return false;
        }
    struct buffer **vector = solver->vectors + FIRST_KEPT;
    for (int power = 0; vector < solver->vectors + VECTOR_COUNT; power++) {
        size_t iteration = (size_t)ceil(pow(KEPT_GROWTH, power));
        if (!solver->kept[iteration])
            solver->kept[iteration] = *vector++;
    }
    return buffer_create(&solver->curvatures, device, real * 4 * solver->groups, error) &&
           buffer_create(&solver->sums, device, real * 4 * solver->groups, error) &&
           buffer_create(&solver->records, device, real * RECORD_REALS * (MAX_ITERATIONS + 1),
                         error);
}

bool conjugate_create(struct conjugate **out, struct engine *engine, struct error *error)
{
    const struct geometry *g = &engine->geometry;
    struct conjugate *solver = ALLOCATE(struct conjugate, 1);
    *out = NULL;
    if (!solver)
        return fail_memory(error);
    solver->engine = engine;
    solver->packs = engine->layout.weights / (uint32_t)g->target.lanes;
    solver->groups = (uint32_t)lesser(divide_up(solver->packs, (size_t)LEAST_PACKS * g->group),
                                      g->style == STYLE_VECTOR ? CPU_GROUPS : GPU_GROUPS);
    if (!build(solver, error) || !create_buffers(solver, error)) {
        conjugate_free(solver);
        return false;
    }
    *out = solver;
    return true;
}

void conjugate_free(struct conjugate *solver)
{
    if (!solver)
        return;
    for (int i = 0; i < VECTOR_COUNT; i++)
        buffer_free(solver->vectors[i]);
    buffer_free(solver->curvatures);
    buffer_free(solver->sums);
    buffer_free(solver->records);
    program_free(solver->program);
    free(solver);
}

static bool launch(struct conjugate *solver, int kernel, const struct argument *arguments,
                   size_t count, struct error *error)
{
    size_t group = solver->engine->geometry.group;
    return kernel_launch(solver->kernels[kernel], arguments, count, solver->groups * group, group,
                         error);
}

/* out = base + factor * change, where `out` begins at pack `first`. */
static bool combine(struct conjugate *solver, struct buffer *out, uint32_t first,
                    const struct buffer *base, const struct buffer *change, double factor,
                    struct error *error)
{
    float narrow = (float)factor;
    const struct argument arguments[] = {
        BUFFER_ARGUMENT(out),
        VALUE_ARGUMENT(first),
        BUFFER_ARGUMENT(base),
        BUFFER_ARGUMENT(change),
        solver->engine->request.f64 ? VALUE_ARGUMENT(factor) : VALUE_ARGUMENT(narrow),
        VALUE_ARGUMENT(solver->packs),
    };
    return launch(solver, COMBINE, arguments, COUNT_OF(arguments), error);
}

static bool copy(struct conjugate *solver, struct buffer *to, const struct buffer *from,
                 struct error *error)
{
    return combine(solver, to, 0, from, NULL, 0, error);
}

bool conjugate_begin(struct conjugate *solver, const struct subsample *sample, double damping,
                     double decay, struct error *error)
{
    struct buffer **planes = solver->engine->planes;
    solver->sample = *sample;
    solver->damping = damping;
    solver->next = 0;
    return copy(solver, solver->vectors[ORIGIN], planes[0], error) &&
           copy(solver, solver->vectors[GRADIENT], planes[PLANE_SUM], error) &&
           combine(solver, planes[0], solver->packs, NULL, planes[PLANE_SOLUTION], decay, error) &&
           buffer_clear(solver->records, error) && engine_hold(solver->engine, sample, error);
}

static bool queue_iteration(struct conjugate *solver, struct error *error)
{
    struct engine *engine = solver->engine;
    uint32_t iteration = solver->next++;
    float narrow = (float)solver->damping;
    const struct argument arguments[] = {
        BUFFER_ARGUMENT(engine->planes[0]),
        BUFFER_ARGUMENT(engine->planes[PLANE_SUM]),
        BUFFER_ARGUMENT(solver->vectors[GRADIENT]),
        BUFFER_ARGUMENT(solver->vectors[SOLUTION]),
        BUFFER_ARGUMENT(solver->vectors[RESIDUAL]),
        BUFFER_ARGUMENT(solver->kept[iteration]),
        BUFFER_ARGUMENT(solver->curvatures),
        BUFFER_ARGUMENT(solver->sums),
        BUFFER_ARGUMENT(solver->records),
        VALUE_ARGUMENT(solver->packs),
        VALUE_ARGUMENT(iteration),
        engine->request.f64 ? VALUE_ARGUMENT(solver->damping) : VALUE_ARGUMENT(narrow),
    };
    bool ok = engine_multiply(engine, &solver->sample, error);
    for (int kernel = MEASURE; ok && kernel <= TURN; kernel++)
        ok = launch(solver, kernel, arguments, COUNT_OF(arguments), error);
    return ok;
}

static void list_candidates(const struct conjugate *solver, const struct record *records,
                            size_t ending, struct conjugate_outcome *outcome)
{
    enum verdict verdict = (enum verdict)records[ending].verdict;
    size_t end = ending + (verdict == SETTLED);
    bool is_last_sound = verdict != BAD_RESIDUAL;
    outcome->has_ended = true;
    outcome->is_gradient_bad = verdict == BAD_GRADIENT;
    outcome->has_overflowed = verdict == OVERFLOWED || verdict == BAD_RESIDUAL;
    outcome->is_curvature_bad = verdict == BAD_CURVATURE || outcome->has_overflowed;
    for (size_t i = 0; i < end; i++)
        if (solver->kept[i] || (i + 1 == end && is_last_sound))
            outcome->candidates[outcome->count++] =
                (struct candidate){ i, records[i].phi, records[i].slope };
}

bool conjugate_iterate(struct conjugate *solver, size_t count, struct conjugate_outcome *outcome,
                       struct error *error)
{
    struct record records[MAX_ITERATIONS + 1];
    *outcome = (struct conjugate_outcome){ 0 };
    for (size_t i = 0; i < count && solver->next <= MAX_ITERATIONS; i++)
        if (!queue_iteration(solver, error))
            return false;
    if (!buffer_read_reals(solver->records, solver->engine->request.f64, 0,
                           (size_t)solver->next * RECORD_REALS, (double *)records, error))
        return false;
    for (size_t i = 0; i < solver->next; i++)
        if (records[i].verdict != GOES_ON) {
            list_candidates(solver, records, i, outcome);
            return engine_release(solver->engine, error);
        }
    return true;
}

bool conjugate_move(struct conjugate *solver, const struct candidate *candidate, double length,
                    struct error *error)
{
    const struct buffer *change = NULL;
    if (candidate)
        change = solver->kept[candidate->iteration] ? solver->kept[candidate->iteration]
                                                    : solver->vectors[SOLUTION];
    return combine(solver, solver->engine->planes[0], 0, solver->vectors[ORIGIN], change, length,
                   error);
}

bool conjugate_end(struct conjugate *solver, bool keeps_solution, struct error *error)
{
    return copy(solver, solver->engine->planes[PLANE_SOLUTION],
                keeps_solution ? solver->vectors[SOLUTION] : NULL, error);
}
