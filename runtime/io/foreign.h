/* The formats that people bring and scree does not read. */
#ifndef SCREE_IO_FOREIGN_H
#define SCREE_IO_FOREIGN_H

#include "support/text.h"

/* Fails, and says what to do, if the start of a file shows one. Call it once ours are ruled out. */
bool check_not_foreign(const struct text *start, const char *path, struct error *error);

#endif
