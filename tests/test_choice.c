/* The choice of a device, and the advice where one is missing. */
#include "device/advice.h"
#include "device/choice.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static struct error error;

static const struct device_info devices[] = {
    { .name = "Emulator", .kind = DEVICE_OTHER, .compute_units = 500 },
    { .name = "EPYC", .platform = "Portable Computing Language", .compute_units = 64 },
    { .name = "Iris Xe",
      .vendor = "Intel",
      .kind = DEVICE_GPU,
      .shares_host_memory = true,
      .compute_units = 960 },
    { .name = "NVIDIA T4", .kind = DEVICE_GPU, .compute_units = 40 },
    { .name = "NVIDIA H100", .kind = DEVICE_GPU, .compute_units = 132 },
    { .name = "NVIDIA H100", .kind = DEVICE_GPU, .compute_units = 132 },
};

START_TEST(the_default_is_the_best_gpu_else_the_cpu)
{
    const size_t best_of_the_first[] = { 0, 0, 1, 2, 3, 4, 4 };
    for (size_t count = 0; count <= COUNT_OF(devices); count++)
        ck_assert_uint_eq(default_device(devices, count), best_of_the_first[count]);
}
END_TEST

static const struct {
    const char *choice;
    size_t index;
} choices[] = { { "", 4 },   { "gpu", 4 },    { "CPU", 1 },   { "0", 0 },       { "5", 5 },
                { "t4", 3 }, { "nvidia", 4 }, { "intel", 2 }, { "portable", 1 } };

START_TEST(a_choice_is_a_kind_an_index_or_a_name)
{
    size_t index = 0;
    ck_assert(choose_device(&index, devices, COUNT_OF(devices), choices[_i].choice, &error));
    ck_assert_uint_eq(index, choices[_i].index);
}
END_TEST

static const struct device_info node[] = {
    { .name = "EPYC", .compute_units = 64 },
    { .name = "A small one", .kind = DEVICE_GPU, .compute_units = 20 },
    { .name = "A", .kind = DEVICE_GPU, .compute_units = 114 },
    { .name = "B", .platform = "Another", .kind = DEVICE_GPU, .compute_units = 120 },
    { .name = "A", .kind = DEVICE_GPU, .compute_units = 132 },
    { .name = "A", .kind = DEVICE_GPU, .compute_units = 132 },
};

static const struct {
    const char *choice;
    size_t sharers, turns[4];
} turns[] = { { "all", 3, { 4, 2, 5, 4 } }, { "", 3, { 4, 2, 5, 4 } },
              { "gpu", 3, { 4, 2, 5, 4 } }, { "5", 1, { 5, 5, 5, 5 } },
              { "cpu", 1, { 0, 0, 0, 0 } }, { "B", 1, { 3, 3, 3, 3 } } };

START_TEST(devices_of_the_best_ones_kind_take_turns)
{
    for (size_t turn = 0; turn < COUNT_OF(turns->turns); turn++) {
        size_t index = 0;
        ck_assert(choose_device(&index, node, COUNT_OF(node), turns[_i].choice, &error));
        ck_assert_uint_eq(take_turn(&index, node, COUNT_OF(node), turns[_i].choice, turn),
                          turns[_i].sharers);
        ck_assert_uint_eq(index, turns[_i].turns[turn]);
    }
}
END_TEST

static const char *const absent[] = { "6", "100", "-1", "18446744073709551616", "radeon" };

START_TEST(an_absent_device_is_an_error_that_lists_the_rest)
{
    size_t index = 0;
    ck_assert(!choose_device(&index, devices, COUNT_OF(devices), absent[_i], &error));
    ck_assert_int_eq(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, absent[_i]);
    assert_contains(error.message, "1: EPYC (cpu), 2: Iris Xe (gpu)");
}
END_TEST

START_TEST(gpu_never_falls_back_to_the_cpu)
{
    size_t index = 0;
    ck_assert(!choose_device(&index, devices, 2, "gpu", &error));
    assert_contains(error.message, "no device matches 'gpu'");
}
END_TEST

static const struct {
    struct installation installation;
    const char *says; /* NULL where all is well */
} situations[] = {
    { { .device_count = 1 }, NULL },
    { { .device_count = 1, .vendors_override = "/opt/icd" }, NULL },
    { { .device_count = 1, .gpus[VENDOR_INTEL] = { .library = true, .registered = true } }, NULL },
    { { .device_count = 0 }, "apt-get install pocl-opencl-icd" },
    { { .vendors_override = "/opt/icd" }, "the loader reads /opt/icd" },
    { { .pocl_is_empty = true }, "POCL_CACHE_DIR" },
    { { .device_count = 1, .gpus[VENDOR_NVIDIA] = { .library = true } },
      "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd" },
    { { .device_count = 1, .gpus[VENDOR_AMD] = { .hardware = true, .library = true } },
      "echo libamdocl64.so > \"$OCL_ICD_VENDORS/amdocl64.icd\"" },
    { { .device_count = 1, .gpus[VENDOR_NVIDIA] = { .hardware = true } },
      "NVIDIA_DRIVER_CAPABILITIES" },
    { { .device_count = 1, .gpus[VENDOR_INTEL] = { .hardware = true } }, "intel-opencl-icd" },
    { { .device_count = 1, .gpus[VENDOR_NVIDIA] = { true, true, true } }, "nvidia-smi" },
};

START_TEST(the_advice_fits_the_fault)
{
    struct text advice = { 0 };
    write_advice(&advice, &situations[_i].installation);
    if (situations[_i].says)
        assert_contains(text_string(&advice), situations[_i].says);
    else
        ck_assert_str_eq(text_string(&advice), "");
    text_free(&advice);
}
END_TEST

START_TEST(a_driver_is_registered_by_any_icd_file_that_names_it)
{
    ck_assert_int_eq(setenv("OCL_ICD_VENDORS", enter_scratch(), 1), 0);
    put_text("mine.icd", "/opt/lib/libnvidia-opencl.so.1\n");
    put_text("amdocl64.icd.disabled", "libamdocl64.so\n");
    struct installation found = inspect_installation(devices, 2, false);
    ck_assert(found.gpus[VENDOR_NVIDIA].registered);
    ck_assert(!found.gpus[VENDOR_AMD].registered);
}
END_TEST

START_TEST(no_platform_gives_advice_and_no_device)
{
    ck_assert_int_eq(setenv("OCL_ICD_VENDORS", enter_scratch(), 1), 0);
    ck_assert_int_eq(unsetenv("OCL_ICD_FILENAMES"), 0);
    struct device_list list;
    ck_assert(device_list_all(&list, &error));
    ck_assert_uint_eq(list.count, 0);
    assert_contains(text_string(&list.advice), "pocl-opencl-icd");
    assert_contains(text_string(&list.advice), "OCL_ICD_VENDORS is set");
    device_list_free(&list);

    struct device *device = NULL;
    ck_assert(!device_open(&device, NULL, &error));
    ck_assert_int_eq(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, "no OpenCL device");
    assert_contains(error.hint, "scree devices");
}
END_TEST

START_TEST(the_argument_overrides_the_environment)
{
    struct device *device = NULL;
    ck_assert_int_eq(setenv("SCREE_DEVICE", "no such device", 1), 0);
    ck_assert(!device_open(&device, NULL, &error));
    ck_assert_ptr_null(device);
    assert_contains(error.message, "'no such device'; the devices are 0: ");

    struct device_list list;
    ck_assert(device_list_all(&list, &error));
    ck_assert_msg(device_open(&device, "0", &error), "%s", error.message);
    ck_assert_str_eq(device_describe(device)->name, list.devices[0].name);
    device_close(device);
    device_list_free(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, devices_of_the_best_ones_kind_take_turns, 0, COUNT_OF(turns));
    tcase_add_test(tests, the_default_is_the_best_gpu_else_the_cpu);
    tcase_add_loop_test(tests, a_choice_is_a_kind_an_index_or_a_name, 0, COUNT_OF(choices));
    tcase_add_loop_test(tests, an_absent_device_is_an_error_that_lists_the_rest, 0,
                        COUNT_OF(absent));
    tcase_add_test(tests, gpu_never_falls_back_to_the_cpu);
    tcase_add_loop_test(tests, the_advice_fits_the_fault, 0, COUNT_OF(situations));
    tcase_add_test(tests, a_driver_is_registered_by_any_icd_file_that_names_it);
    tcase_add_test(tests, no_platform_gives_advice_and_no_device);
    tcase_add_test(tests, the_argument_overrides_the_environment);
}
