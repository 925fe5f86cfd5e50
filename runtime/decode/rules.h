/* What a user may choose of a decoding. All zeros are the defaults. */
#ifndef SCREE_DECODE_RULES_H
#define SCREE_DECODE_RULES_H

#include <stdbool.h>

struct decode_rules {
    bool log;              /* the input is logarithms */
    bool drop_junk;        /* its last column is the class of junk */
    bool auto_transitions; /* the moves' weights come from the input */
    double slip;           /* a probability, even with `log` */
};

#endif
