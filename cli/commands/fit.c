#include "commands/commands.h"
#include "commands/search.h"

static void run(struct job *job)
{
    run_search(job, FITS);
}

const struct command fit_command = {
    .name = "fit",
    .bit = FOR_FIT,
    .operands = "FILE DATA [FLAG...]",
    .summary = "fit a model to data by least squares: one curve, or a batch",
    .details = "Runs Levenberg-Marquardt from the guess and from many other starts, and gives the "
               "best fit\n"
               "with its standard errors. DATA is a table, or - for standard input; or give each "
               "column with\n"
               "--data NAME=FILE.npy. --by, or a 2-D array with a row for each data set, makes a "
               "batch. In a\n"
               "batch --starts is for each set, and --init has one row, or one for each set.\n",
    .run = run,
};
