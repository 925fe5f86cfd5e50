#include "progress.h"

#include "messages.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define REDRAW_SECONDS 0.2
#define ECHO_MILLISECONDS 100

/* In milliseconds, and 0 until then. Atomic, since a driver's thread may take the signal. */
static atomic_llong interrupted_at;

/* Wrappers such as timeout(1) deliver one interrupt twice, so a prompt echo is no second one. */
static void on_interrupt(int number)
{
    (void)number;
    struct timespec clock = { 0 };
    (void)clock_gettime(CLOCK_MONOTONIC, &clock);
    long long now = 1 + clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&interrupted_at, &first, now) &&
        now - first > ECHO_MILLISECONDS)
        _exit(EXIT_INTERRUPTED);
}

bool was_interrupted(void)
{
    return atomic_load(&interrupted_at) != 0;
}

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

    struct sigaction action = { .sa_flags = SA_RESTART };
    action.sa_handler = on_interrupt;
    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(SIGINT, &action, NULL);
}

void progress_end(struct progress_bar *bar)
{
    if (bar->visible)
        (void)fputs("\r\033[K", stderr);
    bar->visible = false;
}
