#include "io/limits.h"

#include "support/memory.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

size_t most_held_bytes(void)
{
    static const int resources[] = { RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS };
    long pages = sysconf(_SC_PHYS_PAGES);
    uint64_t most = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0 && limit.rlim_cur < most)
            most = limit.rlim_cur;
    }
    return (size_t)(most < SIZE_MAX ? most : SIZE_MAX) / 4 * 3;
}

bool check_can_hold(size_t bytes, const char *path, struct error *error)
{
    size_t most = most_held_bytes();
    return bytes <= most ||
           fail_system(error,
                       "out of memory: %s needs more than %zu MiB, which is three quarters of "
                       "what this process may have",
                       path, most / MIB);
}

bool fail_reading(const char *path, struct error *error)
{
    if (error->kind == ERROR_SYSTEM && strcmp(error->message, "out of memory") == 0)
        return fail_system(error, "out of memory while reading %s", path);
    return false;
}
