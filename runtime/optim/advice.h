/* Tells the user why a search ended as it did, and what to try. */
#ifndef SCREE_OPTIM_ADVICE_H
#define SCREE_OPTIM_ADVICE_H

#include "optim/searching.h"

/* Sets the result's advice and cause. False if memory ran out. */
bool advise(struct search *search);

#endif
