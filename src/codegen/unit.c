/* The tables and routines that come before a program's functions. */
#include "codegen/emit.h"

#include "codegen/prelude.h"
#include "codegen/spelling.h"
#include "ir/build.h"

#include <stdlib.h>

#define TABLE_COLUMNS 6

void add_table_number(const struct unit *unit, size_t number, struct text *out)
{
    text_printf(out, "%s_table%zu%s", unit->prefix, number, unit->is_second ? "b" : "");
}

static void emit_table(const struct unit *unit, size_t number, struct text *out)
{
    const struct table *table =
        table_of(unit->graph, node_at(unit->graph, unit->tables.items[number]));
    const char *real = real_type_name(unit->target.f64);
    text_printf(out, "%s%s ", dialect_of(&unit->target)->table, table->whole ? "int" : real);
    add_table_number(unit, number + 1, out);
    text_printf(out, "[%u] = {", table->size);
    for (uint32_t i = 0; i < table->size; i++) {
        text_add(out, i % TABLE_COLUMNS ? " " : "\n    ");
        if (table->whole)
            text_printf(out, "%d", (int)table->values[i]);
        else
            add_real_literal(out, table->values[i], unit->target.f64);
        text_add(out, ",");
    }
    text_add(out, "\n};\n\n");
}

void emit_shared(struct unit *unit, struct text *out)
{
    struct text routines = { 0 };
    emit_routines(&routines, unit->routines.items, unit->routines.count);
    if (unit->target.standalone)
        add_respelled(&unit->target, unit->prefix, text_string(&routines), out);
    else
        text_add(out, text_string(&routines));
    for (size_t i = 0; i < unit->tables.count; i++)
        emit_table(unit, i, out);
    unit->graph->failed |= routines.failed || out->failed;
    text_free(&routines);
}

void emit_shared_by_both(struct unit *first, struct unit *second, struct text *out)
{
    for (size_t i = 0; i < second->routines.count; i++)
        out->failed |= !LIST_PUSH(&first->routines, second->routines.items[i]);
    second->routines.count = 0;
    emit_shared(first, out);
    emit_shared(second, out);
}

void unit_free(struct unit *unit)
{
    free(unit->tables.items);
    free(unit->table_numbers.items);
    free(unit->routines.items);
}
