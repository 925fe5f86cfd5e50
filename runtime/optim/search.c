#include "optim/search.h"

#include <math.h>

struct search_options search_defaults(void)
{
    return (struct search_options){ .steps = -1,
                                    .learning_rate = NAN,
                                    .momentum = NAN,
                                    .tolerance = NAN,
                                    .time_limit = NAN,
                                    .target = NAN,
                                    .start_low = NAN,
                                    .start_high = NAN,
                                    .polish = true };
}

bool search_run(struct problem *problem, struct device *device,
                const struct search_options *options, struct search_result *result,
                struct error *error)
{
    (void)problem, (void)device, (void)options;
    *result = (struct search_result){ 0 };
    return fail_system(error, "no search kernel");
}

void search_result_free(struct search_result *result)
{
    (void)result;
}
