#include "spelling.h"

#include <stdbool.h>
#include <string.h>

#define MAX_LENGTH 32

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t row[MAX_LENGTH + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t changed = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = least(changed, least(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    size_t dashes = least(strspn(spelling->typed, "-"), spelling->length);
    const char *typed = spelling->typed + dashes;
    size_t typed_length = spelling->length - dashes;
    const char *word = candidate + strspn(candidate, "-");
    size_t word_length = least(strlen(word), MAX_LENGTH);

    size_t distance = edit_distance(typed, typed_length, word, word_length);
    size_t shared = least(typed_length, word_length);
    bool same_start = shared >= 3 && strncmp(typed, word, shared) == 0;
    size_t allowed = shared < 4 ? shared / 2 : 2;
    if ((same_start || distance <= allowed) && (!spelling->best || distance < spelling->distance)) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}
