#include "optim/crew.h"

#include "cluster/collective.h"

struct parcel order_begin(enum order kind)
{
    struct parcel order = { 0 };
    PARCEL_WRITE(&order, kind);
    return order;
}

bool crew_brief(struct cluster *crew, enum order kind, const struct kit *kit, const void *shape,
                size_t shape_bytes, struct error *error)
{
    if (!crew)
        return true;
    for (size_t member = 1; member < cluster_size(crew); member++) {
        struct parcel order = order_begin(kind);
        if (!cluster_send(crew, member, &order, error))
            return false;
    }
    struct parcel briefing = { 0 };
    kit_pack(kit, &briefing);
    parcel_write(&briefing, shape, 1, shape_bytes);
    bool ok = cluster_spread(crew, &briefing, error);
    parcel_free(&briefing);
    return ok;
}

bool crew_await_ready(struct cluster *crew, struct error *error)
{
    struct parcel answer = { 0 };
    bool ok = true;
    for (size_t member = 1; ok && member < cluster_size(crew); member++)
        ok = cluster_receive(crew, member, &answer, NULL, error);
    parcel_free(&answer);
    return ok;
}

static bool is_time_to_stop(void *watch)
{
    return watch_says_stop(watch);
}

bool crew_await(struct watch *watch, size_t member, struct parcel *answer, struct error *error)
{
    struct patience patience = { is_time_to_stop, watch };
    return cluster_receive(watch->options->crew, member, answer, &patience, error);
}
