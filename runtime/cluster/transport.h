/* What carries messages between ranks: MPI, or memory that threads share.
 * Messages from one rank to another arrive in the order that they were posted. */
#ifndef SCREE_CLUSTER_TRANSPORT_H
#define SCREE_CLUSTER_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

#define ANY (-1)       /* rank or tag */
#define MESSAGE_WORD 8 /* bytes; a message is a whole number of them */

struct envelope {
    bool is_there;
    int from, tag;
    size_t bytes;
};

/* Only `take` waits. A call that fails says why in `fault`. */
struct transport {
    size_t rank, size;
    size_t local_rank; /* among those on its machine */
    char fault[512];

    /* Frees `bytes`, now or later, even if it fails. */
    bool (*post)(struct transport *self, int to, int tag, void *bytes, size_t count);
    bool (*count_undelivered)(struct transport *self, size_t *count);
    bool (*peek)(struct transport *self, int from, int tag, struct envelope *found);
    bool (*take)(struct transport *self, const struct envelope *envelope, void *into);

    /* One that is not sound leaves without waiting for the others. */
    void (*close)(struct transport *self, bool is_sound);
};

/* The MPI module's one export. It is NULL if memory ran out; else close it, even if its size is 0,
 * which is a failure. The number changes with this header. */
#define OPEN_MPI_TRANSPORT "scree_mpi_transport_1"
typedef struct transport *transport_opener(void);

#endif
