#include "device/cache.h"
#include "io/file.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCE(answer) "kernel void answer(global int *out) { *out = " #answer "; }"

static struct error error;
static const struct device_info some_device = { .name = "ab", .driver = "1" };

static void set(const char *name, const char *value)
{
    ck_assert_int_eq(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static void use_scratch_cache(void)
{
    enter_scratch();
    set("SCREE_CACHE", "a/cache");
    set("POCL_WORK_GROUP_SPECIALIZATION", "0");
}

struct path {
    char text[PATH_MAX];
};

static struct path only_entry(void)
{
    struct path path;
    glob_t found;
    ck_assert_int_eq(glob("a/cache/*", 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    (void)snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* These two keep a source as its own binary. */
static void store(const char *source, uint64_t max_bytes)
{
    struct cache_entry entry = cache_entry_for(&some_device, "", source);
    cache_store(&entry, source, strlen(source), max_bytes);
}

static bool is_stored(const char *source)
{
    struct cache_entry entry = cache_entry_for(&some_device, "", source);
    struct text binary = { 0 };
    bool found = cache_load(&binary, &entry);
    if (found) {
        ck_assert_uint_eq(binary.length, strlen(source));
        ck_assert_mem_eq(binary.bytes, source, binary.length);
    }
    text_free(&binary);
    return found;
}

static const struct {
    const char *own, *shared, *home, *folder;
} places[] = {
    { "/own", "/shared", "/home", "/own" },
    { "", "/shared", "/home", "/shared/scree" },
    { NULL, "relative", "/home", "/home/.cache/scree" },
    { NULL, NULL, NULL, "" },
};

START_TEST(the_environment_names_the_folder)
{
    set("SCREE_CACHE", places[_i].own);
    set("XDG_CACHE_HOME", places[_i].shared);
    set("HOME", places[_i].home);
    struct cache_entry entry = cache_entry_for(&some_device, "", "");
    ck_assert_str_eq(entry.folder, places[_i].folder);
}
END_TEST

START_TEST(each_part_changes_the_key)
{
    const struct cache_entry entries[] = {
        cache_entry_for(&some_device, "-w", "source"),
        cache_entry_for(&some_device, "-w", "source "),
        cache_entry_for(&some_device, "", "source"),
        cache_entry_for(&some_device, "", "-wsource"),
        cache_entry_for(&(struct device_info){ .name = "a", .driver = "1" }, "-w", "source"),
        cache_entry_for(&(struct device_info){ .name = "ab", .driver = "2" }, "-w", "source"),
        cache_entry_for(&(struct device_info){ .name = "ab", .platform = "p", .driver = "1" }, "-w",
                        "source"),
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        for (size_t j = 0; j < i; j++)
            ck_assert_mem_ne(entries[i].key, entries[j].key, sizeof entries[i].key);
}
END_TEST

START_TEST(an_entry_cut_or_changed_at_any_byte_is_a_miss)
{
    store("binary", CACHE_MAX_BYTES);
    struct path path = only_entry();
    struct text whole = { 0 };
    ck_assert(file_read_all(&whole, path.text, &error));
    for (size_t at = 0; at < whole.length; at++) {
        put_bytes(path.text, whole.bytes, at);
        ck_assert(!is_stored("binary"));
        whole.bytes[at] ^= 1;
        put_bytes(path.text, whole.bytes, whole.length);
        ck_assert(!is_stored("binary"));
        whole.bytes[at] ^= 1;
    }
    store("binary", CACHE_MAX_BYTES);
    ck_assert(is_stored("binary"));
    text_free(&whole);
}
END_TEST

START_TEST(an_entry_under_anothers_name_is_a_miss)
{
    store("first", CACHE_MAX_BYTES);
    ck_assert_int_eq(rename(only_entry().text, "first"), 0);
    store("other", CACHE_MAX_BYTES);
    ck_assert_int_eq(rename("first", only_entry().text), 0);
    ck_assert(!is_stored("other"));
}
END_TEST

START_TEST(an_unreadable_entry_is_replaced)
{
    give_up_root();
    store("binary", CACHE_MAX_BYTES);
    struct path path = only_entry();
    ck_assert_int_eq(chmod(path.text, 0), 0);
    ck_assert(!is_stored("binary"));
    store("binary", CACHE_MAX_BYTES);
    ck_assert(is_stored("binary"));

    ck_assert(unlink(path.text) == 0 && mkfifo(path.text, 0600) == 0);
    ck_assert(!is_stored("binary"));
    store("binary", CACHE_MAX_BYTES);
    ck_assert(is_stored("binary"));
}
END_TEST

START_TEST(a_read_only_cache_still_serves)
{
    give_up_root();
    store("first", CACHE_MAX_BYTES);
    ck_assert_int_eq(chmod("a/cache", 0500), 0);
    store("other", CACHE_MAX_BYTES);
    ck_assert(is_stored("first") && !is_stored("other"));
    ck_assert_int_eq(chmod("a/cache", 0700), 0);
}
END_TEST

static int age_by_a_day(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)kind, (void)place;
    struct timespec then = { status->st_mtim.tv_sec - 86400, 0 };
    return utimensat(AT_FDCWD, path, (const struct timespec[]){ then, then }, 0);
}

static void let_a_day_pass(void)
{
    ck_assert_int_eq(nftw("a/cache", age_by_a_day, 1, FTW_PHYS), 0);
}

START_TEST(the_entry_used_longest_ago_is_evicted)
{
    struct stat status;
    store("one", CACHE_MAX_BYTES);
    ck_assert_int_eq(stat(only_entry().text, &status), 0);
    uint64_t room_for_two = 2 * (uint64_t)status.st_size;
    put_text("a/cache/notes.program", "the user's");
    put_text("a/cache/0123456789abcdef0123456789abcdef.program.7-0.part", "a killed run's");
    let_a_day_pass();
    ck_assert(is_stored("one"));
    let_a_day_pass();
    store("two", room_for_two);
    let_a_day_pass();
    ck_assert(is_stored("one"));

    store("six", room_for_two);
    ck_assert(is_stored("one") && !is_stored("two") && is_stored("six"));
    assert_file_holds("a/cache/notes.program", "the user's");
    ck_assert_uint_eq(count_files("a/cache"), 3);
}
END_TEST

/* What the source's kernel writes, or -1. It asserts nothing, so that a child may call it. */
static int32_t run(const char *source)
{
    struct device *device = NULL;
    struct program *program = NULL;
    struct kernel *kernel = NULL;
    struct buffer *buffer = NULL;
    int32_t answer = -1;
    if (!(device_open(&device, NULL, &error) && program_build(&program, device, source, &error) &&
          program_kernel(&kernel, program, "answer", &error) &&
          buffer_create(&buffer, device, sizeof answer, &error) &&
          kernel_launch(kernel, &BUFFER_ARGUMENT(buffer), 1, 1, 1, &error) &&
          buffer_read(buffer, 0, sizeof answer, &answer, &error)))
        (void)fprintf(stderr, "%s\n", error.message);
    buffer_free(buffer);
    program_free(program);
    device_close(device);
    return answer;
}

static ino_t entry_identity(void)
{
    struct stat status;
    ck_assert_int_eq(stat(only_entry().text, &status), 0);
    return status.st_ino;
}

/* Holds the present entry open, so that a replacement cannot reuse its inode. */
static ino_t pin_entry(void)
{
    ck_assert_int_ge(open(only_entry().text, O_RDONLY), 0);
    return entry_identity();
}

START_TEST(a_sound_entry_is_used_and_a_corrupt_one_is_rebuilt)
{
    ck_assert_int_eq(run(SOURCE(42)), 42);
    ino_t first = pin_entry();
    ck_assert_int_eq(run(SOURCE(42)), 42);
    ck_assert(entry_identity() == first);

    ck_assert_int_eq(truncate(only_entry().text, 100), 0);
    ck_assert_int_eq(run(SOURCE(42)), 42);
    ck_assert(entry_identity() != first);
}
END_TEST

START_TEST(an_entry_that_the_driver_refuses_is_rebuilt)
{
    static const char nonsense[4096] = "not a binary";
    struct device *device = NULL;
    ck_assert(device_open(&device, NULL, &error));
    struct cache_entry entry = cache_entry_for(device_describe(device), BUILD_OPTIONS, SOURCE(42));
    device_close(device);
    cache_store(&entry, nonsense, sizeof nonsense, CACHE_MAX_BYTES);
    ino_t first = pin_entry();
    ck_assert_int_eq(run(SOURCE(42)), 42);
    ck_assert(entry_identity() != first);
}
END_TEST

START_TEST(programs_build_where_no_cache_can_be_made)
{
    put_text("a", "a file where the folder should be");
    ck_assert_int_eq(run(SOURCE(42)), 42);
    ck_assert_uint_eq(count_files("."), 1);
}
END_TEST

static void run_at_once(const char *source, int32_t answer)
{
    pid_t children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = fork();
        if (children[i] == 0)
            _exit(run(source) == answer ? EXIT_SUCCESS : EXIT_FAILURE);
        ck_assert_int_gt(children[i], 0);
    }
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        ck_assert_int_eq(waitpid(children[i], &status, 0), children[i]);
        ck_assert_int_eq(status, 0);
    }
}

START_TEST(builders_and_loaders_may_run_at_once)
{
    /* PoCL's own cache is empty both times, so they race to fill that too. */
    set("POCL_CACHE_DIR", "driver-building");
    run_at_once(SOURCE(7), 7);
    ino_t built = pin_entry();
    set("POCL_CACHE_DIR", "driver-loading");
    run_at_once(SOURCE(7), 7);
    ck_assert(entry_identity() == built);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, use_scratch_cache, NULL);
    tcase_add_loop_test(tests, the_environment_names_the_folder, 0, COUNT_OF(places));
    tcase_add_test(tests, each_part_changes_the_key);
    tcase_add_test(tests, an_entry_cut_or_changed_at_any_byte_is_a_miss);
    tcase_add_test(tests, an_entry_under_anothers_name_is_a_miss);
    tcase_add_test(tests, an_unreadable_entry_is_replaced);
    tcase_add_test(tests, a_read_only_cache_still_serves);
    tcase_add_test(tests, the_entry_used_longest_ago_is_evicted);
    tcase_add_test(tests, a_sound_entry_is_used_and_a_corrupt_one_is_rebuilt);
    tcase_add_test(tests, an_entry_that_the_driver_refuses_is_rebuilt);
    tcase_add_test(tests, programs_build_where_no_cache_can_be_made);
    tcase_add_test(tests, builders_and_loaders_may_run_at_once);
}
