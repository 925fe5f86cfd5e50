/* Lets the options' callback follow, and stop, the reading or writing of a file. */
#ifndef SCREE_API_FILE_WATCH_H
#define SCREE_API_FILE_WATCH_H

#include "api/handles.h"

struct file_watch {
    const scree_options *options; /* may be NULL */
    scree_progress progress;      /* a pipe or a compressed file gives no fraction */
    double began, next_report;
    bool interrupted;
};

struct file_watch file_watch_start(const scree_options *options);

/* For a `struct file_watch`. Reports, if it is time to. False once the work is interrupted. */
bool file_watch_go_on(void *context);

/* What the call returns. An interruption is no failure. */
scree_status file_watch_status(const struct file_watch *watch, bool ok, const struct error *cause,
                               scree_error **error);

#endif
