/* How each language differs from the OpenCL C in which operations and routines are spelled. */
#ifndef SCREE_CODEGEN_DIALECT_H
#define SCREE_CODEGEN_DIALECT_H

#include "codegen/target.h"
#include "ir/graph.h"
#include "support/text.h"

/* How the function of a loss's row uses more than one lane or thread. See teamwork.h. */
enum sharing { SHARING_NONE, SHARING_TEAM, SHARING_VECTORS };

enum sincos_form { SINCOS_RETURNS_SINE, SINCOS_STORES_BOTH, SINCOS_ABSENT };

/* Text around a file's functions. In it, `scree_` and `real` are respelled as in a routine. */
struct wrapping {
    const char *opening, *closing;
};

struct dialect {
    const char *name, *title;

    /* What comes before a declaration of each kind. */
    const char *function, *helper, *kernel, *table, *pointer;
    const char *count_type;
    const char *row_number;    /* of this thread; NULL where a kernel loops over the rows */
    bool takes_private_arrays; /* so a kernel cannot pass its own pointers to a function */
    bool has_prototypes;
    bool suffixes_floats; /* expf for exp */
    enum sincos_form sincos;
    enum sharing sharing;

    /* Templates that replace those of ops.c: for reals, for whole numbers, and for reals in a
     * function that must round as written. $p is the prefix, and $r is f or d. */
    const char *real[OP_COUNT], *whole[OP_COUNT], *unfused[OP_COUNT];
    const char *unfused_pragma; /* the first line of such a function */

    struct wrapping always, if_f64, if_unfused, if_fma, if_shared;

    const char *functions_usage, *kernel_usage; /* for the header comment */
};

const struct dialect *dialect_of(const struct target *target);
bool find_language(const char *name, enum language *language);

/* Appends part of a template for reals, with the dialect's names for the functions of libm. */
void add_calls(const struct target *target, const char *text, size_t length, struct text *out);

/* Appends OpenCL C from kernels/math, or a wrapping, in the dialect and with no typedefs, so that
 * several files can share a program. */
void add_respelled(const struct target *target, const char *prefix, const char *source,
                   struct text *out);

#endif
