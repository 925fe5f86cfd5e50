/* Puts examples on the device, in a type that its kernels read. */
#include "launch/launch.h"
#include "nn/running.h"

#include <stdlib.h>

#define PIECE_ELEMENTS (1 << 20)

static bool upload_converted(struct buffer **out, struct device *device,
                             const struct tensor *tensor, enum stored_type stored,
                             struct error *error)
{
    size_t size = real_size(stored == STORED_F64);
    size_t most = lesser(tensor->count, PIECE_ELEMENTS);
    double *staged = ALLOCATE(double, most);
    uint32_t *labels = ALLOCATE(uint32_t, stored == STORED_LABELS ? most : 0);
    bool ok = ((staged && labels) || fail_memory(error)) &&
              buffer_create(out, device, tensor->count * size, error);
    for (size_t done = 0; ok && done < tensor->count; done += most) {
        size_t count = lesser(tensor->count - done, most);
        tensor_copy(tensor, done, count, stored == STORED_F32 ? ELEMENT_F32 : ELEMENT_F64, staged);
        for (size_t i = 0; stored == STORED_LABELS && i < count; i++)
            labels[i] = (uint32_t)staged[i];
        ok = buffer_write(*out, done * size, count * size,
                          stored == STORED_LABELS ? (void *)labels : staged, error);
    }
    free(staged);
    free(labels);
    return ok;
}

static bool upload(struct buffer **out, uint32_t *stored, const struct engine *engine,
                   const struct tensor *tensor, bool labels, struct error *error)
{
    bool as_it_is = true;
    if (labels) {
        *stored = STORED_LABELS;
        as_it_is = tensor->type == ELEMENT_U32 || tensor->type == ELEMENT_I32;
    } else if (tensor->type == ELEMENT_U8) {
        *stored = STORED_U8;
    } else if (tensor->type == ELEMENT_F16) {
        *stored = STORED_F16;
    } else if (tensor->type == ELEMENT_F32) {
        *stored = STORED_F32;
    } else {
        as_it_is = tensor->type == ELEMENT_F64 && engine->geometry.reads_f64 &&
                   tensor_bytes(tensor) <= engine->geometry.buffer_bytes;
        *stored = as_it_is || engine->request.f64 ? STORED_F64 : STORED_F32;
    }
    return as_it_is ? buffer_lend(out, engine->device, tensor->data, tensor_bytes(tensor), error)
                    : upload_converted(out, engine->device, tensor, *stored, error);
}

bool resident_create(struct resident **out, struct engine *engine, const struct examples *examples,
                     struct error *error)
{
    *out = NULL;
    if (examples->samples * examples->steps > INT32_MAX)
        return fail_input(error, "the data has %zu rows, and the limit is %d",
                          examples->samples * examples->steps, INT32_MAX);
    struct resident *data = ALLOCATE(struct resident, 1);
    if (!data)
        return fail_memory(error);
    *data = (struct resident){
        .job = { .samples = (uint32_t)examples->samples, .steps = (uint32_t)examples->steps },
        .settings = { .x_scale = examples->x_scale, .t_scale = examples->t_scale }
    };
    if (!upload(&data->x, &data->job.x_type, engine, examples->x, false, error) ||
        (examples->t &&
         !upload(&data->t, &data->job.t_type, engine, examples->t, examples->labels, error))) {
        if (engine->request.loss)
            error_hint(error, "the data must fit on the device, so try fewer samples, a narrower "
                              "type such as float16 or uint8, or another device");
        resident_free(data);
        return false;
    }
    *out = data;
    return true;
}

void resident_free(struct resident *resident)
{
    if (!resident)
        return;
    buffer_free(resident->x);
    buffer_free(resident->t);
    buffer_free(resident->sequences);
    free(resident);
}
