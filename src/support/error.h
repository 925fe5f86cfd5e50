/* How every layer reports failure: a function returns false and fills a struct error. */
#ifndef SCREE_SUPPORT_ERROR_H
#define SCREE_SUPPORT_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Bytes [begin, end) of the decoded source. {0, 0} is no place. */
struct span {
    uint32_t begin, end;
};

enum error_kind { ERROR_NONE, ERROR_INPUT, ERROR_SYSTEM };

struct error {
    enum error_kind kind;
    struct span span;
    char message[2048];
    char hint[512]; /* what to do about it; may be empty */
};

void error_set(struct error *error, enum error_kind kind, struct span span, const char *format, ...)
    PRINTF_LIKE(4);
void error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2);

static inline bool failure(void)
{
    return false;
}

/* These are false, for `return fail_input(...)`; as macros, they show that to the analyser. */
#define fail_at(error, span, ...) (error_set(error, ERROR_INPUT, span, __VA_ARGS__), failure())
#define fail_input(error, ...) fail_at(error, ((struct span){ 0, 0 }), __VA_ARGS__)
#define fail_system(error, ...)                                                                    \
    (error_set(error, ERROR_SYSTEM, (struct span){ 0, 0 }, __VA_ARGS__), failure())
#define fail_memory(error) fail_system(error, "out of memory")

#endif
