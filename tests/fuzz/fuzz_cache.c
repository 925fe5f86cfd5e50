/* An entry of the kernel cache is a hit only if every field is right, and a store mends any other.
 * The first byte says which fields to put right, so that the rest are reached past the checksum. */
#include "device/cache.h"
#include "tests/fuzz/support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define KEY_DIGITS "0123456789abcdeffedcba9876543210"
enum { FIELDS = 6, TRAILER_BYTES = FIELDS * sizeof(uint64_t), LONGEST_NAME = 255 };

/* Returns whether the entry is then sound. */
static bool put_right(struct text *file, unsigned fields, const struct cache_entry *entry)
{
    if (file->length < TRAILER_BYTES)
        return false;
    size_t bytes = file->length - TRAILER_BYTES;
    uint64_t right[FIELDS] = {
        0, 0, entry->key[0], entry->key[1], bytes, XXH3_64bits(file->bytes, bytes)
    };
    memcpy(right, "scree-program-1", 2 * sizeof *right);
    for (size_t i = 0; i < FIELDS; i++)
        if (fields >> i & 1)
            memcpy(file->bytes + bytes + i * sizeof *right, &right[i], sizeof *right);
    return bytes > 0 && memcmp(file->bytes + bytes, right, sizeof right) == 0;
}

static void require_load(const struct cache_entry *entry, bool hits, const char *bytes, size_t size)
{
    struct text binary = { 0 };
    REQUIRE(cache_load(&binary, entry) == hits);
    REQUIRE(!hits || (binary.length == size && memcmp(binary.bytes, bytes, size) == 0));
    text_free(&binary);
}

/* The input's start also names a file in the folder, which eviction must leave unless it is ours.
 */
static void check_eviction(const struct cache_entry *entry, const struct text *file)
{
    char name[LONGEST_NAME + 1];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(file->bytes, "/"), file->bytes);
    if (!name[strspn(name, ".")] || strcmp(name, KEY_DIGITS ".program") == 0)
        return;
    struct fuzz_path other = fuzz_write(name, "other", strlen("other"));
    cache_store(entry, file->bytes, file->length, file->length + TRAILER_BYTES);
    size_t digits = strspn(name, "0123456789abcdef");
    REQUIRE(unlink(other.text) == 0 ||
            (digits == strlen(KEY_DIGITS) && starts_with(name + digits, ".program")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return -1;
    struct cache_entry entry = { .key = { 0x0123456789abcdef, 0xfedcba9876543210 } };
    (void)snprintf(entry.folder, sizeof entry.folder, "%s", fuzz_path_of(".").text);
    struct text file = { 0 };
    text_add_bytes(&file, (const char *)data + 1, size - 1);
    REQUIRE(!file.failed);

    bool is_sound = put_right(&file, data[0], &entry);
    (void)fuzz_write(KEY_DIGITS ".program", file.bytes, file.length);
    require_load(&entry, is_sound, file.bytes, file.length - TRAILER_BYTES);
    if (file.length > 0) {
        cache_store(&entry, file.bytes, file.length, CACHE_MAX_BYTES);
        require_load(&entry, true, file.bytes, file.length);
        check_eviction(&entry, &file);
    }
    text_free(&file);
    return 0;
}
