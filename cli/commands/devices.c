#include "commands/commands.h"
#include "job/messages.h"
#include "print/json.h"
#include "print/table.h"

#include <stdio.h>

enum column { INDEX, KIND, NAME, UNITS, MEMORY, F64, PLATFORM, MARK, COLUMN_COUNT };

static struct cell device_cell(const void *list, size_t row, size_t column)
{
    static const char *const titles[] = { "index",  "kind", "name",     "units",
                                          "memory", "f64",  "platform", "" };
    if (row == 0)
        return text_cell(titles[column]);
    const scree_device_info *info = scree_device_list_get(list, row - 1);
    switch (column) {
    case INDEX:
        return count_cell(row - 1);
    case KIND:
        return text_cell(info->kind);
    case NAME:
        return text_cell(info->name);
    case UNITS:
        return count_cell(info->compute_units);
    case MEMORY:
        return format_cell("%.1f GiB", (double)info->memory_bytes / 0x1p30);
    case F64:
        return text_cell(info->has_f64 ? "yes" : "no");
    case PLATFORM:
        return text_cell(info->platform);
    default:
        return text_cell(info->is_default ? "(default)" : "");
    }
}

static void print_json(const scree_device_list *list, size_t count)
{
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_begin_array(&json, "devices");
    for (size_t i = 0; i < count; i++) {
        const scree_device_info *info = scree_device_list_get(list, i);
        json_begin_object(&json, NULL);
        json_count(&json, "index", i);
        json_string(&json, "kind", info->kind);
        json_string(&json, "name", info->name);
        json_string(&json, "vendor", info->vendor);
        json_string(&json, "platform", info->platform);
        json_string(&json, "driver", info->driver);
        json_count(&json, "compute_units", info->compute_units);
        json_count(&json, "memory_bytes", info->memory_bytes);
        json_bool(&json, "f64", info->has_f64);
        json_bool(&json, "default", info->is_default);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void run(struct job *job)
{
    scree_device_list *list = NULL;
    if ((job->device_choice && !job_open_device(job)) ||
        !job_check(job, scree_device_list_create(&list, &job->error)))
        return;
    size_t count = 0;
    while (scree_device_list_get(list, count))
        count++;

    unsigned words = 1U << KIND | 1U << NAME | 1U << F64 | 1U << PLATFORM | 1U << MARK;
    if (job->json)
        print_json(list, count);
    else if (count)
        print_table(&(struct table){ count + 1, COLUMN_COUNT, words, device_cell, list });
    if (count == 0)
        (void)fail_with(job, EXIT_SYSTEM, "there is no OpenCL device");
    if (count == 0 || !job->quiet)
        print_notes(scree_device_list_advice(list));
    scree_device_list_free(list);
}

const struct command devices_command = {
    .name = "devices",
    .bit = FOR_DEVICES,
    .operands = "[FLAG...]",
    .summary = "list the OpenCL devices",
    .details =
        "Lists the OpenCL devices, and says what to install or register where one is missing.\n"
        "With --device, fails unless that device opens.\n",
    .run = run,
};
