#include "nn/launches.h"

#define LOOKS_AHEAD 4 /* A network that trains has at least this many stages. */

/* A launch that is being filled. */
struct draft {
    struct launch launch;
    size_t scratch;
    struct text calls, closing;
};

static void write_draft(struct author *author, struct draft *draft, launch_list *launches)
{
    if (!draft->launch.parts)
        return;
    define_text(author, "STAGE", LAUNCH_NAME, launches->count);
    define_text(author, "STAGES", "%s", text_string(&draft->calls));
    define_text(author, "CLOSING", "%s", text_string(&draft->closing));
    define(author, "SPAN", draft->launch.span);
    define(author, "PARTS", draft->launch.parts);
    define(author, "SCRATCH", (int64_t)draft->scratch);
    define(author, "HELD", draft->launch.revisits ? author->layout->held : 1);
    define(author, "REVISITS", draft->launch.revisits);
    copy_template(author, "launch");
    author->body.failed |=
        draft->calls.failed || draft->closing.failed || !LIST_PUSH(launches, draft->launch);
    text_free(&draft->calls);
    text_free(&draft->closing);
    *draft = (struct draft){ 0 };
}

static void add_call(struct draft *draft, const struct stage *stage, size_t number,
                     uint32_t first_part)
{
    struct launch *launch = &draft->launch;
    bool scores = stage->phase == PHASE_FORWARD || stage->phase == PHASE_TALLY;
    uint32_t end = first_part + stage->parts;
    launch->span = stage->span;
    launch->domain = stage->domain;
    launch->bundle = stage->bundle;
    launch->pass = stage->pass;
    launch->parts = end > launch->parts ? end : launch->parts;
    if (scores)
        launch->scoring_parts = end;
    draft->scratch = stage->scratch > draft->scratch ? stage->scratch : draft->scratch;
    text_printf(&draft->calls, " \\\n    %s(stage%zu, %uu, %uu)", scores ? "RUN" : "TRAIN", number,
                first_part, stage->parts);
    if (stage->closes)
        text_printf(&draft->closing, "%s stage%zu_close(c, held);",
                    scores ? "" : " if (job.training)", number);
    launch->tallies |= stage->closes && scores;
}

/* One group takes a span through stage after stage, for as long as none is cut into parts. */
static void write_chains(struct author *author, uint32_t pass, enum phase last,
                         launch_list *launches)
{
    const struct geometry *g = author->geometry;
    struct draft draft = { 0 };
    bool looks_ahead = g->style == STYLE_VECTOR && g->revisitors && author->request->loss;
    uint32_t turn = 0;
    for (size_t i = 0; i < author->stages.count; i++) {
        const struct stage *stage = &author->stages.items[i];
        if (stage->pass != pass || stage->phase > last)
            continue;
        if (!g->joins || stage->parts > 1 || draft.launch.parts > 1 ||
            stage->span != draft.launch.span || stage->domain != OVER_SPANS ||
            draft.launch.domain != OVER_SPANS)
            write_draft(author, &draft, launches);
        if (draft.launch.parts)
            text_add(&draft.calls, " SYNC;");
        draft.launch.revisits = g->revisitors > 0 && stage->domain == OVER_SPANS;
        add_call(&draft, stage, i, 0);
        if (looks_ahead && turn < LOOKS_AHEAD)
            text_printf(&draft.calls, " look_ahead(c, %u, %d);", turn++, LOOKS_AHEAD);
    }
    if (draft.launch.revisits)
        text_add(&draft.calls, " SYNC;");
    write_draft(author, &draft, launches);
}

/* Stages that do not depend on each other. On a CPU each item takes a part of every one, since a
 * driver may deal the items out in halves. */
static void add_side_by_side(const struct author *author, uint32_t pass, enum phase phase,
                             struct draft *draft)
{
    bool overlaid = author->geometry->style == STYLE_VECTOR;
    for (size_t i = 0; i < author->stages.count; i++)
        if (author->stages.items[i].pass == pass && author->stages.items[i].phase == phase)
            add_call(draft, &author->stages.items[i], i, overlaid ? 0 : draft->launch.parts);
}

static void write_pass(struct author *author, uint32_t pass, launch_list *launches)
{
    const struct geometry *g = author->geometry;
    struct draft draft = { 0 };
    write_chains(author, pass, g->revisitors ? PHASE_GRADIENT : PHASE_BACKWARD, launches);
    if (has_partials(g) && !g->revisitors) {
        add_side_by_side(author, pass, PHASE_GRADIENT, &draft);
        write_draft(author, &draft, launches);
    }
    add_side_by_side(author, pass, PHASE_TALLY, &draft);
    add_side_by_side(author, pass, has_partials(g) ? PHASE_REDUCE : PHASE_GRADIENT, &draft);
    write_draft(author, &draft, launches);
}

void write_launches(struct author *author, launch_list *launches)
{
    for (uint32_t pass = 0; pass <= author->pass; pass++)
        write_pass(author, pass, launches);
}
