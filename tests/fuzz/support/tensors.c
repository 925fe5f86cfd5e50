#include "tests/fuzz/support/tensors.h"

#include "io/idx.h"
#include "io/npy_header.h"
#include "io/safetensors.h"
#include "io/tensor_writer.h"

#include <stdlib.h>
#include <string.h>

static bool load_all(struct tensor_file *file, const char *path)
{
    struct error error = { 0 };
    if (!tensor_file_open(file, path, &error)) {
        require_refusal_of(path, &error);
        return false;
    }
    size_t room = file->view.size;
    for (size_t i = 0; i < file->tensors.count; i++) {
        struct tensor tensor;
        REQUIRE(tensor_file_load(&tensor, file, file->tensors.items[i].name, &error));
        REQUIRE(tensor.count == (tensor.rank ? tensor.shape[0] : 1) * tensor_row_size(&tensor));
        REQUIRE((uintptr_t)tensor.data % element_bytes(tensor.type) == 0);
        REQUIRE(file->format == FORMAT_TEXT || tensor_bytes(&tensor) < room);
        room -= tensor_bytes(&tensor);
    }
    return true;
}

static void require_same_tensor(const struct tensor *left, const struct tensor *right)
{
    REQUIRE(left->type == right->type && left->rank == right->rank);
    REQUIRE(memcmp(left->shape, right->shape, (size_t)left->rank * sizeof *left->shape) == 0);
    REQUIRE(left->count == 0 || memcmp(left->data, right->data, tensor_bytes(left)) == 0);
}

static void require_same_file(const struct tensor_file *file, const char *path)
{
    struct tensor_file other;
    REQUIRE(load_all(&other, path));
    REQUIRE(other.tensors.count == file->tensors.count);
    REQUIRE(other.metadata.count == file->metadata.count);
    for (size_t i = 0; i < file->tensors.count; i++) {
        REQUIRE(strcmp(other.tensors.items[i].name, file->tensors.items[i].name) == 0);
        require_same_tensor(&other.tensors.items[i].tensor, &file->tensors.items[i].tensor);
    }
    for (size_t i = 0; i < file->metadata.count; i++) {
        const char *value = tensor_file_metadata(&other, file->metadata.items[i].key);
        REQUIRE(value && strcmp(value, file->metadata.items[i].value) == 0);
    }
    tensor_file_free(&other);
}

static void require_round_trip(const struct tensor_file *file)
{
    bool has_names = file->format == FORMAT_SAFETENSORS;
    struct fuzz_path path = fuzz_path_of(has_names ? "copy.safetensors" : "copy.npy");
    size_t count = file->tensors.count;
    struct named_tensor *all = ALLOCATE(struct named_tensor, count);
    REQUIRE(all);
    for (size_t i = 0; i < count; i++)
        all[i] =
            (struct named_tensor){ file->tensors.items[i].name, file->tensors.items[i].tensor };

    struct tensor_writer *writer = NULL;
    struct error error;
    REQUIRE(has_names ? tensor_writer_open_named(&writer, path.text, all, count,
                                                 file->metadata.items, file->metadata.count, &error)
                      : tensor_writer_open(&writer, path.text, &all->tensor, &error));
    for (size_t i = 0; i < count; i++)
        REQUIRE(
            tensor_writer_add(writer, all[i].tensor.data, tensor_bytes(&all[i].tensor), &error));
    REQUIRE(tensor_writer_commit(writer, &error));
    tensor_writer_free(writer);
    free(all);
    require_same_file(file, path.text);
}

/* A longer file than these is unpacked only as far as its header says. */
static void check_measure(enum tensor_format format, const struct text *bytes, bool is_sound)
{
    static file_measure *const measures[] = { [FORMAT_NPY] = npy_measure,
                                              [FORMAT_IDX] = idx_measure,
                                              [FORMAT_SAFETENSORS] = safetensors_measure };
    struct error error = { 0 };
    size_t size = 0;
    bool ok = measures[format](&size, bytes, "input", &error);
    REQUIRE(!is_sound || (ok && size == bytes->length));
    if (!ok)
        require_refusal_of("input", &error);
}

bool fuzz_open_tensors(struct tensor_file *file, const uint8_t *data, size_t size)
{
    bool is_gzipped = size > 2 && memcmp(data, "\x1f\x8b\x08", 3) == 0;
    bool ok = load_all(file, fuzz_write("input", data, size).text);
    if (ok)
        require_round_trip(file);
    if (is_gzipped)
        return ok;
    if (file->format != FORMAT_TEXT)
        check_measure(file->format, &(struct text){ (char *)data, size }, ok);

    struct fuzz_path packed = fuzz_write_gzipped("packed", data, size);
    struct tensor_file refused = { 0 };
    if (ok)
        require_same_file(file, packed.text);
    else
        REQUIRE(!load_all(&refused, packed.text));
    tensor_file_free(&refused);
    return ok;
}

double *fuzz_numbers_of(const struct tensor *tensor)
{
    double *numbers = ALLOCATE(double, tensor->count);
    REQUIRE(numbers);
    tensor_copy(tensor, 0, tensor->count, ELEMENT_F64, numbers);
    return numbers;
}
