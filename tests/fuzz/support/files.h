/* The readers take paths, so an input becomes a file, in a folder that goes with the process. */
#ifndef SCREE_TESTS_FUZZ_FILES_H
#define SCREE_TESTS_FUZZ_FILES_H

#include "tests/fuzz/support/fuzz.h"

struct fuzz_path {
    char text[1024];
};

struct fuzz_path fuzz_path_of(const char *name);
struct fuzz_path fuzz_write(const char *name, const void *bytes, size_t size);

/* In two members, as if two gzipped files were joined. */
struct fuzz_path fuzz_write_gzipped(const char *name, const void *bytes, size_t size);

/* A refusal that also names the file. */
void require_refusal_of(const char *path, const struct error *error);

/* Bit for bit, but any NaN is like any other. */
void require_same_numbers(const double *left, const double *right, size_t count);

#endif
