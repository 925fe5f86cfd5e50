#include "job/network.h"

#include "job/messages.h"

#include <string.h>
#include <sys/stat.h>

#define GROUP_BYTES (64 << 20)

static scree_status parse_model(struct job *job, const char *name, const char *text, size_t length)
{
    return text ? scree_model_parse(&job->model, name, text, length, job->options, &job->error)
                : scree_model_read(&job->model, name, job->options, &job->error);
}

bool job_load_model(struct job *job)
{
    if (!job_load_source(job, parse_model))
        return false;
    if (!job->quiet)
        print_diagnostics(scree_model_describe(job->model)->warnings);
    return !job->weights_path ||
           job_check(job, scree_model_read_weights(job->model, input_path(job->weights_path), NULL,
                                                   &job->error));
}

bool job_load_trained_model(struct job *job)
{
    if (!job_load_model(job))
        return false;
    if (!scree_model_describe(job->model)->is_untrained)
        return true;
    print_error("a network's source has no weights to predict with");
    print_hint("give the model file that 'scree train' wrote, or add --weights FILE.safetensors");
    return set_failure(job, EXIT_BAD_INPUT);
}

bool job_start_predictor(struct job *job, scree_predictor **out)
{
    if (!job_check(job,
                   scree_predictor_create(out, job->model, job->device, job->options, &job->error)))
        return false;
    if (!job->quiet)
        print_notes(scree_predictor_describe(*out)->notes);
    return true;
}

bool job_read_tensor(struct job *job, const char *path, scree_tensor **out)
{
    return job_check(job, scree_tensor_read(out, input_path(path), NULL, NULL, &job->error));
}

bool job_read_group(struct job *job, size_t *next, struct tensor_group *group)
{
    size_t bytes = 0;
    group->count = 0;
    while (*next < job->data_count && group->count < MAX_GROUP && bytes < GROUP_BYTES) {
        scree_tensor **tensor = &group->tensors[group->count];
        if (!job_read_tensor(job, job->data[(*next)++].text, tensor)) {
            tensor_group_free(group);
            return false;
        }
        group->count++;
        const scree_tensor_info *info = scree_tensor_describe(*tensor);
        bytes += info->count * info->element_bytes;
    }
    return true;
}

void tensor_group_free(struct tensor_group *group)
{
    while (group->count > 0)
        scree_tensor_free(group->tensors[--group->count]);
}

static bool check_spares(struct job *job, const char *input, const char *output)
{
    if (!input || !scree_file_is_same(input_path(input), output))
        return true;
    print_error("writing %s would destroy the input %s", output, input);
    print_hint("give the output another name");
    return set_failure(job, EXIT_BAD_INPUT);
}

bool check_spares_inputs(struct job *job, const char *output)
{
    struct stat target;
    if (stat(output, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    /* A run may resume from its own model file, since its state has all that the file has. */
    const char *source = job->resume && strcmp(output, job->output) == 0 ? NULL : job->path;
    const char *const inputs[] = { source,      job->weights_path, job->loss,
                                   job->y_path, job->val_x_path,   job->val_y_path };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        if (!check_spares(job, inputs[i], output))
            return false;
    for (size_t i = 0; i < job->data_count; i++)
        if (!check_spares(job, job->data[i].text, output))
            return false;
    return true;
}
