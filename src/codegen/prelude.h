/* The text that comes before generated code: the lane types and the routines of kernels/math. */
#ifndef SCREE_CODEGEN_PRELUDE_H
#define SCREE_CODEGEN_PRELUDE_H

#include "codegen/target.h"
#include "support/text.h"

/* Defines LANES, REAL_BITS, HAS_FMA and NVIDIA_CAPABILITY, then appends kernels/math/lanes.cl. */
void emit_prelude(struct text *text, const struct target *target);

/* Appends the files that hold the named routines ("scree_sin", ...), each once and after those
 * that it needs, so call it once for a program. Names may repeat, and NULL is skipped. An unknown
 * name becomes an #error line. */
void emit_routines(struct text *text, const char *const *names, size_t count);

#endif
