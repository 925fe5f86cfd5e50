#include "codegen/function.h"

#include "codegen/pipeline.h"
#include "ir/transform.h"

#include <stdlib.h>

#define MAX_SPLIT_ARRAY 256

void function_add(struct function *function, node_id node, struct destination to)
{
    function->unit->graph->failed |=
        !LIST_PUSH(&function->destinations, to) || !LIST_PUSH(&function->outputs, node);
}

bool function_add_array(struct function *function, node_id array, const char *name)
{
    struct graph *graph = function->unit->graph;
    node_id elements[MAX_SPLIT_ARRAY];
    uint32_t size = node_at(graph, array)->size;
    if (size > MAX_SPLIT_ARRAY || !array_elements(graph, array, elements)) {
        function_add(function, array, (struct destination){ .array = name });
        return false;
    }
    for (uint32_t i = 0; i < size; i++)
        function_add(function, elements[i], (struct destination){ .array = name, .element = i });
    return true;
}

void function_finish(struct function *function, double *scales)
{
    finish_outputs(function->unit->graph, function->outputs.items, function->outputs.count,
                   &function->unit->target, scales);
}

void function_emit(const struct function *function, const struct frame *frame, const char *opening,
                   struct text *out)
{
    emit_body(function->unit, frame, opening, function->outputs.items, function->destinations.items,
              function->outputs.count, out);
}

void function_free(struct function *function)
{
    free(function->outputs.items);
    free(function->destinations.items);
}
