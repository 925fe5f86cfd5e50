#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: this is false: %s\n", file, line, condition);
    abort();
}

void require_refusal(const struct error *error)
{
    if (error->kind != ERROR_INPUT)
        (void)fprintf(stderr, "the message is: %s\n", error->message);
    REQUIRE(error->kind == ERROR_INPUT && error->message[0]);
}
