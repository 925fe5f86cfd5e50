/* Gathers a network's stages into as few kernels as their order allows. */
#ifndef SCREE_NN_LAUNCHES_H
#define SCREE_NN_LAUNCHES_H

#include "nn/stage.h"

/* Of launch n. Oclgrind confuses two kernels if one's name begins the other's. */
#define LAUNCH_NAME "launch%zu_"

struct launch {
    uint32_t span, parts;
    uint32_t scoring_parts; /* those that scoring needs, which may be none */
    enum domain domain;
    uint32_t bundle, pass;
    bool revisits;
    bool tallies; /* each group leaves the sum of its losses */
    struct kernel *kernel;
};

typedef LIST(struct launch) launch_list;

void write_launches(struct author *author, launch_list *launches);

#endif
