#ifndef SCREE_SUPPORT_CLOCK_H
#define SCREE_SUPPORT_CLOCK_H

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

#endif
