#include "device/cache.h"

#include "io/file.h"
#include "support/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define FORMAT "scree-program-1"
#define EXTENSION ".program"

enum { KEY_DIGITS = 32, MAX_NAME = 80 };

/* An entry is the binary and then this, so a file that is cut short has none. */
struct trailer {
    char format[sizeof FORMAT];
    uint64_t key[2], bytes, checksum;
};

struct path {
    char text[PATH_MAX + MAX_NAME];
};

struct stored_file {
    char name[MAX_NAME];
    struct timespec used;
    uint64_t bytes;
};

struct inventory {
    LIST(struct stored_file) files;
    uint64_t bytes;
};

static void find_folder(char folder[PATH_MAX])
{
    const char *own = getenv("SCREE_CACHE");
    const char *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    int length = -1;
    if (own && *own)
        length = snprintf(folder, PATH_MAX, "%s", own);
    else if (shared && *shared == '/') /* The XDG rules ignore a relative path. */
        length = snprintf(folder, PATH_MAX, "%s/scree", shared);
    else if (home && *home)
        length = snprintf(folder, PATH_MAX, "%s/.cache/scree", home);
    if (length < 0 || length >= PATH_MAX)
        folder[0] = '\0';
}

struct cache_entry cache_entry_for(const struct device_info *device, const char *options,
                                   const char *source)
{
    const char *const parts[] = { FORMAT,         device->name, device->vendor, device->platform,
                                  device->driver, options,      source };
    XXH128_hash_t hashes[COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hashes[i] = XXH3_128bits(parts[i], strlen(parts[i]));
    XXH128_hash_t key = XXH3_128bits(hashes, sizeof hashes);

    struct cache_entry entry = { .key = { key.high64, key.low64 } };
    find_folder(entry.folder);
    return entry;
}

static struct path path_of(const struct cache_entry *entry)
{
    struct path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%016" PRIx64 "%016" PRIx64 EXTENSION,
                   entry->folder, entry->key[0], entry->key[1]);
    return path;
}

static struct trailer trailer_for(const struct cache_entry *entry, const void *binary, size_t bytes)
{
    return (struct trailer){
        FORMAT, { entry->key[0], entry->key[1] }, bytes, XXH3_64bits(binary, bytes)
    };
}

bool cache_load(struct text *binary, const struct cache_entry *entry)
{
    struct path path = path_of(entry);
    struct stat status;
    struct error ignored;
    if (!entry->folder[0] || stat(path.text, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size > CACHE_MAX_BYTES || !file_read_all(binary, path.text, &ignored) ||
        binary->length <= sizeof(struct trailer))
        return false;

    binary->length -= sizeof(struct trailer);
    struct trailer expected = trailer_for(entry, binary->bytes, binary->length);
    if (memcmp(binary->bytes + binary->length, &expected, sizeof expected) != 0)
        return false;
    (void)utimensat(AT_FDCWD, path.text, NULL, 0); /* Eviction goes by this time. */
    return true;
}

static void make_folders(const char folder[PATH_MAX])
{
    char partial[PATH_MAX];
    memcpy(partial, folder, sizeof partial);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(partial, 0700);
        *slash = '/';
    }
    (void)mkdir(partial, 0700);
}

/* An entry, or the draft of one that a killed run left. The folder may hold the user's files. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < MAX_NAME &&
           strncmp(name + KEY_DIGITS, EXTENSION, strlen(EXTENSION)) == 0;
}

static bool take_inventory(struct inventory *inventory, DIR *folder)
{
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder)) {
        struct stat status;
        if (!is_ours(item->d_name) ||
            fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct stored_file file = { .used = status.st_mtim, .bytes = (uint64_t)status.st_size };
        memcpy(file.name, item->d_name, strlen(item->d_name) + 1);
        if (!LIST_PUSH(&inventory->files, file))
            return false;
        inventory->bytes += file.bytes;
    }
    return true;
}

static int compare_use(const void *first, const void *second)
{
    struct timespec a = ((const struct stored_file *)first)->used;
    struct timespec b = ((const struct stored_file *)second)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static void evict(const char *path, uint64_t max_bytes)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    struct inventory inventory = { 0 };
    if (take_inventory(&inventory, folder) && inventory.bytes > max_bytes) {
        struct stored_file *files = inventory.files.items;
        qsort(files, inventory.files.count, sizeof *files, compare_use);
        for (size_t i = 0; i < inventory.files.count && inventory.bytes > max_bytes; i++) {
            (void)unlinkat(dirfd(folder), files[i].name, 0);
            inventory.bytes -= files[i].bytes;
        }
    }
    free(inventory.files.items);
    (void)closedir(folder);
}

void cache_store(const struct cache_entry *entry, const void *binary, size_t bytes,
                 uint64_t max_bytes)
{
    if (!entry->folder[0] || bytes + sizeof(struct trailer) > max_bytes)
        return;
    struct path path = path_of(entry);
    struct trailer trailer = trailer_for(entry, binary, bytes);
    make_folders(entry->folder);
    /* What is there was of no use, and its permissions or its link must not carry over. */
    (void)unlink(path.text);

    struct output_file *file = NULL;
    struct error ignored;
    if (output_file_open(&file, path.text, &ignored) &&
        output_file_write(file, binary, bytes, &ignored) &&
        output_file_write(file, &trailer, sizeof trailer, &ignored))
        (void)output_file_commit(file, &ignored);
    output_file_free(file);
    evict(entry->folder, max_bytes);
}
