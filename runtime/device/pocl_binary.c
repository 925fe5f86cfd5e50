/* The layout changes with PoCL's version, so this only looks for files: each is a path and then its
 * contents, and each of those follows its length. */
#include "device/pocl_binary.h"

#include <stdint.h>
#include <string.h>

#define MAGIC "poclbin"
#define PROGRAM "/program.bc"

enum { LENGTH_BYTES = 4, SHORTEST_PATH = 8 };

static size_t length_at(const unsigned char *bytes)
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool is_path(const unsigned char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (bytes[i] <= ' ' || bytes[i] > '~')
            return false;
    return length >= SHORTEST_PATH;
}

bool is_torn_pocl_binary(const void *binary, size_t size)
{
    if (size < sizeof MAGIC || memcmp(binary, MAGIC, sizeof MAGIC) != 0)
        return false;
    const unsigned char *at = (const unsigned char *)binary + sizeof MAGIC;
    const unsigned char *end = (const unsigned char *)binary + size;
    bool has_program = false;
    while ((at = memchr(at, '/', (size_t)(end - at)))) {
        size_t length = length_at(at - LENGTH_BYTES);
        size_t left = (size_t)(end - at);
        if (length > left || left - length < LENGTH_BYTES || !is_path(at, length)) {
            at++;
            continue;
        }
        size_t contents = length_at(at + length);
        if (contents == 0 || contents > left - length - LENGTH_BYTES)
            return true;
        has_program |= length == strlen(PROGRAM) && memcmp(at, PROGRAM, length) == 0;
        at += length + LENGTH_BYTES + contents;
    }
    return !has_program;
}
