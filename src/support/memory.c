/* madvise is an extension. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "support/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)1 << 21)

void *allocate(size_t count, size_t size)
{
    return calloc(count ? count : 1, size);
}

#ifdef MADV_POPULATE_WRITE
/* On the huge pages that lie wholly within. Advice may be refused. */
static void advise(char *memory, size_t bytes, int advice)
{
    size_t before = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && bytes >= before + HUGE_PAGE)
        (void)madvise(memory + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, advice);
}
#else
#define advise(memory, bytes, advice) ((void)(memory), (void)(bytes))
#endif

void *allocate_to_fill(size_t count, size_t size)
{
    void *items = allocate(count, size);
    advise(items, count * size, MADV_HUGEPAGE);
    return items;
}

void map_pages(void *memory, size_t bytes)
{
    advise(memory, bytes, MADV_POPULATE_WRITE);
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
