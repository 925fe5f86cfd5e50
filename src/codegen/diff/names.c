#include "codegen/diff/names.h"

#include "support/limits.h"
#include "support/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define FIRST_SLOT_COUNT 64
#define MAX_MULTIPLE_OF_PI 16

const char *names_text(struct names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : ARENA_NEW(&names->arena, char, (size_t)length + 1);
    if (!text) {
        names->failed = true;
        return "";
    }
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static const char **find_slot(const char **slots, size_t count, const char *name)
{
    size_t at = XXH3_64bits(name, strlen(name)) & (count - 1);
    while (slots[at] && strcmp(slots[at], name) != 0)
        at = (at + 1) & (count - 1);
    return &slots[at];
}

static bool names_taken(const struct names *names, const char *name)
{
    return names->slots && *find_slot(names->slots, names->slot_count, name);
}

static bool make_room(struct names *names)
{
    if (2 * names->taken_count < names->slot_count)
        return true;
    size_t count = names->slot_count ? 4 * names->slot_count : FIRST_SLOT_COUNT;
    const char **slots = ALLOCATE(const char *, count);
    if (!slots)
        return false;
    for (size_t i = 0; i < names->slot_count; i++)
        if (names->slots[i])
            *find_slot(slots, count, names->slots[i]) = names->slots[i];
    free((void *)names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

const char *names_claim(struct names *names, const char *wanted)
{
    /* A name that is built from long ones must still parse. */
    if (strlen(wanted) > MAX_NAME_BYTES)
        wanted = names_text(names, "derivative%zu", (size_t)names->taken_count);
    while (!names->failed && names_taken(names, wanted))
        wanted = names_text(names, "%s_", wanted);
    names->failed |= !make_room(names);
    if (names->failed)
        return "";
    *find_slot(names->slots, names->slot_count, wanted) = wanted;
    names->taken_count++;
    return wanted;
}

const char *names_claim_numbered(struct names *names, const char *prefix, unsigned *counter)
{
    const char *name = NULL;
    do
        name = names_text(names, "%s%u", prefix, ++*counter);
    while (!names->failed && names_taken(names, name));
    return names_claim(names, name);
}

/* k, k1, k2, ... and l, l1, l2, ... are free; i, j, i3, i4, ... are loops. */
static const char *usual_index_name(struct names *names, int bit)
{
    if (bit < FREE_SLOT_COUNT) {
        const char *letter = bit < SLOTS_PER_ORDER ? "k" : "l";
        int axis = bit % SLOTS_PER_ORDER;
        return axis ? names_text(names, "%s%d", letter, axis) : letter;
    }
    int depth = bit - FREE_SLOT_COUNT + 1;
    if (depth <= 2)
        return depth == 1 ? "i" : "j";
    return names_text(names, "i%d", depth);
}

const char *names_index(struct names *names, int bit)
{
    if (!names->indices[bit])
        names->indices[bit] = names_claim(names, usual_index_name(names, bit));
    return names->indices[bit];
}

const char *names_function(struct names *names, const char *name)
{
    return names_taken(names, name) ? names_text(names, "np.%s", name) : name;
}

/* NULL unless a simple fraction of pi reads back as exactly `value`. */
static const char *fraction_of_pi(struct names *names, double value)
{
    static const int denominators[] = { 1, 2, 3, 4, 6, 180 };
    for (size_t i = 0; i < COUNT_OF(denominators); i++) {
        int bottom = denominators[i];
        double top = round(fabs(value) * bottom / M_PI);
        if (top >= 1 && top <= MAX_MULTIPLE_OF_PI && top * M_PI / bottom == fabs(value))
            return names_text(names, "%s%spi%s", value < 0 ? "-" : "",
                              top > 1 ? names_text(names, "%d*", (int)top) : "",
                              bottom > 1 ? names_text(names, "/%d", bottom) : "");
    }
    return NULL;
}

const char *names_number(struct names *names, double value)
{
    if (isnan(value))
        return "(0/0)";
    if (isinf(value) && names_taken(names, "inf"))
        return value > 0 ? "(1/0)" : "-(1/0)";
    const char *fraction = names_taken(names, "pi") ? NULL : fraction_of_pi(names, value);
    return fraction ? fraction : names_text(names, "%s", format_double(value).text);
}

void names_free(struct names *names)
{
    if (!names)
        return;
    arena_free(&names->arena);
    free((void *)names->slots);
}
