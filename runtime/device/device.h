/* OpenCL devices, programs and buffers. Nothing outside runtime/device calls OpenCL. */
#ifndef SCREE_DEVICE_DEVICE_H
#define SCREE_DEVICE_DEVICE_H

#include "support/error.h"
#include "support/text.h"

#include <stddef.h>

/* For every program. Without -w, PoCL counts its warnings on the process's standard error. */
#define BUILD_OPTIONS "-cl-std=CL1.2 -w"

enum device_kind { DEVICE_CPU, DEVICE_GPU, DEVICE_OTHER };

struct device_info {
    char name[256], vendor[128], platform[128], driver[128];
    enum device_kind kind;
    bool shares_host_memory; /* a CPU, or a GPU that is built into one */
    unsigned compute_units, clock_mhz;
    uint64_t memory_bytes, max_buffer_bytes, local_bytes;
    size_t max_group_size;
    bool has_f64, has_fma;
    int f32_lanes, f64_lanes;   /* a CPU's vector width; 1 on a GPU */
    unsigned nvidia_capability; /* 90 for sm_90; 0 on other vendors' devices */
};

struct device_list {
    struct device_info *devices; /* in the order that an index selects from */
    size_t count, default_index;
    struct text advice; /* what to install or register, where something is missing */
};

struct device;
struct program;
struct kernel;
struct buffer;

/* Finding no device is no failure here: the advice says what to do. */
bool device_list_all(struct device_list *list, struct error *error);
void device_list_free(struct device_list *list);

/* `choice` is cpu, gpu, an index or part of a name. NULL means SCREE_DEVICE, else the default. */
bool device_open(struct device **out, const char *choice, struct error *error);
void device_close(struct device *device);
const struct device_info *device_describe(const struct device *device);

/* Of the devices that may share a job with the chosen one, opens number `turn`, going round. Number
 * 0 is that one. Gives how many there are. */
bool device_open_in_turn(struct device **out, size_t *sharers, const char *choice, size_t turn,
                         struct error *error);
bool chooses_all(const char *choice);

/* The same for two devices if one source serves both, and they round alike. */
uint64_t kind_of_device(const struct device_info *device);

/* The same device with a queue of its own, so that the transfers of its buffers can overlap the
 * first one's kernels, which may use those buffers. Close both. */
bool device_open_beside(struct device **out, struct device *device, struct error *error);

/* Waits for all that has been launched; or only sees that it starts. */
bool device_finish(struct device *device, struct error *error);
bool device_flush(struct device *device, struct error *error);

/* Through the disk cache. On PoCL that needs POCL_WORK_GROUP_SPECIALIZATION=0 in the environment,
 * and then every kernel in the source is compiled here, and none at its launch. */
bool program_build(struct program **out, struct device *device, const char *source,
                   struct error *error);
/* The same, but subnormal numbers may count as 0: some CPUs take a hundred cycles over each. */
bool program_build_flushing(struct program **out, struct device *device, const char *source,
                            struct error *error);
void program_free(struct program *program);

/* The program owns the kernel. */
bool program_kernel(struct kernel **out, struct program *program, const char *name,
                    struct error *error);
size_t kernel_max_group_size(const struct kernel *kernel);

/* A value of `size` bytes or, where size is 0, a buffer, which may be NULL. */
struct argument {
    const void *value;
    size_t size;
};
#define VALUE_ARGUMENT(variable) ((struct argument){ &(variable), sizeof(variable) })
#define BUFFER_ARGUMENT(buffer) ((struct argument){ (buffer), 0 })

/* Queues `items` work-items, rounded up to whole groups. A `group_size` of 0 is the driver's. */
bool kernel_launch(struct kernel *kernel, const struct argument *arguments, size_t argument_count,
                   size_t items, size_t group_size, struct error *error);

/* A size of 0 is allowed. Reads and writes wait; a clear, to zero bytes, is queued. */
bool buffer_create(struct buffer **out, struct device *device, size_t bytes, struct error *error);
bool buffer_write(struct buffer *buffer, size_t offset, size_t bytes, const void *from,
                  struct error *error);
bool buffer_read(struct buffer *buffer, size_t offset, size_t bytes, void *to, struct error *error);
bool buffer_clear(struct buffer *buffer, struct error *error);
void buffer_free(struct buffer *buffer);

/* For kernels to read. A CPU reads the memory in place, so it must outlive their work. */
bool buffer_lend(struct buffer **out, struct device *device, const void *memory, size_t bytes,
                 struct error *error);

/* The same for doubles on the host, and floats or doubles on the device. Offsets count reals. */
bool buffer_write_reals(struct buffer *buffer, bool f64, size_t offset, size_t count,
                        const double *from, struct error *error);
bool buffer_read_reals(struct buffer *buffer, bool f64, size_t offset, size_t count, double *to,
                       struct error *error);

#endif
