#include "io/table/marks.h"

#include <math.h>
#include <stdlib.h>

/* One slip of the finger must not multiply a whole column by 1000. */
enum { MAX_DOUBTFUL_PER_SURE = 4 };

static const char *mark_name(char mark)
{
    return mark == '.' ? "point" : "comma";
}

bool marks_weigh(struct marks *marks, const struct cell *cell, const struct row *row, size_t column,
                 struct error *error)
{
    struct mark_evidence *own = cell->mark == '.' ? &marks->point : &marks->comma;
    struct sightings *sightings = cell->doubtful ? &own->doubtful : &own->sure;
    marks->any_grouped |= cell->grouped;
    if (sightings->count++ > 0)
        return true;
    struct field field = row->fields.items[column];
    struct place place = row_place(row, field.begin - field.quoted);
    sightings->place = place;
    sightings->excerpt = field_excerpt(field);
    if (cell->doubtful)
        return true;

    const struct sightings *other = cell->mark == '.' ? &marks->comma.sure : &marks->point.sure;
    if (marks->given && cell->mark != marks->given)
        return fail_input(error, "%s:%zu:%zu: '%s' is not a number with `--decimal %c`",
                          marks->path, place.line, place.column, sightings->excerpt.text,
                          marks->given);
    if (other->count == 0)
        return true;
    (void)fail_input(
        error, "%s:%zu:%zu: '%s' implies a decimal %s, but '%s' on line %zu implies a decimal %s",
        marks->path, place.line, place.column, sightings->excerpt.text, mark_name(cell->mark),
        other->excerpt.text, other->place.line, mark_name(cell->mark == '.' ? ',' : '.'));
    error_hint(error, "write every number with the same decimal mark");
    return false;
}

bool marks_remember(struct marks *marks, char mark, size_t index)
{
    struct mark_evidence *own = mark == '.' ? &marks->point : &marks->comma;
    while (own->doubtful_cells.count <= index / 8)
        if (!LIST_PUSH(&own->doubtful_cells, 0))
            return false;
    own->doubtful_cells.items[index / 8] |= (uint8_t)(1U << index % 8);
    return true;
}

/* The decimal mark, or 0 if it is in doubt. Unused columns may only speak against thousands. */
static char decide(const struct marks *marks)
{
    if (marks->given)
        return marks->given;
    size_t sure = marks->point.sure.count + marks->comma.sure.count;
    if (sure > 0) {
        bool is_point = marks->point.sure.count > 0;
        size_t thousands = is_point ? marks->comma.doubtful.count : marks->point.doubtful.count;
        if (thousands > MAX_DOUBTFUL_PER_SURE * sure && !marks->any_grouped)
            return 0;
        return is_point ? '.' : ',';
    }
    if (marks->saw_only_commas)
        return marks->point.doubtful.count == 0 ? ',' : 0;
    return marks->comma.doubtful.count == 0 ? '.' : 0;
}

static bool fail_doubt(const struct marks *marks, struct error *error)
{
    bool is_point = marks->point.doubtful.count > 0 &&
                    (marks->comma.sure.count > 0 || marks->comma.doubtful.count == 0);
    const struct sightings *first = is_point ? &marks->point.doubtful : &marks->comma.doubtful;
    (void)fail_input(error,
                     "%s:%zu:%zu: '%s' is ambiguous: its %s could mark decimals or thousands",
                     marks->path, first->place.line, first->place.column, first->excerpt.text,
                     is_point ? "point" : "comma");
    if (marks->has_flag)
        error_hint(error, "give the file's decimal mark with `--decimal .` or `--decimal ,`");
    else
        error_hint(error, "use `.` as the decimal point, and do not group digits");
    return false;
}

bool marks_settle(const struct marks *marks, struct data_table *table, struct error *error)
{
    char mark = decide(marks);
    if (!mark)
        return fail_doubt(marks, error);
    const struct mark_evidence *decimals = mark == '.' ? &marks->point : &marks->comma;
    const struct mark_evidence *thousands = mark == '.' ? &marks->comma : &marks->point;
    for (size_t i = 0; i < thousands->doubtful_cells.count * 8; i++)
        if (thousands->doubtful_cells.items[i / 8] >> i % 8 & 1) {
            double *value = table->all ? &table->all[i]
                                       : &table->columns[i % table->count].values[i / table->count];
            *value = round(*value * 1000);
        }
    if (thousands->doubtful.count > 0 && !marks->given)
        text_printf(
            &table->notes,
            "%s: read '%s' on line %zu as thousands, since '%s' on line %zu implies a decimal %s\n",
            marks->path, thousands->doubtful.excerpt.text, thousands->doubtful.place.line,
            decimals->sure.excerpt.text, decimals->sure.place.line, mark_name(mark));
    return true;
}

void marks_free(struct marks *marks)
{
    free(marks->point.doubtful_cells.items);
    free(marks->comma.doubtful_cells.items);
}
