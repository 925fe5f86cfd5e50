/* The transport over MPI, as a module of its own. */
#include "cluster/transport.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

struct sending {
    struct sending *next;
    MPI_Request request;
    void *bytes;
};

struct mpi {
    struct transport transport;
    MPI_Comm world; /* a copy, so that the program's own messages stay apart */
    bool has_started_mpi;
    struct sending *sendings;
};

static bool refuse(struct transport *self, const char *why)
{
    (void)snprintf(self->fault, sizeof self->fault, "%s", why);
    return false;
}

static bool check(struct transport *self, int status)
{
    if (status == MPI_SUCCESS)
        return true;
    char why[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    return refuse(self, MPI_Error_string(status, why, &length) == MPI_SUCCESS ? why : "MPI failed");
}

/* The send is synchronous, so once it is delivered the message lies in no queue. */
static bool post(struct transport *self, int to, int tag, void *bytes, size_t count)
{
    struct mpi *mpi = (struct mpi *)self;
    bool fits = count / MESSAGE_WORD <= INT_MAX;
    struct sending *sending = fits ? malloc(sizeof *sending) : NULL;
    if (!sending) {
        free(bytes);
        return refuse(self, fits ? "out of memory" : "a message is larger than 16 GiB");
    }
    *sending = (struct sending){ mpi->sendings, MPI_REQUEST_NULL, bytes };
    mpi->sendings = sending;
    return check(self, MPI_Issend(bytes, (int)(count / MESSAGE_WORD), MPI_UINT64_T, to, tag,
                                  mpi->world, &sending->request));
}

static bool count_undelivered(struct transport *self, size_t *count)
{
    *count = 0;
    for (struct sending **link = &((struct mpi *)self)->sendings; *link;) {
        struct sending *sending = *link;
        int is_delivered = 0;
        if (!check(self, MPI_Test(&sending->request, &is_delivered, MPI_STATUS_IGNORE)))
            return false;
        if (is_delivered) {
            *link = sending->next;
            free(sending->bytes);
            free(sending);
        } else {
            link = &sending->next;
            ++*count;
        }
    }
    return true;
}

static bool peek(struct transport *self, int from, int tag, struct envelope *found)
{
    MPI_Status status;
    int is_there = 0;
    int words = 0;
    *found = (struct envelope){ 0 };
    /* A probe may look first, and only then fetch what has arrived. */
    for (int look = 0; look < 2 && !is_there; look++)
        if (!check(self,
                   MPI_Iprobe(from == ANY ? MPI_ANY_SOURCE : from, tag == ANY ? MPI_ANY_TAG : tag,
                              ((struct mpi *)self)->world, &is_there, &status)))
            return false;
    if (!is_there)
        return true;
    if (!check(self, MPI_Get_count(&status, MPI_UINT64_T, &words)))
        return false;
    *found =
        (struct envelope){ true, status.MPI_SOURCE, status.MPI_TAG, (size_t)words * MESSAGE_WORD };
    return true;
}

static bool take(struct transport *self, const struct envelope *envelope, void *into)
{
    return check(self,
                 MPI_Recv(into, (int)(envelope->bytes / MESSAGE_WORD), MPI_UINT64_T, envelope->from,
                          envelope->tag, ((struct mpi *)self)->world, MPI_STATUS_IGNORE));
}

/* A process that exits without finalising makes mpirun end the others. MPI may still read what is
 * undelivered, so that is not freed. */
static void close_mpi(struct transport *self, bool is_sound)
{
    struct mpi *mpi = (struct mpi *)self;
    int has_ended = 0;
    if (is_sound && MPI_Finalized(&has_ended) == MPI_SUCCESS && !has_ended) {
        (void)MPI_Comm_free(&mpi->world);
        if (mpi->has_started_mpi)
            (void)MPI_Finalize();
    }
    free(mpi);
}

static bool start(struct mpi *mpi)
{
    struct transport *self = &mpi->transport;
    int has_started = 0;
    int has_ended = 0;
    int threading = 0;
    if (!check(self, MPI_Initialized(&has_started)) || !check(self, MPI_Finalized(&has_ended)))
        return false;
    if (has_ended)
        return refuse(self, "MPI has been ended, and cannot start again");
    mpi->has_started_mpi = !has_started;
    return has_started ||
           check(self, MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading));
}

static void find_place(struct mpi *mpi)
{
    struct transport *self = &mpi->transport;
    MPI_Comm machine = MPI_COMM_NULL;
    int rank = 0;
    int size = 0;
    int local_rank = 0;
    if (!check(self, MPI_Comm_dup(MPI_COMM_WORLD, &mpi->world)) ||
        !check(self, MPI_Comm_set_errhandler(mpi->world, MPI_ERRORS_RETURN)) ||
        !check(self, MPI_Comm_rank(mpi->world, &rank)) ||
        !check(self, MPI_Comm_size(mpi->world, &size)) ||
        !check(self, MPI_Comm_split_type(mpi->world, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL,
                                         &machine)) ||
        !check(self, MPI_Comm_rank(machine, &local_rank)) || !check(self, MPI_Comm_free(&machine)))
        return;
    self->rank = (size_t)rank;
    self->size = (size_t)size;
    self->local_rank = (size_t)local_rank;
}

__attribute__((visibility("default"))) transport_opener scree_mpi_transport_1;

struct transport *scree_mpi_transport_1(void)
{
    struct mpi *mpi = malloc(sizeof *mpi);
    if (!mpi)
        return NULL;
    *mpi = (struct mpi){ .transport = { .post = post,
                                        .count_undelivered = count_undelivered,
                                        .peek = peek,
                                        .take = take,
                                        .close = close_mpi } };
    if (start(mpi))
        find_place(mpi);
    return &mpi->transport;
}
