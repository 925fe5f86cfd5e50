/* Tensors, as a caller of libscree sees them. */
#include "scree/scree.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#define assert_ok(call) ck_assert_int_eq(call, SCREE_OK)
#define SHAPE(...) sizeof(size_t[]){ __VA_ARGS__ } / sizeof(size_t), ((size_t[]){ __VA_ARGS__ })
#define assert_sizes(sizes, ...)                                                                   \
    assert_same_bits(sizes, (size_t[]){ __VA_ARGS__ }, sizeof(size_t[]){ __VA_ARGS__ })

static scree_tensor *tensor, *other;
static scree_error *error;

static void assert_refused(scree_status status, const char *message)
{
    ck_assert_int_eq(status, SCREE_BAD_INPUT);
    assert_contains(scree_error_message(error), message);
    scree_error_free(error);
}

START_TEST(a_new_tensor_is_zeros_and_keeps_its_elements_when_reshaped)
{
    assert_ok(scree_tensor_create(&tensor, SCREE_F32, SHAPE(2, 3, 4), NULL));
    float *data = scree_tensor_writable_data(tensor);
    assert_same_bits(data, (float[24]){ 0 }, sizeof(float[24]));
    const scree_tensor_info *info = scree_tensor_describe(tensor);
    ck_assert(info->type == SCREE_F32 && info->element_bytes == 4 && info->count == 24);
    assert_sizes(info->strides, 12, 4, 1);
    assert_sizes(info->nchw_shape, 2, 1, 3, 4);
    assert_sizes(info->nchw_strides, 12, 12, 4, 1);

    assert_refused(scree_tensor_reshape(tensor, SHAPE(5, 5), &error), "from [2, 3, 4] to [5, 5]");
    ck_assert_uint_eq(info->rank, 3);
    assert_ok(scree_tensor_reshape(tensor, SHAPE(4, 6), NULL));
    ck_assert(info->rank == 2 && scree_tensor_data(tensor) == data);
    assert_sizes(info->shape, 4, 6);
    assert_sizes(info->nchw_shape, 4, 6, 1, 1);
    assert_sizes(info->nchw_strides, 6, 1, 1, 1);
    assert_ok(scree_tensor_reshape(tensor, SHAPE(2, 1, 3, 2, 2), NULL));
    assert_sizes(info->nchw_shape, 0, 0, 0, 0);
    scree_tensor_free(tensor);
}
END_TEST

START_TEST(wrapped_memory_is_borrowed_and_converts_to_a_copy)
{
    const double values[] = { 1, -2.5, 1e6 };
    assert_ok(scree_tensor_wrap(&tensor, SCREE_F64, SHAPE(3), values, NULL));
    ck_assert(scree_tensor_data(tensor) == values && !scree_tensor_writable_data(tensor));
    assert_refused(scree_tensor_convert(&other, tensor, SCREE_U8, &error), "f16, f32 or f64");
    assert_ok(scree_tensor_convert(&other, tensor, SCREE_F16, NULL));
    scree_tensor_free(tensor);
    assert_same_bits(scree_tensor_writable_data(other), (uint16_t[]){ 0x3c00, 0xc100, 0x7c00 }, 6);
    scree_tensor_free(other);
}
END_TEST

START_TEST(impossible_tensors_are_refused)
{
    const size_t huge = SIZE_MAX / 2 + 1;
    const double values[2] = { 0 };
    assert_refused(scree_tensor_create(&tensor, SCREE_U8, SHAPE(huge, 2), &error), "too large");
    assert_refused(scree_tensor_create(&tensor, SCREE_U8, SHAPE(0, huge, 2), &error), "too large");
    assert_refused(scree_tensor_create(&tensor, SCREE_U8, 9, (size_t[9]){ 0 }, &error), "9 dim");
    assert_refused(scree_tensor_create(&tensor, SCREE_U8, 1, NULL, &error), "shape is NULL");
    assert_refused(scree_tensor_create(&tensor, SCREE_I64 + 1, 0, NULL, &error), "scree_type");
    assert_refused(scree_tensor_wrap(&tensor, SCREE_F32, SHAPE(1), NULL, &error), "data is NULL");
    assert_refused(scree_tensor_wrap(&tensor, SCREE_F32, 0, NULL, (const char *)values + 1, &error),
                   "not aligned for f32");
    assert_refused(scree_tensor_read(&tensor, "absent.npy", NULL, NULL, &error), "absent.npy");
    ck_assert_ptr_null(tensor);
}
END_TEST

START_TEST(each_type_comes_back_from_each_binary_format)
{
    const uint64_t bits[] = { 0x0102030405060708, 0x1112131415161718 };
    const char *const paths[] = { "t.safetensors", "t.npy" };
    enter_scratch();
    assert_ok(scree_tensor_wrap(&tensor, (scree_type)_i, SHAPE(2), bits, NULL));
    if (_i == SCREE_BF16)
        assert_refused(scree_tensor_write(tensor, "t.npy", NULL, &error), "no bf16");
    for (int i = 0; i < (_i == SCREE_BF16 ? 1 : 2); i++) {
        assert_ok(scree_tensor_write(tensor, paths[i], NULL, NULL));
        assert_ok(scree_tensor_read(&other, paths[i], NULL, NULL, NULL));
        const scree_tensor_info *info = scree_tensor_describe(other);
        ck_assert((int)info->type == _i && info->rank == 1 && info->count == 2);
        ck_assert_str_eq(info->name, i ? "" : "tensor");
        assert_same_bits(scree_tensor_data(other), bits, 2 * info->element_bytes);
        scree_tensor_free(other);
    }
    scree_tensor_free(tensor);
}
END_TEST

START_TEST(csv_has_the_digits_of_the_type)
{
    enter_scratch();
    assert_ok(scree_tensor_wrap(&tensor, SCREE_F32, SHAPE(2, 1, 2),
                                (float[]){ 0.1F, 2, -0.3F, 0.25F }, NULL));
    assert_ok(scree_tensor_write(tensor, "t.csv", NULL, NULL));
    assert_file_holds("t.csv", "0.1,2\n-0.3,0.25\n");
    assert_refused(scree_tensor_write(tensor, "t.txt", NULL, &error), "cannot tell the format");
    scree_tensor_free(tensor);

    assert_ok(scree_tensor_wrap(&tensor, SCREE_I64, SHAPE(2), (int64_t[]){ INT64_MAX, -1 }, NULL));
    assert_ok(scree_tensor_write(tensor, "t.csv", NULL, NULL));
    assert_file_holds("t.csv", "9223372036854775807\n-1\n");
    ck_assert_uint_eq(count_files("."), 1);
    scree_tensor_free(tensor);
}
END_TEST

START_TEST(a_tensor_may_replace_its_own_file_and_a_copy_remembers_it)
{
    enter_scratch();
    assert_ok(scree_tensor_wrap(&tensor, SCREE_U8, SHAPE(2, 2), "\1\2\3\4", NULL));
    assert_ok(scree_tensor_write(tensor, "t.npy", NULL, NULL));
    scree_tensor_free(tensor);
    assert_ok(scree_tensor_read(&tensor, "t.npy", NULL, NULL, NULL));
    assert_ok(scree_tensor_reshape(tensor, SHAPE(4), NULL));
    assert_ok(scree_tensor_write(tensor, "t.npy", NULL, NULL));
    assert_ok(scree_tensor_convert(&other, tensor, SCREE_F32, NULL));
    scree_tensor_free(tensor);
    assert_same_bits(scree_tensor_data(other), (float[]){ 1, 2, 3, 4 }, sizeof(float[4]));
    assert_refused(scree_tensor_reshape(other, SHAPE(3), &error), "t.npy from [4] to [3]");
    scree_tensor_free(other);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_new_tensor_is_zeros_and_keeps_its_elements_when_reshaped);
    tcase_add_test(tests, wrapped_memory_is_borrowed_and_converts_to_a_copy);
    tcase_add_test(tests, impossible_tensors_are_refused);
    tcase_add_loop_test(tests, each_type_comes_back_from_each_binary_format, 0, SCREE_I64 + 1);
    tcase_add_test(tests, csv_has_the_digits_of_the_type);
    tcase_add_test(tests, a_tensor_may_replace_its_own_file_and_a_copy_remembers_it);
}
