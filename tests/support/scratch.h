/* A folder of a test's own. Check runs each test in a process of its own, which removes it. */
#ifndef SCREE_TESTS_SCRATCH_H
#define SCREE_TESTS_SCRATCH_H

#include <check.h>
#include <stddef.h>
#include <string.h>

/* Makes an empty folder the working directory, and returns its absolute path. */
const char *enter_scratch(void);

void put_bytes(const char *path, const void *bytes, size_t count);
void put_text(const char *path, const char *text);
void assert_file_holds(const char *path, const char *text);
size_t count_files(const char *folder);

/* Root may open any file, so a test of permissions goes on as another user. */
void give_up_root(void);

/* ck_assert_mem_eq misleads the analyser, on anything but bytes. */
void assert_same_bits(const void *got, const void *expected, size_t bytes);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' is not in '%s'", part, text)

#endif
