/* What the files of the public API share. */
#ifndef SCREE_API_HANDLES_H
#define SCREE_API_HANDLES_H

#include "decode/rules.h"
#include "device/device.h"
#include "io/dataset.h"
#include "io/tensor_file.h"
#include "ir/lower/lower.h"
#include "optim/search.h"
#include "scree/scree.h"
#include "train/settings.h"

struct scree_problem {
    struct source source;
    uint64_t defines_hash;
    struct problem problem;
    struct text warnings;
    struct text name_bytes;
    const char **names; /* of each scalar, in name_bytes */
    scree_column *columns;
    struct dataset data;
    struct text data_notes;
};

struct scree_device {
    struct device *device;
    LIST(struct device *) more; /* that the choice `all` opened */
    struct cluster *cluster;    /* or NULL */
};

/* device.c. `cluster` may be NULL. */
scree_status open_device_handle(scree_device **out, struct cluster *cluster, const char *choice,
                                scree_error **error);

/* cluster.c. As cluster_agree, and the message names the rank at fault unless that is the leader.
 */
bool agree_on_call(struct cluster *cluster, bool ok, struct error *error);

/* What an info points at. */
struct tensor_description {
    scree_tensor_info info;
    size_t shape[MAX_TENSOR_RANK], strides[MAX_TENSOR_RANK];
};

struct scree_tensor {
    struct tensor tensor;
    const char *origin;      /* for messages: its file's path, or else "the tensor" */
    struct tensor_file file; /* empty unless it was read */
    void *owned;             /* its elements, if they may be written */
    struct tensor_description description;
};

/* tensor.c: zeros, of the type and shape of `layout`. */
bool tensor_handle_create(scree_tensor **out, const struct tensor *layout, struct error *error);
void describe_tensor(struct tensor_description *description, const struct stored_tensor *stored);

/* NAME=VALUE, in one allocation that `name` owns. */
struct assignment {
    char *name;
    const char *value;
};
typedef LIST(struct assignment) assignment_list;

struct scree_options {
    struct search_options search; /* its precision serves every call */
    assignment_list defines, params;
    enum language language;
    bool hessian;
    char *name, *output, *by;
    char decimal;

    struct settings training; /* but for the rate, momentum and precision, which `search` has */
    char *loss;
    bool resume;

    struct decode_rules decoding;

    const double *init;
    size_t init_rows, init_columns;

    scree_progress_callback progress;
    void *progress_context;
};

/* A shallow copy, not to be freed; the defaults for NULL. */
struct scree_options options_or_defaults(const scree_options *options);

/* Hands `cause` to the caller. `source` is what its span refers to, and may be NULL. */
scree_status report_failure(scree_error **out, const struct error *cause,
                            const struct source *source);

/* The same, for work on a problem: only a cause with a place is shown with the source. */
scree_status report_problem_failure(scree_error **out, const struct error *cause,
                                    const scree_problem *problem);

bool check_not_network(const struct problem *problem, struct error *error);

/* Fails for a network; and for a loss, whose targets only its compiled kernel is given. */
bool check_not_loss(const struct problem *problem, struct error *error);

bool check_data_given(const scree_problem *handle, struct error *error);

/* Fails unless the objective has a value at a point, and gives it any data that it needs. */
bool ready_objective(scree_problem *handle, struct error *error);

/* Points at each of the names in `bytes`, which follow one another with their NULs. NULL if memory
 * ran out, now or for the bytes. */
const char **split_names(const struct text *bytes, size_t count);

/* fit_output.c */
bool open_fit_table(struct matrix_writer **writer, const scree_problem *problem, const char *path,
                    struct error *error);
bool add_fit_table(struct matrix_writer *writer, const scree_problem *problem, const double *rows,
                   struct error *error);

/* Whether the bytes, spaces aside, are inf, nan or one decimal number that a double can hold. */
bool read_number(double *out, const char *text, size_t length);

#endif
