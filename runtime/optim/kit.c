#include "optim/kit.h"

#include <string.h>

void kit_pack(const struct kit *kit, struct parcel *parcel)
{
    const struct objective_inputs *inputs = &kit->inputs;
    size_t source_size = strlen(kit->source) + 1;
    PARCEL_WRITE(parcel, *kit);
    PARCEL_WRITE(parcel, source_size);
    parcel_write(parcel, kit->source, source_size, 1);
    parcel_write(parcel, inputs->params, inputs->param_count, sizeof(double));
    parcel_write(parcel, inputs->rows, inputs->row_count, inputs->columns * sizeof(double));
    parcel_write(parcel, kit->box.sides, kit->box.count, sizeof(struct side));
    parcel_write(parcel, kit->settings, kit->setting_count, sizeof(double));
}

void kit_unpack(struct kit *kit, struct parcel *parcel)
{
    struct objective_inputs *inputs = &kit->inputs;
    size_t source_size = 0;
    *kit = (struct kit){ 0 };
    PARCEL_READ(parcel, *kit);
    PARCEL_READ(parcel, source_size);
    kit->source = parcel_view(parcel, source_size, 1);
    inputs->params = parcel_view(parcel, inputs->param_count, sizeof(double));
    inputs->rows = parcel_view(parcel, inputs->row_count, inputs->columns * sizeof(double));
    kit->box.sides = parcel_view(parcel, kit->box.count, sizeof(struct side));
    kit->settings = parcel_view(parcel, kit->setting_count, sizeof(double));
}

bool kit_load(struct loaded_kit *loaded, const struct kit *kit, struct device *device,
              struct error *error)
{
    *loaded = (struct loaded_kit){ 0 };
    return program_build_flushing(&loaded->program, device, kit->source, error) &&
           upload_inputs(&loaded->params, device, kit->f64, &kit->inputs, error) &&
           upload_box(&loaded->box, device, kit->f64, &kit->box, error) &&
           upload_reals(&loaded->settings, device, kit->f64, kit->settings, kit->setting_count,
                        error);
}

void loaded_kit_free(struct loaded_kit *loaded)
{
    buffer_free(loaded->params);
    buffer_free(loaded->box);
    buffer_free(loaded->settings);
    program_free(loaded->program);
    *loaded = (struct loaded_kit){ 0 };
}
