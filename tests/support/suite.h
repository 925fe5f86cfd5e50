#ifndef SCREE_TESTS_SUITE_H
#define SCREE_TESTS_SUITE_H

#include <check.h>

/* Each test program defines this, and main.c runs what it adds. */
void add_tests(TCase *tests);

#endif
