#include "tests/support/random_expression.h"

#include "support/memory.h"

#include <stdlib.h>

#define EXPRESSION_DEPTH 3

/* In a form, @ is a subexpression, # one inside one more loop and % one inside two. I is the index
 * of the first of those loops, K that of the second, and J any index in scope. G is a definition
 * that takes an index. Each form keeps its operands inside its domain. */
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
    "(x[J]^2*a - 3*x[J]*a*@ + a^2 - x[J])/8",
    "(2 + cos(@))^p",
    "sin(diff(@, a)/8)",
    "sin(diff(diff(@, a), b)/64)",
    "sin(diff(@, x[J])/8)",
    "slope(@)",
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
    "(logsumexp(x) - x[J])",
    "max(x[I]*(I + 1)/3 - a*x[4 - I] for I in 0..J + 1 if I < 5)",
    "prod(1 + x[I]*sin(#)/4 for I in 0..4 if I != J)",
    "sum(sin(G(I) - G(K))*% for I in 0..4 for K in I + 1..4)/8",
    "mean(G(I)*x[order[K]] + G(K) for I in 0..4 for K in 0..4 if mod(I + K, 3) != 1)",
    "sum(x[floor(I/2)]*x[abs(I - 4)]*cos(I*pi/7) for I in 0..8)/8",
    "sum(grid[I, K]*x[I + K]*% for I in 1..2 for K in 0..2)/4",
    "min(G(I) + x[K] for I in 0..4 for K in 0..I)",
    "sum(if(I/5 < 0.4, x[I], #) for I in 0..4)/4",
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

struct place {
    int depth, loops;
    bool in_definition;
};

static void add_expression(uint64_t *state, struct place place, struct text *out)
{
    text_add(out, "(");
    for (const char *at = pick_form(state, place.depth); *at; at++) {
        int opened = (*at == '#') + 2 * (*at == '%');
        if (*at == '@' || opened)
            add_expression(
                state, (struct place){ place.depth - 1, place.loops + opened, place.in_definition },
                out);
        else if (*at == 'I' || *at == 'K')
            text_printf(out, "i%d", place.loops + (*at == 'K'));
        else if (*at == 'J' && place.loops)
            text_printf(out, "i%zu", pick(state, (size_t)place.loops));
        else if (*at == 'J')
            text_printf(out, "%zu", pick(state, 4));
        else if (*at == 'G')
            text_add(out, place.in_definition ? "wave" : "atom");
        else
            text_add_bytes(out, at, 1);
    }
    text_add(out, ")");
}

void random_problem(uint64_t seed, int terms, struct text *out)
{
    uint64_t state = seed * 1000003U;
    text_add(out, "var a, b\nvar x[5]\nparam p = 0.3\nconst w = [0.5, -1, 2, 0.25, 1.5]\n"
                  "const order = [3, 0, 4, 4, 1]\n"
                  "const grid[1..2, 0..2] = [[1, -0.5, 0.3], [0, 2, -1]]\n"
                  "slope(u) = diff(sin(u)*cos(a*u/4), u)\n"
                  "wave(i) = cos(x[i] + b*i/4)\n"
                  "atom(i0) = wave(i0)*");
    add_expression(&state, (struct place){ EXPRESSION_DEPTH - 1, 1, true }, out);
    text_add(out, "\nminimize ");
    for (int i = 0; i < terms; i++) {
        text_add(out, i ? "\n    + " : "");
        add_expression(&state, (struct place){ .depth = EXPRESSION_DEPTH }, out);
    }
    text_add(out, "\n");
}

void random_points(uint64_t seed, size_t count, double *coordinates)
{
    uint64_t state = ~seed * 1000003U;
    for (size_t i = 0; i < count; i++)
        coordinates[i] = (float)(4 * random_uniform(&state) - 2);
}

int seed_count(int usual)
{
    const char *factor = getenv("SCREE_SEED_FACTOR");
    return factor ? usual * (int)strtol(factor, NULL, 10) : usual;
}
