#include "job/progress.h"

#include "job/interrupt.h"
#include "job/messages.h"
#include "job/streams.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BAR_WIDTH 24
#define REDRAW_SECONDS 0.2

static void draw(struct progress_bar *bar, const scree_progress *progress)
{
    static const char *const units[] = { "starts", "steps", "rows" };
    const uint64_t counts[] = { progress->starts, progress->steps, progress->rows };
    double fraction = fmin(fmax(progress->fraction, 0), 1);
    char filled[BAR_WIDTH + 1] = { 0 };
    memset(filled, '#', (size_t)(fraction * BAR_WIDTH));
    (void)fprintf(stderr, "\r[%-*s] %3.0f%%  %" PRIu64 " %s  %.1f s\033[K", BAR_WIDTH, filled,
                  floor(100 * fraction), counts[bar->count], units[bar->count], progress->seconds);
    bar->visible = true;
    bar->drawn_at = progress->seconds;
}

static bool on_progress(void *context, const scree_progress *progress)
{
    struct progress_bar *bar = context;
    if ((progress->warnings && *progress->warnings) || (progress->notes && *progress->notes))
        progress_end(bar);
    if (progress->warnings && !bar->quiet)
        print_diagnostics(progress->warnings);
    if (progress->notes && !bar->quiet)
        print_notes(progress->notes);
    if (progress->epoch && bar->print_epoch) {
        progress_end(bar);
        bar->print_epoch(progress->epoch, !bar->has_printed);
        bar->has_printed = true;
    }
    if (bar->enabled && progress->seconds - bar->drawn_at >= REDRAW_SECONDS)
        draw(bar, progress);
    /* As after `| head`. A training keeps its checkpoint. */
    bar->cancelled = was_interrupted() || output_failure() == EPIPE;
    return !bar->cancelled;
}

void progress_begin(struct progress_bar *bar, scree_options *options, enum progress_count count,
                    bool quiet)
{
    *bar = (struct progress_bar){ .count = count,
                                  .quiet = quiet,
                                  .enabled = !quiet && stderr_is_terminal() };
    scree_options_set_progress(options, on_progress, bar);
    note_first_interrupt();
}

void progress_end(struct progress_bar *bar)
{
    if (bar->visible)
        (void)fputs("\r\033[K", stderr);
    bar->visible = false;
}
