#include "commands/commands.h"
#include "job/messages.h"
#include "job/network.h"
#include "job/progress.h"
#include "print/json.h"
#include "print/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOWN_BASES 40
#define SCORE_DIGITS 7

enum column { FILE_NAME, EVENTS, KEPT, SCORE, BASE_COUNT, BASES, COLUMN_COUNT };

struct answer {
    const struct job *job;
    const scree_decoding *decoding;
};

static bool check_flags(struct job *job)
{
    if (job->data_count == 0) {
        print_error("'scree decode' needs a file of posteriors");
        if (job->transitions_count > 1)
            print_hint("--transitions takes every file after it, so put the posteriors first");
        return set_failure(job, EXIT_BAD_INPUT);
    }
    if (job->weights_path && !job->path)
        return fail_usage(job, "--weights is for the network that --model names; the moves' "
                               "weights are --transitions");
    if (job->auto_transitions && job->transitions_count)
        return fail_usage(job, "--transitions takes files or auto, not both");
    return !job->transitions_count || job->transitions_count == job->data_count ||
           fail_usage(job, "--transitions needs a file for each input, but has %zu for %zu",
                      job->transitions_count, job->data_count);
}

static void print_json(const struct job *job, const scree_decoding *decoding)
{
    struct json json = { 0 };
    const scree_decoded_sequence *sequence = NULL;
    json_begin_object(&json, NULL);
    json_string(&json, "status",
                scree_decoding_describe(decoding)->is_interrupted ? "interrupted" : "finished");
    json_begin_array(&json, "sequences");
    for (size_t i = 0; (sequence = scree_decoding_sequence(decoding, i)); i++) {
        json_begin_object(&json, NULL);
        json_string(&json, "file", job->data[sequence->input].text);
        json_number(&json, "score", sequence->score);
        json_begin_array(&json, "path");
        for (size_t t = 0; t < sequence->path_length; t++)
            json_count(&json, NULL, sequence->path[t]);
        json_end_array(&json);
        json_string(&json, "bases", sequence->bases);
        json_begin_array(&json, "kept");
        for (size_t t = 0; t < sequence->event_count; t++)
            json_bool(&json, NULL, sequence->kept[t]);
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_string(&json, "device", scree_device_name(job->device));
    json_end_object(&json);
}

static struct cell table_cell(const void *context, size_t row, size_t column)
{
    static const char *const headings[] = { "file", "events", "kept", "score", "length", "bases" };
    const struct answer *answer = context;
    if (row == 0)
        return text_cell(headings[column]);
    const scree_decoded_sequence *sequence = scree_decoding_sequence(answer->decoding, row - 1);
    switch (column) {
    case FILE_NAME:
        return text_cell(answer->job->data[sequence->input].text);
    case EVENTS:
        return count_cell(sequence->event_count);
    case KEPT:
        return count_cell(sequence->path_length);
    case SCORE:
        return rounded_cell(sequence->score, SCORE_DIGITS);
    case BASE_COUNT:
        return count_cell(strlen(sequence->bases));
    default:
        return format_cell("%.*s%s", SHOWN_BASES, sequence->bases,
                           strlen(sequence->bases) > SHOWN_BASES ? "..." : "");
    }
}

static void print_answer(struct job *job, const scree_decoding *decoding)
{
    const scree_decoding_summary *summary = scree_decoding_describe(decoding);
    struct answer answer = { job, decoding };
    if (!job->quiet)
        print_diagnostics(summary->warnings);
    if (job->json)
        print_json(job, decoding);
    else if (summary->sequence_count > 0)
        print_table(&(struct table){ .rows = 1 + summary->sequence_count,
                                     .columns = COLUMN_COUNT,
                                     .left_aligned = 1U << FILE_NAME | 1U << BASES,
                                     .cell = table_cell,
                                     .context = &answer });
    if (summary->is_interrupted)
        (void)fail_with(job, EXIT_INTERRUPTED, "interrupted before every sequence was decoded");
}

static void decode(struct job *job, scree_predictor *predictor, scree_tensor *const *inputs,
                   scree_tensor *const *transitions)
{
    scree_decoder *decoder = NULL;
    scree_decoding *decoding = NULL;
    if (!job_check(job, scree_decoder_create(&decoder, job->device, job->options, &job->error)))
        return;
    struct progress_bar bar;
    progress_begin(&bar, job->options, COUNT_ROWS, job->quiet);
    scree_status status =
        predictor ? scree_decode_outputs(&decoding, decoder, predictor, inputs, transitions,
                                         job->data_count, job->options, &job->error)
                  : scree_decode(&decoding, decoder, inputs, transitions, job->data_count,
                                 job->options, &job->error);
    progress_end(&bar);
    if (predictor && !job->quiet)
        print_diagnostics(scree_predictor_describe(predictor)->warnings);
    if (job_check_long_call(job, status))
        print_answer(job, decoding);
    scree_decoding_free(decoding);
    scree_decoder_free(decoder);
}

static void run(struct job *job)
{
    if (!check_flags(job) || (job->path && !job_load_trained_model(job)))
        return;
    size_t count = job->data_count;
    scree_tensor **tensors = (scree_tensor **)calloc(2 * count, sizeof(scree_tensor *));
    bool ok = tensors || fail_with(job, EXIT_SYSTEM, "out of memory");
    for (size_t i = 0; ok && i < count; i++)
        ok = job_read_tensor(job, job->data[i].text, &tensors[i]);
    for (size_t i = 0; ok && i < job->transitions_count; i++)
        ok = job_read_tensor(job, job->transitions[i], &tensors[count + i]);
    scree_predictor *predictor = NULL;
    if (ok && job_open_device(job) && (!job->path || job_start_predictor(job, &predictor)))
        decode(job, predictor, tensors, tensors + count);
    scree_predictor_free(predictor);
    for (size_t i = 0; tensors && i < 2 * count; i++)
        scree_tensor_free(tensors[i]);
    free((void *)tensors);
}

const struct command decode_command = {
    .name = "decode",
    .bit = FOR_DECODE,
    .operands = "POSTERIORS... [FLAG...]",
    .summary = "find the best path of k-mers through each sequence of events",
    .details = "A file has a row for each event and a column for each of the 4^k states, for k "
               "from 2 to 6.\n"
               "A 3-D file is a batch. --json gives the whole paths and their bases.\n",
    .run = run,
};
