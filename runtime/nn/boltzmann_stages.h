/* The source of a stack of Boltzmann machines. Each product is written once, and the host runs it
 * for every round of sampling. */
#ifndef SCREE_NN_BOLTZMANN_STAGES_H
#define SCREE_NN_BOLTZMANN_STAGES_H

#include "nn/stage.h"

enum machine_pass { PASS_UP, PASS_DOWN, PASS_CORRELATE, MACHINE_PASSES };

/* Pass 0 gathers the batch. */
static inline uint32_t pass_of_machine(size_t layer, enum machine_pass pass)
{
    return 1 + (uint32_t)layer * MACHINE_PASSES + pass;
}

/* They follow the layers' own parameters. False if memory ran out. */
bool list_visible_biases(parameter_list *list, const struct network *stack);

/* In place of write_value. */
void write_units(struct author *author, const struct value *value);
void add_machine_stages(struct author *author);

#endif
