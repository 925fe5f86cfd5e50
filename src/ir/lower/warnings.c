/* Warns where text is valid, but may well not mean what its writer meant. */
#include "ir/lower/outline.h"

#include <stdio.h>
#include <string.h>

#define MAX_WARNINGS 20

bool warn_about(struct outline *outline, const struct name *name, struct span span,
                const char *meaning, const char *hint)
{
    struct problem *problem = outline->problem;
    struct error warning;
    if (problem->warnings.count == MAX_WARNINGS)
        return true;
    error_set(&warning, ERROR_INPUT, span, "'%s' here is %s", name->text, meaning);
    error_hint(&warning, "%s", hint);
    for (size_t k = 0; k < problem->warnings.count; k++) {
        if (strcmp(problem->warnings.items[k].message, warning.message) == 0)
            return true;
    }
    return LIST_PUSH(&problem->warnings, warning) || fail_memory(outline->error);
}

static bool warn_of_variable(struct outline *outline, const struct declared *variable,
                             const char *unlike, const char *advice)
{
    char meaning[128];
    char hint[256];
    (void)snprintf(meaning, sizeof meaning, "a variable, not %s", unlike);
    (void)snprintf(hint, sizeof hint, "%s; for a variable, declare it with 'var'", advice);
    return warn_about(outline, variable->name, variable->span, meaning, hint);
}

/* The length of `sin` in `sinx` or `sin2x`, or 0. `cost` is a word, unless there is a `t`. */
static size_t leading_function(const struct outline *outline, const char *name)
{
    static const char *const functions[] = { "log10", "log2", "sin", "cos", "tan",  "sinh", "cosh",
                                             "tanh",  "exp",  "log", "ln",  "sqrt", "abs" };
    for (size_t k = 0; k < COUNT_OF(functions); k++) {
        size_t length = strlen(functions[k]);
        if (name[0] != functions[k][0] || strncmp(name, functions[k], length) != 0)
            continue;
        const char *rest = name + length + strspn(name + length, "0123456789");
        const struct name *argument = syntax_find_name(&outline->syntax, rest, strlen(rest));
        if ((argument && argument->declared) || (strlen(rest) == 1 && strchr("xyz", *rest)) ||
            strcmp(rest, "θ") == 0 || (!*rest && rest > name + length))
            return length;
    }
    return 0;
}

bool warn_if_doubtful(struct outline *outline, const struct declared *free_variable)
{
    static const struct {
        const char *name, *unlike, *advice;
    } constants[] = { { "E", "Euler's number", "write exp(x) for the exponential" },
                      { "Pi", "the constant", "write 'pi'" },
                      { "PI", "the constant", "write 'pi'" },
                      { "M_PI", "the constant", "write 'pi'" },
                      { "oo", "infinity", "write 'inf'" },
                      { "Inf", "infinity", "write 'inf'" },
                      { "Infinity", "infinity", "write 'inf'" },
                      { "nan", "the undefined number", "write 0/0" },
                      { "NaN", "the undefined number", "write 0/0" },
                      { "I", "the imaginary unit", "every number is real" } };
    const struct name *name = free_variable->name;
    const char *text = name->text;
    for (size_t k = 0; k < COUNT_OF(constants); k++) {
        if (text[0] == constants[k].name[0] && strcmp(text, constants[k].name) == 0)
            return warn_of_variable(outline, free_variable, constants[k].unlike,
                                    constants[k].advice);
    }
    if (name->is_index)
        return warn_of_variable(outline, free_variable, "the index of that name",
                                "an index exists only in its generator, so pass it as an argument");
    if (name->function)
        return warn_of_variable(outline, free_variable, "the function of that name",
                                "a function's arguments go in brackets");

    char before = character_before(outline->text, free_variable->span);
    if (before == '%' && name->length > 2)
        return warn_of_variable(outline, free_variable, "a comment",
                                "'%' is the remainder, and a comment begins with '#'");
    if (before >= '0' && before <= '9' && name->length == 1 && strchr("ij", *text))
        return warn_of_variable(outline, free_variable, "the imaginary unit",
                                "every number is real");
    size_t length = leading_function(outline, text);
    if (length == 0)
        return true;
    char advice[128];
    (void)snprintf(advice, sizeof advice, "write %.*s(%.64s)", (int)length, text, text + length);
    return warn_of_variable(outline, free_variable, "a call", advice);
}

bool note_redefinitions(struct outline *outline)
{
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        struct builtin unused;
        if (!is_function(declared) || !builtin_function(declared->name->text, &unused))
            continue;
        if (declared == outline->function)
            outline->problem->redefinition = declared->span;
        else if (!declared->used &&
                 !warn_about(outline, declared->name, declared->span,
                             "given a new definition, which nothing uses",
                             "an equation begins with 'solve', and a constraint with 'subject to'"))
            return false;
    }
    return true;
}
