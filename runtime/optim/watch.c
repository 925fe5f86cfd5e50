#include "optim/watch.h"

#include "support/clock.h"

#include <math.h>

struct watch watch_start(const struct search_options *options)
{
    double now = clock_seconds();
    return (struct watch){ .options = options, .began = now, .last_report = now };
}

void watch_built(struct watch *watch, double since)
{
    watch->last_report = clock_seconds();
    watch->began += watch->last_report - since;
    watch->build_seconds += watch->last_report - since;
}

double watch_seconds(const struct watch *watch)
{
    return clock_seconds() - watch->began;
}

void watch_report(struct watch *watch)
{
    const struct search_options *options = watch->options;
    watch->last_report = clock_seconds();
    double seconds = watch_seconds(watch);
    double fraction = fmax(watch->fraction, seconds / options->time_limit);
    struct search_progress progress = { fmin(fraction, 1), watch->starts, seconds };
    watch->out_of_time = seconds >= options->time_limit;
    if (options->progress && !watch->interrupted)
        watch->interrupted = !options->progress(options->context, &progress);
    if (cluster_says_stop(options->crew) || cluster_says_stop(options->ranks))
        watch->interrupted = true;
}

bool watch_is_interrupted(struct watch *watch)
{
    if (clock_seconds() - watch->last_report >= SLICE_SECONDS / 2)
        watch_report(watch);
    return watch->interrupted;
}

bool watch_says_stop(struct watch *watch)
{
    watch->out_of_time = watch_seconds(watch) >= watch->options->time_limit;
    return watch_is_interrupted(watch) || watch->out_of_time;
}
