/* How text is read: numbers, operators, line breaks, encodings, and what is refused. */
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

static const struct sample readings[] = {
    /* Numbers */
    { "1/2 + .5 + 5. + 1e-3 + 1.5E+02", { 0 }, 156.001, { 0 } },
    { "2e+1 + 007 + 1e−1", { 0 }, 27.1, { 0 } },
    { "(9007199254740994 - 9007199254740992)*x", { 1 }, 2, { 2 } },
    { "sum(i for i in 1..3) + sum(i for i in 1 .. 2.)", { 0 }, 9, { 0 } },
    { "min(inf, x) + min(∞, pi)", { 1 }, 1 + M_PI, { 1 } },
    { "2.^x + 1./x", { 1 }, 3, { 2 * M_LN2 - 1 } },

    /* Precedence */
    { "-x^2", { 3 }, -9, { -6 } },
    { "(-x)**2", { 3 }, 9, { 6 } },
    { "2^3^2 + 2**3**2", { 0 }, 1024, { 0 } },
    { "2^-x", { 1 }, 0.5, { -0.5 * M_LN2 } },
    { "2^-1^2*x", { 1 }, 0.5, { 0.5 } },
    { "x/2/4*3", { 8 }, 3, { 0.375 } },
    { "x - 1 - 2 - -3 + +4", { 1 }, 5, { 1 } },
    { "x - (1 - x)", { 2 }, 3, { 2 } },
    { "-x % 3 + 2*x % 3", { 2 }, 2, { 1 } },
    { "if(0 < x < 1, 1, 2) + if(0 < x <= 5 < 6, 10, 20)", { 5 }, 12, { 0 } },
    { "if(3 > x >= 2, 1, 2) + if(x == 2 == 2, 10, 20) + if(x != 2, 100, 0)", { 2 }, 11, { 0 } },
    { "if(x > 0 or x > 5 and x > 6, 1, 2)", { 1 }, 1, { 0 } },
    { "if(not x > 0 and x > 5, 1, 2)", { 1 }, 2, { 0 } },

    /* Products with no sign */
    { "3x^2", { 2 }, 12, { 12 } },
    { "2(x + 1)", { 2 }, 6, { 2 } },
    { "(x - 1)(x + 1)", { 3 }, 8, { 6 } },
    { "(1/2)x + 2 y", { 4, 1 }, 4, { 0.5, 2 } },
    { "-2x + 1/2*3x", { 2 }, -1, { -0.5 } },
    { "2abs(x)abs(y)", { 2, -3 }, 12, { 6, -4 } },
    { "2e^x", { 0 }, 2, { 2 } },
    { "2E1x + 0x", { 1 }, 20, { 20 } },
    { "2d - 3", { 1 }, -1, { 2 } },
    { "f(t) = t; minimize 2.5f(x) + 2.5floor(x)", { 1 }, 5, { 2.5 } },
    { "sum(2 for i in 1..3 if i > 1 and i < 3)", { 0 }, 2, { 0 } },

    /* Where statements end */
    { "a = 2; b = 3;; f(x) = a*x + b;", { 1 }, 5, { 2 } },
    { "x +\n2*\n\n3", { 1 }, 7, { 1 } },
    { "max(x,\n2\n)", { 1 }, 2, { 0 } },
    { "(x\n- 2)", { 1 }, -1, { 1 } },
    { "x # one\n  # two\n\n\t- 2 # three", { 1 }, -1, { 1 } },
    { "a = 2\n  b = 3\n  minimize a*b*x", { 1 }, 6, { 6 } },
    { "a = (2)\nb = 3\nminimize\n  a*b*x", { 1 }, 6, { 6 } },
    { "var x,\ny\n  in [0, 1]\nminimize x*y", { 2, 3 }, 6, { 3, 2 } },
    { "var x[2]\nsolve x[i]\n  = 1\n  for i in 0..1\n  if i > 0", { 5, 3 }, 4, { 0, 4 } },
    { "const c = [1 - 2,\n-3, 4-1,]\nminimize x*sum(c)", { 1 }, -1, { -1 } },

    /* Pasted text */
    { "np.sqrt(x)*np.pi + math.e + numpy.abs(x)", { 1 }, M_PI + M_E + 1, { M_PI / 2 + 1 } },
    { "var x[2]; minimize np.linalg.norm(x)", { 3, 4 }, 5, { 0.6, 0.8 } },
    { "ln(x) + fabs(x) + Abs(x) + power(x, 2)", { 1 }, 3, { 5 } },
    { "np.where(x > 0, maximum(x, 3), 0) + minimum(x, 3)", { 2 }, 5, { 1 } },
    { "Max(x, 3) + Min(x, 3) + Mod(x, 3) + ceiling(x) + loggamma(2)", { 2 }, 9, { 2 } },
    { "arctan(x)", { 1 }, M_PI / 4, { 0.5 } },
    { "3x²y − x⁻¹ × 2 · π", { 1, 2 }, 6 - 2 * M_PI, { 12 + 2 * M_PI, 3 } },
    { "-x¹⁰ + (x + 1)³", { 2 }, -997, { -5093 } },
    { "if(x ≤ 1 or x ≥ 3 or x ≠ 2, 0, x ÷ 4)", { 2 }, 0.5, { 0.25 } },
    { "α*β + größe", { 1, 2, 3 }, 7, { 1, 3, 2 } },
    { "\u00E9*e\u0301 + \u00B5*\u03BC", { 2, 3 }, 13, { 4, 6 } },
    { "𝑥*x + 𝜋 + ℯ^(x - 2)", { 2 }, 5 + M_PI, { 5 } },
    { "x\u00A0+\u2009y\u200B", { 1, 2 }, 3, { 1, 1 } },
    { "\uFEFFa = 2\r\nb = 3 # old Mac\rminimize a*b\r\n  *x\r\n", { 1 }, 6, { 6 } },
    { "# a comment\u2028x", { 1 }, 1, { 1 } },
};

START_TEST(text_is_read_as_meant)
{
    check_sample(&readings[_i]);
}
END_TEST

static const struct diagnosis refusals[] = {
    /* Numbers */
    { "x + 1_000", "1:5", "'1_000' is not a number", "leave out the '_'" },
    { "0x10", "1:1", "'0x10' is not a number", "decimal" },
    { "1d-3", "1:1", "'1d-3' is not a number", "begins with 'e'" },
    { "1.0f*x", "1:1", "'1.0f' is not a number", "suffix" },
    { "1e400", "1:1", "too large", "'inf'" },
    { "1.2.3", "1:4", "expected an operator before '.3'", "at most one '.'" },
    { "1 000", "1:3", "expected an operator", "no spaces" },
    { "1,5*x", "1:2", "not ','", "decimal point" },

    /* What has two readings */
    { "1/2x", "1:1", "write (1/2)*x or 1/(2*x)", NULL },
    { "y + 1/2(x + 1)", "1:5", "write (1/2)*(x + 1) or 1/(2*(x + 1))", NULL },
    { "1/-2x", "1:1", "two ways", NULL },
    { "x % 2y", "1:1", "two ways", NULL },
    { "1/x²y", "1:1", "two ways", NULL },
    { "2^3x", "1:1", "write (2^3)*x or 2^(3*x)", NULL },
    { "y*-e^-2x", "1:4", "write (e^-2)*x or e^(-2*x)", NULL },
    { "x(x + 1)", "1:1", "'x(x + 1)' reads as a call, but 'x' is not a function: write x*(x + 1)",
      NULL },
    { "pi(x + 1)", "1:1", "write pi*(x + 1)", NULL },
    { "x + y + xy", "1:9", "write x*y to multiply", NULL },
    { "x1 + x2 + x1x2", "1:11", "write x1*x2 to multiply", NULL },
    { "πr²", "1:1", "write π*r", NULL },
    { "sin^2(x)", "1:1", "two ways", "sin(x)^2" },
    { "sin²(x)", "1:1", "as a function or as a factor", "sin(x)^2" },
    { "x // 2", "1:3", "a comment to some and a division to others", "floor(a/b)" },
    { "if(0 != x != 1, 1, 2)", "1:4", "cannot hold '!='", "'and'" },
    { "const c = [1 -2]", "1:14", "may begin an entry", "comma" },
    { "const c = [1, 2\n  -3, 4]", "2:3", "may begin an entry", "comma" },
    { "x + \u0445", "1:5", "looks like another name", "Cyrillic" },

    /* Slips */
    { "(x + 1", "1:1", "this '(' is never closed", NULL },
    { "a = sin(x\nb = 2", "1:8", "this '(' is never closed", NULL },
    { "var x in [0, 1\nminimize x", "1:10", "this '[' is never closed", NULL },
    { "x + 1)", "1:6", "not ')'", NULL },
    { "(x + 1]", "1:7", "expected an operator or ')', not ']'", NULL },
    { "x +", "1:4", "expected a value, but the text ends", NULL },
    { "x +* 2", "1:4", "expected a value, not '*'", NULL },
    { "α + β y", "1:7", "expected an operator before 'y'", "write '*'" },
    { "sin x", "1:5", "expected an operator", "sin(x)" },
    { "f = x\n- y", "2:1", "can stand alone only", "indent this line" },
    { "x\n+ y", "2:1", "can stand alone only", "indent this line" },
    { "f = x\n* y", "2:1", "expected a statement", "indent this line" },
    { "x + y = 3", "1:1", "can be defined", "'solve'" },
    { "x[1] = 3", "1:1", "can be defined", "x(i) = ..." },
    { "x^2 == 2", "1:1", "a comparison cannot stand alone", "'solve'" },
    { "if(x = 0, 1, 2)", "1:6", "not '='", "'=='" },
    { "if(x <> 0, 1, 2)", "1:7", "not '>'", "the comparisons are" },
    { "minimze x", "1:9", "expected an operator", "did you mean 'minimize'?" },
    { "max x", "1:5", "expected an operator", "did you mean 'maximize'?" },
    { "minimize f(x) = x", "1:15", "not '='", "a statement of its own" },
    { "minimize x subject to x >= 1", "1:12", "not 'subject'", "new line" },
    { "minimize x\ns.t. x >= 1", "2:1", "not a statement", "'subject to'" },
    { "minimize x\nsubject x >= 1", "2:9", "expected 'to'", NULL },
    { "solve x = 1, y = 2", "1:12", "not ','", "its own 'solve'" },
    { "var x y", "1:7", "not 'y'", "commas" },
    { "var x in (0, 1)", "1:10", "expected '['", "in [lower, upper]" },
    { "var x in [0..1]", "1:12", "not '..'", "in [lower, upper]" },
    { "var x[2][2]", "1:9", "not '['", "a[i, j]" },
    { "const n\n", "1:8", "expected '='", NULL },
    { "data t = \"Time", "1:10", "never closed", NULL },
    { "data t = 0", "1:10", "numbered 1, 2, 3", NULL },
    { "param k[2] = 1", "1:7", "one number", NULL },
    { "sum(i for i in 1...3)", "1:16", "three dots", "1..n" },
    { "sum(i*j for i in 1..2, j in 1..2)", "1:22", "not ','", "for j in" },

    /* Other languages */
    { "def f(x): return x", "1:5", "expected an operator", "f(x, y) = ..." },
    { "x if x > 0 else 0", "1:3", "not 'if'", "if(condition, a, b)" },
    { "sum(i for i in range(3))", "1:16", "expected a range", "includes both ends" },
    { "sum([i for i in 1..3])", "1:8", "not 'for'", "only argument" },
    { "torch.exp(x)", "1:1", "only 'np.'", "leave this prefix out" },
    { "np.nan", "1:1", "no built-in constant named 'nan'", NULL },
    { "x[1:]", "1:4", "unexpected character ':'", "1..n" },
    { "Sin[x]", "1:1", "'Sin' is not declared", "sin(x)" },
    { "f[x_] := x", "1:7", "unexpected character ':'", "f(x) = ..." },
    { "x.^2", "1:2", "unexpected character '.'", "leave out the '.'" },
    { "% a comment", "1:1", "not '%'", "'#'" },
    { "x % a comment", "1:7", "expected an operator", "'#'" },
    { "x /* a comment */", "1:4", "not '*'", "'#'" },
    { "const c = [1 2]", "1:14", "expected an operator", "[1, 2]" },
    { "const c = [1, 2; 3, 4]", "1:16", "not ';'", "[[1, 2], [3, 4]]" },
    { "\\frac{x}{2}", "1:1", "unexpected character", "LaTeX" },
    { "x \\\n + 1", "1:3", "unexpected character", "after an operator" },
    { "x^{2}", "1:3", "unexpected character '{'", "( and )" },
    { "|x|", "1:1", "unexpected character '|'", "abs(x)" },
    { "x!", "1:2", "unexpected character '!'", "gamma(n + 1)" },
    { "√x", "1:1", "'√' (U+221A)", "sqrt(x)" },
    { "xˆ2", "1:2", "U+02C6", "'^'" },
    { "eˣ", "1:2", "U+02E3", NULL },
    { "x\x1B[2J", "1:2", "unexpected character U+001B", NULL },
    { "x + caf\xE9", "1:8", "not valid UTF-8", "save the file as UTF-8" },

    /* Networks */
    { "input 4\nlayer p = softmax", "2:18", "expected '('", "layer NAME = KIND" },
    { "input 4\nlayer dense(3)", "2:12", "expected '='", "layer NAME = KIND" },
    { "input 4\nlayer in = dense(3)", "2:7", "expected a name", "reserved" },
    { "input 4\nlayer a = dense(3, \"relu\")", "2:20", "expected", "without quotes" },
    { "input 4\nlayr a = dense(3)", "2:6", "expected an operator", "did you mean 'layer'?" },
    { "input(1, 8, 8)\nlayer a = dense(3)", "1:1", "stand alone", "'input 1, 28, 28'" },
};

START_TEST(doubtful_text_is_refused)
{
    check_error(&refusals[_i], NULL);
}
END_TEST

static const char *const reserved[] = { "var",      "const",    "param",    "in",
                                        "for",      "if",       "and",      "or",
                                        "not",      "fit",      "solve",    "subject",
                                        "minimize", "maximize", "minimise", "maximise" };

START_TEST(a_reserved_word_is_no_name)
{
    struct text text = { 0 };
    text_printf(&text, "var %s", reserved[_i]);
    check_error(&(struct diagnosis){ text_string(&text), "1:5", "expected a name", "reserved" },
                NULL);
    text_free(&text);
}
END_TEST

START_TEST(utf16_is_read_in_either_order_with_or_without_a_mark)
{
    static const uint16_t units[] = {
        0xFEFF, 'a', '+', 0x3C0, '\r', '\n', 0xD835, 0xDC65, ' ', ' '
    };
    int high = _i & 1;
    size_t skipped = _i & 2;
    uint8_t bytes[sizeof units];
    for (size_t k = 0; k < COUNT_OF(units); k++) {
        bytes[2 * k + high] = units[k] >> 8;
        bytes[2 * k + !high] = units[k] & 0xFF;
    }
    struct source source;
    struct error error;
    ck_assert(source_decode(&source, "t", bytes + skipped, sizeof bytes - skipped, &error));
    ck_assert_str_eq(source.text, "a+π\n𝑥  ");
    source_free(&source);

    /* Cut between the halves of a pair. */
    ck_assert(!source_decode(&source, "t", bytes + skipped, 14 - skipped, &error));
    ck_assert_str_eq(error.message, "the text is not valid UTF-16");
    source_free(&source);
}
END_TEST

START_TEST(a_zero_byte_does_not_cut_the_text_short)
{
    struct source source;
    struct error error;
    ck_assert(!source_decode(&source, "t", "x + 1\0 + y", 10, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "zero byte"));
    ck_assert_uint_eq(source_locate(&source, error.span).column, 6);
    source_free(&source);
}
END_TEST

START_TEST(an_error_shows_its_line_underlined)
{
    struct problem problem;
    struct text printed = { 0 };
    ck_assert(!try_problem(&problem, "var α, speed\r\nminimize\tα + sped\r\n", NULL, 0, &printed));
    ck_assert_str_eq(text_string(&printed), "t:2:14: error: 'sped' is not declared\n"
                                            "    minimize α + sped\n"
                                            "                 ^~~~\n"
                                            "hint: did you mean 'speed'?\n");
    text_free(&printed);
}
END_TEST

START_TEST(an_error_shows_only_part_of_a_long_line)
{
    struct problem problem;
    struct text text = { 0 };
    struct text printed = { 0 };
    for (int k = 0; k < 2000; k++)
        text_add(&text, k == 1000 ? "? + " : "α + ");
    ck_assert(!try_problem(&problem, text_string(&text), NULL, 0, &printed));
    const char *line = strchr(text_string(&printed), '\n') + 1;
    const char *underline = strchr(line, '\n') + 1;
    ck_assert_uint_lt(printed.length, 400);
    ck_assert_ptr_nonnull(strstr(text_string(&printed), "t:1:4001: "));
    size_t column = 0;
    for (; *line != '?'; line++)
        column += (*line & 0xC0) != 0x80;
    ck_assert_int_eq(underline[column], '^');
    text_free(&text);
    text_free(&printed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_is_read_as_meant, 0, COUNT_OF(readings));
    tcase_add_loop_test(tests, doubtful_text_is_refused, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_reserved_word_is_no_name, 0, COUNT_OF(reserved));
    tcase_add_loop_test(tests, utf16_is_read_in_either_order_with_or_without_a_mark, 0, 4);
    tcase_add_test(tests, a_zero_byte_does_not_cut_the_text_short);
    tcase_add_test(tests, an_error_shows_its_line_underlined);
    tcase_add_test(tests, an_error_shows_only_part_of_a_long_line);
}
