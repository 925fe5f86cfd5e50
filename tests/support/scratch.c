#include "tests/support/scratch.h"

#include "io/file.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534, MAX_OPEN_FOLDERS = 16 };

static char scratch[PATH_MAX];

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_scratch(void)
{
    (void)nftw(scratch, remove_one, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *enter_scratch(void)
{
    (void)snprintf(scratch, sizeof scratch, "%s/scree-test-XXXXXX", P_tmpdir);
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    ck_assert_int_eq(chdir(scratch), 0);
    ck_assert_int_eq(atexit(remove_scratch), 0);
    return scratch;
}

void put_bytes(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file != NULL, "cannot write %s", path);
    ck_assert_uint_eq(fwrite(bytes, 1, count, file), count);
    ck_assert_int_eq(fclose(file), 0);
}

void put_text(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

void assert_file_holds(const char *path, const char *text)
{
    struct text contents = { 0 };
    struct error error = { 0 };
    ck_assert_msg(file_read_all(&contents, path, &error), "%s", error.message);
    ck_assert_str_eq(text_string(&contents), text);
    text_free(&contents);
}

size_t count_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    size_t count = 0;
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing))
        count += strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
    (void)closedir(listing);
    return count;
}

void give_up_root(void)
{
    if (geteuid() != 0)
        return;
    ck_assert_int_eq(chown(scratch, NOBODY, NOBODY), 0);
    ck_assert_int_eq(setgid(NOBODY), 0);
    ck_assert_int_eq(setuid(NOBODY), 0);
}

void assert_same_bits(const void *got, const void *expected, size_t bytes)
{
    ck_assert_mem_eq(got, expected, bytes);
}
