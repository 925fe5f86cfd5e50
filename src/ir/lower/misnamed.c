/* Errors about names, with the likeliest mend for each. */
#include "ir/lower/outline.h"
#include "support/suggest.h"

#include <string.h>
#include <strings.h>

#define MAX_SPLIT_LENGTH 64
#define PI_LETTER "π"
#define TWIN_HINT "it has a Cyrillic or Greek letter in place of a Latin one: type it again"

static bool is_factor(const struct outline *outline, const char *text, size_t length)
{
    const struct name *name = syntax_find_name(&outline->syntax, text, length);
    if (name && (name->local || (name->declared && !is_function(name->declared))))
        return true;
    return length == 2 && (memcmp(text, "pi", 2) == 0 || memcmp(text, PI_LETTER, 2) == 0);
}

/* Spells `name` as a product of other names that have values, if it is one. */
static bool split_into_factors(const struct outline *outline, const struct name *name,
                               char product[2 * MAX_SPLIT_LENGTH])
{
    size_t length = name->length;
    uint8_t came_from[MAX_SPLIT_LENGTH + 1] = { 0 };
    bool ends_factor[MAX_SPLIT_LENGTH + 1] = { true };
    if (length > MAX_SPLIT_LENGTH)
        return false;
    for (size_t begin = 0; begin < length; begin++) {
        for (size_t end = begin + 1; ends_factor[begin] && end <= length; end++) {
            bool before_digit = name->text[end] >= '0' && name->text[end] <= '9';
            if (!ends_factor[end] && !before_digit && end - begin < length &&
                is_factor(outline, name->text + begin, end - begin)) {
                ends_factor[end] = true;
                came_from[end] = (uint8_t)begin;
            }
        }
    }
    if (!ends_factor[length])
        return false;

    bool starts_factor[MAX_SPLIT_LENGTH + 1] = { false };
    for (size_t end = length; end > 0; end = came_from[end])
        starts_factor[came_from[end]] = true;
    for (size_t k = 0; k < length; k++) {
        if (k > 0 && starts_factor[k])
            *product++ = '*';
        *product++ = name->text[k];
    }
    *product = '\0';
    return true;
}

/* Whether another name has a value, and differs only in letters that look the same. */
static bool has_latin_twin(const struct outline *outline, const struct name *name)
{
    static const char foreign[] = "аеорсхуАВЕКМНОРСТХοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"; /* two bytes each */
    static const char latin[] = "aeopcxyABEKMHOPCTXoABEZHIKMNOPTYX";
    char twin[MAX_SPLIT_LENGTH];
    size_t length = 0;
    if (name->length > MAX_SPLIT_LENGTH)
        return false;
    for (const char *at = name->text; *at; at++) {
        bool starts_wide = (unsigned char)*at >= 0xC0;
        const char *found = starts_wide ? strstr(foreign, (char[]){ at[0], at[1], 0 }) : NULL;
        twin[length++] = *(found ? &latin[(found - foreign) / 2] : at);
        at += found != NULL;
    }
    return length < name->length && is_factor(outline, twin, length);
}

static void offer_declared(const struct outline *outline, struct suggestion *suggestion,
                           bool functions)
{
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        if (declared->name && is_function(declared) == functions)
            suggestion_offer(suggestion, declared->name->text);
    }
    for (size_t k = 0; !functions && k < outline->variables.count; k++) {
        const char *name = outline->variables.items[k]->name->text;
        if (strcmp(name, suggestion->typed) != 0)
            suggestion_offer(suggestion, name);
    }
}

void offer_functions_of(const struct outline *outline, uint32_t arity,
                        struct suggestion *suggestion)
{
    for (size_t k = 0; k < outline->statements.count; k++) {
        const struct declared *declared = outline->statements.items[k];
        if (is_function(declared) && declared->statement->head->count == arity)
            suggestion_offer(suggestion, declared->name->text);
    }
}

bool fail_unknown_name(struct outline *outline, const struct name *name, struct span span,
                       struct locals locals)
{
    struct error *error = outline->error;
    struct suggestion suggestion = { .typed = name->text };
    struct builtin function;
    char product[2 * MAX_SPLIT_LENGTH];
    for (size_t k = 0; k < locals.count; k++)
        suggestion_offer(&suggestion, locals.names[k]->text);
    offer_declared(outline, &suggestion, false);
    offer_builtin_constants(&suggestion);

    error_set(error, ERROR_INPUT, span, "'%s' is not declared", name->text);
    if (has_latin_twin(outline, name))
        error_hint(error, TWIN_HINT);
    else if (name->layer)
        error_hint(error, "a layer has no value in a formula: each feeds the next");
    else if (name->is_index)
        error_hint(error, "an index exists only in its generator, so pass it as an argument");
    else if (split_into_factors(outline, name, product))
        error_hint(error, "write %s to multiply, or declare '%s'", product, name->text);
    else if (builtin_function(name->text, &function))
        error_hint(error, "the function takes brackets, as in %s(x)", name->text);
    else if (strcmp(name->text, "E") == 0)
        error_hint(error, "write exp(x) for the exponential, or declare 'E'");
    else if (suggestion.best && suggestion.distance > 0)
        suggestion_hint(&suggestion, error);
    else
        error_hint(error, "declare it with %s'param' or 'const'",
                   outline->is_network ? "" : "'var', ");
    return false;
}

/* For a function that other languages have, what to write here. Else NULL. */
static const char *replacement_for(const char *name)
{
    static const struct {
        const char *name, *replacement;
    } foreign[] = { { "sec", "1/cos(x)" },
                    { "csc", "1/sin(x)" },
                    { "cot", "1/tan(x)" },
                    { "sech", "1/cosh(x)" },
                    { "csch", "1/sinh(x)" },
                    { "coth", "1/tanh(x)" },
                    { "square", "x^2" },
                    { "sqr", "x^2 or sqrt(x)" },
                    { "sgn", "sign(x)" },
                    { "lg", "log10(x) or log2(x)" },
                    { "expit", "sigmoid(x)" },
                    { "gammaln", "lgamma(x)" },
                    { "factorial", "gamma(n + 1)" },
                    { "fmod", "mod(a, b), which takes the sign of b" },
                    { "rem", "mod(a, b), which takes the sign of b" },
                    { "Rational", "a/b" },
                    { "Heaviside", "if(x > 0, 1, 0)" },
                    { "heaviside", "if(x > 0, 1, 0)" },
                    { "Piecewise", "if(condition, a, b)" },
                    { "Derivative", "diff(f, x)" },
                    { "Eq", "solve L = R" },
                    { "len", "the const that gives the array its size" } };
    for (size_t k = 0; k < COUNT_OF(foreign); k++) {
        if (strcmp(foreign[k].name, name) == 0)
            return foreign[k].replacement;
    }
    return NULL;
}

/* The length of `x` in `xsin`, or 0. */
static size_t leading_factor(const struct outline *outline, const struct name *name)
{
    struct builtin unused;
    for (size_t length = 1; length < name->length && length <= MAX_SPLIT_LENGTH; length++) {
        if (is_factor(outline, name->text, length) &&
            builtin_function(name->text + length, &unused))
            return length;
    }
    return 0;
}

bool fail_undeclared_array(struct outline *outline, const struct ast *element)
{
    const char *name = element->name->text;
    struct suggestion suggestion = { .typed = name };
    offer_builtin_functions(&suggestion);
    error_set(outline->error, ERROR_INPUT, element->span, "the array '%s' is not declared", name);
    if (suggestion.best && strcasecmp(suggestion.best, name) == 0)
        error_hint(outline->error, "a function's arguments go in round brackets, as in %s(x)",
                   suggestion.best);
    else
        error_hint(outline->error, "declare it and the other variables, as in 'var %s[10]'", name);
    return false;
}

bool fail_unknown_function(struct outline *outline, const struct ast *call, bool is_value)
{
    struct error *error = outline->error;
    const char *name = call->name->text;
    double constant = 0;
    bool could_multiply = call->count == 1 && call->first->kind != AST_GENERATOR;
    struct excerpt inside = { "..." };
    if (could_multiply && call->first->span.begin > call->span.begin)
        inside = excerpt_of(outline->text, call->first->span);

    if (is_value || builtin_constant(name, &constant)) {
        if (!could_multiply)
            return fail_at(error, call->span, "'%s' is not a function", name);
        error_set(error, ERROR_INPUT, call->span,
                  "'%s(%s)' reads as a call, but '%s' is not a function: write %s*(%s) to multiply",
                  name, inside.text, name, name, inside.text);
        const struct declared *declared = call->name->declared;
        if (declared && declared->statement && declared->kind != STATEMENT_DEFINITION &&
            declared->statement->head->kind == AST_ELEMENT)
            error_hint(error, "an element is written %s[%s]", name, inside.text);
        return false;
    }
    struct suggestion suggestion = { .typed = name };
    offer_declared(outline, &suggestion, true);
    offer_builtin_functions(&suggestion);
    error_set(error, ERROR_INPUT, call->span, "there is no function named '%s'", name);
    if (could_multiply && !(call->flags & AST_QUALIFIED))
        error_hint(error, "define it, or write %s*(%s) to multiply", name, inside.text);
    size_t factor = leading_factor(outline, call->name);
    if (replacement_for(name))
        error_hint(error, "write %s", replacement_for(name));
    else if (factor > 0)
        error_hint(error, "write %.*s*%s(%s) to multiply", (int)factor, name, name + factor,
                   inside.text);
    else if (suggestion.distance > 0)
        suggestion_hint(&suggestion, error);
    return false;
}

/* π0 and π_a are names, but πr is a product even where r appears nowhere else. */
static bool begins_with_pi(const struct name *name)
{
    size_t length = strlen(PI_LETTER);
    return strncmp(name->text, PI_LETTER, length) == 0 && name->length > length &&
           !strchr("0123456789_", name->text[length]);
}

bool check_free_name(struct outline *outline, const struct declared *variable)
{
    const char *name = variable->name->text;
    char product[2 * MAX_SPLIT_LENGTH];
    if (!variable->reached)
        return fail_unknown_name(outline, variable->name, variable->span, (struct locals){ 0 });
    if (split_into_factors(outline, variable->name, product))
        return fail_at(outline->error, variable->span,
                       "'%s' can be read in two ways: write %s to multiply, or declare the "
                       "variables with 'var' to keep %s as one name",
                       name, product, name);
    if (begins_with_pi(variable->name))
        return fail_at(outline->error, variable->span,
                       "'%s' can be read in two ways: write π*%s to multiply, or declare the "
                       "variables with 'var' to keep %s as one name",
                       name, name + strlen(PI_LETTER), name);
    if (!has_latin_twin(outline, variable->name))
        return true;
    error_set(outline->error, ERROR_INPUT, variable->span,
              "'%s' looks like another name here, but is not the same", name);
    error_hint(outline->error, TWIN_HINT);
    return false;
}
