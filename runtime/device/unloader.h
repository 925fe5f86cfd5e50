/* Large reads from a device, through pinned memory and several threads. A driver's own read takes
 * one thread, which touches new pages several times more slowly than a GPU can fill them. */
#ifndef SCREE_DEVICE_UNLOADER_H
#define SCREE_DEVICE_UNLOADER_H

#include "device/device.h"

struct unloader;

/* The device must outlive it. */
bool unloader_create(struct unloader **out, struct device *device, struct error *error);
void unloader_free(struct unloader *unloader);

/* As buffer_read, for a buffer of that device. */
bool unloader_read(struct unloader *unloader, struct buffer *buffer, size_t offset, size_t bytes,
                   void *to, struct error *error);

#endif
