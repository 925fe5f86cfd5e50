#include "device/choice.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool contains(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (; *text; text++)
        if (strncasecmp(text, word, length) == 0)
            return true;
    return false;
}

bool device_is_called(const struct device_info *device, const char *word)
{
    return contains(device->name, word) || contains(device->vendor, word) ||
           contains(device->platform, word);
}

static bool matches(const struct device_info *device, size_t index, const char *choice)
{
    if (!*choice)
        return true;
    if (strcasecmp(choice, "cpu") == 0 || strcasecmp(choice, "gpu") == 0)
        return strcasecmp(choice, kind_names[device->kind]) == 0;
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
                      text_string(&present));
    text_free(&present);
    return false;
}
