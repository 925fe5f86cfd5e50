/* The names that need no declaring. */
#include "ir/lower/outline.h"
#include "ir/ops.h"
#include "support/suggest.h"

#include <math.h>
#include <string.h>

/* The rest are the callable rows of the operation table. */
static const struct builtin special_forms[] = {
    { "if", FORM_IF, OP_SELECT, 3 },
    { "diff", FORM_DIFF, OP_MARK, 2 },
    { "digamma", FORM_DIGAMMA, OP_POLYGAMMA, 1 },
    { "polygamma", FORM_POLYGAMMA, OP_POLYGAMMA, 2 },
    { "dot", FORM_DOT, OP_SUM, 2 },
    { "sum", FORM_TOTAL, OP_SUM, 1 },
    { "prod", FORM_TOTAL, OP_PROD, 1 },
    { "min", FORM_EXTREME, OP_LEAST, ANY_ARITY },
    { "max", FORM_EXTREME, OP_GREATEST, ANY_ARITY },
    { "mean", FORM_MEAN, OP_SUM, 1 },
    { "logsumexp", FORM_LOGSUMEXP, OP_SUM, 1 },
    { "norm", FORM_NORM, OP_SUM, 1 },
};

static const struct {
    const char *alias, *name;
} aliases[] = {
    { "ln", "log" },        { "fabs", "abs" },      { "absolute", "abs" },
    { "Abs", "abs" },       { "where", "if" },      { "maximum", "max" },
    { "minimum", "min" },   { "Max", "max" },       { "Min", "min" },
    { "power", "pow" },     { "clip", "clamp" },    { "arcsin", "asin" },
    { "arccos", "acos" },   { "arctan", "atan" },   { "arctan2", "atan2" },
    { "arcsinh", "asinh" }, { "arccosh", "acosh" }, { "arctanh", "atanh" },
    { "Mod", "mod" },       { "ceiling", "ceil" },  { "loggamma", "lgamma" },
};

static const struct {
    const char *name;
    double value;
} constants[] = { { "pi", M_PI }, { "π", M_PI }, { "e", M_E }, { "inf", INFINITY } };

bool builtin_function(const char *name, struct builtin *found)
{
    for (size_t k = 0; k < COUNT_OF(aliases); k++) {
        if (strcmp(aliases[k].alias, name) == 0)
            name = aliases[k].name;
    }
    for (size_t k = 0; k < COUNT_OF(special_forms); k++) {
        if (strcmp(special_forms[k].name, name) == 0) {
            *found = special_forms[k];
            return true;
        }
    }
    for (int op = 0; op < OP_COUNT; op++) {
        const struct op_info *info = &op_table[op];
        if ((info->traits & TRAIT_CALLABLE) && strcmp(info->name, name) == 0) {
            *found = (struct builtin){ info->name, FORM_OPERATION, (enum op)op, info->arity };
            return true;
        }
    }
    return false;
}

bool builtin_constant(const char *name, double *value)
{
    for (size_t k = 0; k < COUNT_OF(constants); k++) {
        if (strcmp(constants[k].name, name) == 0) {
            *value = constants[k].value;
            return true;
        }
    }
    return false;
}

void offer_builtin_functions(struct suggestion *suggestion)
{
    for (int op = 0; op < OP_COUNT; op++) {
        if (op_table[op].traits & TRAIT_CALLABLE)
            suggestion_offer(suggestion, op_table[op].name);
    }
    for (size_t k = 0; k < COUNT_OF(special_forms); k++)
        suggestion_offer(suggestion, special_forms[k].name);
    for (size_t k = 0; k < COUNT_OF(aliases); k++)
        suggestion_offer(suggestion, aliases[k].alias);
}

void offer_builtin_constants(struct suggestion *suggestion)
{
    for (size_t k = 0; k < COUNT_OF(constants); k++)
        suggestion_offer(suggestion, constants[k].name);
}
