/* A queue with buffers that the host fills and reads in place. Each thread may run a relay of its
 * own, so that their copies, transfers and launches overlap. */
#ifndef SCREE_DEVICE_RELAY_H
#define SCREE_DEVICE_RELAY_H

#include "device/device.h"

#define MAX_PORTS 3

struct port {
    size_t capacity; /* in bytes */
    bool is_output;

    void *memory;          /* the host's view, which may move at each run */
    struct buffer *buffer; /* to pass to the kernel */
    size_t bytes;          /* to carry in the next run; an input keeps what is not sent again */
};

struct relay;

/* Borrows `ports`, of which the caller sets the first two fields. Inputs begin as zeros. */
bool relay_open(struct relay **out, struct device *device, struct port *ports, size_t count,
                struct error *error);
void relay_close(struct relay *relay);

/* A run has two halves. This one sends the inputs, and launches as kernel_launch does. */
bool relay_launch(struct relay *relay, struct kernel *kernel, const struct argument *arguments,
                  size_t argument_count, size_t items, size_t group_size, struct error *error);
/* Waits for the outputs. */
bool relay_collect(struct relay *relay, const struct kernel *kernel, struct error *error);

/* Whether the last run's outputs can still be read between the halves of the next. */
bool relay_keeps_outputs(const struct relay *relay);

#endif
