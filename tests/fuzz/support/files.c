#include "tests/fuzz/support/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static char folder[64];

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    (void)nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

/* In memory if that can be, since each file that scree writes waits for the disk. */
static void make_folder(void)
{
    (void)snprintf(folder, sizeof folder, "%s/scree-fuzz-XXXXXX",
                   access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
}

struct fuzz_path fuzz_path_of(const char *name)
{
    if (!*folder)
        make_folder();
    struct fuzz_path path;
    REQUIRE(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < (int)sizeof path.text);
    return path;
}

struct fuzz_path fuzz_write(const char *name, const void *bytes, size_t size)
{
    struct fuzz_path path = fuzz_path_of(name);
    int descriptor = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(descriptor >= 0);
    REQUIRE(write(descriptor, bytes, size) == (ssize_t)size && close(descriptor) == 0);
    return path;
}

struct fuzz_path fuzz_write_gzipped(const char *name, const void *bytes, size_t size)
{
    enum { SMALL_GZIP_WINDOW = 16 + 9, ROOM_FOR_HEADERS = 128 };
    size_t room = 2 * size + ROOM_FOR_HEADERS;
    unsigned char *packed = malloc(room);
    z_stream state = { .next_in = (Bytef *)bytes, .next_out = packed, .avail_out = (uInt)room };
    REQUIRE(packed && deflateInit2(&state, 1, Z_DEFLATED, SMALL_GZIP_WINDOW, 1, 0) == Z_OK);
    for (size_t member = 0; member < 2; member++) {
        state.avail_in = (uInt)((size + member) / 2);
        REQUIRE(deflate(&state, Z_FINISH) == Z_STREAM_END && deflateReset(&state) == Z_OK);
    }
    struct fuzz_path path = fuzz_write(name, packed, room - state.avail_out);
    (void)deflateEnd(&state);
    free(packed);
    return path;
}

void require_refusal_of(const char *path, const struct error *error)
{
    require_refusal(error);
    if (!strstr(error->message, path))
        (void)fprintf(stderr, "the message is: %s\n", error->message);
    REQUIRE(strstr(error->message, path));
}

void require_same_numbers(const double *left, const double *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(isnan(left[i]) ? isnan(right[i])
                               : left[i] == right[i] && !signbit(left[i]) == !signbit(right[i]));
}
