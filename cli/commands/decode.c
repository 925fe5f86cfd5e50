#include "commands/commands.h"
#include "job/interrupt.h"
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

/* The files that are open together: enough to fill a GPU, and few enough for the system to map. */
#define GROUP_FILES 4096
#define GROUP_INPUT_BYTES ((uint64_t)2 << 30)

struct group {
    scree_tensor *inputs[GROUP_FILES], *transitions[GROUP_FILES];
    size_t first, count;
};

struct entry {
    const char *file;
    const scree_decoded_sequence *sequence;
};

struct answer {
    scree_decoding **decodings; /* one for each group */
    size_t decoding_count;
    struct entry *entries;
    size_t count;
    bool is_interrupted;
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

static void print_json(const struct job *job, const struct answer *answer)
{
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "status", answer->is_interrupted ? "interrupted" : "finished");
    json_begin_array(&json, "sequences");
    for (size_t i = 0; i < answer->count; i++) {
        const scree_decoded_sequence *sequence = answer->entries[i].sequence;
        json_begin_object(&json, NULL);
        json_string(&json, "file", answer->entries[i].file);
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
    const scree_decoded_sequence *sequence = answer->entries[row - 1].sequence;
    switch (column) {
    case FILE_NAME:
        return text_cell(answer->entries[row - 1].file);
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

static void print_answer(struct job *job, const struct answer *answer)
{
    if (job->json)
        print_json(job, answer);
    else if (answer->count > 0)
        print_table(&(struct table){ .rows = 1 + answer->count,
                                     .columns = COLUMN_COUNT,
                                     .left_aligned = 1U << FILE_NAME | 1U << BASES,
                                     .cell = table_cell,
                                     .context = answer });
    if (answer->is_interrupted)
        (void)fail_with(job, EXIT_INTERRUPTED, "interrupted before every sequence was decoded");
}

static uint64_t bytes_of(const scree_tensor *tensor)
{
    const scree_tensor_info *info = scree_tensor_describe(tensor);
    return info->count * info->element_bytes;
}

/* Frees the group's files, and moves past them. */
static void close_group(struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        scree_tensor_free(group->inputs[i]);
        scree_tensor_free(group->transitions[i]);
        group->inputs[i] = group->transitions[i] = NULL;
    }
    group->first += group->count;
    group->count = 0;
}

/* Close the group even after a failure. */
static bool open_group(struct job *job, struct group *group)
{
    for (uint64_t bytes = 0; group->first + group->count < job->data_count &&
                             group->count < GROUP_FILES && bytes < GROUP_INPUT_BYTES;) {
        size_t i = group->count++;
        if (!job_read_tensor(job, job->data[group->first + i].text, &group->inputs[i]) ||
            (job->transitions_count &&
             !job_read_tensor(job, job->transitions[group->first + i], &group->transitions[i])))
            return false;
        bytes += bytes_of(group->inputs[i]);
    }
    return true;
}

static bool add_entries(struct job *job, struct answer *answer, const scree_decoding *decoding,
                        size_t first_file)
{
    const scree_decoding_summary *summary = scree_decoding_describe(decoding);
    if (!job->quiet)
        print_diagnostics(summary->warnings);
    answer->is_interrupted = summary->is_interrupted;
    size_t room = answer->count + summary->sequence_count + 1;
    struct entry *entries = realloc(answer->entries, room * sizeof *entries);
    if (!entries)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    answer->entries = entries;
    for (size_t i = 0; i < summary->sequence_count; i++) {
        const scree_decoded_sequence *sequence = scree_decoding_sequence(decoding, i);
        entries[answer->count++] =
            (struct entry){ job->data[first_file + sequence->input].text, sequence };
    }
    return true;
}

static bool decode_group(struct job *job, struct answer *answer, scree_decoder *decoder,
                         scree_predictor *predictor, const struct group *group)
{
    scree_decoding **decoding = &answer->decodings[answer->decoding_count++];
    struct progress_bar bar;
    progress_begin(&bar, job->options, COUNT_ROWS, job->quiet);
    scree_status status =
        predictor
            ? scree_decode_outputs(decoding, decoder, predictor, group->inputs, group->transitions,
                                   group->count, job->options, &job->error)
            : scree_decode(decoding, decoder, group->inputs, group->transitions, group->count,
                           job->options, &job->error);
    progress_end(&bar);
    scree_options_set_progress(job->options, NULL, NULL);
    if (predictor && !job->quiet)
        print_diagnostics(scree_predictor_describe(predictor)->warnings);
    return job_check_long_call(job, status) && add_entries(job, answer, *decoding, group->first);
}

static void decode(struct job *job, struct answer *answer, struct group *group)
{
    scree_predictor *predictor = NULL;
    scree_decoder *decoder = NULL;
    bool ok =
        open_group(job, group) && job_open_device(job) &&
        (!job->path || job_start_predictor(job, &predictor)) &&
        job_check(job, scree_decoder_create(&decoder, job->device, job->options, &job->error));
    while (ok && group->count > 0) {
        ok = decode_group(job, answer, decoder, predictor, group);
        close_group(group);
        answer->is_interrupted |= was_interrupted() && group->first < job->data_count;
        ok = ok && (answer->is_interrupted || open_group(job, group));
    }
    if (ok)
        print_answer(job, answer);
    scree_decoder_free(decoder);
    scree_predictor_free(predictor);
    close_group(group);
}

static void run(struct job *job)
{
    if (!check_flags(job) || (job->path && !job_load_trained_model(job)))
        return;
    struct answer answer = { (scree_decoding **)calloc(job->data_count, sizeof(scree_decoding *)) };
    struct group *group = calloc(1, sizeof *group);
    if (answer.decodings && group)
        decode(job, &answer, group);
    else
        (void)fail_with(job, EXIT_SYSTEM, "out of memory");
    for (size_t i = 0; i < answer.decoding_count; i++)
        scree_decoding_free(answer.decodings[i]);
    free((void *)answer.decodings);
    free(answer.entries);
    free(group);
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
