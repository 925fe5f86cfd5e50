/* The functions of the operation table that the C library lacks. */
#ifndef SCREE_IR_OP_VALUES_H
#define SCREE_IR_OP_VALUES_H

#include "ir/ops.h"

#include <math.h>

double sin_turns(double turns);
double cos_turns(double turns);
double floored_mod(double a, double b);
double log_gamma(double x);
double polygamma(int order, double x);

#endif
