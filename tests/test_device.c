/* Programs, launches and buffers on the default device. */
#include "device/device.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static struct error error;
static struct device *device;

static void open_device(void)
{
    MUST(device_open(&device, NULL, &error));
}

static void close_device(void)
{
    device_close(device);
}

static bool is_lane_count(int lanes)
{
    return lanes >= 1 && lanes <= 16 && (lanes & (lanes - 1)) == 0;
}

START_TEST(the_description_is_usable)
{
    const struct device_info *info = device_describe(device);
    ck_assert(info->name[0] && info->platform[0] && info->driver[0]);
    ck_assert(info->compute_units > 0 && info->max_group_size > 0 && info->max_buffer_bytes > 0);
    ck_assert(is_lane_count(info->f32_lanes) && is_lane_count(info->f64_lanes));
    ck_assert(info->kind == DEVICE_CPU || (info->f32_lanes == 1 && info->f64_lanes == 1));
}
END_TEST

START_TEST(a_launch_covers_whole_groups_and_checks_its_arguments)
{
    const char *source = "kernel void fill(global int *out, global const int *add, int scale) {\n"
                         "    int i = get_global_id(0);\n"
                         "    out[i] = scale * (i + 1) + (add ? add[i] : 0);\n"
                         "}\n";
    struct program *program = NULL;
    struct kernel *kernel = NULL;
    struct kernel *again = NULL;
    struct buffer *buffer = NULL;
    int32_t got[10];
    int32_t scale = 3;
    MUST(program_build(&program, device, source, &error));
    MUST(program_kernel(&kernel, program, "fill", &error));
    MUST(program_kernel(&again, program, "fill", &error));
    ck_assert_ptr_eq(kernel, again);
    ck_assert(!program_kernel(&again, program, "absent", &error));
    assert_contains(error.message, "absent: CL_INVALID_KERNEL_NAME");
    ck_assert_uint_ge(kernel_max_group_size(kernel), 4);

    MUST(buffer_create(&buffer, device, sizeof got, &error));
    MUST(buffer_clear(buffer, &error));
    struct argument arguments[] = { BUFFER_ARGUMENT(buffer), BUFFER_ARGUMENT(NULL),
                                    VALUE_ARGUMENT(scale) };
    MUST(kernel_launch(kernel, arguments, 3, 5, 4, &error));
    scale = 100;
    MUST(kernel_launch(kernel, arguments, 3, 1, 0, &error));
    MUST(kernel_launch(kernel, arguments, 3, 0, 4, &error));
    MUST(device_finish(device, &error));
    MUST(buffer_read(buffer, 0, sizeof got, got, &error));
    assert_same_bits(got, ((const int32_t[]){ 100, 6, 9, 12, 15, 18, 21, 24, 0, 0 }), sizeof got);

    ck_assert(!kernel_launch(kernel, arguments, 2, 1, 1, &error));
    assert_contains(error.message, "fill takes 3 arguments, not 2");
    ck_assert(!kernel_launch(kernel, arguments, 3, 1, 1 << 24, &error));
    assert_contains(error.message, "cannot launch the kernel fill");
    buffer_free(buffer);
    program_free(program);
}
END_TEST

static void capture_standard_error(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    ck_assert_int_eq(dup2(file, STDERR_FILENO), STDERR_FILENO);
}

START_TEST(warnings_are_silent_and_a_failure_gives_the_log)
{
    struct text source = { 0 };
    struct program *program = NULL;
    /* The folder's random name keeps every cache from skipping the compiler. */
    text_printf(&source, "constant char fresh[] = \"%s\";\n", enter_scratch());
    text_add(&source, "kernel void warns(global int *x) { x[0] == 1; x[1] = 1.5f; }\n");
    capture_standard_error("stderr");
    MUST(program_build(&program, device, text_string(&source), &error));
    program_free(program);
    text_free(&source);
    assert_file_holds("stderr", "");

    ck_assert(!program_build(&program, device, "kernel void k(global int *x) { *x = unheard_of; }",
                             &error));
    ck_assert_ptr_null(program);
    ck_assert_int_eq(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, "unheard_of");
}
END_TEST

START_TEST(buffers_keep_to_their_bounds)
{
    struct buffer *buffer = NULL;
    char got[7];
    MUST(buffer_create(&buffer, device, sizeof got, &error));
    MUST(buffer_write(buffer, 0, 7, "abcdefg", &error));
    MUST(buffer_clear(buffer, &error));
    MUST(buffer_write(buffer, 2, 3, "xyz", &error));
    MUST(buffer_read(buffer, 0, 7, got, &error));
    ck_assert_mem_eq(got, "\0\0xyz\0\0", 7);
    ck_assert(!buffer_write(buffer, 5, 3, "xyz", &error));
    ck_assert(!buffer_read(buffer, SIZE_MAX, 2, got, &error));
    ck_assert(!buffer_read_reals(buffer, true, SIZE_MAX / 8 + 1, 0, NULL, &error));
    assert_contains(error.message, "overrun");
    buffer_free(buffer);

    MUST(buffer_create(&buffer, device, 0, &error));
    MUST(buffer_clear(buffer, &error) && buffer_write(buffer, 0, 0, NULL, &error) &&
         buffer_read_reals(buffer, false, 0, 0, NULL, &error));
    buffer_free(buffer);

    ck_assert(!buffer_create(&buffer, device, SIZE_MAX, &error));
    assert_contains(error.message, "allows");
}
END_TEST

START_TEST(reals_are_rounded_to_the_buffers_precision)
{
    enum { COUNT = 2500000, OFFSET = 3 }; /* more than one staged piece */
    bool f64 = _i == 1;
    struct buffer *buffer = NULL;
    static double sent[COUNT];
    static double got[OFFSET + COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sent[i] = (double)(i + 1) / 3;
    MUST(buffer_create(&buffer, device, COUNT_OF(got) * (f64 ? 8 : 4), &error));
    MUST(buffer_clear(buffer, &error));
    MUST(buffer_write_reals(buffer, f64, OFFSET, COUNT, sent, &error));
    MUST(buffer_read_reals(buffer, f64, 1, OFFSET + COUNT - 1, got + 1, &error));

    size_t wrong = got[OFFSET - 1] != 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += got[OFFSET + i] != (f64 ? sent[i] : (float)sent[i]);
    ck_assert_uint_eq(wrong, 0);
    buffer_free(buffer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_device, close_device);
    tcase_add_test(tests, the_description_is_usable);
    tcase_add_test(tests, a_launch_covers_whole_groups_and_checks_its_arguments);
    tcase_add_test(tests, warnings_are_silent_and_a_failure_gives_the_log);
    tcase_add_test(tests, buffers_keep_to_their_bounds);
    tcase_add_loop_test(tests, reals_are_rounded_to_the_buffers_precision, 0, 2);
}
