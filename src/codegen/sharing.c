/* The statements by which a team, or the lanes of a vector, share a row. See teamwork.h. */
#include "codegen/writer.h"

#include "codegen/teamwork.h"
#include "ir/build.h"
#include "ir/ops.h"

bool has_team(const struct writer *w)
{
    return w->e.frame->sharing == SHARING_TEAM;
}

void write_own_elements(struct writer *w)
{
    const char *columns = w->e.frame->symbols[SYMBOL_COLUMNS];
    if (w->e.unit->target.standalone)
        text_printf(w->out, "for (int i = team_first(team, 0); i < %s; i += team.size)\n", columns);
    else
        text_printf(w->out, "FOR_FEATURES(i, %s)\n", columns);
}

const char *begin_keeping(struct writer *w)
{
    if (!w->e.unit->target.standalone) {
        text_add(w->out, "KEEP(i, ");
        return ");\n";
    }
    text_printf(w->out, "%s[i] = %s", w->row, has_team(w) ? "team_scaled(team, " : "");
    return has_team(w) ? ");\n" : ";\n";
}

void write_keeping_of_row(struct writer *w)
{
    const char *stride = w->e.frame->stride;
    begin_line(w);
    write_own_elements(w);
    begin_line(w);
    text_add(w->out, "    ");
    const char *ending = begin_keeping(w);
    text_printf(w->out, "%s[i%s%s]%s", w->row, stride ? " * " : "", stride ? stride : "", ending);
}

/* The reduction that step i adds to, if the step lies directly in the loop that `opening` opens. */
static node_id reduction_in(const struct writer *w, size_t opening, size_t i)
{
    bool adds = w->steps.items[i].kind == STEP_ACCUMULATE && w->uses[i].block == opening + 1;
    return adds ? w->steps.items[i].target : NO_NODE;
}

void write_team_totals(struct writer *w, size_t end)
{
    bool has_lanes = !w->e.unit->target.standalone;
    for (size_t i = w->shared_loop; i < end; i++) {
        node_id part = reduction_in(w, w->shared_loop - 1, i);
        if (!part)
            continue;
        bool is_widened = has_lanes && !(node_at(w->e.graph, part)->flags & NODE_VARYING);
        begin_line(w);
        add_plain(&w->e, part, BINDS_NOTHING, w->out);
        text_printf(w->out, " = %s(team, %s", team_reduction(op_of(w->e.graph, part)),
                    has_lanes ? "(vreal)" : "");
        add_plain(&w->e, part, BINDS_NOTHING, w->out);
        text_add(w->out, is_widened ? ").s0;\n" : ");\n");
    }
    w->shared_loop = 0;
}

void write_vector_pragma(struct writer *w, size_t opening)
{
    if (w->wants_gap && w->block_has_lines)
        text_add(w->out, "\n");
    w->wants_gap = false;
    text_add(w->out, "#ifdef _OPENMP\n#pragma omp simd");
    for (size_t i = opening + 1; i < w->steps.count && w->uses[i].block; i++) {
        node_id reduction = reduction_in(w, opening, i);
        if (!reduction)
            continue;
        enum op op = op_of(w->e.graph, reduction);
        if (is_extreme(op))
            text_printf(w->out, " reduction(%s_%s : ", w->e.unit->prefix, op_table[op].name);
        else
            text_printf(w->out, " reduction(%s : ", op_table[reduction_operation(op)].name);
        add_plain(&w->e, reduction, BINDS_NOTHING, w->out);
        text_add(w->out, ")");
    }
    text_add(w->out, "\n#endif\n");
}

bool sums_in_double(const struct writer *w, node_id id)
{
    return w->e.frame->sharing == SHARING_VECTORS && !w->e.unit->target.f64 &&
           op_of(w->e.graph, id) == OP_SUM && !is_array(w->e.graph, id) &&
           node_at(w->e.graph, id)->depth == 0;
}

void write_narrowed_sums(struct writer *w, size_t end)
{
    size_t opening = w->uses[end].block - 1;
    for (size_t i = opening + 1; i < end; i++) {
        node_id sum = reduction_in(w, opening, i);
        if (!sum || !sums_in_double(w, sum))
            continue;
        w->scratch.length = 0;
        add_plain(&w->e, sum, BINDS_NOTHING, &w->scratch);
        declare_numbered(w, sum, "const ", "v");
        text_printf(w->out, " = (float)%s;\n", text_string(&w->scratch));
    }
}
