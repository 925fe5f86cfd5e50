/* Fast conversions between binary and decimal. Each is correctly rounded, or else returns false. */
#ifndef SCREE_SUPPORT_DECIMAL_H
#define SCREE_SUPPORT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* A longer number may be given by its first 19 significant digits. */
bool decimal_to_double(struct decimal decimal, double *value);

/* Rounds a positive, normal `value` to `count` significant digits, 17 at most. */
bool decimal_from_double(struct decimal *decimal, double value, int count);

#endif
