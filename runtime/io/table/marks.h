/* Whether 1,234 and 1.234 are fractions or thousands, from all the other numbers that were read. */
#ifndef SCREE_IO_TABLE_MARKS_H
#define SCREE_IO_TABLE_MARKS_H

#include "io/table.h"
#include "io/table/scanner.h"

struct sightings {
    size_t count;
    struct place place; /* of the first */
    struct excerpt excerpt;
};

struct mark_evidence {
    struct sightings sure, doubtful;
    LIST(uint8_t) doubtful_cells; /* a bit for each cell of the table, row by row */
};

/* Start from {0}, but for the first four. */
struct marks {
    const char *path;
    char given;           /* by the user; or 0 */
    bool saw_only_commas; /* as decimal marks in the first rows, in any column */
    bool has_flag;        /* the command takes --decimal */

    struct mark_evidence point, comma;
    bool any_grouped;
};

/* For a cell with a mark. Fails if the mark is at odds with another. */
bool marks_weigh(struct marks *marks, const struct cell *cell, const struct row *row, size_t column,
                 struct error *error);

/* For a doubtful cell that is kept, at row * table->count + column. False if memory ran out. */
bool marks_remember(struct marks *marks, char mark, size_t index);

/* Corrects the doubtful cells, or fails if the doubt remains. */
bool marks_settle(const struct marks *marks, struct data_table *table, struct error *error);

void marks_free(struct marks *marks);

#endif
