/* Checked allocation of arrays. */
#ifndef SCREE_SUPPORT_MEMORY_H
#define SCREE_SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed. NULL only on failure, even for a count of 0. */
void *allocate(size_t count, size_t size);
#define ALLOCATE(type, count) ((type *)allocate(count, sizeof(type)))

/* The same, for a large array that will be filled: where the system allows, in huge pages, which
 * cost a quarter as much to touch first. */
void *allocate_to_fill(size_t count, size_t size);

/* Where the system allows, takes now the faults of first writing there. It changes no byte. */
void map_pages(void *memory, size_t bytes);

/* Grows the array that `items_address` points at to hold `needed` items. Failure leaves it be. */
bool reserve(void *items_address, size_t *capacity, size_t needed, size_t size);

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* False if memory ran out. */
#define LIST_PUSH(list, ...)                                                                       \
    (reserve(&(list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items) &&       \
     ((list)->items[(list)->count] = (__VA_ARGS__), (list)->count++, true))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
