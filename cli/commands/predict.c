#include "commands/commands.h"
#include "job/messages.h"
#include "job/network.h"
#include "job/progress.h"
#include "print/json.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct outputs {
    char **paths; /* one for each input */
    bool in_folder;
};

static size_t without_ending(const char *name, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length > size && strncasecmp(name + length - size, ending, size) == 0 ? length - size
                                                                                 : length;
}

static size_t without_format(const char *name, size_t length)
{
    static const char *const endings[] = { ".npy", ".csv", ".tsv", ".txt", ".idx", ".safetensors" };
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (without_ending(name, length, endings[i]) < length)
            return without_ending(name, length, endings[i]);
    return length;
}

/* NULL if memory ran out. */
static char *path_in_folder(const char *folder, const char *input)
{
    const char *slash = strrchr(input_path(input), '/');
    const char *name = slash ? slash + 1 : input;
    size_t stem = without_format(name, without_ending(name, strlen(name), ".gz"));
    size_t size = strlen(folder) + stem + sizeof "/.npy";
    char *path = malloc(size);
    if (path)
        (void)snprintf(path, size, "%s%s%.*s.npy", folder,
                       folder[strlen(folder) - 1] == '/' ? "" : "/", (int)stem, name);
    return path;
}

static bool choose_layout(struct job *job, struct outputs *outputs)
{
    struct stat status;
    size_t length = strlen(job->output);
    bool exists = stat(job->output, &status) == 0;
    outputs->in_folder = exists ? S_ISDIR(status.st_mode) : job->output[length - 1] == '/';
    if (outputs->in_folder || job->data_count == 1)
        return true;
    outputs->in_folder = true;
    return (!exists && without_format(job->output, length) == length) ||
           fail_usage(job, "with %zu inputs, -o must name a folder, not the file %s",
                      job->data_count, job->output);
}

static bool name_outputs(struct job *job, struct outputs *outputs)
{
    outputs->paths = (char **)calloc(job->data_count, sizeof *outputs->paths);
    if (!outputs->paths)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    for (size_t i = 0; i < job->data_count; i++) {
        const char *input = job->data[i].text;
        char *path = outputs->in_folder ? path_in_folder(job->output, input) : strdup(job->output);
        outputs->paths[i] = path;
        if (!path)
            return fail_with(job, EXIT_SYSTEM, "out of memory");
        for (size_t other = 0; other < i; other++)
            if (strcmp(outputs->paths[other], path) == 0)
                return fail_usage(job, "the outputs for %s and %s would both be %s",
                                  job->data[other].text, input, path);
        if (!check_spares_inputs(job, path))
            return false;
    }
    return true;
}

static bool check_flags(struct job *job)
{
    if (job->data_count == 0)
        return fail_usage(job, "'scree predict' needs inputs: --x FILE");
    return job->output || fail_usage(job, "'scree predict' needs -o OUT.npy, -o OUT.csv or a "
                                          "folder; -o - prints CSV");
}

static bool make_folder(struct job *job)
{
    if (mkdir(job->output, 0777) == 0 || errno == EEXIST)
        return true;
    bool is_system = errno == ENOSPC || errno == EIO || errno == ENOMEM;
    return fail_with(job, is_system ? EXIT_SYSTEM : EXIT_BAD_INPUT, "cannot make the folder %s: %s",
                     job->output, strerror(errno));
}

/* Takes as many of the inputs from *next on as are read at once. */
static bool predict_files(struct job *job, scree_predictor *predictor, char **paths, size_t *next)
{
    struct tensor_group group;
    size_t first = *next;
    if (!job_read_group(job, next, &group))
        return false;
    struct progress_bar bar;
    progress_begin(&bar, job->options, COUNT_ROWS, job->quiet);
    scree_status status =
        scree_predict_each(NULL, predictor, group.tensors, (const char *const *)paths + first,
                           group.count, job->options, &job->error);
    progress_end(&bar);
    const char *output = group.count == 1 ? paths[first] : job->output;
    tensor_group_free(&group);
    if (!job->quiet)
        print_diagnostics(scree_predictor_describe(predictor)->warnings);
    return job_check_long_call(job, status) &&
           (!bar.cancelled ||
            fail_with(job, EXIT_INTERRUPTED, "interrupted before %s was complete", output));
}

static void print_json(const struct job *job, const struct outputs *outputs, const char *math)
{
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_begin_array(&json, "outputs");
    for (size_t i = 0; i < job->data_count; i++)
        json_string(&json, NULL, outputs->paths[i]);
    json_end_array(&json);
    json_string(&json, "math", math);
    json_string(&json, "device", scree_device_name(job->device));
    json_end_object(&json);
}

static void predict(struct job *job, const struct outputs *outputs)
{
    scree_predictor *predictor = NULL;
    if (!job_start_predictor(job, &predictor))
        return;
    bool ok = !outputs->in_folder || make_folder(job);
    for (size_t next = 0; ok && next < job->data_count;)
        ok = predict_files(job, predictor, outputs->paths, &next);
    if (ok && job->json)
        print_json(job, outputs, scree_predictor_describe(predictor)->math);
    scree_predictor_free(predictor);
}

static void run(struct job *job)
{
    struct outputs outputs = { 0 };
    if (check_flags(job) && choose_layout(job, &outputs) && name_outputs(job, &outputs) &&
        job_load_trained_model(job) && job_open_device(job))
        predict(job, &outputs);
    for (size_t i = 0; outputs.paths && i < job->data_count; i++)
        free(outputs.paths[i]);
    free((void *)outputs.paths);
}

const struct command predict_command = {
    .name = "predict",
    .bit = FOR_PREDICT,
    .operands = "MODEL --x FILE... -o OUT [FLAG...]",
    .summary = "compute a trained network's outputs",
    .details = "MODEL is a file that 'scree train' wrote, or a network's source with --weights. "
               "Dropout is off.\n"
               "With several inputs OUT is a folder, which gets a .npy of the same name for "
               "each.\n",
    .run = run,
};
