/* Long work goes to a device in slices. */
#ifndef SCREE_LAUNCH_SLICE_H
#define SCREE_LAUNCH_SLICE_H

#include <stddef.h>

/* How long a launch should last, so that Ctrl-C and a display's watchdog work. */
#define SLICE_SECONDS 0.1
#define MAX_SLICE_GROWTH 8

/* How many steps or rows to take next, from 1 to `most`, after `done` took `seconds`. */
size_t next_slice(size_t done, double seconds, size_t most);

#endif
