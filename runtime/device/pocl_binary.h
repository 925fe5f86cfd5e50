/* PoCL makes a program's binary from the files in its own cache, with no lock. If another process
 * is replacing one just then, it comes out missing or empty, and PoCL aborts on loading the binary.
 */
#ifndef SCREE_DEVICE_POCL_BINARY_H
#define SCREE_DEVICE_POCL_BINARY_H

#include <stdbool.h>
#include <stddef.h>

/* False for another driver's. */
bool is_torn_pocl_binary(const void *binary, size_t size);

#endif
