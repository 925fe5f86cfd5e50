#include "progress.h"

#include "interrupt.h"
#include "messages.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BAR_WIDTH 24
#define REDRAW_SECONDS 0.2

static void draw(struct progress_bar *bar, const scree_progress *progress)
{
    double fraction = fmin(fmax(progress->fraction, 0), 1);
    char filled[BAR_WIDTH + 1] = { 0 };
    memset(filled, '#', (size_t)(fraction * BAR_WIDTH));
    (void)fprintf(stderr, "\r[%-*s] %3.0f%%  %" PRIu64 " starts  %.1f s\033[K", BAR_WIDTH, filled,
                  floor(100 * fraction), progress->starts, progress->seconds);
    bar->visible = true;
    bar->drawn_at = progress->seconds;
}

static bool on_progress(void *context, const scree_progress *progress)
{
    struct progress_bar *bar = context;
    if (bar->enabled && progress->seconds - bar->drawn_at >= REDRAW_SECONDS)
        draw(bar, progress);
    return !was_interrupted();
}

void progress_begin(struct progress_bar *bar, scree_options *options, bool quiet)
{
    *bar = (struct progress_bar){ .enabled = !quiet && stderr_is_terminal() };
    scree_options_set_progress(options, on_progress, bar);
    note_first_interrupt();
}

void progress_end(struct progress_bar *bar)
{
    if (bar->visible)
        (void)fputs("\r\033[K", stderr);
    bar->visible = false;
}
