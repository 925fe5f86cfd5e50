#include "io/file.h"
#include "io/matrix.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape ", }\n"

static struct error error;
static struct matrix matrix;

static bool read_array(char version, const char *header, const char *data, size_t data_bytes)
{
    const char start[] = { '\x93', 'N', 'U', 'M', 'P', 'Y', version, 0, (char)strlen(header),
                           0,      0,   0 };
    struct text file = { 0 };
    text_add_bytes(&file, start, version == 1 ? 10 : 12);
    text_add(&file, header);
    text_add_bytes(&file, data, data_bytes);
    put_bytes("t.npy", file.bytes, file.length);
    text_free(&file);
    matrix_free(&matrix);
    return matrix_read(&matrix, "t.npy", &error);
}

static const struct {
    const char *type, *big_endian_bytes;
    double value;
} items[] = {
    { "f8", "\xc0\x04\0\0\0\0\0\x01", -0x1.4000000000001p1 },
    { "f4", "\x3d\xcc\xcc\xcd", 0.1F },
    { "f2", "\xc1\x00", -2.5 },
    { "f2", "\x7b\xff", 65504 },
    { "f2", "\x00\x01", 0x1p-24 },
    { "f2", "\x04\x00", 0x1p-14 },
    { "f2", "\xfc\x00", -INFINITY },
    { "f2", "\x7e\x00", NAN },
    { "i1", "\x80", -128 },
    { "u1", "\x80", 128 },
    { "i2", "\xff\xfe", -2 },
    { "u2", "\xff\xfe", 65534 },
    { "i4", "\x01\x02\x03\x04", 0x01020304 },
    { "u4", "\xff\xff\xff\xff", 4294967295.0 },
    { "i8", "\xff\xff\xff\xff\xff\xff\xff\xfd", -3 },
    { "i8", "\x80\0\0\0\0\0\0\0", -0x1p63 },
    { "u8", "\x80\0\0\0\0\0\0\0", 0x1p63 },
};

START_TEST(each_type_is_read_in_both_byte_orders)
{
    size_t size = (size_t)(items[_i].type[1] - '0');
    enter_scratch();
    for (const char *order = "<>"; *order; order++) {
        char data[8];
        for (size_t i = 0; i < size; i++)
            data[i] = items[_i].big_endian_bytes[*order == '>' ? i : size - 1 - i];
        struct text header = { 0 };
        text_printf(&header, HEADER("'%c%s'", "(1,)"), *order, items[_i].type);
        ck_assert_msg(read_array(1, text_string(&header), data, size), "%s", error.message);
        ck_assert(matrix.is_vector && matrix.rows == 1 && matrix.columns == 1 && !matrix.names);
        ck_assert(isnan(items[_i].value) ? isnan(matrix.values[0])
                                         : matrix.values[0] == items[_i].value);
        text_free(&header);
    }
}
END_TEST

static const struct {
    char version;
    const char *header, *data;
} layouts[] = {
    { 1, HEADER("'|u1'", "(2, 3)"), "\1\2\3\4\5\6" },
    { 2, HEADER("'|i1'", "(2L, 3L)"), "\1\2\3\4\5\6" },
    { 3, "{\"shape\":(2,3,),\"descr\":\"u1\",\"fortran_order\":False}   \n", "\1\2\3\4\5\6" },
    { 1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }\n", "\1\4\2\5\3\6" },
};

START_TEST(each_version_and_order_gives_rows)
{
    const double expected[] = { 1, 2, 3, 4, 5, 6 };
    enter_scratch();
    ck_assert_msg(read_array(layouts[_i].version, layouts[_i].header, layouts[_i].data, 6), "%s",
                  error.message);
    ck_assert(matrix.rows == 2 && matrix.columns == 3 && !matrix.is_vector);
    assert_same_bits(matrix.values, expected, sizeof expected);
}
END_TEST

/* Each comes with 4 bytes of data. */
static const struct {
    char version;
    const char *header, *message;
} refused[] = {
    { 4, HEADER("'<f4'", "(1,)"), "version 4.0" },
    { 1, HEADER("'<c8'", "(1,)"), "the type '<c8'" },
    { 1, HEADER("'<f16'", "(1,)"), "the type '<f16'" },
    { 1, HEADER("'|O'", "(1,)"), "pickled Python objects" },
    { 1, HEADER("''", "(1,)"), "the type ''" },
    { 1, HEADER("[('x', '<f4')]", "(1,)"), "records" },
    { 1, HEADER("'<f4'", "()"), "0 dimensions" },
    { 1, HEADER("'<f4'", "(1, 1, 1)"), "3 dimensions" },
    { 1, HEADER("'<f4'", "(2, 3)"), "cut short: it holds 1 of the 6 numbers of its shape [2, 3]" },
    { 1, HEADER("'|u1'", "(4611686018427387905, 4)"), "too large" },
    { 1, HEADER("'|u1'", "(1,)"), "3 more bytes" },
    { 1, HEADER("'|u1'", "(18446744073709551620,)"), "damaged" },
    { 1, HEADER("'|u1'", "(-4,)"), "damaged" },
    { 1, HEADER("'|u1'", "(2 2)"), "damaged" },
    { 1, HEADER("'|u1'", "(4,)") "more", "damaged" },
    { 1, "{'descr': '|u1', 'shape': (4,)}", "damaged" },
    { 1, "{'descr': '|u1', 'descr': '|i1', 'fortran_order': False, 'shape': (4,)}", "damaged" },
    { 1, "{'descr': '|u1", "damaged" },
};

START_TEST(other_arrays_are_refused_with_the_reason)
{
    enter_scratch();
    ck_assert(!read_array(refused[_i].version, refused[_i].header, BYTES("\1\2\3\4")));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, "t.npy");
    assert_contains(error.message, refused[_i].message);
}
END_TEST

START_TEST(a_matrix_needs_a_column)
{
    enter_scratch();
    ck_assert(!read_array(1, HEADER("'<f4'", "(1, 0)"), BYTES("")));
    assert_contains(error.message, "t.npy has no columns");
}
END_TEST

static const double table[] = { 0.1, -0.0, INFINITY, NAN, 1e-320, 6 };

static void write_table(const char *path, size_t rows)
{
    struct matrix_writer *writer = NULL;
    ck_assert(matrix_writer_open(&writer, path, 2, (const char *const[]){ "x", "y" }, &error));
    ck_assert(matrix_writer_add(writer, table, rows / 2, &error));
    ck_assert(matrix_writer_add(writer, table + rows / 2 * 2, rows - rows / 2, &error));
    ck_assert(matrix_writer_commit(writer, &error));
    matrix_writer_free(writer);
}

static void assert_table(const char *path, size_t rows)
{
    ck_assert_msg(matrix_read(&matrix, path, &error), "%s", error.message);
    ck_assert(matrix.rows == rows && matrix.columns == 2);
    assert_same_bits(matrix.values, table, rows * 2 * sizeof(double));
    matrix_free(&matrix);
}

START_TEST(the_row_count_is_filled_in_at_the_end)
{
    enter_scratch();
    write_table("t.npy", (size_t)_i);
    assert_table("t.npy", (size_t)_i);
}
END_TEST

START_TEST(a_pipe_gets_the_right_header_too)
{
    char bytes[1024];
    enter_scratch();
    ck_assert_int_eq(mkfifo("pipe.npy", 0600), 0);
    int reader = open("pipe.npy", O_RDONLY | O_NONBLOCK);
    write_table("pipe.npy", 3);
    ssize_t count = read(reader, bytes, sizeof bytes);
    ck_assert_int_gt(count, 0);
    put_bytes("no-extension", bytes, (size_t)count);
    assert_table("no-extension", 3);
}
END_TEST

START_TEST(a_file_cut_at_any_byte_is_refused)
{
    struct text whole = { 0 };
    enter_scratch();
    write_table("t.npy", 3);
    ck_assert(file_read_all(&whole, "t.npy", &error));
    ck_assert_uint_eq(whole.length, 128 + sizeof table);
    for (size_t length = 0; length < whole.length; length++) {
        put_bytes("t.npy", whole.bytes, length);
        ck_assert(!matrix_read(&matrix, "t.npy", &error));
        assert_contains(error.message, length < 6 ? "does not start as a .npy" : "cut short");
    }
    text_free(&whole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_type_is_read_in_both_byte_orders, 0, COUNT_OF(items));
    tcase_add_loop_test(tests, each_version_and_order_gives_rows, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, other_arrays_are_refused_with_the_reason, 0, COUNT_OF(refused));
    tcase_add_test(tests, a_matrix_needs_a_column);
    tcase_add_loop_test(tests, the_row_count_is_filled_in_at_the_end, 0, 4);
    tcase_add_test(tests, a_pipe_gets_the_right_header_too);
    tcase_add_test(tests, a_file_cut_at_any_byte_is_refused);
}
