/* Sums, broadcasts and failures among any number of ranks, which are threads here. */
#include "cluster/collective.h"
#include "cluster/threads.h"
#include "support/memory.h"
#include "tests/support/suite.h"

#include <sched.h>
#include <string.h>

#define MOST_RANKS 9
#define LONGEST 1000
#define NOBODY MOST_RANKS

/* Check's assertions are for the main thread, so each rank leaves what it found. */
struct trial {
    bool (*work)(struct cluster *cluster, struct trial *trial, struct error *error);
    size_t length, failing;
    double values[MOST_RANKS][LONGEST];
    bool agreed[MOST_RANKS];
    size_t culprits[MOST_RANKS];
    struct error errors[MOST_RANKS];
};

static void run_rank(struct cluster *cluster, void *context)
{
    struct trial *trial = context;
    size_t rank = cluster_rank(cluster);
    struct error *error = &trial->errors[rank];
    trial->agreed[rank] =
        cluster_agree(cluster, trial->work(cluster, trial, error), &trial->culprits[rank], error);
}

static void run_trial(struct trial *trial, size_t size)
{
    struct error error;
    struct thread_ranks *ranks = NULL;
    MUST(thread_ranks_start(&ranks, size, run_rank, trial, &error));
    run_rank(thread_ranks_cluster(ranks), trial);
    thread_ranks_free(ranks);
}

static double term(size_t rank, size_t i)
{
    return 1 / (double)(3 + 7 * rank + i);
}

static bool sum_twice(struct cluster *cluster, struct trial *trial, struct error *error)
{
    size_t rank = cluster_rank(cluster);
    float ones[3] = { 1, 1, 1 };
    for (size_t i = 0; i < trial->length; i++)
        trial->values[rank][i] = term(rank, i);
    return cluster_sum(cluster, ones, COUNT_OF(ones), false, error) &&
           (ones[2] == (float)cluster_size(cluster) || fail_system(error, "a wrong count")) &&
           (rank != trial->failing || fail_input(error, "the disk is full")) &&
           cluster_sum(cluster, trial->values[rank], trial->length, true, error);
}

START_TEST(a_sum_has_the_same_bits_on_every_rank)
{
    static struct trial trial;
    size_t size = (size_t)_i;
    const size_t lengths[] = { 0, 1, 5, LONGEST };
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
        trial = (struct trial){ sum_twice, lengths[k], .failing = NOBODY };
        run_trial(&trial, size);
        for (size_t rank = 0; rank < size; rank++) {
            ck_assert_msg(trial.agreed[rank], "%s", trial.errors[rank].message);
            ck_assert_mem_eq(trial.values[rank], trial.values[0], sizeof *trial.values);
        }
        for (size_t i = 0; i < trial.length; i++) {
            double sum = 0;
            for (size_t rank = 0; rank < size; rank++)
                sum += term(rank, i);
            ck_assert_double_eq_tol(trial.values[0][i], sum, 1e-15);
        }
    }
}
END_TEST

START_TEST(a_failure_anywhere_ends_every_rank_with_its_cause)
{
    static struct trial trial;
    size_t size = (size_t)_i;
    for (size_t failing = 0; failing < size; failing++) {
        trial = (struct trial){ sum_twice, LONGEST, .failing = failing };
        run_trial(&trial, size);
        for (size_t rank = 0; rank < size; rank++) {
            ck_assert(!trial.agreed[rank]);
            ck_assert_uint_eq(trial.culprits[rank], failing);
            ck_assert_int_eq(trial.errors[rank].kind, ERROR_INPUT);
            ck_assert_str_eq(trial.errors[rank].message, "the disk is full");
        }
    }
}
END_TEST

static bool broadcast_own(struct cluster *cluster, struct trial *trial, struct error *error)
{
    size_t rank = cluster_rank(cluster);
    memset(trial->values[rank], (int)rank + 1, sizeof *trial->values);
    return cluster_broadcast(cluster, trial->values[rank], trial->length, error);
}

START_TEST(a_broadcast_reaches_every_rank)
{
    static struct trial trial;
    trial = (struct trial){ broadcast_own, .length = 13 };
    run_trial(&trial, (size_t)_i);
    for (int rank = 0; rank < _i; rank++) {
        ck_assert(trial.agreed[rank]);
        ck_assert_mem_eq(trial.values[rank], trial.values[0], trial.length);
        ck_assert_int_eq(((char *)trial.values[rank])[trial.length], rank + 1);
    }
}
END_TEST

static bool work_until_stopped(struct cluster *cluster, struct trial *trial, struct error *error)
{
    if (cluster_rank(cluster) == trial->failing)
        return fail_system(error, "the device is lost");
    while (!cluster_says_stop(cluster))
        (void)sched_yield();
    return true;
}

START_TEST(a_failure_stops_long_work_on_the_others)
{
    static struct trial trial;
    trial = (struct trial){ work_until_stopped, .failing = (size_t)_i };
    run_trial(&trial, 3);
    for (size_t rank = 0; rank < 3; rank++)
        ck_assert_str_eq(trial.errors[rank].message, "the device is lost");
}
END_TEST

static bool sum_own_length(struct cluster *cluster, struct trial *trial, struct error *error)
{
    size_t rank = cluster_rank(cluster);
    return cluster_sum(cluster, trial->values[rank], rank ? 10 : 20, true, error);
}

START_TEST(ranks_that_are_out_of_step_fail)
{
    static struct trial trial;
    trial = (struct trial){ .work = sum_own_length };
    run_trial(&trial, 2);
    ck_assert(!trial.agreed[0] && !trial.agreed[1]);
    ck_assert_ptr_nonnull(strstr(trial.errors[0].message, "wrong length"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sum_has_the_same_bits_on_every_rank, 1, MOST_RANKS + 1);
    tcase_add_loop_test(tests, a_failure_anywhere_ends_every_rank_with_its_cause, 1,
                        MOST_RANKS + 1);
    tcase_add_loop_test(tests, a_broadcast_reaches_every_rank, 1, MOST_RANKS + 1);
    tcase_add_loop_test(tests, a_failure_stops_long_work_on_the_others, 0, 3);
    tcase_add_test(tests, ranks_that_are_out_of_step_fail);
}
