#include "api/file_watch.h"

#include "launch/slice.h"
#include "support/clock.h"

struct file_watch file_watch_start(const scree_options *options)
{
    return (struct file_watch){ .options = options, .began = clock_seconds() };
}

bool file_watch_go_on(void *context)
{
    struct file_watch *watch = context;
    const scree_options *options = watch->options;
    watch->progress.seconds = clock_seconds() - watch->began;
    if (options && options->progress && watch->progress.seconds >= watch->next_report) {
        watch->next_report = watch->progress.seconds + SLICE_SECONDS;
        watch->interrupted |= !options->progress(options->progress_context, &watch->progress);
    }
    return !watch->interrupted;
}

scree_status file_watch_status(const struct file_watch *watch, bool ok, const struct error *cause,
                               scree_error **error)
{
    return ok || watch->interrupted ? SCREE_OK : report_failure(error, cause, NULL);
}
