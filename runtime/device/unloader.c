#include "device/unloader.h"

#include "device/opencl.h"
#include "support/sizes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STAGED_BYTES ((size_t)16 << 20)
#define THREAD_BYTES ((size_t)2 << 20) /* a huge page */
#define MAX_THREADS (STAGED_BYTES / THREAD_BYTES)

struct unloader {
    struct device *device;
    cl_mem pinned; /* made at the first large read */
    char *staged;
    size_t staged_bytes;
};

struct share {
    char *to;
    const char *from;
    size_t bytes;
    pthread_t thread;
    bool started;
};

bool unloader_create(struct unloader **out, struct device *device, struct error *error)
{
    *out = ALLOCATE(struct unloader, 1);
    if (!*out)
        return fail_memory(error);
    (*out)->device = device;
    (*out)->staged_bytes = lesser(STAGED_BYTES, device->info.max_buffer_bytes);
    return true;
}

void unloader_free(struct unloader *unloader)
{
    if (!unloader)
        return;
    if (unloader->staged) {
        (void)clEnqueueUnmapMemObject(unloader->device->queue, unloader->pinned, unloader->staged,
                                      0, NULL, NULL);
        (void)clFinish(unloader->device->queue);
    }
    if (unloader->pinned)
        (void)clReleaseMemObject(unloader->pinned);
    free(unloader);
}

static bool pin(struct unloader *unloader, struct error *error)
{
    const struct device *device = unloader->device;
    size_t bytes = unloader->staged_bytes;
    cl_int status = CL_SUCCESS;
    if (!unloader->pinned)
        unloader->pinned = clCreateBuffer(
            device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
    if (status == CL_SUCCESS && !unloader->staged)
        unloader->staged =
            clEnqueueMapBuffer(device->queue, unloader->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, bytes, 0, NULL, NULL, &status);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "map %zu bytes for %s", bytes, device->info.name);
}

static void *copy_share(void *context)
{
    const struct share *share = context;
    memcpy(share->to, share->from, share->bytes);
    return NULL;
}

static void copy_in_threads(char *to, const char *from, size_t bytes)
{
    struct share shares[MAX_THREADS];
    size_t count = (bytes + THREAD_BYTES - 1) / THREAD_BYTES;
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    if (cores > 0 && (size_t)cores < count)
        count = (size_t)cores;
    for (size_t i = 0; i < count; i++) {
        size_t first = bytes * i / count;
        shares[i] =
            (struct share){ to + first, from + first, .bytes = bytes * (i + 1) / count - first };
        shares[i].started =
            i > 0 && pthread_create(&shares[i].thread, NULL, copy_share, &shares[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (shares[i].started)
            (void)pthread_join(shares[i].thread, NULL);
        else
            (void)copy_share(&shares[i]);
    }
}

bool unloader_read(struct unloader *unloader, struct buffer *buffer, size_t offset, size_t bytes,
                   void *to, struct error *error)
{
    if (bytes <= THREAD_BYTES || unloader->device->info.shares_host_memory)
        return buffer_read(buffer, offset, bytes, to, error);
    if (!pin(unloader, error))
        return false;
    for (size_t done = 0; done < bytes; done += unloader->staged_bytes) {
        size_t piece = lesser(bytes - done, unloader->staged_bytes);
        if (!buffer_read(buffer, offset + done, piece, unloader->staged, error))
            return false;
        copy_in_threads((char *)to + done, unloader->staged, piece);
    }
    return true;
}
