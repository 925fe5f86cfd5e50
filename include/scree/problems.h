/* A part of scree.h: formulas, their values, and searches for minima, roots and fits. */
#ifndef SCREE_PROBLEMS_H
#define SCREE_PROBLEMS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Problems ---- */

typedef struct scree_problem scree_problem;

typedef enum scree_goal {
    SCREE_GOAL_NONE = 0, /* a function alone */
    SCREE_GOAL_MINIMIZE = 1,
    SCREE_GOAL_MAXIMIZE = 2,
    SCREE_GOAL_SOLVE = 3,
    SCREE_GOAL_FIT = 4,
    SCREE_GOAL_ELEMENT_LOSS = 5,
    SCREE_GOAL_ROW_LOSS = 6
} scree_goal;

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

/* One for each variable. Where there is none, a bound is infinite and a guess is NaN. */
SCREE_API const double *scree_problem_lower_bounds(const scree_problem *problem);
SCREE_API const double *scree_problem_upper_bounds(const scree_problem *problem);
SCREE_API const double *scree_problem_guesses(const scree_problem *problem);

/* Copies each of the three that is not NULL. A failure leaves the problem as it was. */
SCREE_API scree_status scree_problem_set_variables(scree_problem *problem, const double *lower,
                                                   const double *upper, const double *guesses,
                                                   scree_error **error);

/* In the order of compiled code's `params`. A name is NULL past the last. */
SCREE_API size_t scree_problem_param_count(const scree_problem *problem);
SCREE_API const char *scree_problem_param_name(const scree_problem *problem, size_t index);
SCREE_API const double *scree_problem_param_values(const scree_problem *problem);

/* For every later call, with no new kernel to build. */
SCREE_API scree_status scree_problem_set_param(scree_problem *problem, const char *name,
                                               double value, scree_error **error);

SCREE_API scree_goal scree_problem_goal(const scree_problem *problem);
SCREE_API size_t scree_problem_fit_count(const scree_problem *problem); /* of `fit` statements */
SCREE_API void scree_problem_free(scree_problem *problem);

/* ---- Data, which a problem is given once, and which every later call on it uses ----
 *
 * It is one table, or an array for each column. Groups in a table, or a 2-D array with a row for
 * each data set, make it a batch, whose 1-D arrays serve every set. */

typedef struct scree_column {
    const char *name;
    const char *header; /* that the source gives it; or NULL */
    size_t number;      /* likewise, counted from 1; or 0 */
    bool is_used;       /* if not, it needs no data */
} scree_column;

/* As the source declares them. NULL past the last. */
SCREE_API const scree_column *scree_problem_column(const scree_problem *problem, size_t index);

/* A table if `column` is NULL; else that column, from .npy. An interrupted call succeeds, and gives
 * the problem no data. Options: by, decimal, and the progress callback. */
SCREE_API scree_status scree_problem_read_data(scree_problem *problem, const char *column,
                                               const char *path, const scree_options *options,
                                               scree_error **error);

/* `sets` is 0 for a 1-D array. Borrows `values`, which must outlive the calls that use them. */
SCREE_API scree_status scree_problem_set_data(scree_problem *problem, const char *column,
                                              const double *values, size_t sets, size_t rows,
                                              scree_error **error);

/* After every column, each 1-D: cuts their rows into `count` data sets, which follow one another.
 * Copies the names. */
SCREE_API scree_status scree_problem_set_groups(scree_problem *problem, const char *const *names,
                                                const size_t *lengths, size_t count,
                                                scree_error **error);

/* Whole lines for the user, such as that rows were left out, or "". They last until the next call
 * that can fail on the problem, which may add to them. */
SCREE_API const char *scree_problem_data_notes(const scree_problem *problem);

/* NULL past the last, and so for data with no groups. */
SCREE_API const char *scree_problem_group_name(const scree_problem *problem, size_t index);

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

/* From .npy or .csv. A header must name the variables, and may do so in any order. An interrupted
 * call succeeds, with no points. Options: the progress callback. */
SCREE_API scree_status scree_points_read(scree_points **out, const scree_problem *problem,
                                         const char *path, const scree_options *options,
                                         scree_error **error);
SCREE_API size_t scree_points_count(const scree_points *points);
SCREE_API const double *scree_points_values(const scree_points *points);
SCREE_API void scree_points_free(scree_points *points);

/* ---- Evaluation ---- */

typedef struct scree_evaluation scree_evaluation;

/* At `rows` points, ignoring bounds. An interrupted call succeeds, with no evaluation and no file.
 * Options: precision, hessian, output, and the progress callback. */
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

/* ---- Evaluators: the same, call after call, with one kernel ---- */

typedef struct scree_evaluator scree_evaluator;

/* The problem and the device must outlive it, and a run uses both. With the precision auto, the
 * host takes the runs that are too small to repay a launch. The first run that needs the kernel
 * builds it. Options: precision, hessian. */
SCREE_API scree_status scree_evaluator_create(scree_evaluator **out, scree_problem *problem,
                                              scree_device *device, const scree_options *options,
                                              scree_error **error);

/* Writes 1, n and n by n numbers for each point; `gradients` and `hessians` may be NULL. An
 * interrupted call succeeds, with NaN for every value. Options: the progress callback. */
SCREE_API scree_status scree_evaluator_run(double *values, double *gradients, double *hessians,
                                           scree_evaluator *evaluator, const double *x, size_t rows,
                                           const scree_options *options, scree_error **error);
SCREE_API void scree_evaluator_free(scree_evaluator *evaluator);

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

/* The problem must outlive the probe. There are no options. */
SCREE_API scree_status scree_probe_create(scree_probe **out, scree_problem *problem,
                                          const scree_options *options, scree_error **error);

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

SCREE_API const scree_summary *scree_result_describe(const scree_result *result);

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

/* With `x` NULL there is no line, and the residuals are NaN. The problem must outlive the curve.
 * There are no options. */
SCREE_API scree_status scree_curve_create(scree_curve **out, scree_problem *problem, size_t set,
                                          size_t statement, const double *x,
                                          const scree_options *options, scree_error **error);
SCREE_API void scree_curve_free(scree_curve *curve);

#ifdef __cplusplus
}
#endif

#endif
