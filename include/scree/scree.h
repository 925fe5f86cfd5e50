/* scree: compiles formulas to OpenCL kernels, to find minima, roots and fits, and to train
 * networks. For C99 and later, and C++.
 *
 * Failure. A call that can fail returns a status, and takes any output first and `error` last. On
 * failure *out is NULL and, unless `error` is NULL, *error is set to a new error. Success leaves
 * *error alone. No pointer may be NULL unless its call says so; but every _free accepts NULL, and
 * so does every const `options`, to mean the defaults.
 *
 * Ownership. The caller owns each *out and *error, and passes it to the _free of its type. A
 * pointer that is a call's return value lives as long as the handle that it came from, unless the
 * call says otherwise. Arguments are not used after a call, unless it says that it borrows them or
 * that they must outlive something.
 *
 * Threads. Any thread may make any call, but one thread at a time may use a handle, and to use a
 * handle is also to use those that must outlive it. So each thread opens a device of its own, which
 * may be the same hardware. Threads may share options that none of them changes. OpenCL drivers do
 * not survive fork(), so a child cannot use scree if its parent has listed or opened a device.
 *
 * The process. The library never prints or exits, and calls share no state but the disk cache of
 * kernels. It reads the environment, and never changes it. Numbers are read and written with a
 * decimal point whatever the locale. Text is UTF-8, and arrays are row-major.
 *
 * Later versions with the same major number keep all that is here, and may add:
 *   - functions, options, and values of options;
 *   - values to an enum or a list of words, so take an unknown status for a failure, and an unknown
 *     outcome for no answer;
 *   - members at the end of a struct, so never pass the library one of your own, and never step
 *     from one that it made to the next.
 * The wording of messages and notes may change. Names that begin scree_ or SCREE_ are reserved. */
#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

#include "cluster.h"
#include "core.h"
#include "decode.h"
#include "models.h"
#include "problems.h"
#include "tensors.h"
#include "training.h"

#endif
