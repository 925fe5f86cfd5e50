#include "io/matrix.h"
#include "io/table.h"
#include "support/number.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static struct error error;
static struct data_table table;

static const struct column_request t_and_y[] = { { .name = "t", .used = true },
                                                 { .name = "y", .used = true } };

struct example {
    const char *text;
    const char *result; /* the rows as assert_table shows them, or part of the message */
    const char *remark; /* part of the notes or the hint; NULL for no note at all */
    const char *group;
    char decimal;
    struct column_request columns[3]; /* t and y, if there are none */
};

#define NAMED(label)                                                                               \
    {                                                                                              \
        .name = (label), .used = true                                                              \
    }
#define HEADED(label, text)                                                                        \
    {                                                                                              \
        .name = (label), .header = (text), .used = true                                            \
    }
#define NUMBERED(label, place)                                                                     \
    {                                                                                              \
        .name = (label), .number = (place), .used = true                                           \
    }
#define CLEAN "1 -2.5|300 0.25|"

static bool read_path(const char *path, const struct example *example)
{
    struct table_request request = { .columns = example->columns,
                                     .group = example->group,
                                     .decimal = example->decimal };
    while (request.count < COUNT_OF(example->columns) && example->columns[request.count].name)
        request.count++;
    if (request.count == 0) {
        request.columns = t_and_y;
        request.count = COUNT_OF(t_and_y);
    }
    table_free(&table);
    return table_read(&table, path, &request, &error);
}

static void assert_table(const char *rows, const char *note)
{
    struct text shown = { 0 };
    for (size_t row = 0, group = 0; row <= table.rows; row++) {
        for (; group < table.groups.count && (group ? table.groups.items[group - 1].end : 0) == row;
             group++)
            text_printf(&shown, "[%s]", table.groups.items[group].name);
        for (size_t c = 0; row < table.rows && c < table.count; c++)
            text_printf(&shown, "%s%s",
                        table.columns[c].values ? format_double(table.columns[c].values[row]).text
                                                : "_",
                        c + 1 < table.count ? " " : "|");
    }
    ck_assert_str_eq(text_string(&shown), rows);
    if (note)
        assert_contains(text_string(&table.notes), note);
    else
        ck_assert_str_eq(text_string(&table.notes), "");
    text_free(&shown);
}

static const struct example readable[] = {
    /* Delimiters, quotes and line ends. */
    { "t,y\n1,-2.5\n300,0.25\n", .result = CLEAN },
    { "t;y\r\n1;-2.5\r\n300;0.25", .result = CLEAN },
    { "t\ty\r1\t-2.5\r300\t0.25\r", .result = CLEAN },
    { "t|y\n1|-2.5\n300|0.25\n\x1a", .result = CLEAN },
    { "    t     y\n    1  -2.5\n  300  0.25\n", .result = CLEAN },
    { "t\t\ty\n1\t\t-2.5\n300\t0.25\n", .result = CLEAN },
    { "\ufeff\"t\",\"y\"\n\"1\",\" -2.5 \"\n \"300\" , \"0.25\"\n", .result = CLEAN },
    { "t , y\n1 ,\u00a0-2.5\n300\u00a0,\t0.25\n", .result = CLEAN },
    { "t\u00a0y\n1\u00a0\u00a0-2.5\n300 \u00a00.25\n", .result = CLEAN },
    { "sep=;\nt;y\n1;-2,5\n300;0,25\n", .result = CLEAN },
    { "t,y,\n1,-2.5,\n300,0.25,\n", .result = CLEAN },
    { "t,y\n1,-2.5,\n300,0.25,\n", .result = CLEAN },
    { "t;y;;\n;;;\n1;-2.5;;\n\n \n300;0.25\n;;;\n", .result = CLEAN },
    /* Text that is not used. */
    { "a,t,b,y\nx; y; z,1,\"p,\"\"q\"\"\n5,6\",-2.5\n5\" disc,300,\"a\" b,0.25\n",
      .result = CLEAN },
    { "t,y,note\n1,-2.5,\"open\n300,0.25,\"too\n", .result = CLEAN },
    { "t,y,note\n1,-2.5\n300,0.25,late\n", .result = CLEAN },
    { "id,t,y\nRun # 1,1,-2.5\nRun #2,300,0.25\n", .result = CLEAN },
    { "t y note\n1 -2.5\n300 0.25 a bad point\n", .result = CLEAN },
    { "when;t;y\n1.2.2020 10:30;1;-2,5\n2.2.2020 10:45;300;0,25\n", .result = CLEAN },
    { "t,y,note\n1,-2.5,\"\n5,6,\"\n300,0.25,\n", .result = CLEAN,
      .remark = "the quote on line 2 runs on over what could be more rows" },
    { "id,t,y\n#1,1,-2.5\n#2,300,0.25\n", .result = CLEAN },
    { "1,-2.5,Run 100 of 2000\n300,0.25,Run 200 of 2000\n", .result = CLEAN,
      .columns = { NUMBERED("t", 1), NUMBERED("y", 2) } },
    { "a\tb\tc\n1\t1 Jan 2020\t-2.5\n300\t2 Jan 2020\t0.25\n", .result = CLEAN,
      .columns = { NUMBERED("t", 1), NUMBERED("y", 3) } },
    { "t\t\ty\n1\t-2.5\n300\t0.25\n", .result = CLEAN },
    /* Numbers. */
    { "t,y\n+1.,−25e-1\n3.0D+02,.25\n", .result = CLEAN },
    { "t,y\n１,-2.5\n300,0.25\n", .result = CLEAN },
    { "t,y\ninf,-Infinity\n", .result = "inf -inf|" },
    { "t,y\n1,\"-2,5\"\n300,\"0,25\"\n", .result = CLEAN },
    { "t y\n1 -2,5\n3,0E2 0,25\n", .result = CLEAN },
    { "y\n1,5\n2,5\n", .result = "1.5|2.5|", .columns = { NAMED("y") } },
    { "t;y\n1.234,5;1 234,5\n1.200.000;1\u202f200\n", .result = "1234.5 1234.5|1200000 1200|" },
    { "t,y\n\"1,234.5\",1'234.5\n\"-2,007\",1.234\n", .result = "1234.5 1234.5|-2007 1.234|",
      .remark = "read '-2,007' on line 3 as thousands" },
    { "t;y\n1.234;1,234\n2;0,5\n", .result = "1234 1.234|2 0.5|",
      .remark = "since '0,5' on line 3 implies a decimal comma" },
    { "t;y\n1.234;2\n", .result = "1.234 2|" },
    { "t;y;z\n1,234;2;0,5\n", .result = "1.234 2|" },
    { "t;y\n1,234;2\n", .result = "1.234 2|", .decimal = ',' },
    { "t;y\n1,234;2\n", .result = "1234 2|", .decimal = '.' },
    { "t;y\n1.234;2\n", .result = "1234 2|", .decimal = ',' },
    { "t  y\n1 234,5  2\n2 000  3\n", .result = "1234.5 2|2000 3|" },
    /* Titles, comments, units and footers. */
    { "Decay, run A,\n,,\nt,y\n1,-2.5\n300,0.25\n", .result = CLEAN },
    { "\"A\" title; of sorts\nt y\n1 -2.5\n300 0.25\n", .result = CLEAN },
    { "Gain,3\nSlit,4\nRuns,5\n2020,1\nz,t,y\n0,1,-2.5\n0,300,0.25\n", .result = CLEAN,
      .remark = "skipped 4 rows as a title (the first is line 1, 'Gain,3')" },
    { "# a \"b\n% 1,2\nt,y # names\n// y,t\n1,-2.5 # c, d\n# 5,6\n300,0.25, #e\n",
      .result = CLEAN },
    { "t y\n1 -2.5 #a b\n300 0.25 # 7\n", .result = CLEAN },
    { "id,t,y\na,1,-2.5\n#b,5,6\nc,300,0.25\n", .result = CLEAN,
      .remark = "skipped line 3, '#b,5,6', as commented out" },
    { "t,y\ns,1/s\n1,-2.5\n300,0.25\n", .result = CLEAN,
      .remark = "skipped line 2, 's,1/s', as units" },
    { "t    y\n---  ----\n1    -2.5\n300  0.25\n", .result = CLEAN, .remark = "as units" },
    { "t,y\n1,-2.5\n300,0.25\nEnd of data\n\nRows,2\n", .result = CLEAN,
      .remark = "skipped 2 rows as a footer" },
    { "t,y\n1,-2.5\n300,0.25\nTotal,-2.25\n", .result = CLEAN, .remark = "as a footer" },
    { "g,t,y\na,1,-2.5\na,300,0.25\nTotal,301,-2.25\n", .result = "[a]" CLEAN,
      .remark = "skipped line 4, 'Total,301,-2.25', as a summary", .group = "g" },
    { "g,t,y\na,0,0\nTotal,1,-2.5\nTotal,300,0.25\n", .result = "[a]0 0|[Total]" CLEAN,
      .group = "g" },
    { "t,y\n1,-2.5\n\ufefft,y\n300,0.25\n", .result = CLEAN },
    { "Run A\nt,y\ns,m\n1,-2.5\nRun B\nt,y\ns,m\n300,0.25\n", .result = CLEAN,
      .remark = "skipped line 5, 'Run B', as a title" },
    { "t,y,z\nkg,t,y\n1,-2.5,0\n300,0.25,0\n", .result = CLEAN, .remark = "as units" },
    { "y against t\nt y z\n1 -2.5 0\n300 0.25 0\n", .result = CLEAN },
    /* Comments that leave the order of the columns alone. */
    { "# t y\n1 -2.5\n# T Y\n300 0.25\n", .result = CLEAN },
    { "# t y a b\n1 -2.5 0 0\n# t y b a\n300 0.25 0 0\n", .result = CLEAN },
    { "t y z\n1 -2.5 0\n# y vs t\n# y is high\n300 0.25 0\n", .result = CLEAN },
    { "t,y\n1,-2.5\n# y,t\nt,y\n300,0.25\n# y,t\n", .result = CLEAN },
    { "# t y\n1 -2.5\n# y t\n# t y\n300 0.25\n", .result = CLEAN },
    /* Headers. */
    { " Y ,T\n-2.5,1\n0.25,300\n", .result = CLEAN },
    { "Flow-Rate,E\u0301 t\n1,2\n", .result = "1 2|",
      .columns = { NAMED("flow_rate"), NAMED("ét") } },
    { "T,t,y\n0,1,-2.5\n0,300,0.25\n", .result = CLEAN },
    { "T,t (s)\n1,2\n", .result = "2 1|", .remark = "took the column 't (s)' for t",
      .columns = { NAMED("t"), NAMED("T") } },
    { "y [m] t (s)\n-2.5 1\n0.25 300\n", .result = CLEAN,
      .remark = "took the column 'y [m]' for y" },
    { "Time (s),400\n1,2\n", .result = "1 2|",
      .columns = { HEADED("t", "time (s)"), HEADED("y", "400") } },
    { "t,% yield\n1,2\n", .result = "2|", .columns = { HEADED("y", "% yield") } },
    { "% yield,t\n1,2\n", .result = "1|", .columns = { HEADED("y", "% yield") } },
    { "Title\na,b,c\ns,m,m\n1,2,3\n", .result = "3 1|", .remark = "as units",
      .columns = { NUMBERED("t", 3), NUMBERED("y", 1) } },
    { "t,y\n1,2\n", .result = "1 _|", .columns = { NAMED("t"), { .name = "absent" } } },
    { "# made today\n# y t\n-2.5 1\n0.25 300\n", .result = CLEAN },
    { "# y t\n-2.5,1\n0.25,300\n", .result = CLEAN },
    { "# Columns: y, t\n-2.5 1\n0.25 300\n", .result = CLEAN },
    { "#,t,y\n1,1,-2.5\n2,300,0.25\n", .result = CLEAN },
    { ",t,y\n0,1,-2.5\n1,300,0.25\n", .result = CLEAN },
    { "\"t\" \"y\"\n\"4\" 1 -2.5\n\"9\" 300 0.25\n", .result = CLEAN, .remark = "row names" },
    { "     t     y\n0    1 -2.50\n1  300  0.25\n", .result = CLEAN, .remark = "row names" },
    { "t,y\n1,1,-2.5\n2,300,0.25\n", .result = CLEAN, .remark = "row names" },
    { "t,y\n\"1\",2,5\n\"2\",4,25\n", .result = "2 5|4 25|", .remark = "row names" },
    /* No header. */
    { "1,-2.5\n300,0.25\n", .result = CLEAN,
      .remark = "d.csv: there is no header, so took column 1 for t, column 2 for y\n" },
    { "1;-2,5;\n300;0,25;\n", .result = CLEAN, .remark = "no header" },
    { "1,5 200,5\n2,5 300,5\n", .result = "1.5 200.5|2.5 300.5|", .remark = "no header" },
    { "# some data\n1 -2.5\n300 0.25\n", .result = CLEAN, .remark = "no header" },
    { "Run 3\n1 -2.5\n300 0.25\n", .result = CLEAN,
      .remark = "skipped line 1, 'Run 3', as a title" },
    { "Report,\n1,-2.5\n300,0.25\n", .result = CLEAN, .remark = "as a title" },
    { "1,2,3\n", .result = "2 1 _|", .remark = "took column 2 for t\n",
      .columns = { NAMED("t"), NUMBERED("y", 1), { .name = "z" } } },
    { "1,2,3\n", .result = "3|", .columns = { NUMBERED("y", 3) } },
    { "1,a,2\n", .result = "[a]1 2|", .remark = "column 3 for y", .group = "2" },
    { "1,2\n", .result = "[1]1 2|", .remark = "no header", .group = "t" },
    { "1,5 a 2,5\n", .result = "1.5 2.5|", .columns = { NUMBERED("t", 1), NUMBERED("y", 3) } },
    { "1,-2.5\n# y,t\n300,0.25\n", .result = CLEAN, .remark = "no header" },
    { "a,NA,NA\nb,1,2\n", .result = "[a][b]1 2|", .remark = "left out 1 of 2", .group = "1" },
    /* Missing values. */
    { "t,y,z\n1,-2.5,\n2,,0\nNaN,1,0\n#N/A,1,0\n3,null,0\nNA,None,0\n4,n/a,0\n300,0.25,NA\n",
      .result = CLEAN,
      .remark = "d.csv: left out 6 of 8 rows with a blank or NaN in a used column (the first is "
                "line 3)\n" },
    { "t,y,g\nNA,NA,a\n1,-2.5,a\n300,0.25,a\n", .result = CLEAN, .remark = "left out 1 of 3" },
    { "t\ty\n1\t-2.5\n\t7\n8\t\n300\t0.25\n", .result = CLEAN, .remark = "left out 2 of 4" },
    { "  t  z     y\n  1  5  -2.5\n  2  5\n     5   1.5\n300     0.25\n", .result = CLEAN,
      .remark = "left out 2 of 4" },
    { "y\n1\n\"\"\n", .result = "1|", .remark = "left out 1 of 2", .columns = { NAMED("y") } },
    /* Groups. */
    { "g,t,y\nb,1,2\n NA ,3,4\nc,,5\n,6,7\n\"b\",8,9\n", .result = "[b]1 2|8 9|[NA]3 4|[c]",
      .remark = "left out 2 of 5", .group = "G" },
    { "g,t,y\n=1+1,1,2\n<b>,3,4\n#3,5,6\n\"a\"\"\",7,8\n",
      .result = "[=1+1]1 2|[<b>]3 4|[#3]5 6|[a\"]7 8|", .group = "g" },
    { "g,t,y\né,1,2\ne\u0301,3,4\n\xe9,5,6\n", .result = "[é]1 2|3 4|5 6|", .group = "g" },
    { "t,y\n1.0,2\n1,3\n1.0,4\n", .result = "[1.0]1 2|1 4|[1]1 3|", .group = "t" },
    { "g         t  y\nNew York  1  2\nOslo      3  4\n", .result = "[New York]1 2|[Oslo]3 4|",
      .group = "g" },
    { "g      t  y\nRun 1  1  2\nRun 2  3  4\n", .result = "[Run 1]1 2|[Run 2]3 4|", .group = "g" },
};

START_TEST(each_form_gives_the_right_rows)
{
    enter_scratch();
    put_text("d.csv", readable[_i].text);
    MUST(read_path("d.csv", &readable[_i]));
    assert_table(readable[_i].result, readable[_i].remark);
}
END_TEST

static const struct example refused[] = {
    { "\n \n", .result = "d.csv is empty" },
    { "t,y\n", .result = "d.csv has no rows of data" },
    { "t,y\n1,\nNA,2\n", .result = "d.csv has no rows left" },
    { "PK\3\4", .result = ".xlsx" },
    { "t,y\n1,2\x81\n", .result = "not UTF-8, UTF-16 or Windows-1252" },
    { "t,y\n1,2\n3,four\n", .result = "d.csv:3:3: field 2, 'four', is not a number",
      .remark = "blank or NA" },
    { "t,y\n1,2\nabout 3,4\n", .result = "d.csv:3:1:" },
    { "t,y\n1,2\nsensor,off\n3,4\n", .result = "d.csv:3:1: field 1, 'sensor'" },
    { "t,y\n1kg,2kg\n3,4\n", .result = "d.csv:2:1:" },
    { "t,y\n1,2\ny,t\n3,4\n", .result = "d.csv:3:1:" },
    { "# t y\n1 2\n# y t\n3 4\n", .result = "d.csv:3:1: '# y t' has the columns in another order",
      .remark = "joined files" },
    { "t,y\n1,2\n\n#y,t\n# run 2\n3,4\n", .result = "d.csv:4:1: '#y,t'" },
    { "# t y\n1,2\n% Columns: Y (m), T\n3,4\n", .result = "d.csv:3:1: '% Columns" },
    { "# t y a\n1 2 0\n# t b y\n3 0 4\n", .result = "d.csv:3:1: '# t b y'" },
    { "# t T\n1 2\n# T t\n3 4\n", .result = "another order",
      .columns = { NAMED("t"), NAMED("T") } },
    { "a b\n1 2\n# b a\n3 4\n", .result = "another order", .columns = { NUMBERED("t", 1) } },
    { "# g t y z\n1 2 3 4\n# z t y g\n4 2 3 1\n", .result = "another order", .group = "g" },
    { "g,t,y\n\"a\nb\",1,2\né,3,1e999\n", .result = "d.csv:4:5: field 3, '1e999', is too large" },
    { "t,y\n1,2\n3,10²\n", .result = "'10²', is not a number" },
    { "t;y\n1;2\n3;1,23,4\n", .result = "'1,23,4', is not a number" },
    { "1,oops\n3,4\n", .result = "d.csv:1:3:", .remark = "header" },
    { "t,y\n1,2\n3\n", .result = "d.csv:3:2: this row has 1 field, but the header has 2" },
    { "t,y,z\n1,2,3\n4,6\n7,8,9\n", .result = "d.csv:3:4: this row has 2 fields" },
    { "t y z\n1 2 3\n4 6\n7 8 9\n", .result = "d.csv:3:4: this row has 2 fields", .remark = "NA" },
    { "t,y\n1,5,2\n7,5,3\n", .result = "d.csv:2:5: this row has 3 fields", .remark = "quotes" },
    { "t,y\n1,2,5\n2,4,25\n", .result = "d.csv:2:5: this row has 3 fields", .remark = "quotes" },
    { "g,t,y\na,1,2,5\nb,1,4,25\n", .result = "d.csv:2:7: this row has 4 fields", .group = "g" },
    { "g,t,y\na,1,2,3\na,2,5,3\n", .result = "d.csv:2:7: this row has 4 fields" },
    { "t,y,note\n1,2,\n3,5,4,\n6,7,\n", .result = "d.csv:3:7: this row has 4 fields" },
    { "run id t y\n1 2 3\n", .result = "this row has 3 fields, but the header has 4",
      .columns = { NAMED("t") } },
    { "t;y\n1,234;2\n5,678;3\n", .result = "d.csv:2:1: '1,234' is ambiguous",
      .remark = "`--decimal .` or `--decimal ,`" },
    { "t,y\n1,\"1,234\"\n", .result = "d.csv:2:3: '1,234' is ambiguous" },
    { "t;y;z\n1.234;2;0,5\n", .result = "'1.234' is ambiguous" },
    { "t;y\n1.234;1.234\n1.234;1.234\n1.234;1,23\n", .result = "'1.234' is ambiguous" },
    { "t;y\n1.5;2\n3;4,5\n",
      .result = "d.csv:3:3: '4,5' implies a decimal comma, but '1.5' on line 2" },
    { "t;y\n1.5;2\n", .result = "'1.5' is not a number with `--decimal ,`", .decimal = ',' },
    { "Time,y\n1,2\n", .result = "d.csv has no column 't'; its headers are 'Time', 'y'",
      .remark = "`data t = \"Time\"` or `data t = 1`" },
    { "a;Signal\n1,5;2\n", .result = "has no column 'singal'", .remark = "did you mean 'Signal'?",
      .columns = { NAMED("singal") } },
    { "t,y,y\n1,2,3\n", .result = "columns 2 and 3 both match 'y'", .remark = "`data y = 2`" },
    { "t (s),t (min),y\n1,2,3\n", .result = "columns 1 and 2 both match 't'" },
    { "t (s),T,y\n1,2,3\n", .result = "both match 't'" },
    { "t,y\n1,2\n", .result = "has no column 'T'", .columns = { NAMED("t"), NAMED("T") } },
    { "t,y,run\n1,2,3\n", .result = "has no column 'g'", .remark = "`--by \"run\"` or `--by 3`",
      .group = "g" },
    { "t,y\n1,2\n", .result = "has 2 columns, so there is no column 5 for y",
      .columns = { NUMBERED("y", 5) } },
    { "1,2,3\n", .result = "has no header, and has 3 columns where 2 are expected",
      .remark = "`data t = 1`" },
    { "a,1,2\n", .result = "no column is named 'g'", .remark = "`--by 1`", .group = "g" },
};

START_TEST(each_refusal_names_its_cause)
{
    enter_scratch();
    put_text("d.csv", refused[_i].text);
    ck_assert_msg(!read_path("d.csv", &refused[_i]), "read: %s", refused[_i].text);
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, refused[_i].result);
    if (refused[_i].remark)
        assert_contains(error.hint, refused[_i].remark);
}
END_TEST

static void put_encoded(const char *path, struct text *text, const char *encoding)
{
    iconv_t encoder = iconv_open(encoding, "UTF-8");
    FILE *file = fopen(path, "wb");
    ck_assert(file && !text->failed);
    char *from = text->bytes;
    for (size_t left = text->length; left > 0;) {
        char piece[4096];
        char *to = piece;
        size_t room = sizeof piece;
        (void)iconv(encoder, &from, &left, &to, &room);
        ck_assert(fwrite(piece, sizeof piece - room, 1, file) == 1);
    }
    ck_assert(fclose(file) == 0 && iconv_close(encoder) == 0);
}

/* Long enough that characters, CRLFs and quoted line breaks all straddle the pieces read. */
START_TEST(long_files_are_read_in_every_encoding)
{
    enum { ROWS = 150000 };
    static const char *const encodings[] = { "UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE",
                                             "WINDOWS-1252" };
    const char *name = _i < 4 ? "é\n😀" : "é\n€";
    struct text text = { 0 };
    text_add(&text, "Größe;t;y\r\n");
    for (int row = 0; row < ROWS; row++)
        text_printf(&text, "\"%s\";%d;1,250\r\n", name, row);
    text_add(&text, "z;;0,5\r\n");
    enter_scratch();
    put_encoded("d.csv", &text, encodings[_i]);
    text_free(&text);

    MUST(read_path("d.csv", &(struct example){ .group = "GRÖSSE" }));
    ck_assert(table.rows == ROWS && table.rows_left_out == 1 && table.groups.count == 2);
    ck_assert_str_eq(table.groups.items[0].name, name);
    ck_assert_str_eq(table.group_title, "Größe");
    assert_contains(text_string(&table.notes), "(line 300002)");
    for (int row = 0; row < ROWS; row++)
        if (table.columns[0].values[row] != row || table.columns[1].values[row] != 1.25)
            ck_abort_msg("row %d is wrong", row);
}
END_TEST

static long peak_kilobytes(void)
{
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

START_TEST(the_text_is_never_held_whole)
{
    enter_scratch();
    FILE *file = fopen("d.csv", "w");
    ck_assert(file && fputs("t,y,remark\n", file) >= 0);
    for (int row = 0; row < 50000; row++)
        (void)fprintf(file, "%d,1,%01000d\n", row, 0);
    ck_assert_int_eq(fclose(file), 0);
    long before = peak_kilobytes();
    MUST(read_path("d.csv", &(struct example){ 0 }));
    ck_assert_uint_eq(table.rows, 50000);
    ck_assert_int_lt(peak_kilobytes() - before, 20000);
}
END_TEST

START_TEST(a_million_groups_are_gathered)
{
    enum { GROUPS = 1000000 };
    struct text text = { 0 };
    text_add(&text, "g,t,y\n");
    for (int row = 0; row < 2 * GROUPS; row++)
        text_printf(&text, "g%d,%d,0\n", row % GROUPS, row);
    enter_scratch();
    put_text("d.csv", text_string(&text));
    text_free(&text);
    MUST(read_path("d.csv", &(struct example){ .group = "g" }));
    ck_assert_uint_eq(table.groups.count, GROUPS);
    ck_assert_str_eq(table.groups.items[GROUPS - 1].name, "g999999");
    for (size_t g = 0; g < GROUPS; g++)
        if (table.groups.items[g].end != 2 * g + 2 ||
            table.columns[0].values[2 * g + 1] != (double)(GROUPS + g))
            ck_abort_msg("group %zu is wrong", g);
}
END_TEST

START_TEST(an_array_is_a_table_without_a_header)
{
    const double values[] = { 7, 1, 2, 0.5, 3, 4, 7, 5, 6, 8, NAN, 1, NAN, 1, 1 };
    struct matrix_writer *writer = NULL;
    enter_scratch();
    MUST(matrix_writer_open(&writer, "d.npy", 3, NULL, &error) &&
         matrix_writer_add(writer, values, 5, &error) && matrix_writer_commit(writer, &error));
    matrix_writer_free(writer);
    MUST(read_path("d.npy", &(struct example){ .group = "1" }));
    assert_table("[7]1 2|5 6|[0.5]3 4|[8]", "left out 2 of 5 rows");
    assert_contains(text_string(&table.notes), "(the first is row 4)");
    ck_assert(!read_path("d.npy", &(struct example){ 0 }));
    assert_contains(error.message, "has no header, and has 3 columns");
}
END_TEST

START_TEST(a_pipe_is_read_and_titles_keep_their_spelling)
{
    int ends[2];
    char path[32];
    const char text[] = "Y, T (s)\n-2.5,1\n0.25,300\n";
    ck_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    MUST(read_path(path, &(struct example){ 0 }));
    assert_table(CLEAN, "took the column 'T (s)' for t");
    ck_assert_str_eq(table.columns[0].title, "T (s)");
    ck_assert_str_eq(table.columns[1].title, "Y");
    ck_assert(!read_path("/no/such.csv", &(struct example){ 0 }));
    assert_contains(error.message, "cannot read /no/such.csv");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_form_gives_the_right_rows, 0, COUNT_OF(readable));
    tcase_add_loop_test(tests, each_refusal_names_its_cause, 0, COUNT_OF(refused));
    tcase_add_loop_test(tests, long_files_are_read_in_every_encoding, 0, 5);
    tcase_add_test(tests, the_text_is_never_held_whole);
    tcase_add_test(tests, a_million_groups_are_gathered);
    tcase_add_test(tests, an_array_is_a_table_without_a_header);
    tcase_add_test(tests, a_pipe_is_read_and_titles_keep_their_spelling);
}
