/* SVG text, gathered in memory. Running out of it sets `failed`: check that once, last. */
#ifndef SCREE_CLI_PLOT_SVG_H
#define SCREE_CLI_PLOT_SVG_H

#include "job/messages.h"

#include <stdio.h>

struct svg {
    FILE *stream;
    char *bytes;
    size_t length;
    bool failed;
};

struct point {
    double x, y;
};

struct rectangle {
    double left, top, width, height;
};

/* `svg` must then stay where it is. */
void svg_open(struct svg *svg);
void svg_free(struct svg *svg);

void svg_printf(struct svg *svg, const char *format, ...) PRINTF_LIKE(2);

/* `attributes` are written as they are. `text` may be any bytes. */
void svg_text(struct svg *svg, struct point at, const char *attributes, const char *text);
void svg_upright_text(struct svg *svg, struct point middle, const char *attributes,
                      const char *text);
void svg_line(struct svg *svg, struct point from, struct point to, const char *attributes);
void svg_rectangle(struct svg *svg, struct rectangle box, const char *attributes);

/* Opens an element, such as "circle", whose origin is `at`. The caller ends its tag. */
void svg_begin_at(struct svg *svg, const char *element, struct point at);

/* A path has any number of runs, each without the points that would make no visible difference. */
void svg_begin_path(struct svg *svg, const char *attributes);
void svg_add_run(struct svg *svg, const struct point *points, size_t count, bool closed);
void svg_add_dot(struct svg *svg, struct point at); /* seen only with round line caps */
void svg_end_path(struct svg *svg);

/* Writes the whole document to the job's plot, and reports its own failure. */
bool svg_save(struct svg *svg, int width, int height, struct job *job);

#endif
