#include "nn/layer.h"

#include <stdlib.h>

const struct layer_class *class_of(const struct layer *layer)
{
    static const struct layer_class *const classes[LAYER_KIND_COUNT] = {
        [LAYER_DENSE] = &dense_class,     [LAYER_DROPOUT] = &dropout_class,
        [LAYER_SOFTMAX] = &softmax_class, [LAYER_CONV] = &conv_class,
        [LAYER_MAXPOOL] = &maxpool_class, [LAYER_AVGPOOL] = &avgpool_class,
        [LAYER_LSTM] = &lstm_class,
    };
    return classes[layer->kind];
}

bool is_recurrent(const struct network *network)
{
    for (size_t i = 0; i < network->layers.count; i++)
        if (class_of(&network->layers.items[i])->is_recurrent)
            return true;
    return false;
}

bool add_parameter(parameter_list *list, const struct layer *layer, size_t number,
                   const char *suffix, struct parameter parameter)
{
    struct text name = { 0 };
    text_printf(&name, "%s.%s", layer->name, suffix);
    parameter.name = name.bytes;
    parameter.layer = number;
    parameter.count = 1;
    for (int i = 0; i < parameter.rank; i++)
        parameter.count *= parameter.shape[i];
    if (!name.failed && LIST_PUSH(list, parameter))
        return true;
    text_free(&name);
    return false;
}

bool parameters_list(parameter_list *list, const struct network *network, struct error *error)
{
    *list = (parameter_list){ 0 };
    for (size_t i = 0; i < network->layers.count; i++) {
        const struct layer *layer = &network->layers.items[i];
        if (class_of(layer)->list_parameters && !class_of(layer)->list_parameters(list, layer, i))
            return fail_memory(error);
    }
    return true;
}

void parameters_free(parameter_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (parameter_list){ 0 };
}
