/* MAP_POPULATE and madvise are extensions. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "io/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

/* Reading it all at once saves a fault for every few pages, but only helps if it stays in memory.
 */
static bool fits_memory(size_t size)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 && size / (size_t)sysconf(_SC_PAGESIZE) < (size_t)pages / 4;
}

bool file_view_map(struct file_view *view, const char *path, bool read_ahead)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    void *bytes =
        mmap(NULL, size, PROT_READ,
             MAP_SHARED | (read_ahead && fits_memory(size) ? MAP_POPULATE : 0), descriptor, 0);
    (void)close(descriptor);
    if (bytes != MAP_FAILED)
        *view = (struct file_view){ .bytes = bytes, .size = size };
    return bytes != MAP_FAILED;
}

/* The mapping is shared and only read, so a page that is dropped too soon just comes back. */
void file_view_drop_pages(const struct file_view *view, const char *bytes, size_t count)
{
    size_t begin = (uintptr_t)bytes - (uintptr_t)view->bytes;
    if (view->copy.bytes || begin >= view->size || count > view->size - begin)
        return;
    size_t before = begin % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((void *)(bytes - before), before + count, MADV_DONTNEED);
}

void file_view_free(struct file_view *view)
{
    if (view->size && !view->copy.bytes)
        (void)munmap((void *)view->bytes, view->size);
    text_free(&view->copy);
    *view = (struct file_view){ 0 };
}
