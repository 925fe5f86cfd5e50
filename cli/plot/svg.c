#include "plot/svg.h"

#include "print/utf8.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define FAR_AWAY 1e5     /* pixels; renderers lose their way not far beyond */
#define TOLERANCE 0.12   /* pixels by which a run may stray from its points */
#define LONGEST_SKIP 100 /* points, which bounds the work of finding those to skip */

void svg_open(struct svg *svg)
{
    *svg = (struct svg){ 0 };
    svg->stream = open_memstream(&svg->bytes, &svg->length);
    svg->failed = !svg->stream;
}

void svg_free(struct svg *svg)
{
    if (svg->stream)
        (void)fclose(svg->stream);
    free(svg->bytes);
}

void svg_printf(struct svg *svg, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    svg->failed = svg->failed || vfprintf(svg->stream, format, arguments) < 0;
    va_end(arguments);
}

static long to_tenths(double pixels)
{
    return lround(10 * fmin(fmax(pixels, -FAR_AWAY), FAR_AWAY));
}

/* Whole numbers have no decimal mark for a locale to change. */
static void add_tenths(struct svg *svg, const char *before, long tenths)
{
    svg_printf(svg, "%s%s%ld", before, tenths < 0 ? "-" : "", labs(tenths) / 10);
    if (tenths % 10)
        svg_printf(svg, ".%ld", labs(tenths) % 10);
}

static void add_length(struct svg *svg, const char *name, double pixels)
{
    svg_printf(svg, " %s=", name);
    add_tenths(svg, "\"", to_tenths(pixels));
    svg_printf(svg, "\"");
}

/* XML has no way to write most control characters, U+FFFE or U+FFFF. */
static void add_escaped(struct svg *svg, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = character_length(at);
        if (length == 0 || (at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE))
            svg_printf(svg, "&#xFFFD;");
        else if (strchr("&<>", *at))
            svg_printf(svg, "&#%d;", *at);
        else if (*at < ' ')
            svg_printf(svg, " ");
        else
            svg_printf(svg, "%.*s", (int)length, (const char *)at);
        at += length ? length : 1;
    }
}

static void end_text(struct svg *svg, const char *attributes, const char *text)
{
    svg_printf(svg, " %s>", attributes);
    add_escaped(svg, text);
    svg_printf(svg, "</text>\n");
}

void svg_text(struct svg *svg, struct point at, const char *attributes, const char *text)
{
    svg_printf(svg, "<text");
    add_length(svg, "x", at.x);
    add_length(svg, "y", at.y);
    end_text(svg, attributes, text);
}

void svg_upright_text(struct svg *svg, struct point middle, const char *attributes,
                      const char *text)
{
    svg_printf(svg, "<text transform=\"rotate(-90)\" text-anchor=\"middle\"");
    add_length(svg, "x", -middle.y);
    add_length(svg, "y", middle.x);
    end_text(svg, attributes, text);
}

void svg_line(struct svg *svg, struct point from, struct point to, const char *attributes)
{
    svg_printf(svg, "<line");
    add_length(svg, "x1", from.x);
    add_length(svg, "y1", from.y);
    add_length(svg, "x2", to.x);
    add_length(svg, "y2", to.y);
    svg_printf(svg, " %s/>\n", attributes);
}

void svg_rectangle(struct svg *svg, struct rectangle box, const char *attributes)
{
    svg_printf(svg, "<rect");
    add_length(svg, "x", box.left);
    add_length(svg, "y", box.top);
    add_length(svg, "width", box.width);
    add_length(svg, "height", box.height);
    svg_printf(svg, " %s/>\n", attributes);
}

void svg_begin_at(struct svg *svg, const char *element, struct point at)
{
    svg_printf(svg, "<%s transform=\"translate", element);
    add_tenths(svg, "(", to_tenths(at.x));
    add_tenths(svg, " ", to_tenths(at.y));
    svg_printf(svg, ")\"");
}

void svg_begin_path(struct svg *svg, const char *attributes)
{
    svg_printf(svg, "<path %s d=\"", attributes);
}

static bool is_straight(const struct point *from, const struct point *to)
{
    double dx = to->x - from->x;
    double dy = to->y - from->y;
    for (const struct point *between = from + 1; between < to; between++) {
        double x = between->x - from->x;
        double y = between->y - from->y;
        double along = fmin(fmax((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
        x -= along * dx;
        y -= along * dy;
        if (!(x * x + y * y <= TOLERANCE * TOLERANCE))
            return false;
    }
    return true;
}

void svg_add_run(struct svg *svg, const struct point *points, size_t count, bool closed)
{
    if (count < 2)
        return;
    add_tenths(svg, "\nM", to_tenths(points[0].x));
    add_tenths(svg, " ", to_tenths(points[0].y));
    for (size_t from = 0, to = 1; to < count; from = to++) {
        while (to + 1 < count && to - from < LONGEST_SKIP &&
               is_straight(points + from, points + to + 1))
            to++;
        add_tenths(svg, from ? " " : "l", to_tenths(points[to].x) - to_tenths(points[from].x));
        add_tenths(svg, " ", to_tenths(points[to].y) - to_tenths(points[from].y));
    }
    if (closed)
        svg_printf(svg, "z");
}

void svg_add_dot(struct svg *svg, struct point at)
{
    add_tenths(svg, "\nM", to_tenths(at.x));
    add_tenths(svg, " ", to_tenths(at.y));
    svg_printf(svg, "h0");
}

void svg_end_path(struct svg *svg)
{
    svg_printf(svg, "\"/>\n");
}

bool svg_save(struct svg *svg, int width, int height, struct job *job)
{
    char head[512];
    (void)snprintf(head, sizeof head,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                   "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" "
                   "fill=\"#222\" stroke-linejoin=\"round\">\n"
                   "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                   width, height, width, height);
    svg_printf(svg, "</svg>\n");
    if (svg->failed || fflush(svg->stream) != 0)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    return job_check(job, scree_file_write(job->plot, head, strlen(head), &job->error)) &&
           job_check(job, scree_file_write(job->plot, svg->bytes, svg->length, &job->error)) &&
           job_check(job, scree_file_commit(job->plot, &job->error));
}
