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

/* These append to `text`. Only the last piece is shorter than 64 KiB. */
bool stream_read_piece(struct stream *stream, struct text *text, struct error *error);
bool stream_read_rest(struct stream *stream, struct text *text, struct error *error);

#endif
