/* A message, which is read in the order that it was written. Start from {0}. The ranks run one
 * build of scree, so a struct goes as it lies in memory. */
#ifndef SCREE_CLUSTER_PARCEL_H
#define SCREE_CLUSTER_PARCEL_H

#include <stdbool.h>
#include <stddef.h>

struct parcel {
    char *bytes;
    size_t size, capacity, read;
    bool failed; /* memory ran out, or a read went past the end; check it once, last */
};

/* These two give room that is aligned for a double; or NULL, once the parcel has failed. */
void *parcel_extend(struct parcel *parcel, size_t count, size_t size);
void *parcel_view(struct parcel *parcel, size_t count, size_t size);

void parcel_write(struct parcel *parcel, const void *from, size_t count, size_t size);

/* A failure leaves `into` as it was. */
void parcel_read(struct parcel *parcel, void *into, size_t count, size_t size);

#define PARCEL_WRITE(parcel, variable) parcel_write(parcel, &(variable), 1, sizeof(variable))
#define PARCEL_READ(parcel, variable) parcel_read(parcel, &(variable), 1, sizeof(variable))

/* Empties it, and keeps its memory. */
void parcel_clear(struct parcel *parcel);
void parcel_free(struct parcel *parcel);

#endif
