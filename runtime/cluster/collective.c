#include "cluster/collective.h"

#include <string.h>

#define MAX_LEVELS 32

static bool send_copy(struct cluster *cluster, size_t to, const void *bytes, size_t count,
                      struct error *error)
{
    struct parcel copy = { 0 };
    parcel_write(&copy, bytes, count, 1);
    return cluster_send(cluster, to, &copy, error);
}

/* A rank hears from the one that lacks its highest bit, and tells those that have one higher. */
bool cluster_spread(struct cluster *cluster, struct parcel *parcel, struct error *error)
{
    size_t rank = cluster_rank(cluster);
    size_t bit = 1;
    while (bit <= rank)
        bit *= 2;
    if (rank > 0 ? !cluster_receive(cluster, rank - bit / 2, parcel, NULL, error)
                 : parcel->failed && !fail_memory(error))
        return false;
    for (; rank + bit < cluster_size(cluster); bit *= 2)
        if (!send_copy(cluster, rank + bit, parcel->bytes, parcel->size, error) ||
            !cluster_flush(cluster, error))
            return false;
    return true;
}

bool cluster_broadcast(struct cluster *cluster, void *bytes, size_t count, struct error *error)
{
    if (!cluster)
        return true;
    struct parcel parcel = { 0 };
    if (cluster_rank(cluster) == 0)
        parcel_write(&parcel, bytes, count, 1);
    bool ok = cluster_spread(cluster, &parcel, error);
    if (ok)
        parcel_read(&parcel, bytes, count, 1);
    ok = ok && check_parcel(&parcel, error);
    parcel_free(&parcel);
    return ok;
}

struct summing {
    struct cluster *cluster;
    char *values;
    size_t size; /* of one */
    struct parcel parcel;
};

struct stretch {
    size_t first, count;
};

static bool give(struct summing *s, size_t to, struct stretch part, struct error *error)
{
    return send_copy(s->cluster, to, s->values + part.first * s->size, part.count * s->size, error);
}

static bool get(struct summing *s, size_t from, struct stretch part, bool adds, struct error *error)
{
    if (!cluster_receive(s->cluster, from, &s->parcel, NULL, error))
        return false;
    const void *theirs = parcel_view(&s->parcel, part.count, s->size);
    if (!check_parcel(&s->parcel, error))
        return false;
    void *own = s->values + part.first * s->size;
    if (!adds)
        memcpy(own, theirs, part.count * s->size);
    else if (s->size == sizeof(double))
        for (size_t i = 0; i < part.count; i++)
            ((double *)own)[i] += ((const double *)theirs)[i];
    else
        for (size_t i = 0; i < part.count; i++)
            ((float *)own)[i] += ((const float *)theirs)[i];
    return true;
}

/* Pairs of ranks halve the values between them until each has the sums of a stretch of its own,
 * and then go back the same way. Each sum is so made in one place. */
static bool sum_by_halves(struct summing *s, size_t ranks, struct stretch own, struct error *error)
{
    size_t rank = cluster_rank(s->cluster);
    struct stretch kept[MAX_LEVELS];
    struct stretch given[MAX_LEVELS];
    size_t level = 0;
    for (; (size_t)1 << level < ranks; level++) {
        size_t partner = rank ^ (size_t)1 << level;
        struct stretch low = { own.first, own.count / 2 };
        struct stretch high = { own.first + low.count, own.count - low.count };
        own = kept[level] = rank < partner ? low : high;
        given[level] = rank < partner ? high : low;
        if (!give(s, partner, given[level], error) || !get(s, partner, own, true, error))
            return false;
    }
    while (level-- > 0) {
        size_t partner = rank ^ (size_t)1 << level;
        if (!give(s, partner, kept[level], error) || !get(s, partner, given[level], false, error))
            return false;
    }
    return true;
}

/* Each rank beyond a power of two has another stand in for it. */
bool cluster_sum(struct cluster *cluster, void *values, size_t count, bool f64, struct error *error)
{
    struct summing s = { cluster, values, .size = f64 ? sizeof(double) : sizeof(float) };
    struct stretch all = { 0, count };
    size_t rank = cluster_rank(cluster);
    size_t even = 1;
    while (2 * even <= cluster_size(cluster))
        even *= 2;
    bool stands_in = rank + even < cluster_size(cluster);
    bool ok = rank >= even
                  ? give(&s, rank - even, all, error) && get(&s, rank - even, all, false, error)
                  : (!stands_in || get(&s, rank + even, all, true, error)) &&
                        sum_by_halves(&s, even, all, error) &&
                        (!stands_in || give(&s, rank + even, all, error));
    parcel_free(&s.parcel);
    return ok && cluster_flush(cluster, error);
}

static bool check_mark(struct cluster *cluster, struct hallmark mark, struct error *error)
{
    uint64_t leaders = mark.hash;
    if (!cluster_broadcast(cluster, &leaders, sizeof leaders, error))
        return false;
    if (leaders == mark.hash)
        return true;
    (void)fail_input(error, "%s is not the same as on rank 0", mark.name);
    error_hint(error, "the ranks share one job; for separate jobs, set SCREE_MPI=0");
    return false;
}

bool cluster_check_alike(struct cluster *cluster, const struct hallmark *marks, size_t count,
                         struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!check_mark(cluster, marks[i], error))
            return false;
    return cluster_sum(cluster, &(double){ 0 }, 1, true, error); /* which waits for every rank */
}
