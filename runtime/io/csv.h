/* Writes comma-separated values. Text stays text, for scree and for a spreadsheet. */
#ifndef SCREE_IO_CSV_H
#define SCREE_IO_CSV_H

#include "support/text.h"

/* Starts a line, which one of the others ends. */
void csv_add_label(struct text *text, const char *label);

void csv_add_names(struct text *text, const char *const *names, size_t count);
void csv_add_numbers(struct text *text, const double *numbers, size_t count);

#endif
