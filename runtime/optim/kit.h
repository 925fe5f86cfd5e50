/* All that a device needs to descend an objective. Only the leader has the problem, so this is what
 * it sends to its crew. */
#ifndef SCREE_OPTIM_KIT_H
#define SCREE_OPTIM_KIT_H

#include "cluster/parcel.h"
#include "optim/inputs.h"

/* It borrows all that it points at. */
struct kit {
    const char *source;
    bool f64;
    struct objective_inputs inputs;
    struct box box;
    const double *settings;
    size_t setting_count;
};

struct loaded_kit {
    struct program *program;
    struct buffer *params, *box, *settings;
};

void kit_pack(const struct kit *kit, struct parcel *parcel);

/* The kit then points into the parcel. */
void kit_unpack(struct kit *kit, struct parcel *parcel);

/* Free it either way. */
bool kit_load(struct loaded_kit *loaded, const struct kit *kit, struct device *device,
              struct error *error);
void loaded_kit_free(struct loaded_kit *loaded);

#endif
