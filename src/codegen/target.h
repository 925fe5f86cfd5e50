/* What the emitter needs to know about the code that it writes. */
#ifndef SCREE_CODEGEN_TARGET_H
#define SCREE_CODEGEN_TARGET_H

#include <stdbool.h>

enum precision { PRECISION_AUTO, PRECISION_F32, PRECISION_F64 };

enum language { LANGUAGE_OPENCL, LANGUAGE_C, LANGUAGE_CUDA };

struct target {
    bool f64;
    int lanes;              /* 1, 2, 4, 8 or 16 */
    bool fma;               /* the device has it in hardware */
    bool own_math;          /* prefer the routines of kernels/math to the driver's */
    bool searching;         /* may round differently for speed, since the answer is refined */
    bool standalone;        /* for people: plain float or double, and no prelude */
    enum language language; /* any but OpenCL must be standalone; see dialect.h */

    unsigned nvidia_capability; /* as in struct device_info; 0 rules out inline PTX */
};

#endif
