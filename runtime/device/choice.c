#include "device/choice.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char *const kind_names[] = {
    [DEVICE_CPU] = "cpu",
    [DEVICE_GPU] = "gpu",
    [DEVICE_OTHER] = "other",
};

static int tier(const struct device_info *device)
{
    if (device->kind == DEVICE_GPU)
        return device->shares_host_memory ? 2 : 3;
    return device->kind == DEVICE_CPU ? 1 : 0;
}

static uint64_t power(const struct device_info *device)
{
    return (uint64_t)device->compute_units * (device->clock_mhz ? device->clock_mhz : 1);
}

/* The tier goes first, as an integrated GPU counts many more, and far smaller, compute units. */
static bool is_better(const struct device_info *a, const struct device_info *b)
{
    return tier(a) != tier(b) ? tier(a) > tier(b) : power(a) > power(b);
}

/* Not tolower, which follows the locale. */
static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool begins_with(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if (lower(*text) != lower(*word))
            return false;
    return true;
}

static bool is_word(const char *text, const char *word)
{
    return begins_with(text, word) && strlen(text) == strlen(word);
}

static bool contains(const char *text, const char *word)
{
    for (; *text; text++)
        if (begins_with(text, word))
            return true;
    return false;
}

const char *resolve_choice(const char *choice)
{
    choice = choice ? choice : getenv("SCREE_DEVICE");
    return choice ? choice : "";
}

bool chooses_all(const char *choice)
{
    return is_word(resolve_choice(choice), "all");
}

bool device_is_called(const struct device_info *device, const char *word)
{
    return contains(device->name, word) || contains(device->vendor, word) ||
           contains(device->platform, word);
}

static bool matches(const struct device_info *device, size_t index, const char *choice)
{
    if (!*choice || chooses_all(choice))
        return true;
    if (is_word(choice, "cpu") || is_word(choice, "gpu"))
        return is_word(choice, kind_names[device->kind]);
    /* Digits are never part of a name, or a missing device 1 would become an H100. */
    if (choice[strspn(choice, "0123456789")] == '\0')
        return strtoull(choice, NULL, 10) == index;
    return device_is_called(device, choice);
}

/* `count` where none matches. */
static size_t best_match(const struct device_info *devices, size_t count, const char *choice)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (matches(&devices[i], i, choice) &&
            (best == count || is_better(&devices[i], &devices[best])))
            best = i;
    return best;
}

size_t default_device(const struct device_info *devices, size_t count)
{
    return best_match(devices, count, "");
}

uint64_t kind_of_device(const struct device_info *device)
{
    const uint64_t traits[] = { (uint64_t)tier(device),
                                device->has_f64,
                                device->has_fma,
                                (uint64_t)device->f32_lanes,
                                (uint64_t)device->f64_lanes,
                                device->nvidia_capability };
    return XXH3_64bits_withSeed(device->platform, strlen(device->platform),
                                XXH3_64bits(traits, sizeof traits));
}

/* Shares are equal, so one with less than half the power would slow the rest. */
static bool may_help(const struct device_info *devices, size_t i, size_t best, const char *choice)
{
    return i != best && matches(&devices[i], i, choice) &&
           kind_of_device(&devices[i]) == kind_of_device(&devices[best]) &&
           2 * power(&devices[i]) >= power(&devices[best]);
}

size_t take_turn(size_t *index, const struct device_info *devices, size_t count, const char *choice,
                 size_t turn)
{
    size_t best = *index;
    size_t sharers = 1;
    for (size_t i = 0; i < count; i++)
        sharers += may_help(devices, i, best, choice);
    turn %= sharers;
    for (size_t i = 0; turn > 0 && i < count; i++)
        if (may_help(devices, i, best, choice) && --turn == 0)
            *index = i;
    return sharers;
}

bool choose_device(size_t *index, const struct device_info *devices, size_t count,
                   const char *choice, struct error *error)
{
    *index = best_match(devices, count, choice);
    if (*index < count)
        return true;
    if (count == 0)
        return fail_system(error, "there is no OpenCL device");

    struct text present = { 0 };
    for (size_t i = 0; i < count; i++)
        text_printf(&present, "%s%zu: %s (%s)", i ? ", " : "", i, devices[i].name,
                    kind_names[devices[i].kind]);
    (void)fail_system(error, "no device matches '%.100s'; the devices are %s", choice,
                      text_or_excuse(&present));
    text_free(&present);
    return false;
}
