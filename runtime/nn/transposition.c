#include "nn/transposition.h"

#include "support/sizes.h"

static void end_transposition(struct author *author, struct runs runs, const char *template_name)
{
    const struct geometry *g = author->geometry;
    size_t squares = divide_up(runs.size, (size_t)g->target.lanes) * runs.across * runs.down;
    if (g->style == STYLE_STAGED)
        author->stage.parts = (uint32_t)lesser(divide_up(squares, g->group / g->packs),
                                               divide_up(g->workers, g->blocks));
    define(author, "SIZE", runs.size);
    define(author, "ACROSS", runs.across);
    define(author, "DOWN", runs.down);
    define(author, "RUN_LINES", runs.line_step);
    define(author, "RUN_COLUMNS", runs.column_step);
    define(author, "FIRST_LINE", runs.first_line);
    define(author, "FIRST_COLUMN", runs.first_column);
    end_stage(author, template_name);
}

void add_scatter(struct author *author, const struct value *value)
{
    begin_stage(author, PHASE_FORWARD);
    define(author, "TO_TAPE", false);
    end_transposition(author, (struct runs){ value->size, 1, 1, .first_line = value->lines },
                      "scatter");
}

void add_to_tape(struct author *author, enum phase phase, struct runs runs)
{
    begin_stage(author, phase);
    define(author, "TO_TAPE", true);
    end_transposition(author, runs, "scatter");
}

void add_from_tape(struct author *author, struct runs runs, const struct value *value)
{
    begin_stage(author, value ? PHASE_FORWARD : PHASE_BACKWARD);
    if (value)
        define_put(author, value, false);
    end_transposition(author, runs, "from_tape");
}
