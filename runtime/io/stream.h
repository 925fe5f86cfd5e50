/* A file or pipe, read once from start to end, and inflated on the way if it is gzipped. */
#ifndef SCREE_IO_STREAM_H
#define SCREE_IO_STREAM_H

#include "support/text.h"

#include <stdio.h>

/* Asked before each piece. Returning false makes the read fail. */
struct stream_watch {
    bool (*go_on)(void *context); /* may be NULL */
    void *context;
};

struct stream {
    const char *path;
    FILE *file;
    struct inflater *inflater; /* NULL unless it is gzipped */
    bool began, ended;
    struct stream_watch watch;
};

/* Close the stream even after a failure. */
bool stream_open(struct stream *stream, const char *path, struct error *error);
void stream_close(struct stream *stream);

/* Appends to `text`. Only the last piece is shorter than 64 KiB. */
bool stream_read_piece(struct stream *stream, struct text *text, struct error *error);

/* The size of a file by its header; or the size of the header, if `start` holds only part of it. */
typedef bool file_measure(size_t *size, const struct text *start, const char *path,
                          struct error *error);

/* Appends the rest to the first piece, but fails as soon as there is more than the header allows.
 * Memory grows only with the bytes that come. */
bool stream_read_rest(struct stream *stream, struct text *text, file_measure *measure,
                      struct error *error);

#endif
