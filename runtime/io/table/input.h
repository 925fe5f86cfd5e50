/* A file or pipe, gzipped or not, read once: as a .npy array, or as lines of UTF-8. */
#ifndef SCREE_IO_TABLE_INPUT_H
#define SCREE_IO_TABLE_INPUT_H

#include "io/matrix.h"
#include "io/stream.h"

#include <iconv.h>

struct decoder {
    iconv_t state;
    bool is_open;
};

struct input {
    const char *path;
    bool is_npy;
    struct text lines; /* whole ones, each ending in \n whatever it ended in */
    bool ended;        /* no more will be added */

    struct stream stream;
    struct text raw;     /* as read */
    struct text widened; /* what `raw` became, if it is UTF-16 */
    size_t searched;     /* of the unfinished line */
    struct decoder utf16, windows;
};

/* Close the input even after a failure. */
bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);

/* The two halves of input_open. Between them, `raw` holds the start of the contents. */
bool input_start(struct input *input, const char *path, struct error *error);
bool input_begin_table(struct input *input, struct error *error);

/* Free the matrix even after a failure. */
bool input_read_npy(struct input *input, struct matrix *matrix, struct error *error);

/* Drops the first `done` bytes of the lines, and adds at least one line unless the input ends. */
bool input_advance(struct input *input, size_t done, struct error *error);

#endif
