#include "train/pace.h"

#include "optim/watch.h"
#include "support/clock.h"

#include <math.h>

void pace_report(struct pace *pace, struct network_progress progress)
{
    progress.seconds = clock_seconds() - pace->began;
    if (pace->progress && !pace->progress(pace->context, &progress))
        pace->interrupted = true;
}

size_t next_slice(size_t done, double seconds, size_t most)
{
    double growth =
        seconds * MAX_SLICE_GROWTH > SLICE_SECONDS ? SLICE_SECONDS / seconds : MAX_SLICE_GROWTH;
    return (size_t)fmax(1, fmin((double)done * growth, (double)most));
}
