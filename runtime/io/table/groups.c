#include "io/table/groups.h"

#include "io/table/cell.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>
#include <xxhash.h>

struct group_slot {
    uint32_t hash;
    uint32_t number; /* of the group, from 1; 0 in an empty slot */
};

static bool grow(struct grouper *grouper)
{
    size_t count = grouper->slot_count ? 2 * grouper->slot_count : 64;
    struct group_slot *slots = count <= UINT32_MAX ? ALLOCATE(struct group_slot, count) : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; i < grouper->slot_count; i++) {
        if (!grouper->slots[i].number)
            continue;
        size_t at = grouper->slots[i].hash & (count - 1);
        while (slots[at].number)
            at = (at + 1) & (count - 1);
        slots[at] = grouper->slots[i];
    }
    free(grouper->slots);
    grouper->slots = slots;
    grouper->slot_count = count;
    return true;
}

/* The name's slot, or the empty one where it belongs. */
static struct group_slot *find(struct grouper *grouper, const struct data_table *table,
                               const char *name)
{
    uint32_t hash = (uint32_t)XXH3_64bits(name, strlen(name));
    for (size_t at = hash;; at++) {
        struct group_slot *slot = &grouper->slots[at & (grouper->slot_count - 1)];
        if (!slot->number)
            slot->hash = hash;
        if (!slot->number ||
            (slot->hash == hash && strcmp(table->groups.items[slot->number - 1].name, name) == 0))
            return slot;
    }
}

/* An accent may be part of its letter or follow it; the name is the same. */
static char *composed(const char *name)
{
    return needs_normalising(name) ? (char *)utf8proc_NFC((const uint8_t *)name) : strdup(name);
}

bool grouper_add(struct grouper *grouper, struct data_table *table, const char *name, bool has_row)
{
    if (2 * table->groups.count >= grouper->slot_count && !grow(grouper))
        return false;
    struct group_slot *slot = find(grouper, table, name);
    if (!slot->number) {
        char *copy = composed(name);
        if (!copy)
            return false;
        slot = find(grouper, table, copy);
        if (!slot->number && LIST_PUSH(&table->groups, (struct table_group){ copy, 0 }))
            slot->number = (uint32_t)table->groups.count;
        else
            free(copy);
    }
    return slot->number && (!has_row || LIST_PUSH(&grouper->row_groups, slot->number - 1));
}

/* A counting sort, which keeps the order within each group. */
static bool sort_column(const struct grouper *grouper, const struct data_table *table,
                        double **values)
{
    double *sorted = ALLOCATE(double, table->rows);
    size_t *next = ALLOCATE(size_t, table->groups.count);
    bool ok = sorted && next;
    for (size_t g = 1; ok && g < table->groups.count; g++)
        next[g] = table->groups.items[g - 1].end;
    for (size_t row = 0; ok && row < table->rows; row++)
        sorted[next[grouper->row_groups.items[row]]++] = (*values)[row];
    free(next);
    free(ok ? *values : sorted);
    if (ok)
        *values = sorted;
    return ok;
}

bool grouper_sort(const struct grouper *grouper, struct data_table *table)
{
    if (grouper->row_groups.count == 0)
        return true;
    const uint32_t *row_groups = grouper->row_groups.items;
    bool in_order = true;
    for (size_t row = 0; row < table->rows; row++) {
        table->groups.items[row_groups[row]].end++;
        in_order = in_order && (row == 0 || row_groups[row - 1] <= row_groups[row]);
    }
    for (size_t g = 1; g < table->groups.count; g++)
        table->groups.items[g].end += table->groups.items[g - 1].end;
    for (size_t c = 0; !in_order && c < table->count; c++)
        if (table->columns[c].values && !sort_column(grouper, table, &table->columns[c].values))
            return false;
    return true;
}

void grouper_free(struct grouper *grouper)
{
    free(grouper->slots);
    free(grouper->row_groups.items);
}
