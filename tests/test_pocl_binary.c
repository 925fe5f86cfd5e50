/* A binary that PoCL tore, as two processes built one program, must not reach the cache. */
#include "device/pocl_binary.h"
#include "support/memory.h"
#include "tests/support/suite.h"

#define HEADER "poclbin\0HE/DLCANJHEL\0"
#define PROGRAM "\x0b\0\0\0/program.bc"
#define KERNEL "\x0b\0\0\0/k/0-0/k.so"
#define CONTENTS "\x02\0\0\0zz"
#define NOTHING "\0\0\0\0"
#define BINARY(text) text, sizeof(text) - 1

static const struct {
    const char *bytes;
    size_t size;
    bool is_torn;
} cases[] = {
    { BINARY(HEADER PROGRAM CONTENTS KERNEL CONTENTS), false },
    { BINARY(HEADER PROGRAM "\x13\0\0\0" KERNEL NOTHING), false }, /* within a file */
    { BINARY("another driver's" KERNEL NOTHING), false },
    { BINARY(HEADER NOTHING NOTHING KERNEL CONTENTS), true },
    { BINARY(HEADER PROGRAM NOTHING KERNEL CONTENTS), true },
    { BINARY(HEADER PROGRAM CONTENTS KERNEL NOTHING), true },
    { BINARY(HEADER PROGRAM "\x03\0\0\0zz"), true },
    { BINARY(HEADER PROGRAM), true },
};

START_TEST(a_missing_or_empty_file_is_seen)
{
    ck_assert(is_torn_pocl_binary(cases[_i].bytes, cases[_i].size) == cases[_i].is_torn);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_missing_or_empty_file_is_seen, 0, COUNT_OF(cases));
}
