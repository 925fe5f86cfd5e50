#include "io/matrix.h"
#include "io/tensor_file.h"
#include "io/tensor_writer.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define COUNTING "\0\1\2\3\4\5\6\7\10\11\12\13"

static struct error error;
static struct tensor_file file;
static struct tensor tensor;

static bool load(const char *path, const char *name)
{
    tensor_file_free(&file);
    return tensor_file_open(&file, path, &error) && tensor_file_load(&tensor, &file, name, &error);
}

static void gzip_file(const char *path)
{
    struct text plain = { 0 };
    MUST(file_read_all(&plain, path, &error));
    gzFile packed = gzopen(path, "wb");
    ck_assert_int_eq(gzwrite(packed, plain.bytes, (unsigned)plain.length), plain.length);
    ck_assert_int_eq(gzclose(packed), Z_OK);
    text_free(&plain);
}

/* 0, 1, 2, ... */
static void assert_counts(enum element_type type, const char *shape)
{
    ck_assert_int_eq(tensor.type, type);
    struct shape_text found = tensor_shape_text(&tensor);
    ck_assert_str_eq(found.text, shape);
    ck_assert((uintptr_t)tensor.data % element_bytes(type) == 0);
    for (size_t i = 0; i < tensor.count; i++) {
        double value = -1;
        tensor_copy(&tensor, i, 1, ELEMENT_F64, &value);
        if (value != (double)i)
            ck_abort_msg("element %zu is %g", i, value);
    }
}

#define NPY(length, type, order, shape)                                                            \
    "\x93NUMPY\1\0" length "\0{'descr':'" type "','fortran_order':" order ",'shape':" shape "}"

static const struct {
    const char *bytes;
    size_t size;
    enum element_type type;
    const char *shape;
} files[] = {
    { BYTES(NPY("\x35", "|u1", "False", "(2,3,2)") COUNTING), ELEMENT_U8, "[2, 3, 2]" },
    { BYTES(NPY("\x34", "|i1", "True", "(2,3,2)") "\0\6\2\10\4\12\1\7\3\11\5\13"), ELEMENT_I8,
      "[2, 3, 2]" },
    { BYTES(NPY("\x32", ">u2", "True", "(2,2)") "\0\0\0\2\0\1\0\3"), ELEMENT_U16, "[2, 2]" },
    { BYTES(NPY("\x33", "<f2", "False", "(1,2)") "\0\0\0\x3c"), ELEMENT_F16, "[1, 2]" },
    { BYTES(NPY("\x30", "|b1", "False", "()") "\0"), ELEMENT_BOOL, "[]" },
    { BYTES(NPY("\x34", "<f8", "True", "(2,0,3)")), ELEMENT_F64, "[2, 0, 3]" },
    { BYTES("\0\0\x08\3\0\0\0\2\0\0\0\3\0\0\0\2" COUNTING), ELEMENT_U8, "[2, 3, 2]" },
    { BYTES("\0\0\x09\1\0\0\0\2\0\1"), ELEMENT_I8, "[2]" },
    { BYTES("\0\0\x0b\1\0\0\0\2\0\0\0\1"), ELEMENT_I16, "[2]" },
    { BYTES("\0\0\x0c\1\0\0\0\2\0\0\0\0\0\0\0\1"), ELEMENT_I32, "[2]" },
    { BYTES("\0\0\x0d\1\0\0\0\2\0\0\0\0\x3f\x80\0\0"), ELEMENT_F32, "[2]" },
    { BYTES("\0\0\x0e\2\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\0\x3f\xf0\0\0\0\0\0\0"), ELEMENT_F64,
      "[1, 2]" },
    { BYTES("\x37\0\0\0\0\0\0\0{\"w\":{\"dtype\":\"BF16\",\"shape\":[2],\"data_offsets\":[0,4]}}"
            "\0\0\x80\x3f"),
      ELEMENT_BF16, "[2]" },
    { BYTES("0,1,2,3\n4,5,6,7\n"), ELEMENT_F64, "[2, 4]" },
    { BYTES("a;b\r\n0;1,0\r\n\r\n2;3\r\n;\r\n"), ELEMENT_F64, "[2, 2]" },
    { BYTES("label\n0\n1\n2\n\n"), ELEMENT_F64, "[3, 1]" },
    { BYTES("PAR1,PAR2\n"), ELEMENT_F64, "[0, 2]" },
};

START_TEST(each_format_gives_rows_whether_gzipped_or_not)
{
    enter_scratch();
    put_bytes("t", files[_i].bytes, files[_i].size);
    MUST(load("t", NULL));
    assert_counts(files[_i].type, files[_i].shape);
    gzip_file("t");
    MUST(load("t", NULL));
    assert_counts(files[_i].type, files[_i].shape);
}
END_TEST

static void assert_every_cut_is_refused(const char *bytes, size_t shortest, size_t size)
{
    for (size_t length = shortest; length < size; length++) {
        put_bytes("cut", bytes, length);
        /* A part of a magic number is text, and so the header of an empty table. */
        if (load("cut", NULL))
            ck_assert_msg(length < 6 && tensor.count == 0, "read %zu bytes", length);
        else
            ck_assert_int_eq(error.kind, ERROR_INPUT);
    }
}

START_TEST(a_file_cut_at_any_byte_gives_no_numbers)
{
    enter_scratch();
    put_bytes("t", files[_i].bytes, files[_i].size);
    MUST(load("t", NULL));
    if (file.format != FORMAT_TEXT) /* Two bytes may be a digit in UTF-16, which is a table. */
        assert_every_cut_is_refused(files[_i].bytes, 3, files[_i].size);
    gzip_file("t");
    struct text packed = { 0 };
    MUST(file_read_all(&packed, "t", &error));
    assert_every_cut_is_refused(packed.bytes, 2, packed.length);
    assert_contains(error.message, "cut is cut short: its gzip stream");
    text_free(&packed);
}
END_TEST

static const struct {
    const char *text, *message;
} lost_rows[] = {
    { "1,2\n3,\n5,6\n", "t:2:3: field 2 is empty" },
    { "1,2\n3,nan\n", "t:2:3: field 2, 'nan', is not a number" },
    { "NaN\n1\n", "t:1:1: field 1, 'NaN', is not a number" },
    { "1\n#N/A\n2\n", "t:2:1: field 1, '#N/A', is not a number" },
    { "1\n\"\"\n2\n", "t:2:1: field 1 is empty" },
    { "y\n1\n\n2\n", "t:3:1: this row is empty" },
    { "y\n\n# remark\n2\n", "t:2:1: this row is empty" },
    { "1,2\n\n,\n3,4\n", "t:3:1: this row is empty" },
    { ",y\n0,7\n1,8\n", "may number the rows" },
    { "0,1,2,3\n0.5,0.1,0.2,0.3\n", "may be a header" },
};

START_TEST(text_neither_loses_nor_gains_a_row)
{
    enter_scratch();
    put_text("t", lost_rows[_i].text);
    ck_assert(!load("t", NULL));
    assert_contains(error.message, lost_rows[_i].message);
}
END_TEST

/* Large enough for many pieces, of reading and of arranging. */
static const struct tensor large = { ELEMENT_I32, 2, { 1009, 2111 }, (size_t)1009 * 2111, NULL };

static void write_large(const char *path, bool transposed)
{
    struct tensor_writer *writer = NULL;
    int32_t *values = ALLOCATE(int32_t, large.count);
    ck_assert_ptr_nonnull(values);
    size_t rows = large.shape[0];
    for (size_t i = 0; i < large.count; i++)
        values[i] = (int32_t)(transposed ? i % rows * large.shape[1] + i / rows : i);
    MUST(tensor_writer_open(&writer, path, &large, &error));
    MUST(tensor_writer_add(writer, values, 3 * sizeof *values, &error));
    MUST(tensor_writer_add(writer, values + 3, (large.count - 3) * sizeof *values, &error));
    MUST(tensor_writer_commit(writer, &error));
    tensor_writer_free(writer);
    free(values);
}

START_TEST(a_plain_file_is_not_copied_and_survives_dropping_its_pages)
{
    const char *path = _i ? "t.safetensors" : "t.npy";
    enter_scratch();
    write_large(path, false);
    bool is_safetensors = false;
    ck_assert(detect_safetensors_file(&is_safetensors, path, &error) && is_safetensors == _i);
    MUST(load(path, NULL));
    ck_assert(!file.view.copy.bytes && !file.tensors.items[0].copy);
    tensor_file_drop_pages(&file, &tensor, 5, tensor.count - 5);
    assert_counts(ELEMENT_I32, "[1009, 2111]");
}
END_TEST

START_TEST(text_comes_back_and_has_no_pages_to_drop)
{
    enter_scratch();
    write_large("t.csv", false);
    MUST(load("t.csv", NULL));
    tensor_file_drop_pages(&file, &tensor, 0, tensor.count);
    assert_counts(ELEMENT_F64, "[1009, 2111]");
}
END_TEST

/* A NaN in any place: it is never taken for a header or a gap. */
START_TEST(written_text_with_a_nan_is_refused_as_samples_and_read_as_points)
{
    size_t columns = 1 + (size_t)_i / 4;
    size_t place = (size_t)_i % 4;
    double values[4] = { 1.5, 2, 3, 4 };
    values[place] = NAN;
    struct tensor_writer *writer = NULL;
    enter_scratch();
    MUST(tensor_writer_open(&writer, "t.csv",
                            &(struct tensor){ ELEMENT_F64, 2, { 4 / columns, columns }, 4 },
                            &error) &&
         tensor_writer_add(writer, values, sizeof values, &error) &&
         tensor_writer_commit(writer, &error));
    tensor_writer_free(writer);

    char start[32];
    (void)snprintf(start, sizeof start, "t.csv:%zu:", place / columns + 1);
    ck_assert(!load("t.csv", NULL));
    assert_contains(error.message, start);
    assert_contains(error.message, "'nan', is not a number");
    struct matrix matrix;
    MUST(matrix_read(&matrix, "t.csv", &error));
    ck_assert(matrix.rows * matrix.columns == 4 && isnan(matrix.values[place]));
    matrix_free(&matrix);
}
END_TEST

START_TEST(a_large_file_in_fortran_order_gives_rows)
{
    struct text contents = { 0 };
    enter_scratch();
    write_large("t.npy", true);
    MUST(file_read_all(&contents, "t.npy", &error));
    char *order = strstr(strchr(contents.bytes + 10, '{'), "False");
    for (const char *letter = "True "; *letter; letter++)
        *order++ = *letter;
    put_bytes("t.npy", contents.bytes, contents.length);
    MUST(load("t.npy", NULL));
    assert_counts(ELEMENT_I32, "[1009, 2111]");
    text_free(&contents);
}
END_TEST

static const struct named_tensor several[] = {
    { "a", { ELEMENT_U8, 1, { 3 }, 3, NULL } },
    { "none", { ELEMENT_F64, 2, { 0, 2 }, 0, NULL } },
    { "b", { ELEMENT_F32, 1, { 2 }, 2, NULL } },
};

START_TEST(named_tensors_and_metadata_are_written_as_the_format_says)
{
    static const char expected[] =
        "\xc8\0\0\0\0\0\0\0{\"__metadata__\":{\"k\":\"\\\"é\\n\"},"
        "\"a\":{\"dtype\":\"U8\",\"shape\":[3],\"data_offsets\":[0,3]},"
        "\"none\":{\"dtype\":\"F64\",\"shape\":[0,2],\"data_offsets\":[3,3]},"
        "\"b\":{\"dtype\":\"F32\",\"shape\":[2],\"data_offsets\":[3,11]}}     "
        "\0\1\2\0\0\0\0\0\0\x80\x3f";
    struct tensor_writer *writer = NULL;
    enter_scratch();
    MUST(tensor_writer_open_named(&writer, "m", several, 3,
                                  &(struct metadata_entry){ "k", "\"é\n" }, 1, &error));
    MUST(tensor_writer_add(writer, COUNTING, 3, &error));
    ck_assert(!tensor_writer_commit(writer, &error));
    ck_assert(!tensor_writer_add(writer, COUNTING, 12, &error));
    MUST(tensor_writer_add(writer, (float[]){ 0, 1 }, 8, &error));
    MUST(tensor_writer_commit(writer, &error));
    tensor_writer_free(writer);

    MUST(load("m", "b"));
    ck_assert_uint_eq(file.view.size, sizeof expected - 1);
    assert_same_bits(file.view.bytes, expected, file.view.size);
    assert_counts(ELEMENT_F32, "[2]");
    MUST(tensor_file_load(&tensor, &file, "a", &error));
    assert_counts(ELEMENT_U8, "[3]");
    ck_assert_pstr_eq(tensor_file_metadata(&file, "k"), "\"é\n");
    ck_assert(!tensor_file_metadata(&file, "a") && !tensor_file_find(&file, "k"));
    ck_assert(!load("m", NULL));
    assert_contains(error.message, "m holds 3 tensors");
    ck_assert(!load("m", "c"));
    assert_contains(error.hint, "'a', 'none', 'b'");
}
END_TEST

START_TEST(a_header_that_could_not_be_read_is_not_written)
{
    struct tensor_writer *writer = NULL;
    const struct named_tensor twice[] = { several[0], several[0] };
    enter_scratch();
    ck_assert(!tensor_writer_open_named(&writer, "m", twice, 2, NULL, 0, &error));
    assert_contains(error.message, "'a' is taken");
    ck_assert(!tensor_writer_open_named(&writer, "m", several, 1,
                                        &(struct metadata_entry){ "k", "\xff" }, 1, &error));
    assert_contains(error.message, "'k' is not UTF-8");
    ck_assert(!writer && count_files(".") == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_format_gives_rows_whether_gzipped_or_not, 0, COUNT_OF(files));
    tcase_add_loop_test(tests, a_file_cut_at_any_byte_gives_no_numbers, 0, COUNT_OF(files));
    tcase_add_loop_test(tests, text_neither_loses_nor_gains_a_row, 0, COUNT_OF(lost_rows));
    tcase_add_loop_test(tests, a_plain_file_is_not_copied_and_survives_dropping_its_pages, 0, 2);
    tcase_add_test(tests, text_comes_back_and_has_no_pages_to_drop);
    tcase_add_loop_test(tests, written_text_with_a_nan_is_refused_as_samples_and_read_as_points, 0,
                        8);
    tcase_add_test(tests, a_large_file_in_fortran_order_gives_rows);
    tcase_add_test(tests, named_tensors_and_metadata_are_written_as_the_format_says);
    tcase_add_test(tests, a_header_that_could_not_be_read_is_not_written);
}
