#include "io/file.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error error;

static void replace(const char *path, const char *text)
{
    ck_assert_msg(file_write_all(path, text, strlen(text), &error), "%s", error.message);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

START_TEST(the_old_file_stands_until_the_commit)
{
    enter_scratch();
    put_text("out", "old");
    struct output_file *file = NULL;
    ck_assert(output_file_open(&file, "out", &error));
    ck_assert(output_file_write(file, "now", 3, &error));
    ck_assert(output_file_rewrite_start(file, "ne", 2, &error));
    ck_assert(output_file_write(file, "er", 2, &error));
    assert_file_holds("out", "old");

    ck_assert(output_file_commit(file, &error));
    ck_assert(!output_file_write(file, "late", 4, &error));
    output_file_free(file);
    assert_file_holds("out", "newer");
    ck_assert_uint_eq(count_files("."), 1);
}
END_TEST

START_TEST(two_writers_of_one_file_do_not_mix)
{
    enter_scratch();
    struct output_file *abandoned = NULL;
    ck_assert(output_file_open(&abandoned, "out", &error));
    ck_assert(output_file_write(abandoned, "abandoned", 9, &error));
    replace("out", "kept");
    output_file_free(abandoned);
    assert_file_holds("out", "kept");
    ck_assert_uint_eq(count_files("."), 1);
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_file)
{
    static const char large[1 << 20];
    enter_scratch();
    put_text("out", "old");
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 16, 1 << 16 }), 0);

    struct output_file *file = NULL;
    ck_assert(output_file_open(&file, "out", &error));
    ck_assert(!output_file_write(file, large, sizeof large, &error));
    ck_assert_int_eq(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, "cannot write out");
    ck_assert(!output_file_commit(file, &error));
    output_file_free(file);
    assert_file_holds("out", "old");
    ck_assert_uint_eq(count_files("."), 1);
}
END_TEST

START_TEST(permissions_are_kept_or_follow_the_umask)
{
    enter_scratch();
    umask(027);
    replace("out", "first");
    ck_assert_uint_eq(mode_of("out") & 0777, 0640);
    ck_assert_int_eq(chmod("out", 0764), 0);
    replace("out", "second");
    ck_assert_uint_eq(mode_of("out") & 0777, 0764);
}
END_TEST

START_TEST(a_read_only_file_is_not_replaced)
{
    enter_scratch();
    give_up_root();
    put_text("out", "old");
    ck_assert_int_eq(chmod("out", 0444), 0);
    ck_assert(!file_write_all("out", "new", 3, &error));
    assert_contains(error.message, "Permission denied");
    assert_file_holds("out", "old");
}
END_TEST

START_TEST(links_are_followed_and_stay_links)
{
    enter_scratch();
    ck_assert_int_eq(mkdir("folder", 0700), 0);
    ck_assert_int_eq(symlink("folder/second", "first"), 0);
    ck_assert_int_eq(symlink("target", "folder/second"), 0);
    replace("first", "made");
    assert_file_holds("folder/target", "made");
    replace("first", "replaced");
    assert_file_holds("folder/target", "replaced");
    ck_assert(S_ISLNK(mode_of("first")) && S_ISLNK(mode_of("folder/second")));
}
END_TEST

START_TEST(a_name_of_the_greatest_length_works)
{
    char name[256] = "";
    memset(name, 'n', sizeof name - 1);
    enter_scratch();
    replace(name, "long");
    assert_file_holds(name, "long");
}
END_TEST

START_TEST(standard_output_is_added_to_where_it_is_a_file)
{
    enter_scratch();
    put_text("log", "before ");
    int log = open("log", O_WRONLY | O_APPEND);
    ck_assert_int_eq(dup2(log, STDOUT_FILENO), STDOUT_FILENO);
    replace("/dev/stdout", "during ");
    ck_assert_int_eq(write(STDOUT_FILENO, "after", 5), 5);
    assert_file_holds("log", "before during after");
}
END_TEST

START_TEST(a_pipe_is_written_directly)
{
    char got[8] = "";
    enter_scratch();
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    replace("pipe", "through");
    ck_assert_int_eq(read(reader, got, sizeof got - 1), 7);
    ck_assert_str_eq(got, "through");
    ck_assert(S_ISFIFO(mode_of("pipe")));
}
END_TEST

static const char *const bad_paths[] = { "", ".", "absent/out", "file/out", "loop", "absent/" };

START_TEST(a_bad_path_is_the_users_error)
{
    enter_scratch();
    put_text("file", "");
    ck_assert_int_eq(symlink("loop", "loop"), 0);

    ck_assert(!file_write_all(bad_paths[_i], "new", 3, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, bad_paths[_i]);
    ck_assert_uint_eq(count_files("."), 2);

    struct text contents = { 0 };
    ck_assert(!file_read_all(&contents, bad_paths[_i], &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, "cannot read");
    text_free(&contents);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_old_file_stands_until_the_commit);
    tcase_add_test(tests, two_writers_of_one_file_do_not_mix);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
    tcase_add_test(tests, permissions_are_kept_or_follow_the_umask);
    tcase_add_test(tests, a_read_only_file_is_not_replaced);
    tcase_add_test(tests, links_are_followed_and_stay_links);
    tcase_add_test(tests, a_name_of_the_greatest_length_works);
    tcase_add_test(tests, standard_output_is_added_to_where_it_is_a_file);
    tcase_add_test(tests, a_pipe_is_written_directly);
    tcase_add_loop_test(tests, a_bad_path_is_the_users_error, 0, COUNT_OF(bad_paths));
}
