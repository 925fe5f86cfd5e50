/* Calls that fail on a full disk or a bad one; and the clock, which stands still. */
#define _GNU_SOURCE /* for O_TMPFILE */

#include "injector.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* The stream whose read failed, as ferror must then tell. */
static FILE *_Atomic unreadable;

/* The shell opens these, so test_mishaps.py breaks them for real. */
static bool is_standard_output(const FILE *stream)
{
    return stream == stdout || stream == stderr;
}

WRAP(open, int, const char *path, int flags, ...)
{
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    int mode = creates ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if ((flags & O_ACCMODE) == O_RDONLY ? IS_BAD() : IS_FULL())
        return -1;
    return __real_open(path, flags, mode);
}

WRAP(fopen, FILE *, const char *path, const char *mode)
{
    return (mode[0] == 'r' ? IS_BAD() : IS_FULL()) ? NULL : __real_fopen(path, mode);
}

WRAP(fdopen, FILE *, int descriptor, const char *mode)
{
    return RUNS_OUT() ? NULL : __real_fdopen(descriptor, mode);
}

WRAP(open_memstream, FILE *, char **bytes, size_t *length)
{
    FILE *stream = RUNS_OUT() ? NULL : __real_open_memstream(bytes, length);
    hold(HELD_MEMORY, stream != NULL);
    return stream;
}

WRAP(opendir, DIR *, const char *path)
{
    return IS_BAD() ? NULL : __real_opendir(path);
}

WRAP(mkstemp, int, char *pattern)
{
    return IS_FULL() ? -1 : __real_mkstemp(pattern);
}

WRAP(mkdir, int, const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && IS_FULL() ? -1 : __real_mkdir(path, mode);
}

WRAP(posix_fallocate, int, int descriptor, off_t offset, off_t size)
{
    return IS_FULL() ? ENOSPC : __real_posix_fallocate(descriptor, offset, size);
}

WRAP(read, ssize_t, int descriptor, void *to, size_t count)
{
    return IS_BAD() ? -1 : __real_read(descriptor, to, count);
}

WRAP(fread, size_t, void *to, size_t size, size_t count, FILE *stream)
{
    if (!IS_BAD())
        return __real_fread(to, size, count, stream);
    unreadable = stream;
    return 0;
}

WRAP(ferror, int, FILE *stream)
{
    return stream == unreadable || __real_ferror(stream);
}

WRAP(freopen, FILE *, const char *path, const char *mode, FILE *stream)
{
    unreadable = NULL;
    return __real_freopen(path, mode, stream);
}

WRAP(fwrite, size_t, const void *from, size_t size, size_t count, FILE *stream)
{
    if (count > 0 && !is_standard_output(stream) && IS_FULL())
        return __real_fwrite(from, size, count / 2, stream);
    return __real_fwrite(from, size, count, stream);
}

WRAP(fflush, int, FILE *stream)
{
    if (fileno(stream) < 0 ? RUNS_OUT() : !is_standard_output(stream) && IS_FULL())
        return EOF;
    return __real_fflush(stream);
}

static bool is_written(FILE *stream)
{
    return fileno(stream) >= 0 && (fcntl(fileno(stream), F_GETFL) & O_ACCMODE) != O_RDONLY;
}

WRAP(fseek, int, FILE *stream, long offset, int from)
{
    return (is_written(stream) ? IS_FULL() : IS_BAD()) ? -1 : __real_fseek(stream, offset, from);
}

WRAP(fsync, int, int descriptor)
{
    /* No test cuts the power, so none need wait for the disk. */
    (void)descriptor;
    return IS_FULL() ? -1 : 0;
}

WRAP(fclose, int, FILE *stream)
{
    bool was_written = is_written(stream);
    if (stream == unreadable)
        unreadable = NULL;
    int status = __real_fclose(stream);
    return was_written && IS_FULL() ? EOF : status;
}

WRAP(linkat, int, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return IS_FULL() ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

/* A run that fails may leave any version of a file that the unharmed one puts in place. */
WRAP(rename, int, const char *from, const char *to)
{
    static atomic_int versions;
    if (injector_is_recording()) {
        char kept[64];
        (void)snprintf(kept, sizeof kept, "../versions/%d", versions++);
        if (link(from, kept) != 0 && errno != EXDEV)
            return -1;
    }
    return IS_FULL() ? -1 : __real_rename(from, to);
}

/* So that every run makes the same calls, and prints the same times. */
WRAP(clock_gettime, int, clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){ .tv_sec = 1 };
    return 0;
}
