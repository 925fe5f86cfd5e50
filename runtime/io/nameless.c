#define _GNU_SOURCE /* for O_TMPFILE */

#include "io/nameless.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct alias {
    char path[32];
};

static struct alias alias_of(int descriptor)
{
    struct alias alias;
    (void)snprintf(alias.path, sizeof alias.path, "/proc/self/fd/%d", descriptor);
    return alias;
}

int nameless_open(const char *folder, mode_t mode)
{
#ifdef O_TMPFILE
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor < 0 || access(alias_of(descriptor).path, F_OK) == 0)
        return descriptor;
    (void)close(descriptor);
#else
    (void)folder, (void)mode;
#endif
    return -1;
}

int nameless_link(int descriptor, const char *path)
{
    int status = linkat(AT_FDCWD, alias_of(descriptor).path, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    return status == 0 ? descriptor : -1;
}
