/* A problem's value and derivatives at some points, by each of the ways to compute them. */
#ifndef SCREE_TESTS_SAMPLES_H
#define SCREE_TESTS_SAMPLES_H

#include "optim/points.h"

/* Holds results for `rows` points of `n` variables, which stay the caller's. */
struct points samples_create(const double *x, size_t rows, size_t n, bool hessians);
void samples_free(struct points *samples);

/* By the host evaluator, of any scalar of the problem's graph. */
void sample_on_host(struct problem *problem, node_id objective, struct points *samples);

void sample_in_kernel(struct problem *problem, struct device *device, bool f64, int lanes,
                      struct points *samples);

/* By the functions that a search calls. They give no Hessian. */
void sample_as_search(struct problem *problem, struct device *device, bool f64, int lanes,
                      bool in_global, struct points *samples);

/* Each row's errors must be within `tolerance` of 1 + its largest expected value of that kind. */
void assert_samples_agree(const struct points *got, const struct points *expected, size_t n,
                          double tolerance, const char *label);

struct device *open_test_device(void);

/* NULL, after saying that the test is skipped, if the device lacks that precision. */
struct device *open_for(bool f64);

#endif
