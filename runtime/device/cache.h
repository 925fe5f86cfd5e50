/* Built programs on disk. Nothing here fails: an entry that cannot be had is a miss. */
#ifndef SCREE_DEVICE_CACHE_H
#define SCREE_DEVICE_CACHE_H

#include "device/device.h"

#include <limits.h>

#define CACHE_MAX_BYTES ((uint64_t)256 << 20)

struct cache_entry {
    char folder[PATH_MAX]; /* empty where the environment names none */
    uint64_t key[2];
};

struct cache_entry cache_entry_for(const struct device_info *device, const char *options,
                                   const char *source);

/* Whether there was a sound entry. `binary` starts empty; free it either way. */
bool cache_load(struct text *binary, const struct cache_entry *entry);

/* Then evicts the entries that were used longest ago, down to `max_bytes`. */
void cache_store(const struct cache_entry *entry, const void *binary, size_t bytes,
                 uint64_t max_bytes);

#endif
