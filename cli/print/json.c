#include "print/json.h"

#include "print/table.h"
#include "print/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* A driver's names and a path can be any bytes, and JSON must be Unicode. */
static void print_quoted(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = character_length(at);
        if (length == 0)
            printf("\\ufffd");
        else if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (*at == '\n')
            printf("\\n");
        else if (*at < ' ')
            printf("\\u%04x", *at);
        else
            (void)fwrite(at, 1, length, stdout);
        at += length ? length : 1;
    }
    putchar('"');
}

static void begin_value(struct json *json, const char *key)
{
    if (json->after_value)
        printf(", ");
    if (key) {
        print_quoted(key);
        printf(": ");
    }
    json->after_value = true;
}

static void open_bracket(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putchar(bracket);
    json->after_value = false;
    json->depth++;
}

static void close_bracket(struct json *json, char bracket)
{
    putchar(bracket);
    json->after_value = true;
    if (--json->depth == 0)
        putchar('\n');
}

void json_begin_object(struct json *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_end_object(struct json *json)
{
    close_bracket(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_end_array(struct json *json)
{
    close_bracket(json, ']');
}

void json_null(struct json *json, const char *key)
{
    begin_value(json, key);
    printf("null");
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    printf("%s", value ? "true" : "false");
}

void json_count(struct json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    printf("%" PRIu64, value);
}

void json_number(struct json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isnan(value))
        print_quoted("NaN");
    else if (isinf(value))
        print_quoted(value > 0 ? "Infinity" : "-Infinity");
    else if (value == 0 && signbit(value))
        printf("-0.0"); /* Many readers take -0 for an integer, and lose its sign. */
    else
        printf("%s", exact_cell(value).text);
}

void json_string(struct json *json, const char *key, const char *value)
{
    begin_value(json, key);
    print_quoted(value);
}

void json_numbers(struct json *json, const char *key, const double *values, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, values[i]);
    json_end_array(json);
}

void json_variables(struct json *json, const scree_problem *problem)
{
    json_begin_array(json, "variables");
    for (size_t i = 0; i < scree_problem_variable_count(problem); i++)
        json_string(json, NULL, scree_problem_variable_name(problem, i));
    json_end_array(json);
}
