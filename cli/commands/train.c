#include "commands/commands.h"
#include "job/messages.h"
#include "job/network.h"
#include "job/progress.h"
#include "job/streams.h"
#include "plot/training_plot.h"
#include "print/json.h"
#include "print/table.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LOSS_DIGITS 6

enum { X, Y, VAL_X, VAL_Y, TENSOR_COUNT };

static bool check_flags(struct job *job)
{
    if (job->data_count == 0 || !job->y_path)
        return fail_usage(job, "'scree train' needs inputs and targets: --x FILE --y FILE");
    if (job->data_count > 1)
        return fail_usage(job, "--x is given twice");
    if (!job->val_x_path != !job->val_y_path)
        return fail_usage(job, "--val-x and --val-y go together: give both, or neither");
    if (!job->output)
        return fail_usage(job, "'scree train' needs a file for the model: -o MODEL.safetensors");
    char state[PATH_MAX + sizeof SCREE_STATE_SUFFIX];
    (void)snprintf(state, sizeof state, "%s" SCREE_STATE_SUFFIX, job->output);
    if (job->plot_path && scree_file_is_same(job->plot_path, state))
        return fail_usage(job, "--plot cannot be the run's state, %s", state);
    return check_spares_inputs(job, job->output) && check_spares_inputs(job, state) &&
           (!job->plot_path || check_spares_inputs(job, job->plot_path));
}

/* A file that is named twice, as for an autoencoder, is held once. */
static bool read_tensors(struct job *job, scree_tensor *owned[], const scree_tensor *tensors[])
{
    const char *paths[] = { job->data->text, job->y_path, job->val_x_path, job->val_y_path };
    for (int i = 0; i < TENSOR_COUNT && paths[i]; i++) {
        int first = 0;
        while (strcmp(paths[first], paths[i]) != 0)
            first++;
        if (first == i && !job_read_tensor(job, paths[i], &owned[i]))
            return false;
        tensors[i] = owned[first];
    }
    return true;
}

/* Not a table, whose widths would have to wait for the last row. */
static void print_epoch(const scree_epoch *epoch, bool is_first)
{
    bool has_accuracy = !isnan(epoch->val_accuracy);
    if (is_first)
        printf("  epoch         loss%s%s   seconds\n", epoch->is_validated ? "     val loss" : "",
               has_accuracy ? "  val accuracy" : "");
    printf("%7zu %12s", epoch->number, rounded_cell(epoch->loss, LOSS_DIGITS).text);
    if (epoch->is_validated)
        printf(" %12s", rounded_cell(epoch->val_loss, LOSS_DIGITS).text);
    if (has_accuracy)
        printf(" %12.2f%%", 100 * epoch->val_accuracy);
    printf(" %9.3f\n", epoch->seconds);
    flush_output();
}

static void add_epoch(struct json *json, const scree_epoch *epoch)
{
    json_begin_object(json, NULL);
    json_number(json, "loss", epoch->loss);
    if (epoch->is_validated)
        json_number(json, "val_loss", epoch->val_loss);
    else
        json_null(json, "val_loss");
    if (isnan(epoch->val_accuracy))
        json_null(json, "val_accuracy");
    else
        json_number(json, "val_accuracy", epoch->val_accuracy);
    json_number(json, "seconds", epoch->seconds);
    json_end_object(json);
}

static const struct {
    const char *name;
    enum exit_code exit_code;
} ends[] = { [SCREE_TRAINING_FINISHED] = { "finished", EXIT_ANSWER },
             [SCREE_TRAINING_INTERRUPTED] = { "interrupted", EXIT_INTERRUPTED },
             [SCREE_TRAINING_DIVERGED] = { "diverged", EXIT_NO_ANSWER } };

static void print_json(const struct job *job, const scree_training *training)
{
    const scree_training_summary *summary = scree_training_describe(training);
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "status", ends[summary->end].name);
    json_begin_array(&json, "epochs");
    for (size_t i = 0; i < summary->epoch_count; i++)
        add_epoch(&json, scree_training_epoch(training, i));
    json_end_array(&json);
    json_count(&json, "steps", summary->steps);
    json_count(&json, "saved_steps", summary->kept_steps);
    json_count(&json, "weights", scree_model_describe(job->model)->weight_count);
    json_string(&json, "math", summary->math);
    json_string(&json, "device", scree_device_name(job->device));
    json_count(&json, "ranks", scree_cluster_size(job->cluster));
    json_end_object(&json);
}

static void print_ending(const struct job *job, const scree_training_summary *summary)
{
    printf("%s: %zu weights, %" PRIu64 " step%s, on %s\n", ends[summary->end].name,
           scree_model_describe(job->model)->weight_count, summary->steps,
           summary->steps == 1 ? "" : "s", scree_device_name(job->device));
    if (summary->end == SCREE_TRAINING_FINISHED)
        printf("the model is in %s\n", job->output);
    else if (summary->end == SCREE_TRAINING_INTERRUPTED && summary->has_kept)
        printf("the model so far is in %s; add --resume to go on\n", job->output);
}

static void explain_divergence(const struct job *job, const scree_training_summary *summary)
{
    if (summary->has_kept)
        print_error("%s; %s keeps the weights of step %" PRIu64, summary->cause, job->output,
                    summary->kept_steps);
    else
        print_error("%s; there was no checkpoint yet", summary->cause);
    if (summary->steps == 0)
        print_hint("try a smaller --rbm-lr");
    else if (strstr(summary->cause, "too large"))
        print_hint("try inputs of a smaller scale, or --precision f64");
    else if (summary->steps == 1)
        print_hint("check that the loss and the activations are defined for every output");
    else
        print_hint("try inputs of a smaller scale or, where it applies, a smaller --lr");
}

static void report(struct job *job, const scree_training *training)
{
    const scree_training_summary *summary = scree_training_describe(training);
    if (job->json)
        print_json(job, training);
    else if (!job_output_is_stdout(job))
        print_ending(job, summary);
    flush_output(); /* so that an error comes last, where it is seen */
    if (summary->end == SCREE_TRAINING_DIVERGED)
        explain_divergence(job, summary);
    if (!job->plot || plot_training(job, training, ends[summary->end].name))
        job->exit_code = ends[summary->end].exit_code;
}

static void train(struct job *job, const scree_tensor *tensors[])
{
    struct progress_bar bar;
    scree_training *training = NULL;
    progress_begin(&bar, job->options, COUNT_STEPS, job->quiet);
    if (!job->json && !job_output_is_stdout(job))
        bar.print_epoch = print_epoch;
    scree_status status = scree_train(&training, job->model, job->device, tensors[X], tensors[Y],
                                      tensors[VAL_X], tensors[VAL_Y], job->options, &job->error);
    progress_end(&bar);
    if (job_check_shared_call(job, status))
        report(job, training);
    scree_training_free(training);
}

static void run(struct job *job)
{
    scree_tensor *owned[TENSOR_COUNT] = { 0 };
    const scree_tensor *tensors[TENSOR_COUNT] = { 0 };
    if (check_flags(job) && job_load_model(job) && job_open_plot(job) &&
        read_tensors(job, owned, tensors) && job_open_shared_device(job))
        train(job, tensors);
    for (int i = 0; i < TENSOR_COUNT; i++)
        scree_tensor_free(owned[i]);
}

const struct command train_command = {
    .name = "train",
    .bit = FOR_TRAIN,
    .operands = "FILE --x FILE --y FILE -o MODEL.safetensors [FLAG...]",
    .summary = "train a network",
    .details = "FILE is a network's source, or a model to train further. The data is .npy, CSV or "
               "IDX, gzipped\n"
               "or not, with a sample a row. uint8 inputs are divided by 255, and one column of "
               "whole numbers\n"
               "holds labels, from 0. The model is saved after each epoch, and on Ctrl-C.\n",
    .run = run,
};
