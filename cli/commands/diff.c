#include "commands/commands.h"
#include "commands/generated.h"

static void run(struct job *job)
{
    print_generated(job, scree_diff);
}

const struct command diff_command = {
    .name = "diff",
    .bit = FOR_DIFF,
    .operands = "FILE [FLAG...]",
    .summary = "print the derivatives as .expr text",
    .details =
        "Prints the function f and its derivatives df_dx, df_dy, ... as .expr text that scree\n"
        "reads again. FILE is - for standard input.\n",
    .run = run,
};
