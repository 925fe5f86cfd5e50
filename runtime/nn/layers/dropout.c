#include "codegen/spelling.h"
#include "nn/layer.h"

static void mask(const struct author *author, const struct layer *layer, size_t number,
                 struct text *out)
{
    text_printf(out, " drop(c, %zuu, %uu, ", number, (uint32_t)(layer->rate * 0x1p32));
    add_real_literal(out, 1 / (1 - layer->rate), author->geometry->target.f64);
    text_add(out, ", feature, pack, &y, &slope);");
}

const struct layer_class dropout_class = { .mask = mask };
