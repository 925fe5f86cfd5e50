/* A device that shares the host's memory has its buffers mapped between runs. Any other gets them
 * copied through pinned memory, which is several times faster than from the heap. */
#include "device/relay.h"

#include "device/opencl.h"

#include <stdlib.h>

struct relay {
    struct device *device;
    cl_command_queue queue;
    struct port *ports;
    size_t count;
    cl_mem pinned[MAX_PORTS]; /* NULL where the port's own buffer is mapped */
};

static cl_mem mapped_handle(const struct relay *relay, size_t i)
{
    return relay->pinned[i] ? relay->pinned[i] : relay->ports[i].buffer->handle;
}

static cl_int map_port(struct relay *relay, size_t i)
{
    cl_int status = CL_SUCCESS;
    relay->ports[i].memory = clEnqueueMapBuffer(relay->queue, mapped_handle(relay, i), CL_FALSE,
                                                CL_MAP_READ | CL_MAP_WRITE, 0,
                                                relay->ports[i].capacity, 0, NULL, NULL, &status);
    return status;
}

static cl_int unmap_port(struct relay *relay, size_t i)
{
    void *memory = relay->ports[i].memory;
    relay->ports[i].memory = NULL;
    return clEnqueueUnmapMemObject(relay->queue, mapped_handle(relay, i), memory, 0, NULL, NULL);
}

static bool open_port(struct relay *relay, size_t i, struct error *error)
{
    struct device *device = relay->device;
    struct port *port = &relay->ports[i];
    if (!buffer_create(&port->buffer, device, port->capacity, error) ||
        (!port->is_output && !(buffer_clear(port->buffer, error) && device_finish(device, error))))
        return false;
    cl_int status = CL_SUCCESS;
    if (!device->info.shares_host_memory)
        relay->pinned[i] =
            clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                           port->capacity, NULL, &status);
    if (status == CL_SUCCESS)
        status = map_port(relay, i);
    if (status == CL_SUCCESS)
        status = clFinish(relay->queue);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "map %zu bytes for %s", port->capacity, device->info.name);
}

bool relay_open(struct relay **out, struct device *device, struct port *ports, size_t count,
                struct error *error)
{
    struct relay *relay = *out = ALLOCATE(struct relay, 1);
    if (!relay)
        return fail_memory(error);
    cl_int status = CL_SUCCESS;
    *relay = (struct relay){ .device = device,
                             .queue = clCreateCommandQueue(device->context, device->id, 0, &status),
                             .ports = ports,
                             .count = count };
    bool ok = status == CL_SUCCESS ||
              fail_opencl(error, status, "create a queue on %s", device->info.name);
    for (size_t i = 0; ok && i < count; i++)
        ok = open_port(relay, i, error);
    if (!ok) {
        relay_close(relay);
        *out = NULL;
    }
    return ok;
}

void relay_close(struct relay *relay)
{
    if (!relay)
        return;
    for (size_t i = 0; i < relay->count; i++)
        if (relay->ports[i].memory)
            (void)unmap_port(relay, i);
    if (relay->queue) {
        (void)clFinish(relay->queue);
        (void)clReleaseCommandQueue(relay->queue);
    }
    for (size_t i = 0; i < relay->count; i++) {
        if (relay->pinned[i])
            (void)clReleaseMemObject(relay->pinned[i]);
        buffer_free(relay->ports[i].buffer);
        relay->ports[i].buffer = NULL;
    }
    free(relay);
}

static cl_int hand_over(struct relay *relay, size_t i)
{
    const struct port *port = &relay->ports[i];
    if (!relay->pinned[i])
        return unmap_port(relay, i);
    if (port->is_output || port->bytes == 0)
        return CL_SUCCESS;
    return clEnqueueWriteBuffer(relay->queue, port->buffer->handle, CL_FALSE, 0, port->bytes,
                                port->memory, 0, NULL, NULL);
}

static cl_int take_back(struct relay *relay, size_t i)
{
    const struct port *port = &relay->ports[i];
    if (!relay->pinned[i])
        return map_port(relay, i);
    if (!port->is_output || port->bytes == 0)
        return CL_SUCCESS;
    return clEnqueueReadBuffer(relay->queue, port->buffer->handle, CL_FALSE, 0, port->bytes,
                               port->memory, 0, NULL, NULL);
}

static bool check_run(const struct relay *relay, const struct kernel *kernel, cl_int status,
                      struct error *error)
{
    return status == CL_SUCCESS || fail_opencl(error, status, "run the kernel %s on %s",
                                               kernel->name, relay->device->info.name);
}

bool relay_launch(struct relay *relay, struct kernel *kernel, const struct argument *arguments,
                  size_t argument_count, size_t items, size_t group_size, struct error *error)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; status == CL_SUCCESS && i < relay->count; i++)
        status = hand_over(relay, i);
    return check_run(relay, kernel, status, error) &&
           kernel_enqueue(kernel, relay->queue, arguments, argument_count, items, group_size,
                          error) &&
           check_run(relay, kernel, clFlush(relay->queue), error);
}

bool relay_collect(struct relay *relay, const struct kernel *kernel, struct error *error)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; status == CL_SUCCESS && i < relay->count; i++)
        status = take_back(relay, i);
    if (status == CL_SUCCESS)
        status = clFinish(relay->queue);
    return check_run(relay, kernel, status, error);
}

bool relay_keeps_outputs(const struct relay *relay)
{
    return !relay->device->info.shares_host_memory;
}
