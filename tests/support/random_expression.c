#include "tests/support/random_expression.h"

#include "support/memory.h"

#define EXPRESSION_DEPTH 3

/* In a form, @ is a subexpression, # one inside one more loop, I the index of that loop, and
 * J any index in scope. Each keeps its operands inside its domain. */
static const char *const plain_forms[] = {
    "(@ + @)",
    "(@ - @)",
    "(@*@)",
    "(@*@ - @)",
    "(3*@ + 0.7*@)",
    "(-@)",
    "(@/(2 + sin(@)))",
    "tanh(@)^2",
    "sin(@)^3",
    "(1.5 + cos(@))^-2",
    "(2 + sin(@))^cos(@)",
    "(1 + @^2)^0.3",
    "2^tanh(@)",
    "sin(@)",
    "cos(@)",
    "sin(2*pi*@)",
    "cos(pi*@)",
    "tan(sin(@))",
    "asin(sin(@)/2)",
    "acos(cos(@)/2)",
    "atan(@)",
    "atan2(@, 2 + cos(@))",
    "sinh(sin(@))",
    "cosh(cos(@))",
    "asinh(@)",
    "acosh(2 + @^2)",
    "atanh(sin(@)/2)",
    "exp(-@^2)",
    "exp2(sin(@))",
    "expm1(cos(@))",
    "log(1 + @^2)",
    "log2(2 + sin(@))",
    "log10(3 + cos(@))",
    "log1p(@^2)",
    "sqrt(1 + @^2)",
    "sqrt(a^2 + @^2)",
    "cbrt(2 + sin(@))",
    "hypot(a, @)",
    "abs(b + @)",
    "(sign(a)*@)",
    "min(a, @)",
    "max(b, @)",
    "max(a, @, @)",
    "clamp(@, -0.55, 0.85)",
    "(floor(a)*@)",
    "(ceil(b) + round(a))",
    "mod(a, 0.7)",
    "mod(b, -2 - a^2)",
    "erf(@)",
    "erfc(@)",
    "gamma(2 + sin(@))",
    "lgamma(2 + cos(@))",
    "sigmoid(@)",
    "softplus(@)",
    "relu(a + @)",
    "xlogy(@, 2 + sin(@))",
    "if(a < b, @, @)",
    "if(a > 0 and not b > 1, sqrt(a)*@, @)",
    "(2*a^3 - a^2*b + 0.5*a*b + b^2 - 3*a + 1)/8",
};

static const char *const loop_forms[] = {
    "sum(x[I]*# for I in 0..4)/4",
    "sum(x[I]*# for I in 0..J)/2",
    "sum((x[I + 1] - x[I])*# for I in J..3)/2",
    "mean(# + x[I] for I in 0..4 if I != J)",
    "sum(if(I > 0, x[I - 1]*#, 1) for I in 0..4)/4",
    "prod(sin(x[I] + #) for I in 1..3)",
    "max(x[I] + # for I in 0..4)",
    "min(x[mod(I + J, 5)]*cos(I + 1) + # for I in 0..2)",
    "logsumexp(x[I] - # for I in 0..4)",
};

static const char *const leaves[] = {
    "a",    "b",    "a",    "b", "x[J]", "x[J]",      "x[J]",
    "x[2]", "w[J]", "0.75", "p", "2",    "(J + 1)/3", "norm(x)/2"
};

double random_uniform(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15U;
    uint64_t bits = (*state ^ *state >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static size_t pick(uint64_t *state, size_t count)
{
    return (size_t)(random_uniform(state) * (double)count);
}

static const char *pick_form(uint64_t *state, int depth)
{
    if (depth == 0 || pick(state, 8) == 0)
        return leaves[pick(state, COUNT_OF(leaves))];
    if (pick(state, 4) == 0)
        return loop_forms[pick(state, COUNT_OF(loop_forms))];
    return plain_forms[pick(state, COUNT_OF(plain_forms))];
}

static void add_expression(uint64_t *state, int depth, int loops, struct text *out)
{
    text_add(out, "(");
    for (const char *at = pick_form(state, depth); *at; at++) {
        if (*at == '@' || *at == '#')
            add_expression(state, depth - 1, loops + (*at == '#'), out);
        else if (*at == 'I')
            text_printf(out, "i%d", loops);
        else if (*at == 'J' && loops)
            text_printf(out, "i%zu", pick(state, (size_t)loops));
        else if (*at == 'J')
            text_printf(out, "%zu", pick(state, 4));
        else
            text_add_bytes(out, at, 1);
    }
    text_add(out, ")");
}

void random_problem(uint64_t seed, int terms, struct text *out)
{
    uint64_t state = seed * 1000003U;
    text_add(out,
             "var a, b\nvar x[5]\nparam p = 0.3\nconst w = [0.5, -1, 2, 0.25, 1.5]\nminimize ");
    for (int i = 0; i < terms; i++) {
        text_add(out, i ? "\n    + " : "");
        add_expression(&state, EXPRESSION_DEPTH, 0, out);
    }
    text_add(out, "\n");
}
