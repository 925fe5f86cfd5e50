/* Usage: bench_sequences DEVICE NET.expr WEIGHTS X.npy COPIES
 * Holds that many copies of a sequence in memory. For each word on standard input, does a job on
 * them all and prints its seconds:
 *   resident  the network, whose outputs stay on the device
 *   predict   the network, whose outputs come to the host's memory
 *   decode    the decoding of the outputs of the last `predict`
 *   basecall  the network and the decoding, which must agree with the last `decode`
 */
#include "api/predictor.h"
#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COPIES 1000

struct bench {
    scree_device *device;
    scree_model *model;
    scree_predictor *predictor;
    scree_tensor *inputs[MAX_COPIES], *outputs[MAX_COPIES];
    size_t copies;
    scree_decoder *decoder;
    double score; /* of the last sequence */
    scree_error *error;
};

static bool leave_outputs(void *context, const struct load *load, struct error *error)
{
    (void)context, (void)load, (void)error;
    return true;
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static bool resident(struct bench *bench)
{
    struct error error;
    struct examples examples[MAX_COPIES];
    struct sequence sequences[MAX_COPIES];
    for (size_t i = 0; i < bench->copies; i++) {
        const struct tensor *x = &bench->inputs[i]->tensor;
        examples[i] = (struct examples){ x, .x_scale = 1, .samples = 1, .steps = x->shape[0] };
        sequences[i] = (struct sequence){ .examples = &examples[i] };
    }
    if (conveyor_run(bench->predictor->conveyor, sequences, bench->copies,
                     (struct receiver){ leave_outputs, always, NULL }, &error))
        return true;
    (void)fprintf(stderr, "%s\n", error.message);
    return false;
}

static bool predict(struct bench *bench)
{
    return scree_predict_each(bench->outputs, bench->predictor, bench->inputs, NULL, bench->copies,
                              NULL, &bench->error) == SCREE_OK;
}

static double last_score(const struct bench *bench, scree_decoding *decoding)
{
    double score = scree_decoding_sequence(decoding, bench->copies - 1)->score;
    scree_decoding_free(decoding);
    return score;
}

static bool decode(struct bench *bench)
{
    scree_decoding *decoding = NULL;
    if (scree_decode(&decoding, bench->decoder, bench->outputs, NULL, bench->copies, NULL,
                     &bench->error))
        return false;
    bench->score = last_score(bench, decoding);
    return true;
}

static bool basecall(struct bench *bench)
{
    scree_decoding *decoding = NULL;
    return !scree_decode_outputs(&decoding, bench->decoder, bench->predictor, bench->inputs, NULL,
                                 bench->copies, NULL, &bench->error) &&
           last_score(bench, decoding) == bench->score;
}

static void free_outputs(struct bench *bench)
{
    for (size_t i = 0; i < bench->copies; i++) {
        scree_tensor_free(bench->outputs[i]);
        bench->outputs[i] = NULL;
    }
}

static bool start(struct bench *bench, char **argv)
{
    scree_error **error = &bench->error;
    scree_options *options = NULL;
    bool ok = !scree_device_open(&bench->device, argv[1], error) &&
              !scree_options_create(&options, error) &&
              !scree_options_set(options, "drop-junk", "true", error) &&
              !scree_options_set(options, "transitions", "auto", error) &&
              !scree_decoder_create(&bench->decoder, bench->device, options, error) &&
              !scree_model_read(&bench->model, argv[2], NULL, error) &&
              !scree_model_read_weights(bench->model, argv[3], NULL, error) &&
              !scree_predictor_create(&bench->predictor, bench->model, bench->device, NULL, error);
    scree_options_free(options);
    for (size_t i = 0; ok && i < bench->copies; i++)
        ok = !scree_tensor_read(&bench->inputs[i], argv[4], NULL, NULL, error);
    return ok && printf("%s\n", scree_device_name(bench->device)) > 0 && fflush(stdout) == 0;
}

static bool run(struct bench *bench, const char *word)
{
    static const struct {
        const char *word;
        bool (*job)(struct bench *bench);
    } jobs[] = { { "resident\n", resident },
                 { "predict\n", predict },
                 { "decode\n", decode },
                 { "basecall\n", basecall } };
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        if (strcmp(word, jobs[i].word) != 0)
            continue;
        if (jobs[i].job == predict)
            free_outputs(bench);
        double began = clock_seconds();
        return jobs[i].job(bench) && printf("%g\n", clock_seconds() - began) > 0 &&
               fflush(stdout) == 0;
    }
    (void)fprintf(stderr, "there is no job named %s", word);
    return false;
}

int main(int argc, char **argv)
{
    static struct bench bench;
    bench.copies = argc == 6 ? strtoul(argv[5], NULL, 10) : 0;
    if (bench.copies == 0 || bench.copies > MAX_COPIES) {
        (void)fputs("usage: bench_sequences DEVICE NET.expr WEIGHTS X.npy COPIES\n", stderr);
        return 2;
    }
    (void)setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    bool ok = start(&bench, argv);
    for (char word[32]; ok && fgets(word, sizeof word, stdin);)
        ok = run(&bench, word);
    if (bench.error)
        (void)fputs(scree_error_report(bench.error), stderr);
    free_outputs(&bench);
    for (size_t i = 0; i < bench.copies; i++)
        scree_tensor_free(bench.inputs[i]);
    scree_error_free(bench.error);
    scree_decoder_free(bench.decoder);
    scree_predictor_free(bench.predictor);
    scree_model_free(bench.model);
    scree_device_free(bench.device);
    return ok ? 0 : 1;
}
