/* Breaks the long lines of .expr text. */
#ifndef SCREE_CODEGEN_DIFF_WRAP_H
#define SCREE_CODEGEN_DIFF_WRAP_H

#include "support/text.h"

/* `text` has a statement or a comment on each line, spaced as the printer spaces it. */
void wrap_lines(const char *text, struct text *out);

#endif
