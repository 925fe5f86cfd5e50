/* A part of scree.h: errors, options, devices and files. */
#ifndef SCREE_CORE_H
#define SCREE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define SCREE_API __attribute__((visibility("default")))
#else
#define SCREE_API
#endif

/* Of these headers. */
#define SCREE_VERSION_MAJOR 0
#define SCREE_VERSION_MINOR 1
#define SCREE_VERSION_PATCH 0

/* Of the library that is running, such as "0.1.0". */
SCREE_API const char *scree_version(void);

/* ---- Errors ---- */

typedef enum scree_status {
    SCREE_OK = 0,
    SCREE_BAD_INPUT = 1,     /* a source, an option or a file is at fault */
    SCREE_SYSTEM_FAILURE = 2 /* the device or the system is */
} scree_status;

typedef struct scree_error scree_error;

/* The cause alone. */
SCREE_API const char *scree_error_message(const scree_error *error);

/* Whole lines: `file:line:column: error: cause`, the source with a caret, and any hint.
 * Where no source is at fault, it begins `error: cause`. */
SCREE_API const char *scree_error_report(const scree_error *error);
SCREE_API void scree_error_free(scree_error *error);

/* ---- Options ----
 *
 * Each call reads the options that concern it, so one set can serve a whole job. The values are
 * those of the command's flags. An unknown name is refused, and a later value replaces an earlier.
 *
 *   define, param   NAME=VALUE, for a `const` or a `param`; these two accumulate
 *   precision       auto, f32 or f64
 *   hessian         true or false
 *   output          a file for the source, the evaluations, the search's end points, a batch's
 *                   table, a model or its predictions
 *   by, decimal     of a table: the column that names each row's data set; and . or ,
 *   name, language  of compiled code: an identifier, by default f; and opencl, cuda or c
 *   method          auto, momentum, nesterov, adam, bfgs or lm
 *   polish          true or false
 *   start-in        LO,HI
 *   seed, starts, steps, top            whole numbers
 *   lr, momentum, tol, time, target     numbers; the time is in seconds
 *
 *   loss            a file, or a name in the standard library
 *   optimizer       sgd, momentum, adam or hessian-free
 *   pretrain        none or rbm
 *   math            f32, tf32 or bf16
 *   shuffle, resume true or false
 *   batch, epochs, curvature-batch, rbm-k, rbm-steps, rbm-batch     whole numbers
 *   rbm-lr          a number
 *
 *   log, drop-junk  true or false
 *   transitions     auto; or given, the default, for those of the call, if it has any
 *   slip            a probability
 */

typedef struct scree_options scree_options;

/* It and all that it points to last until the callback returns. What a call does not count is 0. */
typedef struct scree_progress {
    double fraction;                 /* from 0 to 1; or 0 where the end is unknown */
    uint64_t starts;                 /* finished; of a batch, the data sets */
    double seconds;                  /* so far */
    uint64_t steps, rows;            /* trained; and predicted, evaluated or read */
    const struct scree_epoch *epoch; /* that has just ended, or NULL */
    const char *warnings, *notes;    /* those that are new to a training; or NULL */
} scree_progress;

/* Runs in the calling thread, between launches, and never while a kernel is being built. Returning
 * false interrupts the call, which then succeeds with what it has. The callback must not use the
 * call's handles, or leave by longjmp or an exception. */
typedef bool (*scree_progress_callback)(void *context, const scree_progress *progress);

SCREE_API scree_status scree_options_create(scree_options **out, scree_error **error);

/* Copies `value`. The message for a bad value begins with `name`, and the options stay as they
 * were. */
SCREE_API scree_status scree_options_set(scree_options *options, const char *name,
                                         const char *value, scree_error **error);

/* For `init`: a row a start. Borrows `values`, which must outlive the calls that use them. */
SCREE_API scree_status scree_options_set_matrix(scree_options *options, const char *name,
                                                const double *values, size_t rows, size_t columns,
                                                scree_error **error);

/* `context` is passed to the callback as it is. A NULL callback removes it. */
SCREE_API void scree_options_set_progress(scree_options *options, scree_progress_callback callback,
                                          void *context);
SCREE_API void scree_options_free(scree_options *options);

/* ---- Devices ---- */

typedef struct scree_device scree_device;
typedef struct scree_device_list scree_device_list;

typedef struct scree_device_info {
    const char *name, *vendor, *platform, *driver;
    const char *kind; /* cpu, gpu or other */
    uint64_t memory_bytes;
    unsigned compute_units;
    bool has_f64, is_default;
} scree_device_info;

/* Finding no device is no failure: the advice then says what to do. */
SCREE_API scree_status scree_device_list_create(scree_device_list **out, scree_error **error);

/* NULL past the last. */
SCREE_API const scree_device_info *scree_device_list_get(const scree_device_list *list,
                                                         size_t index);

/* Whole lines, or "". */
SCREE_API const char *scree_device_list_advice(const scree_device_list *list);
SCREE_API void scree_device_list_free(scree_device_list *list);

/* `choice` is cpu, gpu, an index in the list, or part of a name; or all, with which a search or a
 * batch fit is shared among the machine's GPUs. NULL means $SCREE_DEVICE, else the default. */
SCREE_API scree_status scree_device_open(scree_device **out, const char *choice,
                                         scree_error **error);
SCREE_API const char *scree_device_name(const scree_device *device);

/* How many devices `all` opened; otherwise 1. The name is that of the best, which any other call
 * uses alone. */
SCREE_API size_t scree_device_count(const scree_device *device);
SCREE_API void scree_device_free(scree_device *device);

/* ---- Files that appear only when complete ---- */

typedef struct scree_file scree_file;

/* Begins a draft beside `path`, so a path that cannot be written fails here. */
SCREE_API scree_status scree_file_create(scree_file **out, const char *path, scree_error **error);
SCREE_API scree_status scree_file_write(scree_file *file, const void *bytes, size_t count,
                                        scree_error **error);

/* Puts the draft in place. Freeing it without a commit discards it. */
SCREE_API scree_status scree_file_commit(scree_file *file, scree_error **error);
SCREE_API void scree_file_free(scree_file *file);

/* Whether two paths lead to one file: through any links, and whether or not it exists yet. */
SCREE_API bool scree_file_is_same(const char *path, const char *other);

#ifdef __cplusplus
}
#endif

#endif
