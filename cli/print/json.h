/* Writes one JSON object, on one line of standard output. Start from {0}.
 * A `key` is NULL for the outermost object and inside an array. */
#ifndef SCREE_CLI_PRINT_JSON_H
#define SCREE_CLI_PRINT_JSON_H

#include "scree/scree.h"

struct json {
    int depth;
    bool after_value;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_count(struct json *json, const char *key, uint64_t value);
void json_number(struct json *json, const char *key, double value);
void json_string(struct json *json, const char *key, const char *value);
void json_numbers(struct json *json, const char *key, const double *values, size_t count);
void json_variables(struct json *json, const scree_problem *problem);

#endif
