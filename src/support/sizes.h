/* Arithmetic on counts. */
#ifndef SCREE_SUPPORT_SIZES_H
#define SCREE_SUPPORT_SIZES_H

#include <stddef.h>

static inline size_t divide_up(size_t count, size_t size)
{
    return count / size + (count % size != 0);
}

static inline size_t round_up(size_t count, size_t size)
{
    return divide_up(count, size) * size;
}

static inline size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
