/* The comment at the top of standalone source, which says how to call it. */
#ifndef SCREE_CODEGEN_HEADER_H
#define SCREE_CODEGEN_HEADER_H

#include "codegen/standalone.h"

void emit_header(const struct problem *problem, const struct standalone_options *options,
                 struct text *out);

#endif
