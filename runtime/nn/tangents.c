#include "nn/tangents.h"

#include <stdio.h>

struct value tangent_of(const struct value *value, enum term term)
{
    static const char *const suffixes[] = { "", "_first", "_second" };
    struct value tangent = { .size = value->size,
                             .first_layer = value->first_layer,
                             .end_layer = value->end_layer,
                             .lines = value->tangent,
                             .slope = NO_SLOPE };
    (void)snprintf(tangent.name, sizeof tangent.name, "r_%.20s%s", value->name, suffixes[term]);
    return tangent;
}

void write_tangent(struct author *author, const struct value *value)
{
    define_text(author, "STAGE", "%s", tangent_of(value, WHOLE_TANGENT).name);
    define(author, "TANGENT", value->tangent);
    define(author, "SLOPE", value->slope);
    copy_template(author, "tangent");
}

struct placement direction_of(const struct author *author, const struct placement *parameter)
{
    struct placement direction = *parameter;
    direction.offset += author->layout->weights;
    return direction;
}
