#include "job/same_file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* A file and no name; or, for one that is yet to be made, its folder and its name there. */
struct location {
    struct stat status;
    char name[PATH_MAX];
};

static bool locate(struct location *out, const char *given)
{
    out->name[0] = '\0';
    if (stat(given, &out->status) == 0)
        return true;
    char path[PATH_MAX];
    size_t folder = 0;
    for (int links = 0; links < MAX_LINKS; links++) {
        if ((size_t)snprintf(path + folder, sizeof path - folder, "%s", given) >=
            sizeof path - folder)
            return false;
        const char *slash = strrchr(path, '/');
        folder = slash ? (size_t)(slash + 1 - path) : 0;
        ssize_t length = readlink(path, out->name, sizeof out->name - 1);
        if (length < 0) {
            (void)snprintf(out->name, sizeof out->name, "%s", path + folder);
            path[folder] = '\0';
            return stat(folder ? path : ".", &out->status) == 0;
        }
        out->name[length] = '\0';
        given = out->name;
        if (given[0] == '/')
            folder = 0;
    }
    return false;
}

bool is_same_file(const char *path, const char *other)
{
    struct location a;
    struct location b;
    return locate(&a, path) && locate(&b, other) && a.status.st_dev == b.status.st_dev &&
           a.status.st_ino == b.status.st_ino && strcmp(a.name, b.name) == 0;
}
