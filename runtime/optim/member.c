/* What a member of a search's crew does. */
#include "cluster/collective.h"
#include "optim/crew.h"
#include "optim/rounds/pool.h"
#include "optim/waves/harvest.h"

struct member {
    struct cluster *crew;
    struct device *device;
    struct parcel briefing; /* which the descent points into */
    struct pool pool;
    struct descent descent;
};

static void stand_down(struct member *member)
{
    pool_close(&member->pool);
    descent_close(&member->descent);
    parcel_free(&member->briefing);
}

static bool take_briefing(struct member *member, enum order kind, struct error *error)
{
    struct parcel *briefing = &member->briefing;
    struct kit kit;
    struct pool_shape pool = { 0 };
    struct descent_shape descent = { 0 };
    stand_down(member);
    if (!cluster_spread(member->crew, briefing, error))
        return false;
    kit_unpack(&kit, briefing);
    if (kind == ORDER_POOL)
        PARCEL_READ(briefing, pool);
    else
        PARCEL_READ(briefing, descent);
    if (!check_parcel(briefing, error))
        return false;
    return kind == ORDER_POOL
               ? pool_open(&member->pool, member->device, &kit, &pool, error)
               : descent_open(&member->descent, member->device, &kit, &descent, error);
}

static bool run_jobs(struct member *member, struct watch *watch, struct parcel *order,
                     struct parcel *answer, struct error *error)
{
    size_t job_bytes = member->pool.shape.job_width * sizeof(double);
    size_t count = 0;
    int32_t max_steps = 0;
    PARCEL_READ(order, count);
    PARCEL_READ(order, max_steps);
    double *jobs = parcel_view(order, count, job_bytes);
    if (!check_parcel(order, error) ||
        !pool_run(&member->pool, watch, jobs, &count, max_steps, error))
        return false;
    PARCEL_WRITE(answer, count);
    parcel_write(answer, jobs, count, job_bytes);
    return true;
}

struct packing {
    struct parcel *parcel;
    size_t row_bytes;
};

static bool pack_rows(void *context, const double *rows, size_t count, struct error *error)
{
    const struct packing *packing = context;
    parcel_write(packing->parcel, rows, count, packing->row_bytes);
    return !packing->parcel->failed || fail_memory(error);
}

static bool run_wave(struct member *member, struct watch *watch, struct parcel *order,
                     struct parcel *answer, struct error *error)
{
    struct descent *descent = &member->descent;
    size_t row_bytes = descent->box.count * sizeof(double);
    struct wave wave = { 0 };
    PARCEL_READ(order, wave);
    const double *rows = wave.is_given ? parcel_view(order, wave.starts, row_bytes) : NULL;
    struct packing packing = { answer, row_bytes };
    return check_parcel(order, error) && wave_run(descent, watch, &wave, rows, error) &&
           harvest_wave(answer, descent, wave.cutoff, error) &&
           (!wave.reports_ends || wave_report(descent, pack_rows, &packing, error));
}

static bool obey(struct member *member, struct parcel *order, struct parcel *answer,
                 struct error *error)
{
    struct search_options options = search_defaults();
    options.crew = member->crew;
    struct watch watch = watch_start(&options);
    enum order kind = ORDER_POOL;
    PARCEL_READ(order, kind);
    if (kind == ORDER_POOL || kind == ORDER_DESCENT)
        return check_parcel(order, error) && take_briefing(member, kind, error);
    return (kind == ORDER_JOBS ? run_jobs : run_wave)(member, &watch, order, answer, error);
}

bool crew_serve(struct cluster *crew, struct device *device, struct error *error)
{
    struct member member = { .crew = crew, .device = device };
    struct parcel order = { 0 };
    struct parcel answer = { 0 };
    while (cluster_receive(crew, 0, &order, NULL, error) && obey(&member, &order, &answer, error) &&
           cluster_send(crew, 0, &answer, error) && cluster_flush(crew, error))
        continue;
    stand_down(&member);
    parcel_free(&order);
    parcel_free(&answer);
    return error->kind == ERROR_NONE;
}
