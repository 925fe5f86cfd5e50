#include "support/page_mappers.h"

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define REGION_BYTES ((size_t)4 << 20)
#define REGIONS_FOR_THREAD 2

void page_mappers_add(struct page_mappers *mappers, void *memory, size_t bytes)
{
    struct region region = { memory, 0 };
    for (; bytes >= REGION_BYTES / 2; bytes -= region.bytes, region.memory += region.bytes) {
        region.bytes = REGION_BYTES - (uintptr_t)region.memory % REGION_BYTES;
        region.bytes = region.bytes < bytes ? region.bytes : bytes;
        if (!LIST_PUSH(&mappers->regions, region))
            return;
    }
}

static void *map_regions(void *context)
{
    struct page_mappers *mappers = context;
    for (size_t i = mappers->next++; i < mappers->regions.count; i = mappers->next++)
        map_pages(mappers->regions.items[i].memory, mappers->regions.items[i].bytes);
    return NULL;
}

void page_mappers_start(struct page_mappers *mappers)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    for (size_t *count = &mappers->thread_count;
         *count < MAX_PAGE_MAPPERS && (long)*count + 1 < cores &&
         (*count + 1) * REGIONS_FOR_THREAD <= mappers->regions.count;
         ++*count)
        if (pthread_create(&mappers->threads[*count], NULL, map_regions, mappers) != 0)
            return;
}

void page_mappers_stop(struct page_mappers *mappers)
{
    mappers->next = mappers->regions.count;
    while (mappers->thread_count > 0)
        (void)pthread_join(mappers->threads[--mappers->thread_count], NULL);
    free(mappers->regions.items);
    mappers->regions.items = NULL;
}
