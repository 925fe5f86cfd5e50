/* Every wait is a poll, since MPI's own cannot be given up when another rank fails. */
#include "cluster/cluster.h"

#include "support/clock.h"
#include "support/memory.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* A long wait sleeps, for a small share of its length, so that it leaves the core to others. */
#define SPIN_SECONDS 1e-3
#define SLEEP_SHARE (1.0 / 64)
#define LONGEST_SLEEP 1e-3

enum tag {
    TAG_DATA,

    /* From the leader. */
    TAG_HALT,    /* cut this work short, and answer */
    TAG_CLOSE,   /* it has come to the agreement */
    TAG_ABORT,   /* some rank has failed */
    TAG_VERDICT, /* with the failure, if there was one */

    /* To the leader. */
    TAG_FAILURE,
    TAG_DONE /* it has come to the agreement, and all that it sent has arrived */
};

struct cluster {
    struct transport *transport;
    bool is_broken;  /* so there can be no agreement */
    bool has_halted; /* since the last data that it sent */
};

struct failure {
    size_t rank;
    struct error error;
};

bool cluster_create(struct cluster **out, struct transport *transport, struct error *error)
{
    *out = ALLOCATE(struct cluster, 1);
    if (!*out) {
        transport->close(transport, false);
        return fail_memory(error);
    }
    (*out)->transport = transport;
    return true;
}

void cluster_free(struct cluster *cluster)
{
    if (cluster)
        cluster->transport->close(cluster->transport, !cluster->is_broken);
    free(cluster);
}

size_t cluster_rank(const struct cluster *cluster)
{
    return cluster ? cluster->transport->rank : 0;
}

size_t cluster_size(const struct cluster *cluster)
{
    return cluster ? cluster->transport->size : 1;
}

size_t cluster_local_rank(const struct cluster *cluster)
{
    return cluster ? cluster->transport->local_rank : 0;
}

static void pause_since(double began)
{
    double waited = clock_seconds() - began;
    struct timespec sleep = { 0, (long)(1e9 * fmin(SLEEP_SHARE * waited, LONGEST_SLEEP)) };
    if (waited < SPIN_SECONDS)
        (void)sched_yield();
    else
        (void)nanosleep(&sleep, NULL);
}

static bool check_transport(struct cluster *cluster, bool ok, struct error *error)
{
    cluster->is_broken |= !ok;
    return !cluster->is_broken ||
           fail_system(error, "cannot reach the other ranks: %s",
                       *cluster->transport->fault ? cluster->transport->fault : "out of memory");
}

static bool fail_with_others(struct error *error)
{
    error_set(error, ERROR_NONE, (struct span){ 0, 0 }, "the ranks did not make the same calls");
    return false;
}

/* `parcel` may be NULL. */
static bool post(struct cluster *cluster, size_t to, enum tag tag, struct parcel *parcel,
                 struct error *error)
{
    struct parcel sent = { 0 };
    if (parcel) {
        sent = *parcel;
        *parcel = (struct parcel){ 0 };
    }
    if (sent.failed) {
        parcel_free(&sent);
        return tag == TAG_DATA ? fail_memory(error) : check_transport(cluster, false, error);
    }
    struct transport *transport = cluster->transport;
    return check_transport(cluster, transport->post(transport, (int)to, tag, sent.bytes, sent.size),
                           error);
}

static bool tell_all(struct cluster *cluster, enum tag tag, const struct failure *failure,
                     struct error *error)
{
    for (size_t rank = 1; rank < cluster_size(cluster); rank++) {
        struct parcel parcel = { 0 };
        if (failure)
            PARCEL_WRITE(&parcel, *failure);
        if (!post(cluster, rank, tag, &parcel, error))
            return false;
    }
    return true;
}

static bool peek(struct cluster *cluster, int from, int tag, struct envelope *found,
                 struct error *error)
{
    struct transport *transport = cluster->transport;
    return check_transport(cluster, transport->peek(transport, from, tag, found), error);
}

static bool take(struct cluster *cluster, const struct envelope *envelope, struct parcel *parcel,
                 struct error *error)
{
    parcel_clear(parcel);
    void *room = parcel_extend(parcel, envelope->bytes, 1);
    return check_transport(
        cluster, room && cluster->transport->take(cluster->transport, envelope, room), error);
}

static bool count_undelivered(struct cluster *cluster, size_t *count, struct error *error)
{
    struct transport *transport = cluster->transport;
    return check_transport(cluster, transport->count_undelivered(transport, count), error);
}

static bool check_others(struct cluster *cluster, struct error *error)
{
    struct envelope found;
    return peek(cluster, ANY, cluster_rank(cluster) ? TAG_ABORT : TAG_FAILURE, &found, error) &&
           (!found.is_there || fail_with_others(error));
}

bool cluster_send(struct cluster *cluster, size_t to, struct parcel *parcel, struct error *error)
{
    cluster->has_halted = false;
    return post(cluster, to, TAG_DATA, parcel, error);
}

bool cluster_flush(struct cluster *cluster, struct error *error)
{
    size_t left = 0;
    for (double began = clock_seconds(); cluster; pause_since(began)) {
        if (!count_undelivered(cluster, &left, error))
            return false;
        if (left == 0)
            break;
        if (!check_others(cluster, error))
            return false;
    }
    return true;
}

bool cluster_receive(struct cluster *cluster, size_t from, struct parcel *parcel,
                     const struct patience *patience, struct error *error)
{
    for (double began = clock_seconds();; pause_since(began)) {
        if (patience && !cluster->has_halted && patience->is_spent(patience->context)) {
            cluster->has_halted = true;
            if (!tell_all(cluster, TAG_HALT, NULL, error))
                return false;
        }
        struct envelope found;
        if (!peek(cluster, (int)from, ANY, &found, error))
            return false;
        if (found.is_there && found.tag == TAG_DATA)
            return take(cluster, &found, parcel, error);
        if (found.is_there && found.tag != TAG_HALT)
            return fail_with_others(error);
        /* A halt that is still here came after its work had ended. */
        if (!(found.is_there ? take(cluster, &found, parcel, error) : check_others(cluster, error)))
            return false;
    }
}

bool check_parcel(const struct parcel *parcel, struct error *error)
{
    return (!parcel->failed && parcel->read == parcel->size) ||
           fail_system(error, "another rank sent a message of the wrong length");
}

bool cluster_says_stop(struct cluster *cluster)
{
    struct error unused;
    struct envelope halt = { 0 };
    return cluster && (!check_others(cluster, &unused) ||
                       (cluster_rank(cluster) && !peek(cluster, 0, TAG_HALT, &halt, &unused)) ||
                       halt.is_there);
}

/* ---- The agreement ---- */

static bool is_more_telling(const struct failure *a, const struct failure *b)
{
    bool has_cause = a->error.kind != ERROR_NONE;
    return has_cause != (b->error.kind != ERROR_NONE) ? has_cause : a->rank < b->rank;
}

/* *failed and *failure come in as the leader's own, and go out as the verdict. */
static bool judge(struct cluster *cluster, bool *failed, struct failure *failure,
                  struct parcel *parcel, struct error *error)
{
    if (!tell_all(cluster, *failed ? TAG_ABORT : TAG_CLOSE, NULL, error))
        return false;
    double began = clock_seconds();
    for (size_t done = 1; done < cluster_size(cluster);) {
        struct envelope found;
        if (!peek(cluster, ANY, ANY, &found, error) ||
            (found.is_there && !take(cluster, &found, parcel, error)))
            return false;
        if (!found.is_there)
            pause_since(began);
        done += found.is_there && found.tag == TAG_DONE;
        if (!found.is_there || found.tag != TAG_FAILURE)
            continue;
        struct failure other = { 0 };
        PARCEL_READ(parcel, other);
        if (!*failed && !tell_all(cluster, TAG_ABORT, NULL, error))
            return false;
        if (!*failed || is_more_telling(&other, failure))
            *failure = other;
        *failed = true;
    }
    return tell_all(cluster, TAG_VERDICT, *failed ? failure : NULL, error);
}

/* Likewise. After a failure, what other ranks have sent is dropped, since they wait on that. */
static bool await_verdict(struct cluster *cluster, bool *failed, struct failure *failure,
                          struct parcel *parcel, struct error *error)
{
    if (*failed)
        PARCEL_WRITE(parcel, *failure);
    if (*failed && !post(cluster, 0, TAG_FAILURE, parcel, error))
        return false;
    bool is_aborted = false;
    size_t left = 1;
    for (double began = clock_seconds();;) {
        if (left > 0 && (!count_undelivered(cluster, &left, error) ||
                         (left == 0 && !post(cluster, 0, TAG_DONE, NULL, error))))
            return false;
        struct envelope found;
        if (!peek(cluster, is_aborted ? ANY : 0, ANY, &found, error) ||
            (found.is_there && !take(cluster, &found, parcel, error)))
            return false;
        if (found.is_there && found.tag == TAG_VERDICT)
            break;
        is_aborted |= found.is_there && found.tag == TAG_ABORT;
        if (!found.is_there)
            pause_since(began);
    }
    *failed = parcel->size > 0;
    PARCEL_READ(parcel, *failure);
    return true;
}

static bool deliver_all(struct cluster *cluster, struct error *error)
{
    size_t left = 0;
    for (double began = clock_seconds(); count_undelivered(cluster, &left, error);
         pause_since(began))
        if (left == 0)
            return true;
    return false;
}

bool cluster_agree(struct cluster *cluster, bool ok, size_t *culprit, struct error *error)
{
    *culprit = cluster_rank(cluster);
    if (!cluster || cluster->is_broken)
        return ok && (!cluster || check_transport(cluster, false, error));
    struct failure failure = { .rank = *culprit };
    if (!ok)
        failure.error = *error;
    bool failed = !ok;
    struct parcel parcel = { 0 };
    bool agreed =
        (*culprit == 0 ? judge : await_verdict)(cluster, &failed, &failure, &parcel, error) &&
        deliver_all(cluster, error);
    parcel_free(&parcel);
    if (!agreed || !failed)
        return agreed;
    *culprit = failure.rank;
    *error = failure.error;
    error->kind = error->kind == ERROR_NONE ? ERROR_SYSTEM : error->kind;
    return false;
}
