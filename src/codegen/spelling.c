#include "codegen/spelling.h"

#include "support/number.h"

#include <math.h>
#include <string.h>

/* Of the binary operator that holds this character. Templates put spaces around those alone. */
static enum binding operator_binding(char symbol)
{
    switch (symbol) {
    case '?':
    case ':':
        return BINDS_CHOICE;
    case '&':
    case '|':
        return BINDS_LOGIC;
    case '<':
    case '>':
    case '=':
    case '!':
        return BINDS_COMPARISON;
    case '+':
    case '-':
        return BINDS_SUM;
    case '*':
    case '/':
    case '%':
        return BINDS_PRODUCT;
    default:
        return BINDS_NOTHING;
    }
}

enum binding template_binding(const char *template)
{
    enum binding loosest = strchr("-!(", template[0]) ? BINDS_PREFIX : BINDS_ATOM;
    int depth = 0;
    for (const char *at = template; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        enum binding binding = at[1] == ' ' ? operator_binding(*at) : BINDS_NOTHING;
        if (depth == 0 && binding != BINDS_NOTHING && binding < loosest)
            loosest = binding;
    }
    return loosest;
}

enum binding binding_needed(const char *template, const char *mark)
{
    enum binding left = BINDS_NOTHING;
    if (mark > template && (mark[-1] == '-' || mark[-1] == '!'))
        left = BINDS_PREFIX;
    else if (mark > template + 1 && mark[-1] == ' ')
        left = operator_binding(mark[-2]);
    enum binding right = mark[2] == ' ' ? operator_binding(mark[3]) : BINDS_NOTHING;

    /* Only arithmetic leans on grouping from the left; the rest reads better in brackets. */
    if (left != BINDS_NOTHING)
        left++;
    if (right != BINDS_NOTHING && right < BINDS_SUM)
        right++;
    return left > right ? left : right;
}

int template_mentions(const char *template, int k)
{
    int count = 0;
    for (const char *at = template; *at; at++)
        count += at[0] == '$' && at[1] == '0' + k;
    return count;
}

void add_real_literal(struct text *out, double value, bool f64)
{
    double rounded = f64 ? value : (float)value;
    if (!isfinite(rounded)) {
        text_printf(out, "%s%s", f64 ? "(double)" : "",
                    isnan(rounded) ? "NAN"
                    : rounded > 0  ? "INFINITY"
                                   : "-INFINITY");
        return;
    }
    struct digits digits = f64 ? format_double(value) : format_float(value);
    text_add(out, digits.text);
    if (!strpbrk(digits.text, ".e"))
        text_add(out, ".0");
    if (!f64)
        text_add(out, "f");
}
