/* scree: compiles formulas to OpenCL kernels, to find minima, roots and fits, and to train
 * networks.
 *
 * A call that can fail returns a status, and takes its output first and `error` last. On success
 * the caller owns the output. On failure the output is NULL and, unless `error` is NULL, the caller
 * owns *error. Every _free accepts NULL, and so does every `options`, to mean the defaults.
 *
 * A pointer that a getter returns lives as long as its handle. Only the library makes the structs
 * declared here, and later versions may add members at their ends.
 *
 * The library never prints, exits or keeps global state. One thread at a time may use a handle.
 * Text is UTF-8, and arrays are row-major. */
#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

#include "core.h"
#include "decode.h"
#include "models.h"
#include "problems.h"
#include "tensors.h"
#include "training.h"

#endif
