/* A loss's kernel, and the function of an element or a row that it calls. The Python package
 * appends kernels of its own, which call the same functions and read the same constants. */
#include "codegen/author.h"

#include "codegen/spelling.h"

#include <math.h>

static void write_helper(struct author *a)
{
    struct function function = { .unit = &a->unit };
    function_add_array(&function, a->gradient, "dy");
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    if (!a->problem->loss_by_row) {
        write_signature(a, LINKAGE_HELPER,
                        "real NAME_element(global const real *y, global const real *t,\n"
                        "    global const real *params, global real *dy)");
    } else if (a->frame.sharing == SHARING_TEAM) {
        text_add(&a->body, "template <class Y, class T, class DY, class Team>\n");
        write_signature(
            a, LINKAGE_HELPER,
            "real NAME_row(Y y, T t, const real *params, DY dy, int columns, Team team)");
    } else {
        write_signature(a, LINKAGE_HELPER,
                        "real NAME_row(global const real *y, global const real *t,\n"
                        "    global const real *params, global real *dy, int columns)");
    }
    write_block(a, &function, NULL);
    function_free(&function);
}

static void write_row_constants(struct author *a)
{
    const struct problem *problem = a->problem;
    text_printf(&a->body, "enum { %s_least_columns = %u, %s_most_columns = %u };\n", a->name,
                problem->minimum_columns > 1 ? problem->minimum_columns : 1, a->name,
                problem->maximum_columns ? problem->maximum_columns : (uint32_t)MAX_WHOLE);
    if (a->frame.sharing == SHARING_TEAM)
        text_printf(&a->body, "enum { %s_gains_from_team = %d };\n", a->name,
                    !a->unit.has_unshared_loop);
    text_add(&a->body, "\n");
}

static void add_row_call(const struct author *a, struct text *lines)
{
    text_printf(lines,
                "    if (columns < %s_least_columns || columns > %s_most_columns) {\n"
                "        loss[row] = ",
                a->name, a->name);
    add_real_literal(lines, NAN, a->unit.target.f64);
    text_add(lines, ";\n        for (size_t at = first; at < first + columns; at++)\n"
                    "            dy[at] = loss[row];\n    } else {\n");
    text_printf(lines,
                "        loss[row] = %s_row(y + first, t + first, params, dy + first, "
                "(int)columns",
                a->name);
    if (a->frame.sharing == SHARING_TEAM)
        text_printf(lines, ",\n            %s_alone()", a->name);
    text_add(lines, ");\n    }\n");
}

static void add_element_calls(const struct author *a, struct text *lines)
{
    bool widens = a->dialect->sharing == SHARING_VECTORS && !a->unit.target.f64;
    text_printf(lines,
                "    %s total = 0;\n    for (size_t at = first; at < first + columns; at++)\n"
                "        total += %s%s_element(y + at, t + at, params, dy + at);\n"
                "    loss[row] = %stotal;\n",
                widens ? "double" : a->real, widens ? "(double)" : "", a->name,
                widens ? "(float)" : "");
}

void write_loss(struct author *a)
{
    struct text lines = { 0 };
    bool by_row = a->problem->loss_by_row;
    a->frame.inputs[INPUT_VARIABLES] = "y";
    a->frame.inputs[INPUT_TARGETS] = "t";
    if (by_row) {
        a->frame.symbols[SYMBOL_COLUMNS] = "columns";
        a->frame.sharing = a->dialect->sharing;
    }
    write_helper(a);
    text_add(&lines, "    const size_t first = row * columns;\n");
    if (by_row) {
        write_row_constants(a);
        add_row_call(a, &lines);
    } else {
        add_element_calls(a, &lines);
    }
    write_signature(a, LINKAGE_KERNEL,
                    "void NAME_loss(global const real *y, global const real *t,\n"
                    "    global const real *params, global real *loss, global real *dy, "
                    "uint rows, uint columns)");
    write_for_each_row(a, &lines);
    text_free(&lines);
}
