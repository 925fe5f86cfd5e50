#include "cluster/parcel.h"

#include "cluster/transport.h"
#include "support/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t padded(struct parcel *parcel, size_t count, size_t size)
{
    parcel->failed |= size && count > SIZE_MAX / 4 / size;
    return (count * size + MESSAGE_WORD - 1) / MESSAGE_WORD * MESSAGE_WORD;
}

void *parcel_extend(struct parcel *parcel, size_t count, size_t size)
{
    size_t bytes = padded(parcel, count, size);
    parcel->failed = parcel->failed || !reserve(&parcel->bytes, &parcel->capacity,
                                                parcel->size + bytes + MESSAGE_WORD, 1);
    if (parcel->failed)
        return NULL;
    char *room = parcel->bytes + parcel->size;
    memset(room + count * size, 0, bytes - count * size);
    parcel->size += bytes;
    return room;
}

void *parcel_view(struct parcel *parcel, size_t count, size_t size)
{
    size_t bytes = padded(parcel, count, size);
    parcel->failed |= !parcel->bytes || bytes > parcel->size - parcel->read;
    if (parcel->failed)
        return NULL;
    parcel->read += bytes;
    return parcel->bytes + parcel->read - bytes;
}

void parcel_write(struct parcel *parcel, const void *from, size_t count, size_t size)
{
    void *room = parcel_extend(parcel, count, size);
    if (room && count && size)
        memcpy(room, from, count * size);
}

void parcel_read(struct parcel *parcel, void *into, size_t count, size_t size)
{
    const void *from = parcel_view(parcel, count, size);
    if (from && count && size)
        memcpy(into, from, count * size);
}

void parcel_clear(struct parcel *parcel)
{
    *parcel = (struct parcel){ parcel->bytes, .capacity = parcel->capacity };
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->bytes);
    *parcel = (struct parcel){ 0 };
}
