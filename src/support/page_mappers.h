/* Threads that map new memory's pages ahead of its writer. The first touch of a page costs several
 * times what a GPU takes to fill it. */
#ifndef SCREE_SUPPORT_PAGE_MAPPERS_H
#define SCREE_SUPPORT_PAGE_MAPPERS_H

#include "support/memory.h"

#include <pthread.h>
#include <stdatomic.h>

#define MAX_PAGE_MAPPERS 8

struct region {
    char *memory;
    size_t bytes;
};

/* Start from {0}. Since this only saves time, nothing here can fail. */
struct page_mappers {
    LIST(struct region) regions;
    atomic_size_t next;
    pthread_t threads[MAX_PAGE_MAPPERS];
    size_t thread_count;
};

void page_mappers_add(struct page_mappers *mappers, void *memory, size_t bytes);
void page_mappers_start(struct page_mappers *mappers);

/* Call it before the memory is freed. */
void page_mappers_stop(struct page_mappers *mappers);

#endif
