/* Many small allocations that are freed together. Start from {0}. */
#ifndef SCREE_SUPPORT_ARENA_H
#define SCREE_SUPPORT_ARENA_H

#include <stddef.h>

struct arena {
    struct arena_block *newest;
};

/* Zeroed, and aligned for pointers and doubles. NULL only on failure. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

void arena_free(struct arena *arena);

#endif
