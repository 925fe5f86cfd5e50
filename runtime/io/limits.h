/* The most that a file of data may ask for. docs/limits.md states each. */
#ifndef SCREE_IO_LIMITS_H
#define SCREE_IO_LIMITS_H

#include "support/error.h"

#include <stddef.h>

enum {
    MAX_NPY_HEADER_BYTES = 1 << 20,
    MAX_SAFETENSORS_HEADER_BYTES = 100000000, /* the format's own limit */
    MAX_SAFETENSORS_VALUES = 5000000,
    MAX_FILE_TENSORS = 250000,

    MAX_ROW_BYTES = 64 << 20,
    MAX_ROW_FIELDS = 1 << 20,

    /* A gzipped file may unpack to the first, or to so many times its size if that is more. */
    FREE_UNPACKED_BYTES = 1 << 30,
    MAX_UNPACKED_RATIO = 200
};

/* Of one file. The system would grant more, and then kill the process for using it. */
size_t most_held_bytes(void);

/* Fails if `bytes` is more than that. */
bool check_can_hold(size_t bytes, const char *path, struct error *error);

/* Adds the file's name to a bare "out of memory". Always false. */
bool fail_reading(const char *path, struct error *error);

#endif
