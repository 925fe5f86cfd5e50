#include "io/file.h"

#include "io/nameless.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_DRAFT_ATTEMPTS = 1000, MAX_DRAFT_STEM = 200, READ_BYTES = 1 << 14 };

struct output_file {
    FILE *stream;
    bool broken;           /* a write failed, so a commit must */
    bool nameless;         /* the draft gets its name only at the commit */
    char target[PATH_MAX]; /* with its links followed */
    char draft[PATH_MAX];  /* the file beside it; empty where there is none */
    char path[];           /* as the caller spelt it */
};

bool fail_file(struct error *error, const char *action, const char *path, int cause)
{
    char reason[128];
    if (strerror_r(cause, reason, sizeof reason) != 0)
        (void)snprintf(reason, sizeof reason, "error %d", cause);
    if (cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES ||
        cause == ELOOP || cause == ENAMETOOLONG || cause == EROFS)
        return fail_input(error, "cannot %s %s: %s", action, path, reason);
    return fail_system(error, "cannot %s %s: %s", action, path, reason);
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool file_read_all(struct text *contents, const char *path, struct error *error)
{
    return file_read_up_to(contents, path, SIZE_MAX, error);
}

bool file_read_up_to(struct text *contents, const char *path, size_t limit, struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_file(error, "read", path, errno);
    char piece[READ_BYTES];
    bool ok = true;
    while (ok && !feof(stream) && contents->length <= limit) {
        size_t count = fread(piece, 1, sizeof piece, stream);
        ok = !ferror(stream) || fail_file(error, "read", path, errno);
        text_add_bytes(contents, piece, count);
        ok = ok && (!contents->failed || fail_memory(error));
    }
    (void)fclose(stream);
    return ok;
}

bool file_write_all(const char *path, const void *bytes, size_t count, struct error *error)
{
    struct output_file *file = NULL;
    bool ok = output_file_open(&file, path, error) &&
              output_file_write(file, bytes, count, error) && output_file_commit(file, error);
    output_file_free(file);
    return ok;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

static bool has_folder(const char *path, const char *folder)
{
    return folder_length(path) == strlen(folder) && strncmp(path, folder, strlen(folder)) == 0;
}

/* The descriptor that a path such as /dev/fd/1 stands for, or -1. */
static int named_descriptor(const char *path)
{
    size_t folder = folder_length(path);
    if (!has_folder(path, "/dev/fd/") && !has_folder(path, "/proc/self/fd/"))
        return -1;
    char *end = NULL;
    long number = strtol(path + folder, &end, 10);
    return end > path + folder && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

/* Unlike realpath, this can end at a file that is not there yet. Failure sets errno. */
static bool follow_links(char target[PATH_MAX], const char *path)
{
    char link[PATH_MAX];
    size_t kept = 0;
    for (int i = 0; i <= MAX_LINKS; i++) {
        size_t length = strlen(path);
        if (kept + length >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(target + kept, path, length + 1);
        ssize_t count = named_descriptor(target) < 0 ? readlink(target, link, sizeof link - 1) : -1;
        if (count < 0)
            return true;
        link[count] = '\0';
        path = link;
        kept = link[0] == '/' ? 0 : folder_length(target);
    }
    errno = ELOOP;
    return false;
}

/* A file and no name; or, for one that is yet to be made, its folder and its name there. */
struct location {
    struct stat status;
    char name[PATH_MAX];
};

static bool locate(struct location *out, const char *path)
{
    char target[PATH_MAX];
    out->name[0] = '\0';
    if (stat(path, &out->status) == 0)
        return true;
    if (!follow_links(target, path))
        return false;
    size_t folder = folder_length(target);
    (void)snprintf(out->name, sizeof out->name, "%s", target + folder);
    target[folder] = '\0';
    return stat(folder ? target : ".", &out->status) == 0;
}

bool is_same_file(const char *path, const char *other)
{
    struct location a;
    struct location b;
    return locate(&a, path) && locate(&b, other) && a.status.st_dev == b.status.st_dev &&
           a.status.st_ino == b.status.st_ino && strcmp(a.name, b.name) == 0;
}

/* These four return a descriptor, or -1 with errno set. */
static int name_draft(struct output_file *file, mode_t mode)
{
    char draft[sizeof file->draft];
    int stem = (int)folder_length(file->target) + MAX_DRAFT_STEM;
    for (int attempt = 0; attempt < MAX_DRAFT_ATTEMPTS; attempt++) {
        int length = snprintf(draft, sizeof draft, "%.*s.%ld-%d.part", stem, file->target,
                              (long)getpid(), attempt);
        if (length < 0 || (size_t)length >= sizeof draft) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = file->nameless
                             ? nameless_link(fileno(file->stream), draft)
                             : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0)
            memcpy(file->draft, draft, (size_t)length + 1);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static int create_draft(struct output_file *file, mode_t mode)
{
    char folder[sizeof file->target + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(file->target), file->target);
    int descriptor = nameless_open(folder, mode);
    file->nameless = descriptor >= 0;
    return file->nameless ? descriptor : name_draft(file, mode);
}

static int create_replacement(struct output_file *file, const struct stat *old)
{
    /* A rename would get round the file's own protection. */
    if (access(file->target, W_OK) != 0)
        return -1;
    int descriptor = create_draft(file, 0600);
    if (descriptor < 0)
        return -1;
    /* Only root can keep the owner. Rights of a group that is lost must not pass to ours. */
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(descriptor, old->st_mode & (same_group ? 0777 : 0707));
    return descriptor;
}

static int open_descriptor(struct output_file *file)
{
    if (!follow_links(file->target, file->path))
        return -1;
    /* A copy shares the position and the append flag; opening it afresh would lose them. */
    int named = named_descriptor(file->target);
    if (named >= 0)
        return fcntl(named, F_DUPFD_CLOEXEC, 0);

    struct stat old;
    if (stat(file->path, &old) != 0)
        return errno == ENOENT && *file->path ? create_draft(file, 0666) : -1;
    if (S_ISREG(old.st_mode))
        return create_replacement(file, &old);
    return open(file->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

bool output_file_open(struct output_file **out, const char *path, struct error *error)
{
    *out = NULL;
    size_t path_size = strlen(path) + 1;
    struct output_file *file = allocate(1, sizeof *file + path_size);
    if (!file)
        return fail_memory(error);
    memcpy(file->path, path, path_size);

    int descriptor = open_descriptor(file);
    if (descriptor >= 0)
        file->stream = fdopen(descriptor, "wb");
    if (!file->stream) {
        (void)fail_file(error, "write", path, errno);
        if (descriptor >= 0)
            (void)close(descriptor);
        output_file_free(file);
        return false;
    }
    *out = file;
    return true;
}

static bool fail_write(struct output_file *file, struct error *error)
{
    file->broken = true;
    return fail_file(error, "write", file->path, errno);
}

static bool check_usable(const struct output_file *file, struct error *error)
{
    if (file->broken || !file->stream)
        return fail_system(error, "cannot write %s: it is closed, or a write failed", file->path);
    return true;
}

bool output_file_write(struct output_file *file, const void *bytes, size_t count,
                       struct error *error)
{
    if (!check_usable(file, error))
        return false;
    return count == 0 || fwrite(bytes, 1, count, file->stream) == count || fail_write(file, error);
}

bool output_file_can_rewrite(const struct output_file *file)
{
    return file->nameless || file->draft[0] != '\0';
}

bool output_file_rewrite_start(struct output_file *file, const void *bytes, size_t count,
                               struct error *error)
{
    if (!check_usable(file, error))
        return false;
    if (fseek(file->stream, 0, SEEK_SET) != 0 || fwrite(bytes, 1, count, file->stream) != count ||
        fseek(file->stream, 0, SEEK_END) != 0)
        return fail_write(file, error);
    return true;
}

bool output_file_commit(struct output_file *file, struct error *error)
{
    if (!check_usable(file, error))
        return false;
    bool has_draft = output_file_can_rewrite(file);
    /* The bytes reach the disk before the name does. EINVAL is a file system with no fsync. */
    if (fflush(file->stream) != 0 ||
        (has_draft && fsync(fileno(file->stream)) != 0 && errno != EINVAL) ||
        (file->nameless && name_draft(file, 0) < 0))
        return fail_write(file, error);

    int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0 || (has_draft && rename(file->draft, file->target) != 0))
        return fail_write(file, error);
    file->draft[0] = '\0';
    return true;
}

void output_file_free(struct output_file *file)
{
    if (!file)
        return;
    if (file->stream)
        (void)fclose(file->stream);
    if (file->draft[0])
        (void)unlink(file->draft);
    free(file);
}
