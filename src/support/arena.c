#include "support/arena.h"

#include <stdint.h>
#include <stdlib.h>

#define BLOCK_CELLS 8192

union cell {
    double number;
    void *pointer;
    uint64_t whole;
};

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    union cell cells[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    size_t cells = (count * size + sizeof(union cell) - 1) / sizeof(union cell);
    struct arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < cells) {
        size_t capacity = cells > BLOCK_CELLS ? cells : BLOCK_CELLS;
        block = calloc(1, sizeof *block + capacity * sizeof(union cell));
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += cells;
    return block->cells + (block->used - cells);
}

void arena_free(struct arena *arena)
{
    while (arena && arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
