/* The other ranks or devices of a search. The leader alone chooses the starts and judges the ends.
 * The crew only descends, so its size changes no bit. Each order gets one answer. */
#ifndef SCREE_OPTIM_CREW_H
#define SCREE_OPTIM_CREW_H

#include "cluster/cluster.h"
#include "optim/kit.h"
#include "optim/watch.h"

enum order { ORDER_POOL, ORDER_JOBS, ORDER_DESCENT, ORDER_WAVE };

/* An order begins with its kind. */
struct parcel order_begin(enum order kind);

/* Has every member open a pool or a descent of this kit and shape. The leader opens its own
 * meanwhile, and then waits for them. */
bool crew_brief(struct cluster *crew, enum order kind, const struct kit *kit, const void *shape,
                size_t shape_bytes, struct error *error);
bool crew_await_ready(struct cluster *crew, struct error *error);

/* Reports progress meanwhile. If the watch says to stop, the members cut their work short. */
bool crew_await(struct watch *watch, size_t member, struct parcel *answer, struct error *error);

/* member.c. Obeys orders until the leader has come to its agreement. */
bool crew_serve(struct cluster *crew, struct device *device, struct error *error);

#endif
