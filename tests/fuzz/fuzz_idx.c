/* IDX files, and the gzip streams that they come in. */
#include "tests/fuzz/support/tensors.h"

#include <stdlib.h>
#include <string.h>

/* The elements end the file, and are big-endian. */
static void check_elements(const struct tensor *tensor, const uint8_t *data, size_t size)
{
    size_t width = element_bytes(tensor->type);
    size_t header = 4 + 4 * (size_t)data[3];
    REQUIRE(tensor->rank == data[3] && header + tensor->count * width == size);
    for (size_t at = 0; at < size - header; at += width)
        REQUIRE(load_unsigned((const char *)tensor->data + at, width, HOST_IS_BIG_ENDIAN) ==
                load_unsigned((const char *)data + header + at, width, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_plain = size >= 2 && memcmp(data, "\0\0", 2) == 0;
    if (!is_plain && (size < 3 || memcmp(data, "\x1f\x8b\x08", 3) != 0))
        return -1;
    struct tensor_file file;
    if (fuzz_open_tensors(&file, data, size) && file.format == FORMAT_IDX) {
        if (is_plain)
            check_elements(&file.tensors.items->tensor, data, size);
        free(fuzz_numbers_of(&file.tensors.items->tensor));
    }
    /* Other contents have their own fuzzers, and would crowd this corpus. */
    bool is_wanted = file.format != FORMAT_TEXT;
    tensor_file_free(&file);
    return is_wanted ? 0 : -1;
}
