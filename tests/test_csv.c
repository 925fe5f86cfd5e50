#include "io/matrix.h"
#include "support/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static struct error error;
static struct matrix matrix;

static bool read_text(const char *text)
{
    enter_scratch();
    put_text("t.csv", text);
    return matrix_read(&matrix, "t.csv", &error);
}

/* Each holds the rows 1, -2.5 and 300, 0.25. */
static const struct {
    const char *text, *first_name, *second_name;
} readable[] = {
    { "1,-2.5\n300,0.25\n", NULL, NULL },
    { "+1.,-25e-1\n3E+02,.25", NULL, NULL },
    { "\xef\xbb\xbf"
      "1,-2.5\r\n300,0.25\r\n",
      NULL, NULL },
    { "\"1\",\"-2.5\"\r\" 300\" , \"0.25\"\r", NULL, NULL },
    { "\n \t\n 1 ,\t-2.5 \n\n\r\n300,0.25\n\n  ", NULL, NULL },
    { "\xef\xbb\xbfx, y\r\n1,-2.5\r\n300,0.25", "x", "y" },
    { "Time (s),2theta\n1,-2.5\n300,0.25\n", "Time (s)", "2theta" },
    { "\"p[1,2]\",\"a \"\"b\"\"\nc\"\n1,-2.5\n300,0.25\n", "p[1,2]", "a \"b\"\nc" },
    { ",x\n1,-2.5\n300,0.25\n", "", "x" },
    { "1;-2,5\n;\n300;0,25\n", NULL, NULL },
    { "# y x\n1 −2.5\n300 0.25\n", "y", "x" },
    { "A title\nx\ty\t\n1\t-2.5\t\n300\t0.25\t\n", "x", "y" },
    { "info,\"2020\"\n1,-2.5\n300,0.25\n", "info", "2020" },
};

START_TEST(every_spelling_gives_the_same_table)
{
    const double expected[] = { 1, -2.5, 300, 0.25 };
    ck_assert_msg(read_text(readable[_i].text), "%s", error.message);
    ck_assert(matrix.rows == 2 && matrix.columns == 2 && !matrix.is_vector);
    assert_same_bits(matrix.values, expected, sizeof expected);
    ck_assert_pstr_eq(matrix.names ? matrix.names[0] : NULL, readable[_i].first_name);
    ck_assert_pstr_eq(matrix.names ? matrix.names[1] : NULL, readable[_i].second_name);
    matrix_free(&matrix);
}
END_TEST

START_TEST(a_first_row_of_nan_and_infinity_is_data)
{
    ck_assert(read_text("NaN,-inf,Infinity\n"));
    ck_assert(matrix.rows == 1 && !matrix.names);
    ck_assert(isnan(matrix.values[0]));
    ck_assert(matrix.values[1] == -INFINITY && matrix.values[2] == INFINITY);
    matrix_free(&matrix);
}
END_TEST

START_TEST(a_header_alone_has_no_rows)
{
    ck_assert(read_text("x,y,z\n"));
    ck_assert(matrix.rows == 0 && matrix.columns == 3);
    ck_assert_str_eq(matrix.names[2], "z");
    matrix_free(&matrix);
}
END_TEST

static const struct {
    const char *text, *message, *hint;
} refused[] = {
    { "", "t.csv is empty", "" },
    { " \n\n", "t.csv is empty", "" },
    { "x,y\n1,2\n\n3\n", "t.csv:4:2: this row has 1 field, but the header has 2", "" },
    { "1,2\r\n3,4,5\r\n", "t.csv:2:5: this row has 3 fields, but the table has 2", "" },
    { "1,2\r3,four\r", "t.csv:2:3: field 2, 'four', is not a number", "" },
    { "1,2\n3,\n", "t.csv:2:3: field 2 is empty", "" },
    { "1,2\n,4\n", "t.csv:2:1: field 1 is empty", "" },
    { "1,2\n3,4kg\n", "'4kg', is not a number", "" },
    { "1\n0x10\n", "'0x10', is not a number", "" },
    { "1\nnan(1)\n", "'nan(1)', is not a number", "" },
    { "1\n1e999\n", "t.csv:2:1: field 1, '1e999', is too large", "" },
    { "1\n0123456789012345678901234567890123456789z\n", "789...', is not a number", "" },
    { "é,y\n1,\"2\"x\n", "t.csv:2:3: field 2, '\"2\"x', is not a number", "" },
    { "1,2\n3,\"4\n", "t.csv:2:3: field 2, '\"4', is not a number", "" },
    { "1,oops\n3,4\n", "t.csv:1:3: field 2, 'oops', is not a number", "header" },
    { "1.5.2\n3\n", "t.csv:1:1:", "header" },
    { "NA,NA\n3,4\n", "t.csv:1:1:", "header" },
    { "−1.5x\n3\n", "t.csv:1:1:", "header" },
    { "x;y\n1,500;2,500\n", "t.csv:2:1: '1,500' is ambiguous", "decimal point" },
    { "x,y\ns,m\n1,2\n", "t.csv:2:1: field 1, 's', is not a number", "" },
    { "1,2\n3,4\nthe,end\n", "t.csv:3:1:", "" },
    { "5,6\nx,y\n1,2\n", "t.csv:2:1:", "" },
    { "a,b,c\n1,2\n", "t.csv:1:1: 'a,b,c' is neither a header", "" },
    { "\x1f\x8b\x08", "gzip", "" },
    { "PK\3\4", ".npz", "" },
    { "\xff\xfex", "UTF-16", "" },
};

START_TEST(bad_text_is_refused_at_its_place)
{
    ck_assert_msg(!read_text(refused[_i].text), "read: %s", refused[_i].text);
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, refused[_i].message);
    assert_contains(error.hint, refused[_i].hint);
    ck_assert(!matrix.values && !matrix.names && matrix.rows == 0);
}
END_TEST

START_TEST(a_zero_byte_does_not_end_the_file)
{
    enter_scratch();
    put_bytes("t.csv", "1\n\0\n2\n", 6);
    ck_assert(!matrix_read(&matrix, "t.csv", &error));
    assert_contains(error.message, "neither a .npy file nor CSV text");
}
END_TEST

static void write_table(const char *path, const char *const *names, const double *values,
                        size_t rows, size_t columns)
{
    struct matrix_writer *writer = NULL;
    ck_assert_msg(matrix_writer_open(&writer, path, columns, names, &error), "%s", error.message);
    for (size_t row = 0; row < rows; row++)
        ck_assert(matrix_writer_add(writer, values + row * columns, 1, &error));
    ck_assert(matrix_writer_commit(writer, &error));
    matrix_writer_free(writer);
}

START_TEST(names_are_quoted_only_where_they_need_it)
{
    const char *const names[] = { "x[0]", "p[1,2]", "say \"a\"", "nan" };
    enter_scratch();
    write_table("t.CSV", names, (const double[]){ 0.1, -2, INFINITY, NAN }, 1, 4);
    assert_file_holds("t.CSV", "x[0],\"p[1,2]\",\"say \"\"a\"\"\",\"nan\"\n0.1,-2,inf,nan\n");
    ck_assert(matrix_read(&matrix, "t.CSV", &error));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(matrix.names[i], names[i]);
    matrix_free(&matrix);
}
END_TEST

static void write_labelled(const char *path, const char *const *labels, size_t count)
{
    struct matrix_writer *writer = NULL;
    MUST(matrix_writer_open_labelled(&writer, path, 1, (const char *const[]){ "-b" }, "@run",
                                     &error));
    for (size_t i = 0; i < count; i++)
        MUST(matrix_writer_add_labelled(writer, labels[i], &(double){ (double)i }, &error));
    MUST(matrix_writer_commit(writer, &error));
    matrix_writer_free(writer);
}

START_TEST(labels_stay_text)
{
    const char *const labels[] = { "=1+1", "<b>", "-2.5", "+a,\"b\"", "\tx", "-1+2", "#3", "a\nb" };
    enter_scratch();
    write_labelled("t.csv", labels, COUNT_OF(labels));
    assert_file_holds("t.csv", "'@run,'-b\n'=1+1,0\n<b>,1\n-2.5,2\n\"'+a,\"\"b\"\"\",3\n"
                               "\"'\tx\",4\n'-1+2,5\n\"#3\",6\n\"a\nb\",7\n");
    write_labelled("t.npy", labels, COUNT_OF(labels));
    MUST(matrix_read(&matrix, "t.npy", &error));
    ck_assert(matrix.rows == COUNT_OF(labels) && matrix.columns == 1 && matrix.values[7] == 7);
    matrix_free(&matrix);
}
END_TEST

START_TEST(numbers_come_back_bit_for_bit)
{
    const double values[] = { 1.0 / 3, -0.0, DBL_MAX, DBL_TRUE_MIN, 0.1 + 0.2, -INFINITY };
    enter_scratch();
    write_table("t.csv", NULL, values, 3, 2);
    ck_assert_msg(matrix_read(&matrix, "t.csv", &error), "%s", error.message);
    ck_assert(matrix.rows == 3 && matrix.columns == 2 && !matrix.names);
    assert_same_bits(matrix.values, values, sizeof values);
    matrix_free(&matrix);
}
END_TEST

START_TEST(a_pipe_carries_csv)
{
    int ends[2];
    char path[32];
    ck_assert_int_eq(pipe(ends), 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    write_table(path, (const char *const[]){ "x" }, (const double[]){ 4, 5 }, 2, 1);
    ck_assert_int_eq(close(ends[1]), 0);

    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    ck_assert_msg(matrix_read(&matrix, path, &error), "%s", error.message);
    ck_assert(matrix.rows == 2 && matrix.values[1] == 5);
    ck_assert_str_eq(matrix.names[0], "x");
    matrix_free(&matrix);
}
END_TEST

START_TEST(a_writer_that_is_refused_or_abandoned_leaves_nothing)
{
    struct matrix_writer *writer = NULL;
    enter_scratch();
    ck_assert(!matrix_writer_open(&writer, "t.txt", 1, NULL, &error));
    assert_contains(error.message, ".npy or .csv");
    ck_assert(!matrix_writer_open(&writer, "t.csv", 0, NULL, &error));
    assert_contains(error.message, "no columns");

    ck_assert(matrix_writer_open(&writer, "t.csv", 1, NULL, &error));
    ck_assert(matrix_writer_add(writer, &(double){ 1 }, 1, &error));
    matrix_writer_free(writer);
    ck_assert_uint_eq(count_files("."), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_table, 0, COUNT_OF(readable));
    tcase_add_test(tests, a_first_row_of_nan_and_infinity_is_data);
    tcase_add_test(tests, a_header_alone_has_no_rows);
    tcase_add_loop_test(tests, bad_text_is_refused_at_its_place, 0, COUNT_OF(refused));
    tcase_add_test(tests, a_zero_byte_does_not_end_the_file);
    tcase_add_test(tests, names_are_quoted_only_where_they_need_it);
    tcase_add_test(tests, labels_stay_text);
    tcase_add_test(tests, numbers_come_back_bit_for_bit);
    tcase_add_test(tests, a_pipe_carries_csv);
    tcase_add_test(tests, a_writer_that_is_refused_or_abandoned_leaves_nothing);
}
