#include "codegen/author.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FIND_ROW "    const size_t row = %s;\n    if (row >= rows)\n        return;\n\n"

static bool is_word_byte(char byte)
{
    return (unsigned char)byte < 128 && (isalnum((unsigned char)byte) || byte == '_');
}

static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_word_byte(*at))
            return false;
    return *name != '_';
}

/* Every reserved word or macro that ends in an underscore also begins with one. */
static void name_element(struct author *a, enum input input, size_t position, const char *name)
{
    if (position >= MAX_NAMED || !is_plain_name(name))
        return;
    struct text spelled = { 0 };
    text_printf(&spelled, "%s_", name);
    a->unit.graph->failed |= spelled.failed;
    a->names[input][position] = spelled.bytes;
}

void name_elements(struct author *a)
{
    const struct problem *problem = a->problem;
    for (size_t i = 0; problem->goal != GOAL_LOSS && i < problem->variables.count; i++)
        if (problem->variables.items[i].rank == 0)
            name_element(a, INPUT_VARIABLES, problem->variables.items[i].offset,
                         problem->variables.items[i].name);
    for (size_t i = 0; i < problem->param_names.count; i++)
        name_element(a, INPUT_PARAMS, i, problem->param_names.items[i]);
    for (int input = 0; input < INPUT_COUNT; input++) {
        a->frame.element_names[input] = a->names[input];
        a->frame.named[input] = MAX_NAMED;
    }
}

static void add_signature(const struct author *a, const char *signature, struct text *out)
{
    const char *const spellings[][2] = { { "NAME", a->name },
                                         { "real", a->real },
                                         { "global ", a->dialect->pointer },
                                         { "uint", a->dialect->count_type } };
    while (*signature) {
        size_t k = 0;
        while (k < COUNT_OF(spellings) && !starts_with(signature, spellings[k][0]))
            k++;
        if (k < COUNT_OF(spellings)) {
            text_add(out, spellings[k][1]);
            signature += strlen(spellings[k][0]);
        } else {
            text_add_bytes(out, signature++, 1);
        }
    }
}

void write_signature(struct author *a, enum linkage linkage, const char *signature)
{
    const struct dialect *dialect = a->dialect;
    text_add(&a->body, linkage == LINKAGE_HELPER     ? dialect->helper
                       : linkage == LINKAGE_FUNCTION ? dialect->function
                                                     : dialect->kernel);
    add_signature(a, signature, &a->body);
    text_add(&a->body, "\n");
    if (linkage != LINKAGE_HELPER && dialect->has_prototypes) {
        add_signature(a, signature, &a->prototypes);
        text_add(&a->prototypes, ";\n");
    }
}

static bool mentions(const struct text *code, const char *word)
{
    const char *start = text_string(code);
    for (const char *at = strstr(start, word); at; at = strstr(at + 1, word))
        if ((at == start || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(word)]))
            return true;
    return false;
}

/* Compilers warn of what is unused, so only the names in use are declared. */
static void add_declarations(const struct author *a, const struct text *statements,
                             struct text *out)
{
    for (int input = 0; input < INPUT_COUNT; input++) {
        const char *array = a->frame.inputs[input];
        bool used = !array || mentions(statements, array);
        for (size_t i = 0; i < MAX_NAMED; i++) {
            const char *name = a->names[input][i];
            if (!name || !mentions(statements, name))
                continue;
            text_printf(out, "    const %s %s = %s[%zu];\n", a->real, name, array, i);
            used = true;
        }
        if (!used)
            text_printf(out, "    (void)%s;\n", array);
    }
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (a->frame.symbols[symbol] && !mentions(statements, a->frame.symbols[symbol]))
            text_printf(out, "    (void)%s;\n", a->frame.symbols[symbol]);
}

void write_block(struct author *a, const struct function *function, const char *opening)
{
    struct text statements = { 0 };
    function_emit(function, &a->frame, NULL, &statements);
    const char *rest = text_string(&statements);
    const char *pragma = a->dialect->unfused_pragma;
    text_add(&a->body, "{\n");
    if (pragma && starts_with(rest, pragma)) {
        text_add(&a->body, pragma);
        rest += strlen(pragma);
    }
    size_t start = a->body.length;
    if (opening)
        text_printf(&a->body, FIND_ROW "%s", a->dialect->row_number, opening);
    add_declarations(a, &statements, &a->body);
    text_printf(&a->body, "%s%s}\n\n", a->body.length > start ? "\n" : "", rest);
    a->body.failed |= statements.failed;
    text_free(&statements);
}

void write_for_each_row(struct author *a, const struct text *lines)
{
    const char *line = text_string(lines);
    a->body.failed |= lines->failed;
    if (a->dialect->row_number) {
        text_printf(&a->body, "{\n" FIND_ROW "%s}\n\n", a->dialect->row_number, line);
        return;
    }
    text_add(&a->body, "{\n    for (size_t row = 0; row < rows; row++) {\n");
    for (const char *end = strchr(line, '\n'); end; line = end + 1, end = strchr(line, '\n'))
        text_printf(&a->body, "    %.*s\n", (int)(end - line), line);
    text_add(&a->body, "    }\n}\n\n");
}

void author_free(struct author *a)
{
    for (int input = 0; input < INPUT_COUNT; input++)
        for (size_t i = 0; i < MAX_NAMED; i++)
            free(a->names[input][i]);
    text_free(&a->prototypes);
    text_free(&a->body);
    unit_free(&a->unit);
}
