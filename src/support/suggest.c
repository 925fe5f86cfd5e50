#include "support/suggest.h"

#include <string.h>

#define MAX_COMPARED 64

/* A slip of case costs half as much as any other, so that `X` finds `x` before `y`. */
#define CASE_COST 1U
#define EDIT_COST 2U

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static unsigned change_cost(char a, char b)
{
    if (a == b)
        return 0;
    return lower_case(a) == lower_case(b) ? CASE_COST : EDIT_COST;
}

/* Counts insertions, deletions, changes, and swaps of neighbours. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned rows[3][MAX_COMPARED + 1] = { { 0 } };
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (unsigned)j * EDIT_COST;
    for (size_t i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i - 1) % 3];
        row[0] = (unsigned)i * EDIT_COST;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(above[j - 1] + change_cost(a[i - 1], b[j - 1]),
                           least(above[j], row[j - 1]) + EDIT_COST);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + EDIT_COST);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(candidate);
    if (typed_length > MAX_COMPARED || length > MAX_COMPARED)
        return;
    /* One slip in three letters; a single letter is like no other, but for its case. */
    size_t longer = typed_length > length ? typed_length : length;
    size_t allowed = longer < 2 ? CASE_COST : (longer + 1) / 3 * EDIT_COST;
    unsigned distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_hint(const struct suggestion *suggestion, struct error *error)
{
    if (suggestion->best)
        error_hint(error, "did you mean '%s'?", suggestion->best);
}
