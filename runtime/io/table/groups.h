/* Gathers the rows of a table by the name of their group. */
#ifndef SCREE_IO_TABLE_GROUPS_H
#define SCREE_IO_TABLE_GROUPS_H

#include "io/table.h"

/* Start from {0}. Every failure is for want of memory. */
struct grouper {
    struct group_slot *slots;
    size_t slot_count;
    LIST(uint32_t) row_groups;
};

/* Adds the group to the table if it is new. If `has_row`, the next row of the table is in it. */
bool grouper_add(struct grouper *grouper, struct data_table *table, const char *name, bool has_row);

/* Puts the rows in the order of their groups, and sets where each ends. */
bool grouper_sort(const struct grouper *grouper, struct data_table *table);

void grouper_free(struct grouper *grouper);

#endif
