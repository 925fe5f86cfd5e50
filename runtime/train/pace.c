#include "train/pace.h"

#include "support/clock.h"

void pace_report(struct pace *pace, struct network_progress progress)
{
    progress.seconds = clock_seconds() - pace->began;
    if (pace->progress && !pace->progress(pace->context, &progress))
        pace->interrupted = true;
}
