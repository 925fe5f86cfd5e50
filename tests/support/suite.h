#ifndef SCREE_TESTS_SUITE_H
#define SCREE_TESTS_SUITE_H

#include <check.h>

/* For a call that reports through a `struct error error` in scope. */
#define MUST(call) ck_assert_msg(call, "%s", error.message)

/* Each test program defines this, and main.c runs what it adds. */
void add_tests(TCase *tests);

#endif
