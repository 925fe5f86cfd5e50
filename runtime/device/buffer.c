/* Memory on a device. */
#include "device/opencl.h"

#include <inttypes.h>
#include <stdlib.h>

/* Floats are converted a piece at a time, so that a transfer needs little memory of its own. */
enum { STAGED_FLOATS = 1 << 20 };

static bool create(struct buffer **out, struct device *device, size_t bytes, const void *lent,
                   struct error *error)
{
    *out = NULL;
    if (bytes > device->info.max_buffer_bytes)
        return fail_system(error, "a buffer of %zu bytes is needed, but %s allows %" PRIu64, bytes,
                           device->info.name, device->info.max_buffer_bytes);
    struct buffer *buffer = ALLOCATE(struct buffer, 1);
    if (!buffer)
        return fail_memory(error);

    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = lent ? CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE;
    buffer->handle =
        clCreateBuffer(device->context, flags, bytes ? bytes : 1, (void *)lent, &status);
    if (status != CL_SUCCESS) {
        free(buffer);
        return fail_opencl(error, status, "allocate %zu bytes on %s", bytes, device->info.name);
    }
    buffer->device = device;
    buffer->bytes = bytes;
    buffer->is_lent = lent != NULL;
    *out = buffer;
    return true;
}

bool buffer_create(struct buffer **out, struct device *device, size_t bytes, struct error *error)
{
    return create(out, device, bytes, NULL, error);
}

bool buffer_lend(struct buffer **out, struct device *device, const void *memory, size_t bytes,
                 struct error *error)
{
    if (device->info.kind == DEVICE_CPU && bytes > 0)
        return create(out, device, bytes, memory, error);
    return buffer_create(out, device, bytes, error) && buffer_write(*out, 0, bytes, memory, error);
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer)
        return;
    /* After a failure, kernels may still be reading memory that its owner is about to free. */
    if (buffer->is_lent)
        (void)clFinish(buffer->device->queue);
    (void)clReleaseMemObject(buffer->handle);
    free(buffer);
}

static bool check_range(const struct buffer *buffer, size_t offset, size_t count, size_t item_size,
                        struct error *error)
{
    size_t held = buffer->bytes / item_size;
    if (offset > held || count > held - offset)
        return fail_system(error, "%zu items from item %zu overrun a buffer of %zu", count, offset,
                           held);
    return true;
}

bool buffer_write(struct buffer *buffer, size_t offset, size_t bytes, const void *from,
                  struct error *error)
{
    if (!check_range(buffer, offset, bytes, 1, error))
        return false;
    if (bytes == 0)
        return true;
    cl_int status = clEnqueueWriteBuffer(buffer->device->queue, buffer->handle, CL_TRUE, offset,
                                         bytes, from, 0, NULL, NULL);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "write %zu bytes to %s", bytes, buffer->device->info.name);
}

bool buffer_read(struct buffer *buffer, size_t offset, size_t bytes, void *to, struct error *error)
{
    if (!check_range(buffer, offset, bytes, 1, error))
        return false;
    if (bytes == 0)
        return true;
    cl_int status = clEnqueueReadBuffer(buffer->device->queue, buffer->handle, CL_TRUE, offset,
                                        bytes, to, 0, NULL, NULL);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "read %zu bytes from %s", bytes, buffer->device->info.name);
}

bool buffer_clear(struct buffer *buffer, struct error *error)
{
    if (buffer->bytes == 0)
        return true;
    const cl_uint zero = 0;
    size_t pattern_size = buffer->bytes % sizeof zero == 0 ? sizeof zero : 1;
    cl_int status = clEnqueueFillBuffer(buffer->device->queue, buffer->handle, &zero, pattern_size,
                                        0, buffer->bytes, 0, NULL, NULL);
    return status == CL_SUCCESS || fail_opencl(error, status, "clear %zu bytes on %s",
                                               buffer->bytes, buffer->device->info.name);
}

static size_t piece_of(size_t count)
{
    return count < STAGED_FLOATS ? count : STAGED_FLOATS;
}

bool buffer_write_reals(struct buffer *buffer, bool f64, size_t offset, size_t count,
                        const double *from, struct error *error)
{
    size_t size = f64 ? sizeof(double) : sizeof(float);
    if (!check_range(buffer, offset, count, size, error))
        return false;
    if (f64)
        return buffer_write(buffer, offset * size, count * size, from, error);

    float *staged = ALLOCATE(float, piece_of(count));
    bool ok = staged || fail_memory(error);
    for (size_t done = 0; ok && done < count; done += STAGED_FLOATS) {
        size_t piece = piece_of(count - done);
        for (size_t i = 0; i < piece; i++)
            staged[i] = (float)from[done + i];
        ok = buffer_write(buffer, (offset + done) * size, piece * size, staged, error);
    }
    free(staged);
    return ok;
}

bool buffer_read_reals(struct buffer *buffer, bool f64, size_t offset, size_t count, double *to,
                       struct error *error)
{
    size_t size = f64 ? sizeof(double) : sizeof(float);
    if (!check_range(buffer, offset, count, size, error))
        return false;
    if (f64)
        return buffer_read(buffer, offset * size, count * size, to, error);

    float *staged = ALLOCATE(float, piece_of(count));
    bool ok = staged || fail_memory(error);
    for (size_t done = 0; ok && done < count; done += STAGED_FLOATS) {
        size_t piece = piece_of(count - done);
        ok = buffer_read(buffer, (offset + done) * size, piece * size, staged, error);
        for (size_t i = 0; ok && i < piece; i++)
            to[done + i] = staged[i];
    }
    free(staged);
    return ok;
}
