/* A .npy file has three readers, which must agree: as a tensor, a matrix and a fit's column. */
#include "io/dataset.h"
#include "tests/fuzz/support/tensors.h"

#include <stdlib.h>

static void check_as_matrix(const char *path, const struct tensor *tensor, const double *numbers)
{
    struct matrix matrix;
    struct error error = { 0 };
    bool suits = tensor && (tensor->rank == 1 || (tensor->rank == 2 && tensor->shape[1] > 0));
    REQUIRE(matrix_read(&matrix, path, &error) == suits);
    if (suits) {
        REQUIRE(matrix.rows == tensor->shape[0] && matrix.rows * matrix.columns == tensor->count);
        require_same_numbers(matrix.values, numbers, tensor->count);
    } else {
        require_refusal_of(path, &error);
    }
    matrix_free(&matrix);
}

static void check_as_column(const char *path, const struct tensor *tensor, const double *numbers)
{
    struct dataset data;
    struct error error = { 0 };
    bool suits = tensor && (tensor->rank == 1 || tensor->rank == 2) && tensor->count > 0;
    REQUIRE(dataset_make(&data, 1, &error));
    REQUIRE(dataset_read_column(&data, 0, path, &error) == suits);
    if (suits) {
        double *copy = ALLOCATE(double, tensor->count);
        REQUIRE(copy && data.sets * data.longest == tensor->count);
        for (size_t set = 0; set < data.sets; set++)
            dataset_copy(&data, 0, set, 0, data.longest, true, copy + set * data.longest);
        require_same_numbers(copy, numbers, tensor->count);
        free(copy);
    } else {
        require_refusal_of(path, &error);
    }
    dataset_free(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!npy_has_magic(&(struct text){ (char *)data, size }))
        return -1;
    struct tensor_file file;
    const struct tensor *tensor =
        fuzz_open_tensors(&file, data, size) ? &file.tensors.items->tensor : NULL;
    double *numbers = tensor ? fuzz_numbers_of(tensor) : NULL;
    struct fuzz_path path = fuzz_write("array.npy", data, size);
    check_as_matrix(path.text, tensor, numbers);
    check_as_column(path.text, tensor, numbers);
    free(numbers);
    tensor_file_free(&file);
    return 0;
}
