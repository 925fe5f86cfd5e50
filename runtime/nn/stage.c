#include "nn/stage.h"

#include "codegen/layer_functions.h"
#include "launch/launch.h"
#include "nn/layer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MEMBER_FEATURES 8 /* fewer are not worth a larger team */

static void begin_define(struct author *author, const char *name)
{
    text_printf(&author->body, "#define %s ", name);
    text_printf(&author->undefines, "#undef %s\n", name);
}

void define(struct author *author, const char *name, int64_t value)
{
    begin_define(author, name);
    text_printf(&author->body, "%" PRId64 "\n", value);
}

void define_text(struct author *author, const char *name, const char *format, ...)
{
    va_list arguments;
    begin_define(author, name);
    va_start(arguments, format);
    text_vprintf(&author->body, format, arguments);
    va_end(arguments);
    text_add(&author->body, "\n");
}

void define_put(struct author *author, const struct value *value, bool delta)
{
    define_text(author, "PUT", "%s_put%s", value->name, delta ? "_delta" : "");
}

void write_value(struct author *author, const struct value *value)
{
    const struct layer *layers = author->request->network->network.layers.items;
    struct text masks = { 0 };
    for (size_t i = value->first_layer; value->is_masked && i < value->end_layer; i++)
        if (class_of(&layers[i])->mask)
            class_of(&layers[i])->mask(author, &layers[i], i, &masks);
    define_text(author, "STAGE", "%s", value->name);
    define_text(author, "DROPOUTS", "%s", text_string(&masks));
    define(author, "VALUE", value->lines);
    define(author, "DELTA", value->delta);
    define(author, "SLOPE", value->slope);
    define(author, "ACTIVATED", value->is_activated);
    if (value->is_activated)
        emit_activation(&author->unit, layers[value->first_layer].activation, &author->body);
    copy_template(author, "value");
    author->body.failed |= masks.failed;
    text_free(&masks);
}

size_t take_workspace(struct author *author, size_t reals)
{
    size_t first = author->workspace;
    author->workspace += round_up(reals, author->geometry->block);
    return first;
}

void add_template_file(struct text *out, const char *name)
{
    char path[64];
    (void)snprintf(path, sizeof path, "kernels/nn/%s.cl", name);
    add_skeleton(out, path);
}

void copy_template(struct author *author, const char *name)
{
    add_template_file(&author->body, name);
    text_printf(&author->body, "%s\n", text_string(&author->undefines));
    author->body.failed |= author->undefines.failed;
    text_free(&author->undefines);
}

void begin_stage(struct author *author, enum phase phase)
{
    const struct geometry *g = author->geometry;
    author->stage =
        (struct stage){ phase, g->span, g->parts, .scratch = g->group, .pass = author->pass };
    if (phase == PHASE_GRADIENT)
        author->stage.span = g->gradient_span;
    if (phase > PHASE_GRADIENT)
        author->stage.span = g->blocks;
    if (g->style == STYLE_VECTOR && phase >= (g->revisitors ? PHASE_REDUCE : PHASE_GRADIENT))
        author->stage.parts = 2 * g->workers;
    define_text(author, "STAGE", "stage%zu", author->stages.count);
}

void end_stage(struct author *author, const char *template_name)
{
    define(author, "SPAN", author->stage.span);
    define(author, "PARTS", author->stage.parts);
    copy_template(author, template_name);
    author->body.failed |= !LIST_PUSH(&author->stages, author->stage);
}

void share_rows(struct author *author, uint32_t size)
{
    const struct geometry *g = author->geometry;
    uint32_t side = g->style == STYLE_VECTOR ? 1 : g->packs;
    while (g->style == STYLE_STAGED && side > 1 && size > MEMBER_FEATURES * (g->group / side) &&
           (size_t)g->blocks * author->stage.parts < g->workers) {
        side /= 2;
        author->stage.parts *= 2;
    }
    define(author, "SIZE", size);
    define(author, "SIDE", side);
}
