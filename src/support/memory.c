#include "support/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size)
{
    return calloc(count ? count : 1, size);
}

bool reserve(void *items_address, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / size)
        return false;
    size_t grown = *capacity * 2 > needed ? *capacity * 2 : needed;
    if (grown < 8)
        grown = 8;

    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
