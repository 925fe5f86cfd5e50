/* Safetensors files, and the metadata that makes one a model or the state of a training run. */
#include "io/safetensors.h"
#include "scree/scree.h"
#include "tests/fuzz/support/tensors.h"
#include "train/checkpoint.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_EPOCH = 4 };

/* A header, a zero byte and the data get their length put first, so that the header can grow. */
static struct text as_file(const uint8_t *data, size_t size)
{
    struct text bytes = { 0 };
    const char *at = (const char *)data;
    if (size > 0 && *at == '{') {
        uint64_t length = strnlen(at, size);
        text_add_bytes(&bytes, (const char *)&length, sizeof length);
        text_add_bytes(&bytes, at, length);
        at += length + (length < size);
    }
    text_add_bytes(&bytes, at, size - (size_t)(at - (const char *)data));
    REQUIRE(!bytes.failed);
    return bytes;
}

static void check_as_model(const char *path)
{
    scree_model *model = NULL;
    scree_error *error = NULL;
    scree_status status = scree_model_read(&model, path, NULL, &error);
    REQUIRE(status == SCREE_OK || (status == SCREE_BAD_INPUT && *scree_error_message(error)));
    REQUIRE((status == SCREE_OK) == (model != NULL));
    scree_model_free(model);
    scree_error_free(error);
}

static void check_as_state(const char *path)
{
    struct tensor_file state;
    struct run_identity identity = { 0 };
    struct train_plan plan;
    struct run_position position = { 0 };
    epoch_list epochs = { 0 };
    struct error error = { 0 };
    if (state_open(&state, path, &identity.settings, &error) &&
        settings_resolve(&plan, &identity.settings, &error) &&
        state_check_ingredients(&state, &identity, &error) &&
        state_read_position(&position, &epochs, &state, STEPS_PER_EPOCH, &error) &&
        (plan.optimizer != OPTIMIZER_HESSIAN_FREE ||
         state_read_damping(&position.damping, &state, &error))) {
        REQUIRE(plan.batch > 0 && epochs.count == position.epochs);
        REQUIRE(position.steps <= (position.epochs + 1) * STEPS_PER_EPOCH);
    } else {
        require_refusal(&error);
    }
    free(epochs.items);
    tensor_file_free(&state);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text bytes = as_file(data, size);
    struct tensor_file file = { 0 };
    bool is_wanted = safetensors_has_magic(&bytes);
    if (is_wanted && fuzz_open_tensors(&file, (const uint8_t *)bytes.bytes, bytes.length)) {
        for (size_t i = 0; i < file.tensors.count; i++)
            free(fuzz_numbers_of(&file.tensors.items[i].tensor));
        check_as_model(file.path);
        check_as_state(file.path);
    }
    tensor_file_free(&file);
    text_free(&bytes);
    return is_wanted ? 0 : -1;
}
