/* scree: compiles formulas to OpenCL kernels, to find minima, roots and fits, and to train
 * networks.
 *
 * A call that can fail returns a status, and takes its output first and `error` last. On success
 * the caller owns the output. On failure the output is NULL and, unless `error` is NULL, the caller
 * owns *error. Every _free accepts NULL, and so does every `options`, to mean the defaults.
 *
 * A pointer that a getter returns lives as long as its handle. Only the library makes the structs
 * declared here, and later versions may add members at their ends.
 *
 * The library never prints, exits or keeps global state. One thread at a time may use a handle.
 * Text is UTF-8, and arrays are row-major. */
#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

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

/* Such as "0.1.0". */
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
 * those of the command's flags.
 *
 *   define, param   NAME=VALUE, for a `const` or a `param`; these two accumulate
 *   precision       auto, f32 or f64
 *   hessian         true or false
 *   output          a file for the source, the evaluations, the search's end points, a batch's
 *                   table, a model or its predictions
 *   by, decimal     of a table: the column that names each row's data set; and . or ,
 *   name, language  of compiled code: an identifier, by default f; and opencl
 *   method          auto, momentum, nesterov, adam, bfgs or lm
 *   polish          true or false
 *   start-in        LO,HI
 *   seed, starts, steps, top, lr, momentum, tol, time, target
 *
 *   loss            a file, or a name in the standard library
 *   optimizer       sgd, momentum or adam
 *   math            f32, tf32 or bf16
 *   shuffle, resume true or false
 *   batch, epochs
 */

typedef struct scree_options scree_options;

typedef struct scree_progress {
    double fraction; /* from 0 to 1 */
    uint64_t starts; /* finished */
    double seconds;
    uint64_t steps, rows;            /* trained, and predicted */
    const struct scree_epoch *epoch; /* that has just ended, or NULL; it lasts for this call */
    const char *warnings, *notes;    /* a training's, before its first step; else NULL */
} scree_progress;

/* Runs in the calling thread, between launches. Returning false interrupts the call. */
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

/* `choice` is cpu, gpu, an index or part of a name. NULL means $SCREE_DEVICE, else the default. */
SCREE_API scree_status scree_device_open(scree_device **out, const char *choice,
                                         scree_error **error);
SCREE_API const char *scree_device_name(const scree_device *device);
SCREE_API void scree_device_free(scree_device *device);

/* ---- Problems ---- */

typedef struct scree_problem scree_problem;

/* `source` is `length` bytes of .expr text, in UTF-8 or UTF-16, and `name` labels its diagnostics.
 * Options: define, param. */
SCREE_API scree_status scree_problem_parse(scree_problem **out, const char *name,
                                           const char *source, size_t length,
                                           const scree_options *options, scree_error **error);
SCREE_API scree_status scree_problem_read(scree_problem **out, const char *path,
                                          const scree_options *options, scree_error **error);

/* Whole lines, as in an error's report, or "". */
SCREE_API const char *scree_problem_warnings(const scree_problem *problem);

/* Each element of an array is a variable, with a name such as `p[1,2]`. NULL past the last. */
SCREE_API size_t scree_problem_variable_count(const scree_problem *problem);
SCREE_API const char *scree_problem_variable_name(const scree_problem *problem, size_t index);

/* One for each variable, and infinite where there is none. */
SCREE_API const double *scree_problem_lower_bounds(const scree_problem *problem);
SCREE_API const double *scree_problem_upper_bounds(const scree_problem *problem);
SCREE_API bool scree_problem_maximizes(const scree_problem *problem);
SCREE_API size_t scree_problem_fit_count(const scree_problem *problem); /* of `fit` statements */
SCREE_API void scree_problem_free(scree_problem *problem);

/* ---- Data, which a problem is given once, and which every later call on it uses ----
 *
 * It is one table, or an array for each column. Groups in a table, or a 2-D array with a row for
 * each data set, make it a batch, whose 1-D arrays serve every set. */

/* A table if `column` is NULL; else that column, from .npy. Options: by, decimal. */
SCREE_API scree_status scree_problem_read_data(scree_problem *problem, const char *column,
                                               const char *path, const scree_options *options,
                                               scree_error **error);

/* `sets` is 0 for a 1-D array. Borrows `values`, which must outlive the calls that use them. */
SCREE_API scree_status scree_problem_set_data(scree_problem *problem, const char *column,
                                              const double *values, size_t sets, size_t rows,
                                              scree_error **error);

/* Whole lines for the user, such as that rows were left out, or "". A later call may add to them.
 */
SCREE_API const char *scree_problem_data_notes(const scree_problem *problem);

/* NULL past the last group, and for arrays. */
SCREE_API const char *scree_problem_set_name(const scree_problem *problem, size_t set);

/* ---- Generated source, which needs no device ---- */

/* The derivatives as .expr text. Options: hessian, output. */
SCREE_API scree_status scree_diff(char **out, scree_problem *problem, const scree_options *options,
                                  scree_error **error);

/* Code that stands alone. Options: name, language, precision, hessian, output. */
SCREE_API scree_status scree_compile(char **out, scree_problem *problem,
                                     const scree_options *options, scree_error **error);
SCREE_API void scree_text_free(char *text);

/* ---- Points: a row a point, a column a variable, in the problem's order ---- */

typedef struct scree_points scree_points;

/* One point, as `x=1,p[1,2]=3` or, in order, `1,3`. */
SCREE_API scree_status scree_points_parse(scree_points **out, const scree_problem *problem,
                                          const char *text, scree_error **error);

/* From .npy or .csv. A header must name the variables, and may do so in any order. */
SCREE_API scree_status scree_points_read(scree_points **out, const scree_problem *problem,
                                         const char *path, scree_error **error);
SCREE_API size_t scree_points_count(const scree_points *points);
SCREE_API const double *scree_points_values(const scree_points *points);
SCREE_API void scree_points_free(scree_points *points);

/* ---- Evaluation ---- */

typedef struct scree_evaluation scree_evaluation;

/* At `rows` points, ignoring bounds. Options: precision, hessian, output. */
SCREE_API scree_status scree_evaluate(scree_evaluation **out, scree_problem *problem,
                                      scree_device *device, const double *x, size_t rows,
                                      const scree_options *options, scree_error **error);

/* For each point, 1, n and n by n numbers. The Hessians are NULL unless they were asked for. */
SCREE_API const double *scree_evaluation_values(const scree_evaluation *evaluation);
SCREE_API const double *scree_evaluation_gradients(const scree_evaluation *evaluation);
SCREE_API const double *scree_evaluation_hessians(const scree_evaluation *evaluation);

/* Whether the host did the work, for want of f64 on the device or of any variable. */
SCREE_API bool scree_evaluation_on_host(const scree_evaluation *evaluation);
SCREE_API void scree_evaluation_free(scree_evaluation *evaluation);

/* ---- Probes: values at one point at a time, in f64 on the host, with no kernel to build ---- */

typedef struct scree_probe scree_probe;

typedef enum scree_relation_kind {
    SCREE_EQUATION = 0,  /* to solve; a function with no goal has one, f = 0 */
    SCREE_EQUALITY = 1,  /* a constraint that holds where its residual is 0 */
    SCREE_INEQUALITY = 2 /* and one that holds where it is at most 0 */
} scree_relation_kind;

typedef struct scree_relation {
    scree_relation_kind kind;
    const char *text;    /* its statement in the source */
    size_t first, count; /* of its residuals; a large family's may include gaps, which are 0 */
} scree_relation;

/* The problem must outlive the probe. */
SCREE_API scree_status scree_probe_create(scree_probe **out, scree_problem *problem,
                                          scree_error **error);

/* In the order of their kinds, which is that of their residuals. NULL past the last. */
SCREE_API const scree_relation *scree_probe_relation(const scree_probe *probe, size_t index);

/* About how many instructions a run takes. */
SCREE_API double scree_probe_cost(const scree_probe *probe);

/* Returns the value at `x`, ignoring bounds. Unless `residuals` is NULL, it is pointed at those of
 * all the relations, which last until the next run. */
SCREE_API double scree_probe_run(scree_probe *probe, const double *x, const double **residuals);
SCREE_API void scree_probe_free(scree_probe *probe);

/* ---- Searches ---- */

typedef struct scree_result scree_result;

typedef enum scree_outcome {
    SCREE_CONVERGED = 0,
    SCREE_NOT_CONVERGED = 1,
    SCREE_UNBOUNDED = 2,
    SCREE_NO_ROOT = 3,
    SCREE_UNDEFINED = 4, /* NaN everywhere */
    SCREE_INTERRUPTED = 5,
    SCREE_INFEASIBLE = 6 /* no point was found that meets the constraints */
} scree_outcome;

typedef struct scree_summary {
    scree_outcome outcome;
    uint64_t starts, converged, diverged, undefined;
    uint64_t evaluations; /* gradients computed */
    double compile_seconds, search_seconds;
    size_t solution_count;
    bool more_solutions;  /* the list was cut at its limit */
    unsigned dimension;   /* of the set of roots or best minima: 0 for points, 1 for a curve, ... */
    double chance_of_new; /* that one more start ends at a new minimum or root; NaN if unknown */

    /* Of a fit. A batch has `sets`, and is converged if any of them is. */
    uint64_t rows, rows_left_out;
    size_t sets, sets_converged, sets_not_converged, sets_undefined;
} scree_summary;

typedef struct scree_solution {
    const double *x;
    double value;         /* with the source's sign; for a root, the sum of the squared residuals */
    double residual;      /* for a root, the square root of that sum */
    double gradient_norm; /* without the parts that push against a bound */
    uint64_t hits;        /* starts that ended here */
    bool converged;
    double violation; /* by how much it misses its worst constraint, or 0 */

    /* Of a fit's best, and otherwise NULL. An error is infinite where the data leaves it open. */
    const double *standard_errors, *covariance;
    double degrees_of_freedom;
} scree_solution;

typedef struct scree_milestone {
    uint64_t evaluations;
    double value; /* the best by then, as in a solution */
    size_t roots; /* found by then */
} scree_milestone;

/* scree_minimize also runs a `maximize` goal, and scree_solve takes a function with no goal as
 * f = 0. Finding no answer is an outcome, not a failure. An interrupted search writes no output.
 * Options: precision, output, init, the progress callback, and those from `method` on. */
SCREE_API scree_status scree_minimize(scree_result **out, scree_problem *problem,
                                      scree_device *device, const scree_options *options,
                                      scree_error **error);
SCREE_API scree_status scree_solve(scree_result **out, scree_problem *problem, scree_device *device,
                                   const scree_options *options, scree_error **error);

/* A value is a weighted sum of squares. For a batch, `init` has one row, or one for each set. */
SCREE_API scree_status scree_fit(scree_result **out, scree_problem *problem, scree_device *device,
                                 const scree_options *options, scree_error **error);

SCREE_API const scree_summary *scree_result_summary(const scree_result *result);

/* A row for each set of a batch: the variables, their standard errors, the sum of squares, and 0
 * for converged, 1 for not, or 2 for undefined. NULL for any other result, or an interrupted one.
 */
SCREE_API const double *scree_result_table(const scree_result *result);

/* NULL where no start ended at a number, and for a batch. */
SCREE_API const scree_solution *scree_result_best(const scree_result *result);

/* The distinct minima, best first, or the roots. NULL past the last. */
SCREE_API const scree_solution *scree_result_solution(const scree_result *result, size_t index);

/* Each improvement or new root in turn, and then the end. NULL past the last; there may be none. */
SCREE_API const scree_milestone *scree_result_milestone(const scree_result *result, size_t index);

/* Where the source is NaN or infeasible, as in an error's report but with `note:`; or "". */
SCREE_API const char *scree_result_cause(const scree_result *result);

/* Whole lines for the user, such as that the steps diverged, or "". */
SCREE_API const char *scree_result_advice(const scree_result *result);
SCREE_API void scree_result_free(scree_result *result);

/* As in the command's JSON, such as "not_converged". NULL for a value that is no outcome. */
SCREE_API const char *scree_outcome_name(scree_outcome outcome);

/* ---- Curves: a data set beside one `fit` statement's model, to draw ---- */

typedef struct scree_curve {
    /* The one column that the model reads. If it reads several, this is NULL and the model's own
     * value goes across; if that is constant or unknown, this is "row", counted from 1. */
    const char *across_title;
    const char *measured_title; /* the side of the equation that is not the model */

    size_t count; /* of rows that are finite and have weight */
    const double *across, *measured;
    const double *residuals; /* measured less model, times the root of the weight */

    size_t line_count; /* in ascending order; the model may be NaN */
    const double *line_across, *line_model;

    bool is_weighted;
    bool is_sample;      /* of a long set's rows */
    bool has_outliers;   /* no row that a sample lacks is further from the model than its worst */
    bool is_logarithmic; /* that scale suits what goes across */
} scree_curve;

/* With `x` NULL there is no line, and the residuals are NaN. The problem must outlive the curve. */
SCREE_API scree_status scree_curve_create(scree_curve **out, scree_problem *problem, size_t set,
                                          size_t statement, const double *x, scree_error **error);
SCREE_API void scree_curve_free(scree_curve *curve);

/* ---- Tensors: arrays of up to 8 dimensions in the host's memory ---- */

typedef struct scree_tensor scree_tensor;

typedef enum scree_type {
    SCREE_F16 = 0,
    SCREE_BF16 = 1,
    SCREE_F32 = 2,
    SCREE_F64 = 3,
    SCREE_BOOL = 4, /* a byte */
    SCREE_U8 = 5,
    SCREE_I8 = 6,
    SCREE_U16 = 7,
    SCREE_I16 = 8,
    SCREE_U32 = 9,
    SCREE_I32 = 10,
    SCREE_U64 = 11,
    SCREE_I64 = 12
} scree_type;

/* Such as "f32". NULL for a value that is no type. */
SCREE_API const char *scree_type_name(scree_type type);

typedef struct scree_tensor_info {
    const char *name; /* in a safetensors file; otherwise "" */
    scree_type type;
    size_t element_bytes, count;
    size_t rank;
    const size_t *shape, *strides; /* strides count elements */

    /* The same as a batch of images. Ranks 1, 2 and 3 are N, NC and NHW; past 4, these are 0. */
    size_t nchw_shape[4], nchw_strides[4];
} scree_tensor_info;

/* Zeros. */
SCREE_API scree_status scree_tensor_create(scree_tensor **out, scree_type type, size_t rank,
                                           const size_t *shape, scree_error **error);

/* Borrows `data`, which is aligned for its type, has no gaps, and must outlive the tensor. */
SCREE_API scree_status scree_tensor_wrap(scree_tensor **out, scree_type type, size_t rank,
                                         const size_t *shape, const void *data,
                                         scree_error **error);

/* From .npy, IDX, safetensors or a text table, gzipped or not. `name` may be NULL if the file has
 * one tensor. The file may be mapped, so it must not be changed in place while the tensor lives. */
SCREE_API scree_status scree_tensor_read(scree_tensor **out, const char *path, const char *name,
                                         scree_error **error);

/* A copy in f16, f32 or f64, rounded to the nearest. */
SCREE_API scree_status scree_tensor_convert(scree_tensor **out, const scree_tensor *tensor,
                                            scree_type type, scree_error **error);

/* Keeps the elements and their order. A failure leaves the tensor as it was. */
SCREE_API scree_status scree_tensor_reshape(scree_tensor *tensor, size_t rank, const size_t *shape,
                                            scree_error **error);

/* `path` ends in .npy, .csv or .safetensors. */
SCREE_API scree_status scree_tensor_write(const scree_tensor *tensor, const char *path,
                                          scree_error **error);

SCREE_API const scree_tensor_info *scree_tensor_describe(const scree_tensor *tensor);
SCREE_API const void *scree_tensor_data(const scree_tensor *tensor);

/* NULL for a tensor that was wrapped or read. */
SCREE_API void *scree_tensor_writable_data(scree_tensor *tensor);
SCREE_API void scree_tensor_free(scree_tensor *tensor);

/* ---- Listings: what a file of tensors holds ---- */

typedef struct scree_listing scree_listing;

SCREE_API scree_status scree_listing_read(scree_listing **out, const char *path,
                                          scree_error **error);

/* npy, idx, safetensors or text. */
SCREE_API const char *scree_listing_format(const scree_listing *listing);

/* With the strides that it has in the file. NULL past the last. */
SCREE_API const scree_tensor_info *scree_listing_tensor(const scree_listing *listing, size_t index);

/* Of the metadata. NULL past the last. */
SCREE_API const char *scree_listing_key(const scree_listing *listing, size_t index);
SCREE_API const char *scree_listing_value(const scree_listing *listing, size_t index);
SCREE_API void scree_listing_free(scree_listing *listing);

/* ---- Models: a network, its loss and its weights ---- */

typedef struct scree_model scree_model;

typedef struct scree_model_info {
    const char *warnings; /* whole lines, as in an error's report, or "" */
    size_t weight_count;
    bool is_untrained; /* its weights are still those that the seed drew */
} scree_model_info;

/* From a network's source, as for a problem. Options: define, param, loss, seed. */
SCREE_API scree_status scree_model_parse(scree_model **out, const char *name, const char *source,
                                         size_t length, const scree_options *options,
                                         scree_error **error);

/* From a source or a model file, whose values the options override. A file of weights may be
 * mapped, so it must not be changed in place while the model lives. */
SCREE_API scree_status scree_model_read(scree_model **out, const char *path,
                                        const scree_options *options, scree_error **error);

/* From safetensors, with PyTorch's names and shapes. A failure leaves the model as it was. */
SCREE_API scree_status scree_model_read_weights(scree_model *model, const char *path,
                                                scree_error **error);
SCREE_API scree_status scree_model_write(scree_model *model, const char *path, scree_error **error);
SCREE_API const scree_model_info *scree_model_describe(const scree_model *model);
SCREE_API void scree_model_free(scree_model *model);

/* ---- Training ---- */

/* After a model file's path, this names the file that its run resumes from. */
#define SCREE_STATE_SUFFIX ".state"

typedef struct scree_training scree_training;

typedef enum scree_training_end {
    SCREE_TRAINING_FINISHED = 0,
    SCREE_TRAINING_INTERRUPTED = 1,
    SCREE_TRAINING_DIVERGED = 2 /* the loss or a weight became NaN or infinite */
} scree_training_end;

typedef struct scree_epoch {
    size_t number;  /* from 1 */
    double loss;    /* the mean over the samples, as each was trained on */
    double seconds; /* of its steps alone */
    bool is_validated;
    double val_loss, val_accuracy; /* else NaN; so is the accuracy, if the targets are no classes */
} scree_epoch;

/* A resumed run counts from the start of the first. */
typedef struct scree_training_summary {
    scree_training_end end;
    size_t epoch_count;
    uint64_t steps;       /* a divergence was found at the last */
    uint64_t kept_steps;  /* those that the model's weights have had */
    const char *math;     /* that was really used */
    const char *cause;    /* of a divergence, or "" */
    const char *notes;    /* whole lines for the user, or "" */
    const char *warnings; /* whole lines, as in an error's report, or "" */
} scree_training_summary;

/* Goes on from the model's weights, and leaves it the last good ones: those of the interruption, or
 * else of a whole epoch. `output` gets each such checkpoint. `val_x` and `val_y` may be NULL.
 * Options: optimizer, lr, momentum, batch, epochs, shuffle, seed, precision, math, output, resume,
 * and the progress callback. */
SCREE_API scree_status scree_train(scree_training **out, scree_model *model, scree_device *device,
                                   const scree_tensor *x, const scree_tensor *y,
                                   const scree_tensor *val_x, const scree_tensor *val_y,
                                   const scree_options *options, scree_error **error);
SCREE_API const scree_training_summary *scree_training_describe(const scree_training *training);

/* NULL past the last. */
SCREE_API const scree_epoch *scree_training_epoch(const scree_training *training, size_t index);
SCREE_API void scree_training_free(scree_training *training);

/* ---- Predictors: a model's weights on a device ---- */

typedef struct scree_predictor scree_predictor;

typedef struct scree_predictor_info {
    const char *math, *notes; /* as in a training's summary */
    const char *warnings;     /* likewise, of the latest scree_predict; they last until the next */
} scree_predictor_info;

/* Copies the weights. The model and the device must outlive it. Options: precision, math. */
SCREE_API scree_status scree_predictor_create(scree_predictor **out, scree_model *model,
                                              scree_device *device, const scree_options *options,
                                              scree_error **error);
SCREE_API const scree_predictor_info *scree_predictor_describe(const scree_predictor *predictor);

/* With `out` NULL the outputs go only to `output`, and are never all in memory. An interrupted call
 * succeeds, with no tensor and no file. Options: output, and the progress callback. */
SCREE_API scree_status scree_predict(scree_tensor **out, scree_predictor *predictor,
                                     const scree_tensor *x, const scree_options *options,
                                     scree_error **error);
SCREE_API void scree_predictor_free(scree_predictor *predictor);

/* ---- Files that appear only when complete ---- */

typedef struct scree_file scree_file;

/* Begins a draft beside `path`, so a path that cannot be written fails here. */
SCREE_API scree_status scree_file_create(scree_file **out, const char *path, scree_error **error);
SCREE_API scree_status scree_file_write(scree_file *file, const void *bytes, size_t count,
                                        scree_error **error);

/* Puts the draft in place. Freeing it without a commit discards it. */
SCREE_API scree_status scree_file_commit(scree_file *file, scree_error **error);
SCREE_API void scree_file_free(scree_file *file);

#ifdef __cplusplus
}
#endif

#endif
